"""Keeps text from a build from acting as a command in a terminal or a CI log, and lays it out in columns."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.wording import clipped

# Controls, line and direction marks, lone surrogates (undecodable file names) and what XML refuses.
_UNPRINTABLE = "[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
# GitHub and Azure obey `##[` and `##vso[` anywhere in a line, and scripts look for the verdict's words.
_LOG_COMMAND = (
    r"(?i:(?<=##)\[|(?<=##vso)\[)"  # the bracket of ##[error] and ##vso[task.complete]
    r"|(?<=artifactcheck):(?= OK)"  # the colon of `artifactcheck: OK`
)
_UNSAFE = lazy_regex(f"{_UNPRINTABLE}|{_LOG_COMMAND}")
_UNSAFE_IN_JSON = lazy_regex(f"{_LOG_COMMAND}|\x7f")
_SHORT_FORMS = {"\t": " ", "\n": r"\n", "\r": r"\r"}

_LONGEST_LINE = 480
_CODES = {"red": "1;31", "green": "1;32", "yellow": "1;33", "bold": "1", "dim": "2"}


def _escaped(found: re.Match[str]) -> str:
    if found[0] in _SHORT_FORMS:
        return _SHORT_FORMS[found[0]]
    code = ord(found[0])
    return rf"\x{code:02x}" if code < 256 else rf"\u{code:04x}"


def printable(text: str) -> str:
    """Escape `text` as one harmless line. That includes a leading `::`, which GitHub's runner would obey."""
    safe = _UNSAFE.sub(_escaped, text)
    return safe.replace("::", r"\x3a:", 1) if safe.lstrip().startswith("::") else safe


def json_text(value: object) -> str:
    """Return ASCII JSON that holds every string unchanged, and is inert when it is printed into a log."""
    return _UNSAFE_IN_JSON.sub(lambda found: rf"\u{ord(found[0]):04x}", json.dumps(value, indent=2)) + "\n"


class Painter(NamedTuple):
    enabled: bool

    def __call__(self, text: str, style: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.enabled else text


def safe_line(text: str) -> str:
    """Escape `text`, and cut it to the length of a line."""
    return clipped(printable(text), _LONGEST_LINE)


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(60, max(map(len, column))) for column in zip(*cells, strict=True)]
    for row in cells:
        yield safe_line("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())

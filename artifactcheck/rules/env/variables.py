"""The values of dotenv files and of the environment, and the ways in which a build may encode them."""

import os
from base64 import b64encode
from collections import ChainMap
from collections.abc import Iterator, Sequence
from functools import cache
from html.entities import codepoint2name
from itertools import groupby
from typing import NamedTuple

from artifactcheck.files.wildcards import Wildcards
from artifactcheck.languages.search import literal
from artifactcheck.rules.env.dotenv import as_next_expands, as_vite_expands, read_dotenv

SHORTEST_VALUE = 8
_LONGEST_RUN = 200  # longer than any line of dashes in a comment
_MODES = ("production", "development")  # most bundles hold these words

DotenvFile = tuple[str, bytes]  # its name and its text

_BACKSLASHES = r"\\+"  # JSON inside a string inside a page doubles them each time
_LETTERS = {"\n": "n", "\r": "r", "\t": "t"}
_NAMED = codepoint2name | {ord("'"): "apos"}
_BASE64_SIGNS = {"+": r"(?:[+-]|%2[bB])", "/": r"(?:\\?/|_|%2[fF])"}


class Variable(NamedTuple):
    name: str
    file: str | None  # None for one of the environment
    values: tuple[str, ...]  # as each tool may read it


def is_distinctive(value: str) -> bool:
    """True if the value is long and rare enough that a build would not hold it by chance."""
    return len(value) >= SHORTEST_VALUE and value not in _MODES


def dotenv_variables(files: Sequence[DotenvFile], others: Sequence[DotenvFile] = ()) -> Iterator[Variable]:
    """Yield each file's variables. A `$NAME` may also come from `files`, last first, `others` or the environment."""
    written = {file: read_dotenv(file[1].decode()) for file in (*others, *files)}
    for file in files:
        file_name, _ = file
        rest = [written[each] for each in reversed((*others, *files)) if each != file]
        try:
            variants = (
                as_vite_expands(written[file], ChainMap(*rest), os.environ),
                as_next_expands(written[file], ChainMap(*rest, dict(os.environ))),
            )
        except ValueError as error:
            raise ValueError(f"{file_name}: {error}") from None
        for name, unexpanded in written[file].items():
            values = [variant[name] for variant in variants]
            if len(unexpanded) >= SHORTEST_VALUE:
                values.append(unexpanded)
            yield Variable(name, file_name, _distinct(values))


def environment_variables(globs: Sequence[str]) -> Iterator[Variable]:
    for name in filter(Wildcards(globs).matching, sorted(os.environ)):
        yield Variable(name, None, _distinct([os.environ[name]]))


def _distinct(values: Sequence[str]) -> tuple[str, ...]:
    """Return the distinct non-empty values. A byte that is not UTF-8 is read as it would be in a build."""
    texts = (value.encode(errors="surrogateescape").decode(errors="replace").strip() for value in values)
    return tuple(dict.fromkeys(filter(None, texts)))


@cache
def _encodings(char: str) -> str:
    """Return a pattern for the character, plain or in any escaping of URLs, JS, CSS or HTML."""
    if char.isascii() and char.isalnum():
        return char
    code, units = ord(char), char.encode("utf-16-be").hex(" ", 2).split()
    numeric = [
        "".join(f"%(?:25)?{byte:02x}" for byte in char.encode()),
        "".join(f"{_BACKSLASHES}u{unit}" for unit in units),
        rf"{_BACKSLASHES}(?:x{code:02x}|u\{{0*{code:x}\}}|0*{code:x} ?)",  # the last is CSS's
        f"&#0*{code};|&#x0*{code:x};",
    ]
    ways = [rf"\\*{literal(char)}", f"(?i:{'|'.join(numeric)})"]
    if char in _LETTERS:
        ways.append(_BACKSLASHES + _LETTERS[char])
    if code in _NAMED:
        ways.append(rf"(?:&|{_BACKSLASHES}u0026){_NAMED[code]};")
    if char == " ":
        ways.append(r"\+")
    return f"(?:{'|'.join(ways)})" + "?" * (char == "\r")  # a file's CRLF is read as LF


def _in_base64(raw: bytes, shift: int) -> str:
    """Return the digits that depend on `raw` alone, when it follows `shift` bytes of a group of three."""
    digits = b64encode(bytes(shift) + raw).decode()[(shift * 8 + 5) // 6 : (shift + len(raw)) * 8 // 6]
    return "".join(_BASE64_SIGNS.get(digit, digit) for digit in digits)


def _run_of(char: str, length: int) -> str:
    """Return a pattern for a repeated character. A long run overlaps itself everywhere, so only its start counts."""
    return _encodings(char) * min(length, _LONGEST_RUN) + f"(?:{_encodings(char)})*" * (length > _LONGEST_RUN)


def value_pattern(value: str) -> str:
    """Return an RE2 pattern for the value: plain, escaped or in base64."""
    escaped = "".join(_run_of(char, len(list(run))) for char, run in groupby(value))
    return "|".join([escaped, *(_in_base64(value.encode(), shift) for shift in range(3))])

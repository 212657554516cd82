"""Pieces of GitHub-flavoured Markdown in which any text stays text."""

import re

from artifactcheck.model.regexes import lazy_regex
from artifactcheck.reports._causes import split_quoted
from artifactcheck.reports._escaping import printable

_MARKUP = lazy_regex(
    r"""[\\`*_~\[\]<>&\#$@]    # inline markup
    | :(?=[^\s\d])             # https://a.example and :smile:, but not a.js:1
    | (?i:(?<=www)\.)          # www.a.example
    | ^[-+=]                   # a list, or the line under a heading
    | (?<=\d)[.)](?=\ |$)      # 1. a numbered list
    """,
    re.VERBOSE,
)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text)).replace("|", "&#124;")


def inline(text: str) -> str:
    """Escape `text` for a line or a table cell."""
    return _escaped(printable(text).strip())


def code(text: str) -> str:
    """Return `text` as a code span, for a line or a table cell."""
    safe = printable(text)
    if not safe:
        return ""
    longest_run = max(map(len, re.findall("`+", safe)), default=0)
    fence = "`" * (longest_run + 1)
    # A backtick at an end would join the fence, and a reader takes one space off each end.
    needs_padding = safe.strip(" ") and (safe[0] in "` " or safe[-1] in "` ")
    padding = " " if needs_padding else ""
    return f"{fence}{padding}{safe}{padding}{fence}"


def prose(sentence: str) -> str:
    """Escape like `inline`, but turn what the sentence quotes in backticks into code."""
    pieces = split_quoted(printable(sentence).strip())
    return "".join(code(piece) if quoted else _escaped(piece) for piece, quoted in pieces)


def table(header: list[str], rows: list[list[str]]) -> list[str]:
    """Return the lines of a table whose cells are Markdown already. A pipe would end a cell even inside a code span."""
    return [_row(header), _row(["---"] * len(header)), *map(_row, rows)]


def _row(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

"""Which brackets of a script pair up, and the comma-separated items between them."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from artifactcheck.languages.js.regions import PLAIN_LITERAL, Region
from artifactcheck.languages.js.script import Script
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import any_but, lazy_regex

TOP = -1  # the opener of what no bracket encloses
_FIRST_REACH = 512

_OTHER_CODE = any_but(b"([{}])\"'`") + b"*+"
_NEXT_BRACKET = lazy_regex(  # past `a+"("+b`, to the bracket that follows
    rb"%s(?>(?:%s)%s)*+(?:([(\[{}\])])|\Z)" % (_OTHER_CODE, PLAIN_LITERAL.pattern, _OTHER_CODE), re.DOTALL
)
_PUNCTUATION = lazy_regex(rb"""[(\[{}\]),;"'`/\n]""")
_CONTINUES = lazy_regex(rb"\s*[-+.?:|&*/,)\]}]")  # a line that starts so goes on with the one above


class _Window:
    """The pairs within one span of a script. They are the same as in the whole."""

    def __init__(self, script: Script, start: int, end: int) -> None:
        text, opener, outer = script.text, TOP, []
        self.ends = array("q")  # of each bracket
        self.inside = array("q")  # the opener that is open just after each bracket
        self.closers: dict[int, int] = {}
        for span in script.code_spans(start, end):
            self.ends.extend([found.end() for found in _NEXT_BRACKET.finditer(text, *span) if found[1]])
        for after in self.ends:
            if text[after - 1] in b"([{":
                outer.append(opener)
                opener = after - 1
            elif outer:
                self.closers[opener] = after - 1
                opener = outer.pop()
            self.inside.append(opener)


class Brackets:
    """Most brackets close nearby, so a small window is tried before a larger one."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._windows: dict[Span, _Window] = {}

    def _around(self, offset: int) -> Iterator[_Window]:
        """Yield ever larger windows round `offset`, up to the whole script."""
        size = len(self._script.text)
        reach = size + 1 if (0, size) in self._windows else _FIRST_REACH
        while True:
            block = offset - offset % reach
            span = (0, size) if 4 * reach > size else (max(0, block - reach), min(size, block + 2 * reach))
            if span not in self._windows:
                self._windows[span] = _Window(self._script, *span)
            yield self._windows[span]
            if span == (0, size):
                return
            reach *= 4 if reach == _FIRST_REACH else 16

    def enclosing(self, offset: int, only_nearby: bool = False) -> int:
        """Return the opener of the brackets round `offset`, or TOP. `only_nearby` looks no further than 2 kB."""
        for window in islice(self._around(offset), 2 if only_nearby else None):
            if (index := bisect_right(window.ends, offset)) and (opener := window.inside[index - 1]) != TOP:
                return TOP if only_nearby and offset - opener > 4 * _FIRST_REACH else opener
        return TOP

    def closer(self, opener: int) -> int:
        """Return the offset of the bracket that closes `opener`, or the script's end."""
        found = (window.closers[opener] for window in self._around(opener) if opener in window.closers)
        return next(found, len(self._script.text))

    def expression_end(self, start: int, at_line_end: bool = False, reach: int | None = None) -> int:
        """Return the offset of the next `,`, `;` or closing bracket on the level of `start`.

        `at_line_end` allows for a left-out `;`. If there is none within `reach` bytes, it is the script's end.
        """
        text, position = self._script.text, start
        while found := _PUNCTUATION.search(text, position, start + (reach or len(text))):
            region = self._script.region_at(found.start())
            if region.kind == "template":
                if text[region.start] == ord("}"):
                    return max(start, region.start)
                position = self._template_end(region)
            elif region.kind != "code":
                position = region.end
            elif found[0] in b"([{":
                position = self.closer(found.start()) + 1
            elif found[0] in b",;)]}" or (at_line_end and found[0] == b"\n" and self._ends_statement(start, found)):
                return found.start()
            else:
                position = found.end()
        return len(text)

    def _template_end(self, piece: Region | None) -> int:
        """Return the end of the template that this piece belongs to."""
        while piece and self._script.text.endswith(b"${", 0, piece.end):
            piece = self._script.piece_after(piece)
        return piece.end if piece else len(self._script.text)

    def _ends_statement(self, start: int, line_end: re.Match[bytes]) -> bool:
        """True if the expression from `start` ends at this line break."""
        before = self._script.text[max(start, line_end.start() - 80) : line_end.start()].rstrip()
        return before[-1:] not in b"+-?:=&|" and not _CONTINUES.match(
            self._script.text, line_end.end(), line_end.end() + 80
        )

    def items(self, opener: int) -> Iterator[Span]:
        """Yield the span of each comma-separated item in a pair of brackets."""
        start, closer = opener + 1, self.closer(opener)
        while start < closer:
            end = min(self.expression_end(start), closer)
            if end < closer or not self._script.text[start:end].isspace():
                yield start, end
            start = end + 1

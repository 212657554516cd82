"""Which brackets of a script pair up, and the comma-separated items between them."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator

from artifactcheck.readers.js.regions import Region, Script
from artifactcheck.readers.search import Span

TOP = -1  # the opener of what no bracket encloses

_BRACKET = re.compile(rb"[(\[{}\])]")
_PUNCTUATION = re.compile(rb"""[(\[{}\]),;"'`/\n]""")
_CONTINUES = re.compile(rb"\s*[-+.?:|&*/,)\]}]")


class Brackets:
    """Visits every bracket of the script, so it is made only once a search has found a reason."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._positions = array("q")
        self._inside = array("q")  # the opener that is open just after each position
        self._closers: dict[int, int] = {}
        self._heights: dict[int, int] = {}
        text, stack, heights = script.text, [TOP], [0]
        for region in script.regions():
            if region.kind != "code":
                continue
            for found in _BRACKET.finditer(text, region.start, region.end):
                position = found.start()
                if text[position] in b"([{":
                    stack.append(position)
                    heights.append(1)
                elif len(stack) > 1:
                    opener, height = stack.pop(), heights.pop()
                    self._closers[opener] = position
                    if height > 8:
                        self._heights[opener] = height
                    if height >= heights[-1]:
                        heights[-1] = height + 1
                self._positions.append(position)
                self._inside.append(stack[-1])

    def enclosing(self, offset: int) -> int:
        index = bisect_left(self._positions, offset)
        return self._inside[index - 1] if index else TOP

    def closer(self, opener: int) -> int:
        return self._closers.get(opener, len(self._script.text))

    def is_deeper_than(self, opener: int, levels: int) -> bool:
        return self._heights.get(opener, 0) > levels

    def openers(self, bracket: bytes) -> list[int]:
        return [opener for opener in self._closers if self._script.text[opener] == bracket[0]]

    def expression_end(self, start: int, at_line_end: bool = False) -> int:
        """The next `,`, `;` or closing bracket on the level of `start`; `at_line_end` allows for a left-out `;`."""
        text, position = self._script.text, start
        while found := _PUNCTUATION.search(text, position):
            region = self._script.region_at(found.start())
            if region.kind == "template":
                if text[region.start] == ord("}"):
                    return region.start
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
        while piece and self._script.text.endswith(b"${", 0, piece.end):
            piece = self._script.piece_after(piece)
        return piece.end if piece else len(self._script.text)

    def _ends_statement(self, start: int, line_end: re.Match[bytes]) -> bool:
        before = self._script.text[max(start, line_end.start() - 80) : line_end.start()].rstrip()
        return before[-1:] not in b"+-?:" and not _CONTINUES.match(
            self._script.text, line_end.end(), line_end.end() + 80
        )

    def items(self, opener: int) -> Iterator[Span]:
        start, closer = opener + 1, self.closer(opener)
        while start < closer:
            end = min(self.expression_end(start), closer)
            if end < closer or not self._script.text[start:end].isspace():
                yield start, end
            start = end + 1

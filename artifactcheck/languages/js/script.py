"""Says whether an offset lies in code, a string, a template, a regex or a comment, without parsing.

One regex skips code and plain strings; Python decides only at `/`, `${` and the braces that follow `${`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from artifactcheck.languages.js.regions import DOUBLE, PIECE, PLAIN_LITERAL, SINGLE, Kind, Region, ScannedRegions
from artifactcheck.languages.js.slashes import SURE_DIVISION, Slashes
from artifactcheck.model.regexes import any_but, end_of, lazy_regex

# Code such as `a("b")/2`. A bounded run keeps each span short, so that a later lookup in it is cheap.
_RUN = rb"%(code)s*+(?>(?:(?:%(plain)s|%(division)s)%(code)s*+){0,48})"
_SKIP, _SKIP_IN_SUBSTITUTION = (
    lazy_regex(_RUN % {b"code": any_but(stops), b"plain": PLAIN_LITERAL.pattern, b"division": SURE_DIVISION}, re.DOTALL)
    for stops in (b"\"'`/", b"\"'`/{}")
)
_STRING = lazy_regex(rb"""%s"?|%s'?""" % (DOUBLE, SINGLE), re.DOTALL)
_TEMPLATE_PIECE = lazy_regex(rb"[`}]%s(?:`|(?P<substitution>\$\{))?" % PIECE, re.DOTALL)  # `a${ and }b`
_CLASS = rb"\[(?>[^\]\\\n]++|\\.)*+\]"
_REGEX = lazy_regex(rb"/(?>[^/\\\[\n]++|\\.|%s)++/[a-z]*" % _CLASS)  # /a\/[/]/g
_LINE_END = lazy_regex(rb"[\n\r]|\xe2\x80[\xa8\xa9]|\Z")
_REST_OF_LINE = lazy_regex(rb"[^\n]*+")


class Script:
    """Scans only as far as it has been asked. What it cannot place counts as code, so that a hit is reported."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._scanned = ScannedRegions(text)
        self._bounds, self._kinds = self._scanned.bounds, self._scanned.kinds
        self._slashes = Slashes(self._scanned)
        self._piece_after: dict[int, int] = {}
        self._piece_before: dict[int, int] = {}
        # For each open `${`: the start of its piece, and the braces open inside it.
        self._substitutions: list[list[int]] = []
        self._no_regex_until = 0
        self._last_comment_end = len(text)
        if text.startswith(b"#!"):
            self._scanned.add("comment", self._line_end(0))

    def region_at(self, offset: int) -> Region:
        """Return the region that holds `offset`. Code may come as several regions in a row."""
        if not 0 <= offset < len(self.text):
            return Region("code", offset, offset + 1)
        if offset >= self._bounds[-1]:
            self._scan_past(offset)
        return self._scanned.region_at(offset)

    def regions(self, start: int = 0) -> Iterator[Region]:
        """Yield the regions from `start` on."""
        while start < len(self.text):
            region = self.region_at(start)
            yield region
            start = region.end

    def is_blank(self) -> bool:
        """True if the script holds only comments and white space."""
        return all(each.kind == "comment" or self.text[each.start : each.end].isspace() for each in self.regions())

    def comments(self) -> list[tuple[int, int]]:
        """Return the span of each comment."""
        self._scan_past(len(self.text) - 1)
        return [(self._bounds[at], self._bounds[at + 1]) for at, kind in enumerate(self._kinds) if kind == "comment"]

    def all_regions(self) -> Iterator[tuple[Kind, int, int]]:
        """Return all regions, faster than `regions`: code comes with the plain literals that lie wholly in it."""
        self._scan_past(len(self.text) - 1)
        return zip(self._kinds, self._bounds, self._bounds[1:], strict=False)

    def code_spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Yield the spans of code between two offsets, with the plain literals that lie wholly in them."""
        first, last = self.region_at(start), self.region_at(end)
        start = start if first.kind == "code" else first.end
        end = end if last.kind == "code" else last.start
        self._scan_past(end - 1)
        for index in range(self._scanned.index_at(start), bisect_left(self._bounds, end)):
            if self._kinds[index] == "code":
                yield max(start, self._bounds[index]), min(end, self._bounds[index + 1])

    def piece_after(self, piece: Region) -> Region | None:
        """Return the piece of the same template that follows this one's `${…}`."""
        while piece.start not in self._piece_after and self._bounds[-1] < len(self.text):
            self._scan_past(self._bounds[-1])
        return self.region_at(self._piece_after[piece.start]) if piece.start in self._piece_after else None

    def piece_before(self, piece: Region) -> Region | None:
        """Return the piece of the same template that comes before this one."""
        return self.region_at(self._piece_before[piece.start]) if piece.start in self._piece_before else None

    def code_before(self, offset: int, width: int = 120) -> bytes:
        """Return up to `width` bytes before `offset`, with each comment and each run of white space as one space."""
        offset = min(offset, len(self.text))
        start, pieces = max(0, offset - 4 * width), []
        self._scan_past(offset - 1)
        for index in range(self._scanned.index_at(start), bisect_left(self._bounds, offset)):
            if self._kinds[index] == "comment":
                pieces.append(self.text[start : self._bounds[index]])
                start = self._bounds[index + 1]
        pieces.append(self.text[start:offset])
        return b" ".join(b" ".join(pieces).split())[-width:]

    def _scan_past(self, offset: int) -> None:
        """Scan on until `offset` lies in a region."""
        text, position, substitutions, add = self.text, self._bounds[-1], self._substitutions, self._scanned.add
        skip, skip_in_substitution = _SKIP.match, _SKIP_IN_SUBSTITUTION.match
        while position <= offset:
            code = skip_in_substitution(text, position) if substitutions else skip(text, position)
            assert code
            if code.end() > position:
                position = add("code", code.end())
            char = text[position : position + 1]
            if char == b"/":
                position = self._past_slash(position)
            elif char == b"`" or (char == b"}" and substitutions[-1][1] == 0):
                position = self._past_template_piece(position)
            elif char in (b'"', b"'"):
                position = add("string", end_of(_STRING, text, position))
            elif char:
                substitutions[-1][1] += 1 if char == b"{" else -1
                position = add("code", position + 1)

    def _past_slash(self, slash: int) -> int:
        """Add the comment, regex or division that starts at `slash`, and return its end."""
        text, add = self.text, self._scanned.add
        following = text[slash + 1 : slash + 2]
        if following == b"/":
            return add("comment", self._line_end(slash))
        if following == b"*":
            if (close := text.find(b"*/", slash + 2, self._last_comment_end)) >= 0:
                return add("comment", close + 2)
            self._last_comment_end = 0
            return add("code", slash + 2)
        if slash >= self._no_regex_until and self._slashes.starts_regex(slash):
            if regex := _REGEX.match(text, slash):
                return add("regex", regex.end())
            self._no_regex_until = end_of(_REST_OF_LINE, text, slash)
        return add("code", slash + 1)

    def _past_template_piece(self, start: int) -> int:
        """Add the piece of a template that starts here, and return its end."""
        if self.text[start] == ord("}"):
            before = self._substitutions.pop()[0]
            self._piece_after[before], self._piece_before[start] = start, before
        piece = _TEMPLATE_PIECE.match(self.text, start)
        assert piece
        if piece["substitution"]:
            self._substitutions.append([start, 0])
        return self._scanned.add("template", piece.end())

    def _line_end(self, start: int) -> int:
        """Return the offset of the next line break, or the script's end."""
        found = _LINE_END.search(self.text, start)
        return found.start() if found else len(self.text)

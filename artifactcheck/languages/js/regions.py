"""The part of a script that has been scanned, as spans of code, literals and comments."""

import re
from array import array
from bisect import bisect_right
from typing import Literal, NamedTuple

from artifactcheck.model.regexes import any_but, lazy_regex

Kind = Literal["code", "string", "template", "regex", "comment"]


class Region(NamedTuple):
    """Includes its delimiters. A template with substitutions is one region for each piece, from ` or } to ${ or `."""

    kind: Kind
    start: int
    end: int


# Each runs up to its closing quote. `(?>x)*+` needs no memory for each round, unlike `(?>x*)`, and works before
# Python 3.11.5, unlike `(?:x)*+`.
DOUBLE = rb'"%(plain)s*+(?>\\.%(plain)s*+)*+' % {b"plain": any_but(b'"\\\n')}
SINGLE = rb"'%(plain)s*+(?>\\.%(plain)s*+)*+" % {b"plain": any_but(b"'\\\n")}
PIECE = rb"%(plain)s*+(?>(?:\\.|\$(?!\{))%(plain)s*+)*+" % {b"plain": any_but(b"`\\$")}  # of a template, or up to a ${
PLAIN_LITERAL = lazy_regex(rb"""%s"|%s'|`%s`""" % (DOUBLE, SINGLE, PIECE), re.DOTALL)  # "a", 'a', `a`


class ScannedRegions:
    """A span of code comes with the plain literals in it, which are told apart only when someone asks."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.bounds = array("q", [0])
        self.kinds: list[Kind] = []
        self._literals: dict[int, list[int]] = {}

    def add(self, kind: Kind, end: int) -> int:
        """Add the next region, and return its end."""
        self.kinds.append(kind)
        self.bounds.append(end)
        return end

    def index_at(self, offset: int) -> int:
        """Return the number of the scanned region that holds `offset`."""
        return bisect_right(self.bounds, offset) - 1

    def region_at(self, offset: int) -> Region:
        """Return the region that holds `offset`, with plain literals told apart from code."""
        index = bisect_right(self.bounds, offset) - 1
        start, end = self.bounds[index], self.bounds[index + 1]
        if self.kinds[index] != "code":
            return Region(self.kinds[index], start, end)
        if index not in self._literals:
            inner = [edge for found in PLAIN_LITERAL.finditer(self.text, start, end) for edge in found.span()]
            self._literals[index] = [start, *inner, end]
        edges = self._literals[index]
        at = bisect_right(edges, offset) - 1
        if at % 2 == 0:
            return Region("code", edges[at], edges[at + 1])
        return Region("template" if self.text[edges[at]] == ord("`") else "string", edges[at], edges[at + 1])

"""RE2 over bytes: the fast, linear first pass that tells the readers where to look."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import re2

from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex

WORD_START = r"(?:\b|\\[nrt]|%[0-9A-Fa-f]{2})"  # also after \n or %20
_SCHEMES = r"\(\?i:(?:[\w|?]|\[\w+\])+\)(?=:)"  # the (?i:https?|ftp) of a pattern for URLs
_COSTLY_START = lazy_regex(rf"\A(?P<flags>\(\?[a-z]+\))?{re.escape(WORD_START)}(?![?*+{{])(?:{_SCHEMES})?")
_FEW = 32  # up to this many patterns, one pass for each is quicker than one pass for all
_CONTEXT = 4  # bytes round a match, for `\b`, `^` and `$`
_OVERLAPS_FOR_EACH = 16


def literal(text: str) -> str:
    """Return a pattern that matches just `text`."""
    return str(re2.escape(text))


def _options(longest: bool = False) -> re2.Options:
    options = re2.Options()
    options.longest_match = longest
    options.log_errors = False
    options.never_capture = True
    options.max_mem = 64 << 20
    return options


class Search:
    """One RE2 pattern. It is compiled at first use, which raises ValueError if RE2 rejects it."""

    def __init__(self, pattern: str, longest: bool = False) -> None:
        self.pattern, self._longest = pattern, longest

    @cached_property
    def _regex(self) -> Any:
        try:
            return re2.compile(self.pattern.encode(), _options(self._longest))
        except re2.error as error:
            raise ValueError(error.args[0].decode(errors="replace")) from None

    def compiled(self) -> Self:
        _ = self._regex
        return self

    def occurs_in(self, text: bytes) -> bool:
        return self._regex.search(text) is not None

    def first_from(self, text: bytes, start: int) -> Span | None:
        found = self._regex.search(text, start)
        return found.span() if found else None

    def end_of_match_at(self, text: bytes, start: int) -> int:
        """Return the end of the match at `start`, or `start` if there is none."""
        found = self._regex.match(text, start)
        return int(found.end()) if found else start

    def spans(self, text: bytes) -> Iterator[Span]:
        for found in self._regex.finditer(text):
            start, end = found.span()
            if end > start:
                yield start, end


@lru_cache(maxsize=8)
def _set_of(patterns: tuple[str, ...]) -> re2.Set:
    """Compile patterns into one RE2 set. Cached, since a rule and the redactor often use the same ones."""
    together = re2.Set.SearchSet(_options())
    for pattern in patterns:
        # With their word starts and schemes, the formats of secrets take RE2 more than twice as long to prepare.
        together.Add(_COSTLY_START.sub(r"\g<flags>", pattern).encode())
    together.Compile()
    return together


class Searches:
    """Many RE2 patterns. One pass says which of the patterns occur, and only those are searched for."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self.patterns = patterns
        self._each: dict[int, Search] = {}

    @cached_property
    def _all(self) -> re2.Set:
        return _set_of(tuple(self.patterns))

    @cached_property
    def _any(self) -> Search | None:
        """Return one search for any of the patterns, or None if it is too large for RE2."""
        try:
            return Search("|".join(f"(?:{pattern})" for pattern in self.patterns), longest=True).compiled()
        except ValueError:
            return None

    def compiled(self) -> Self:
        if self.patterns:
            _ = self._all
        return self

    def _search(self, number: int) -> Search:
        if number not in self._each:
            self._each[number] = Search(self.patterns[number])
        return self._each[number]

    def occurring_in(self, text: bytes) -> list[int]:
        """Return the indexes of the patterns that occur. How a word starts is ignored, so some may not match."""
        return sorted(self._all.Match(text) or ()) if self.patterns else []

    def occur_in(self, text: bytes) -> bool:
        return any(self._search(number).occurs_in(text) for number in self.occurring_in(text))

    def spans(self, text: bytes, occurring: list[int] | None = None) -> Iterator[tuple[int, Span]]:
        """Yield each match with its pattern's index, in the patterns' order. `occurring` saves the first pass."""
        if occurring is None:
            occurring = self.occurring_in(text)
        together = self._in_one_pass(text, len(occurring)) if len(occurring) > _FEW else None
        if together is not None:
            yield from together
            return
        for number in occurring:
            yield from ((number, span) for span in self._search(number).spans(text))

    def _in_one_pass(self, text: bytes, occurring: int) -> list[tuple[int, Span]] | None:
        """Return all patterns' matches from one scan, or None if so many overlap that this would be slower."""
        if self._any is None:
            return None
        found: list[tuple[int, Span]] = []
        ends: dict[int, int] = {}  # a pattern's matches do not overlap each other
        position = reached = overlaps = 0
        while position < len(text) and (longest := self._any.first_from(text, position)):
            start, end = longest
            overlaps += start < reached or start == end
            if overlaps > occurring * _OVERLAPS_FOR_EACH:
                return None
            for number in self.occurring_in(text[max(0, start - _CONTEXT) : end + _CONTEXT]):
                if start >= ends.get(number, 0) and (last := self._search(number).end_of_match_at(text, start)) > start:
                    found.append((number, (start, last)))
                    ends[number] = last
            position, reached = start + 1, max(reached, end)
        return sorted(found)

    def __reduce__(self) -> tuple[type["Searches"], tuple[Sequence[str]]]:
        return Searches, (self.patterns,)

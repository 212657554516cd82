"""Finds in one pass which rare patterns a file holds, instead of one pass for each rule."""

from bisect import insort
from collections.abc import Iterable, Sequence
from typing import ClassVar

from artifactcheck.languages.search import Search, Searches

_MOST_PATTERNS = 500  # past this, a rule's patterns keep a pass of their own: RE2 limits the size of a set

Member = Search | Searches


class RareSearch(Search):
    """A pattern that few files hold. Define it at module level: each `Prefilter` made later includes it."""

    imported: ClassVar[list["RareSearch"]] = []

    def __init__(self, pattern: str) -> None:
        super().__init__(pattern)
        self.imported.append(self)


class Prefilter:
    """Every `RareSearch` and the given searches, as one set of patterns."""

    def __init__(self, wanted: Iterable[Searches]) -> None:
        self._members: set[Member] = set()
        self._owners: dict[str, list[tuple[Member, int]]] = {}  # of each pattern, with its number there
        for search in RareSearch.imported:
            self._add(search, [search.pattern])
        for searches in wanted:
            if len(self._owners.keys() | searches.patterns) <= _MOST_PATTERNS:
                self._add(searches, searches.patterns)
        self._together = Searches(list(self._owners))

    def _add(self, member: Member, patterns: Sequence[str]) -> None:
        self._members.add(member)
        for number, pattern in enumerate(patterns):
            self._owners.setdefault(pattern, []).append((member, number))

    def __contains__(self, member: Member) -> bool:
        return member in self._members

    def matches_in(self, text: bytes) -> dict[Member, list[int]]:
        """Return the searches that occur in `text`, each with the sorted indexes of its patterns that do."""
        occurring: dict[Member, list[int]] = {}
        for index in self._together.occurring_in(text):
            for owner, number in self._owners[self._together.patterns[index]]:
                insort(occurring.setdefault(owner, []), number)
        return occurring

"""One pass over a file for all that few files hold, in place of a pass for each rule and reader."""

from bisect import insort
from collections.abc import Iterable, Sequence
from typing import ClassVar

from artifactcheck.languages.search import Search, Searches

_MOST_PATTERNS = 500  # past this, a rule's patterns keep a pass of their own: RE2 limits the size of a set

Member = Search | Searches


class RareSearch(Search):
    """A module's constant, for `Document.spans`. Each sieve that is made from then on has it."""

    imported: ClassVar[list["RareSearch"]] = []

    def __init__(self, pattern: str) -> None:
        super().__init__(pattern)
        self.imported.append(self)


class Prefilter:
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
        """The members that occur in `text`, each with the numbers of its patterns that do, in order."""
        occurring: dict[Member, list[int]] = {}
        for index in self._together.occurring_in(text):
            for owner, number in self._owners[self._together.patterns[index]]:
                insort(occurring.setdefault(owner, []), number)
        return occurring

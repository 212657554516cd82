"""Patterns for names that are no paths, such as a waiver's subject. Only `*` is special."""

from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize


def _matches(pieces: list[str], name: str) -> bool:
    """True if `name` matches a pattern that was split at `*`. Never backtracks, so many stars stay linear."""
    first, *middle, last = pieces
    position, end = len(first), len(name) - len(last)
    if position > end or not name.startswith(first) or not name.endswith(last):
        return False
    for piece in middle:
        position = name.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True


class Wildcards:
    """An index of many patterns. A name is tried only on those whose longest literal part it contains."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._pieces = [normalize("NFC", pattern).split("*") for pattern in patterns]
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._by_piece: dict[str, list[int]] = defaultdict(list)
        for number, pieces in enumerate(self._pieces):
            (self._exact if len(pieces) == 1 else self._by_piece)[max(pieces, key=len)].append(number)
        self._lengths = {len(piece) for piece in self._by_piece}

    def matching(self, name: str) -> list[int]:
        """Return the indexes of the patterns that match, exact ones first."""
        name = normalize("NFC", name)
        if len(self._by_piece) <= len(name):
            held = {piece for piece in self._by_piece if piece in name}
        else:
            held = {name[at : at + length] for length in self._lengths for at in range(len(name) - length + 1)}
        candidates = sorted(number for piece in held for number in self._by_piece.get(piece, ()))
        return [*self._exact.get(name, ()), *(each for each in candidates if _matches(self._pieces[each], name))]

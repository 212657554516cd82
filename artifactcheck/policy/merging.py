"""One table, as the files of a chain add to it. Each value remembers its file."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from artifactcheck.policy.faults import name_of

EXTEND = "extend-"
# Losing an entry of one of these lists makes a check weaker.
_DEMANDS = ("deny", "forbid", "require", "modules", "globals", "variables", "forbid-files", "sources")


class Replacement(NamedTuple):
    """A list that dropped entries which another file wrote."""

    key: str
    file: Path
    dropped_from: Path


class Merged:
    def __init__(self, lists: Mapping[str, Sequence[object]]) -> None:
        """Start empty. `lists` has the default of each key that `extend-` can add to."""
        self._lists = lists
        self.values: dict[str, Any] = {}
        self.files: dict[str | int, Path] = {}  # which file last set each key
        self.authors: dict[str, list[Path | None]] = {}  # of each entry, or of a key's one value; None for a default
        self.replacements: list[Replacement] = []

    def update(self, table: Mapping[str, Any], file: Path) -> None:
        """Merge in one file's table: a key replaces the inherited value, and `extend-KEY` adds to it."""
        for key, value in sorted(table.items(), key=lambda item: item[0].startswith(EXTEND)):
            authors: list[Path | None] = [file] * (len(value) if isinstance(value, list) else 1)
            if key.startswith(EXTEND) and key.removeprefix(EXTEND) in self._lists:
                key = key.removeprefix(EXTEND)
                inherited = self.values.get(key, self._lists[key])
                if not isinstance(inherited, list):
                    continue
                value = inherited + value if isinstance(value, list) else value
                authors = self.authors.get(key, [None] * len(inherited)) + authors
            elif key in _DEMANDS and isinstance(value, list):
                dropped = [author for entry, author in self.entries(key) if entry not in value]
                self.replacements += (Replacement(key, file, author) for author in dropped[:1])
            self.values[key], self.files[key], self.authors[key] = value, file, authors

    def entries(self, key: str) -> list[tuple[Any, Path]]:
        """Return each entry of a list with the file that wrote it. Defaults are left out."""
        if not isinstance(self.values.get(key), list):
            return []
        return [(entry, author) for entry, author in zip(self.values[key], self.authors[key], strict=True) if author]

    def notes(self, name: str) -> Iterator[str]:
        for key, file, dropped_from in self.replacements:
            yield (
                f"{name}: `{key}` in {name_of(file)} replaces the list from {name_of(dropped_from)}; "
                f"to add to it, write `{EXTEND}{key}`"
            )

"""Source maps that were moved out of the build. They are no part of it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import type_of
from artifactcheck.languages.document import Document
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.regexes import lazy_regex

_ID = rb"([0-9a-fA-F]{8}(?:-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12})"  # a UUID, with or without dashes
_ID_IN_CODE = lazy_regex(rb"(?:debugId=|sentry-dbid-)" + _ID)
_ID_IN_MAP = lazy_regex(rb'"debug(?:Id|_id)"\s*:\s*"' + _ID)  # "debugId": "ID
_ENDS = 4000  # a debug id stands near the start or the end


class MapFile(NamedTuple):
    folder: Path | None  # None for one in the build
    path: str

    def __str__(self) -> str:
        return (self.folder / self.path).as_posix() if self.folder else self.path

    def open_outside(self) -> Document:
        assert self.folder
        return Document(self.folder, self.path, (self.folder / self.path).stat().st_size)


def debug_id_of(document: Document) -> str | None:
    pattern, text = _ID_IN_MAP if document.type == "map" else _ID_IN_CODE, document.text
    found = pattern.search(text, max(0, len(text) - _ENDS)) or pattern.search(text, 0, _ENDS)
    return found[1].decode().replace("-", "").lower() if found else None


def _maps_under(folder: Path) -> Iterator[MapFile]:
    if not os.path.isdir(folder):
        raise ArtifactCheckError(f"the folder of source maps {folder.as_posix()} does not exist, or is no folder")
    for parent, children, names in os.walk(folder):
        children[:] = sorted(name for name in children if name not in ("node_modules", ".git"))
        paths = (Path(parent, name) for name in sorted(names) if type_of(name) == "map" and not name.startswith("._"))
        yield from (MapFile(folder, path.relative_to(folder).as_posix()) for path in paths if path.is_file())


def _name(path: str) -> str:
    return path.rpartition("/")[2]


class OutsideMaps:
    """An index of the source maps in folders outside the build."""

    def __init__(self, folders: Sequence[Path], files: BuildFiles) -> None:
        self.folders = list(dict.fromkeys(folders))
        self.files = [file for folder in self.folders for file in _maps_under(folder)]
        self._by_name: dict[str, list[MapFile]] = defaultdict(list)
        self._by_tail: dict[str, MapFile] = {}
        for file in self.files:
            self._by_name[_name(file.path)].append(file)
        # The folder may be a copy of the build, or of one above it: the map with the shortest path wins.
        for file in sorted(self.files, key=lambda file: file.path.count("/")):
            names = file.path.split("/")
            for depth in range(len(names)):
                self._by_tail.setdefault("/".join(names[depth:]), file)
        self._name_counts = Counter(map(_name, files.sizes))

    def by_name(self, path: str) -> MapFile | None:
        """Return the map of a file by its path, or by its name if no other file and no other map has that."""
        exact, alike = self._by_tail.get(f"{path}.map"), self._by_name.get(f"{_name(path)}.map", [])
        if exact and (exact.path == f"{path}.map" or "/" in path or self._name_counts[path] <= 1):
            return exact
        return alike[0] if len(alike) == 1 and self._name_counts[_name(path)] <= 1 else None

    def of(self, document: Document, served_as: str, link: str | None) -> MapFile | None:
        """Return a document's map, by name, `link` or debug id. `link` is its `sourceMappingURL`, on any host."""
        if not self.files:
            return None
        linked = self._by_name.get(_name(unquote(link.partition("?")[0])), []) if link else []
        is_own_name = bool(linked) and _name(linked[0].path) == f"{_name(served_as)}.map"
        found = self.by_name(served_as) or (linked[0] if len(linked) == 1 and not is_own_name else None)
        if found is None and (debug_id := debug_id_of(document)):
            return self._by_debug_id.get(debug_id)
        return found

    @cached_property
    def _by_debug_id(self) -> dict[str | None, MapFile]:
        return {debug_id_of(file.open_outside()): file for file in self.files}

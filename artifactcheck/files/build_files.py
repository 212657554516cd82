"""The files of a build, and what can be told from their names."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from artifactcheck.files.contents import File
from artifactcheck.files.filetypes import TEXT_TYPES, extension_of, type_of

_OTHER_TEXT = ("txt", "md", "yml", "yaml", "toml", "env", "pem", "key")
_APPLE_DOUBLE = b"\0\5\26\7"


def _may_be_text(name: str) -> bool:
    return type_of(name) in TEXT_TYPES or extension_of(name) in _OTHER_TEXT


def _folded(path: str) -> str:
    return normalize("NFC", path).lower()


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders that contain a path, nearest first. The last is the root, ""."""
    while path:
        path = path.rpartition("/")[0]
        yield path


@dataclass
class BuildFiles:
    """The files of a build, less those that the policy ignores."""

    root: Path  # as the user named it, for messages; it may be an archive
    folder: Path  # where the files can be read
    sizes: dict[str, int] = field(default_factory=dict)  # by path from the root, in order
    ignored: set[str] = field(default_factory=set)
    newest: float = 0
    places: dict[str, str] = field(default_factory=dict)  # if it joins several folders: each file's path from `folder`

    def place_of(self, path: str) -> str:
        """Return where a file lies, from the build's folder: Next's `logo.svg` is `../public/logo.svg`."""
        return self.places.get(path, path)

    def _file(self, path: str, size: int) -> File:
        return File(self.folder, path, size, place=self.place_of(path))

    @property
    def is_archive(self) -> bool:
        return self.folder != self.root

    @cached_property
    def compressed_only(self) -> dict[str, str]:
        """Map each text file that ships only as a `.gz` or `.br` to the name that it is served under."""
        compressed = ((path, path.rpartition(".")[0]) for path in self.sizes if extension_of(path) in ("gz", "br"))
        return {path: name for path, name in compressed if _may_be_text(name) and not self.ships(name)}

    @cached_property
    def _stored_as(self) -> dict[str, str]:
        """Map a name to the compressed file that answers it. Empty if most such copies have the plain file beside them.

        The server then needs the plain one. Pages do not count, since they are often kept when all else is compressed.
        """
        alone = {name: path for path, name in self.compressed_only.items()}
        names = {path[:-3] for path in self.sizes if path.endswith((".gz", ".br"))} if alone else ()
        paired = sum(name in self.sizes and type_of(name) in ("js", "css") for name in names)
        return alone if len(alone) > paired else {}

    @cached_property
    def finder_files(self) -> set[str]:
        """Return the `._a.js` in which macOS keeps the attributes of `a.js` on other systems' disks."""
        named_so = (path for path in self.sizes if "/._" in f"/{path}")
        return {path for path in named_so if self._file(path, self.sizes[path]).head().startswith(_APPLE_DOUBLE)}

    def type_of(self, path: str) -> str:
        if path in self.compressed_only:
            return type_of(self.compressed_only[path]).replace("other", "text")
        return "other" if path in self.finder_files else type_of(path)

    def file_for(self, name: str) -> str | None:
        """Return the file that is served for a path: the file itself, or its `.gz` or `.br` if only that ships."""
        return name if self.ships(name) else self._stored_as.get(name)

    @cached_property
    def pages(self) -> list[str]:
        return [path for path in self.sizes if self.type_of(path) == "html"]

    @cached_property
    def entry(self) -> str | None:
        """Return the entry page: the one nearest the top, with an index page preferred."""
        return min(self.pages, key=lambda path: (path.count("/"), "index." not in path.lower()), default=None)

    @cached_property
    def folders(self) -> set[str]:
        """Return every folder that holds a file, at any depth."""
        nearest = {path.rpartition("/")[0] for path in (*self.sizes, *self.ignored)}
        return nearest.union(*map(folders_above, nearest))

    @cached_property
    def _by_folded_path(self) -> dict[str, str]:
        return {_folded(path): path for path in self.sizes}

    def in_other_case(self, path: str) -> str | None:
        """Return a file whose path differs at most in letter case or Unicode form."""
        return self._by_folded_path.get(_folded(path))

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """Map each file name to the paths that have it."""
        paths: dict[str, list[str]] = {}
        for path in self.sizes:
            paths.setdefault(path.rpartition("/")[2], []).append(path)
        return paths

    @cached_property
    def folders_above_pages(self) -> set[str]:
        return {folder for page in self.pages for folder in folders_above(page)}

    def stored(self, path: str) -> File | None:
        """Return a file to serve, even an ignored one.

        None if it links outside: `walk` does not check ignored files.
        """
        on_disk = self.folder / self.place_of(path)
        if not os.path.isfile(on_disk):
            return None
        if path not in self.sizes and not on_disk.resolve().is_relative_to(self.folder.resolve()):
            return None
        return self._file(path, on_disk.stat().st_size)

    def ships(self, path: str) -> bool:
        """True if the build has this file. An ignored file counts: it is not read, but others may refer to it."""
        if path in self.sizes:
            return True
        while path and self.ignored:
            if path in self.ignored:
                return True
            path = path.rpartition("/")[0]
        return False

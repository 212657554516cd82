"""Lists every file of a build."""

import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from artifactcheck.files.archives import folder_of
from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import LITTER
from artifactcheck.files.globs import Patterns
from artifactcheck.model import limits
from artifactcheck.model.errors import ArtifactCheckError

_REMOVE_OR_IGNORE = "Remove each of these, or leave it out with `build.ignore`."


class ServedFolder(NamedTuple):
    """One of the folders that a server joins into a site."""

    place: str  # its path from the build's folder, with the last `/`
    prefix: str = ""  # the path that its files are served under
    ending: str = ""  # only the files that end so are served
    drops_ending: bool = False


def walk(
    root: Path,
    ignore: Sequence[str] = (),
    *,
    advice: str = _REMOVE_OR_IGNORE,
    enter: bool = True,
    served: Sequence[ServedFolder] = (),
) -> BuildFiles:
    """List the files of a folder or an archive, or only those of its `served` folders.

    With `enter`, an archive's single top folder is the build.
    """
    files, ignored = BuildFiles(root, folder_of(root, enter)), Patterns(ignore)
    if faults := [fault for each in served or [ServedFolder("")] for fault in _Walker(files, ignored, each).fill()]:
        raise ArtifactCheckError(f"{root.as_posix()} cannot be checked in full:", *sorted(faults), advice)
    files.sizes = dict(sorted(files.sizes.items()))
    return files


class _Folder(NamedTuple):
    prefix: str  # its path in the served folder, with the last `/`
    real_paths: tuple[str, ...]  # of those above it, and its own


class _Walker:
    def __init__(self, files: BuildFiles, ignored: Patterns, served: ServedFolder) -> None:
        self._files, self._ignored, self._served = files, ignored, served
        self._real_root = os.path.realpath(files.folder / served.place)
        self._waiting = [_Folder("", (self._real_root,))]
        self._faults: list[str] = []

    def fill(self) -> list[str]:
        """Add every file to the listing, and return a message for each entry that cannot be checked."""
        seen = 0
        while self._waiting:
            folder = self._waiting.pop()
            entries = self._entries_of(folder.prefix)
            seen += len(entries)
            if seen > limits.FILES:
                root = self._files.root.as_posix()
                raise ArtifactCheckError(f"{root} holds more than the limit of {limits.FILES:,} files")
            for entry in entries:
                if fault := self._add_entry(entry, folder):
                    self._faults.append(f"{self._served.place}{folder.prefix}{entry.name} {fault}")
        return self._faults

    def _entries_of(self, prefix: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(os.path.join(self._files.folder, self._served.place, prefix)))
        except OSError as error:
            prefix = self._served.prefix + prefix
            if self._ignored.match(prefix):
                self._files.ignored.add(prefix.rstrip("/"))
            else:
                self._faults.append(f"{prefix or '.'} cannot be read: {error.strerror}")
            return []

    def _add_entry(self, entry: os.DirEntry[str], folder: _Folder) -> str | None:
        """Add one entry to the listing. Return what is wrong with it, if anything."""
        files, served, inside, is_link = self._files, self._served, folder.prefix + entry.name, entry.is_symlink()
        if entry.is_dir(follow_symlinks=False):
            real_path = os.path.join(folder.real_paths[-1], entry.name)
            self._waiting.append(_Folder(inside + "/", (*folder.real_paths, real_path)))
            return None
        if not inside.endswith(served.ending):
            return None
        path = served.prefix + (inside.removesuffix(served.ending) if served.drops_ending else inside)
        if served.place:
            files.places[path] = served.place + inside
        if self._ignored.match(path) or (is_link and self._ignored.match(path + "/")):
            files.ignored.add(path)
            return None
        try:
            status = entry.stat()
        except OSError as error:
            return "is a link that dangles or loops" if is_link else f"cannot be read: {error.strerror}"
        target = os.path.realpath(entry.path) if is_link else None
        if target and not Path(target).is_relative_to(self._real_root):
            return "is a link that leaves the build"
        if target in folder.real_paths:
            return "is a link that loops"
        if target and stat.S_ISDIR(status.st_mode):
            self._waiting.append(_Folder(inside + "/", (*folder.real_paths, target)))
        elif stat.S_ISREG(status.st_mode):
            files.sizes[path] = status.st_size
            if entry.name not in LITTER and not served.place.startswith("../"):  # the build did not write those
                files.newest = max(files.newest, status.st_mtime)
        else:
            return "is a special file, such as a pipe or a device"
        return None


def up_to_git_root(start: Path) -> Iterator[Path]:
    """Yield `start` and each folder above it, up to the repository's root."""
    for folder in (start, *start.parents):
        yield folder
        if os.path.lexists(folder / ".git"):
            return

"""Unpacks a build that is an archive into a temporary folder, and removes that after the run."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from artifactcheck.model.errors import ArtifactCheckError

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz")
FOLDER_OR_ARCHIVE = f"a folder, or a {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]} archive"


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and os.path.isfile(path)


def _is_macos_metadata(entry: Path) -> bool:
    """True for the attributes that macOS stores beside `dist`: `._dist` in a tar, `__MACOSX` in a zip."""
    if entry.name == "__MACOSX":
        return all(each.is_dir() or each.name.startswith("._") for each in entry.rglob("*"))
    return entry.name.startswith("._") and entry.is_file() and (entry.parent / entry.name[2:]).is_dir()


def _top_folder(root: Path) -> Path:
    """Return the single top folder of an unpacked archive, or `root` if it has none."""
    tops = [entry for entry in root.iterdir() if not _is_macos_metadata(entry)]
    return tops[0] if len(tops) == 1 and tops[0].is_dir() else root


class _TempFolders:
    """The temporary folders of one run."""

    def __init__(self) -> None:
        self._made: list[Path] = []
        self._roots: dict[Path, Path] = {}  # by archive
        self._archives: dict[Path, Path] = {}  # by each folder that stands for one

    def folder_of(self, archive: Path, enter: bool) -> Path:
        if archive not in self._roots:
            self._roots[archive] = self._unpacked(archive)
        folder = _top_folder(self._roots[archive]) if enter else self._roots[archive]
        self._archives[folder] = archive
        return folder

    def _unpacked(self, archive: Path) -> Path:
        from tempfile import gettempdir

        from artifactcheck.files.unpacking import unpack

        # Listed before it is made: Ctrl-C could fall between mkdtemp and the next line.
        private = Path(os.path.realpath(gettempdir()), f"artifactcheck-{os.urandom(8).hex()}")
        self._made.append(private)
        unpack(archive, private / archive.name)
        return private / archive.name

    def with_archive_names(self, text: str) -> str:
        """Replace each temporary folder in a message with the path of its archive."""
        for folder in sorted(self._archives, reverse=True):  # a top folder before the one that holds it
            text = text.replace(folder.as_posix(), self._archives[folder].as_posix())
        return text

    def remove(self) -> None:
        try:
            for folder in self._made:
                shutil.rmtree(folder, ignore_errors=True)
        except KeyboardInterrupt:
            self.remove()
            raise


_temp_folders: ContextVar[_TempFolders] = ContextVar("temp")


@contextmanager
def unpacked_archives() -> Iterator[None]:
    """Unpack each archive only once within this block. The outermost block cleans up, however the run ends."""
    outer = _temp_folders.get(None)
    temp = outer or _TempFolders()
    token = _temp_folders.set(temp)
    try:
        yield
    except ArtifactCheckError as error:
        error.args = tuple(map(temp.with_archive_names, error.lines))
        raise
    except OSError as error:
        if error.filename:
            error.filename = temp.with_archive_names(str(error.filename))
        raise
    finally:
        if outer is None:
            temp.remove()
        _temp_folders.reset(token)


def folder_of(build: Path, enter: bool = True) -> Path:
    """Return the folder that holds a build's files. With `enter`, that is an archive's single top folder."""
    return _temp_folders.get().folder_of(build, enter) if is_archive(build) else build

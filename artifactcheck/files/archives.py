"""A build that is an archive: where it lies unpacked, and for how long."""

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
    """macOS packs the attributes of `dist` beside it: as `._dist` in a tar, and under `__MACOSX` in a zip."""
    if entry.name == "__MACOSX":
        return all(each.is_dir() or each.name.startswith("._") for each in entry.rglob("*"))
    return entry.name.startswith("._") and entry.is_file() and (entry.parent / entry.name[2:]).is_dir()


def _entered(whole: Path) -> Path:
    tops = [entry for entry in whole.iterdir() if not _is_macos_metadata(entry)]
    return tops[0] if len(tops) == 1 and tops[0].is_dir() else whole


class _Scratch:
    """The temporary folders of one run."""

    def __init__(self) -> None:
        self._made: list[Path] = []
        self._wholes: dict[Path, Path] = {}  # by archive
        self._archives: dict[Path, Path] = {}  # by each folder that stands for one

    def folder_of(self, archive: Path, enter: bool) -> Path:
        if archive not in self._wholes:
            self._wholes[archive] = self._unpacked(archive)
        folder = _entered(self._wholes[archive]) if enter else self._wholes[archive]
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

    def renamed(self, text: str) -> str:
        for folder in sorted(self._archives, reverse=True):  # an entered folder before the one that holds it
            text = text.replace(folder.as_posix(), self._archives[folder].as_posix())
        return text

    def remove(self) -> None:
        try:
            for folder in self._made:
                shutil.rmtree(folder, ignore_errors=True)
        except KeyboardInterrupt:
            self.remove()
            raise


_scratch: ContextVar[_Scratch] = ContextVar("scratch")


@contextmanager
def archives_kept() -> Iterator[None]:
    """Inside, an archive is unpacked once. The outermost of these blocks removes it, however the run ends."""
    outer = _scratch.get(None)
    scratch = outer or _Scratch()
    token = _scratch.set(scratch)
    try:
        yield
    except ArtifactCheckError as error:
        error.args = tuple(map(scratch.renamed, error.lines))
        raise
    except OSError as error:
        if error.filename:
            error.filename = scratch.renamed(str(error.filename))
        raise
    finally:
        if outer is None:
            scratch.remove()
        _scratch.reset(token)


def folder_of(build: Path, enter: bool = True) -> Path:
    """Where a build's files lie. With `enter`, that is inside an archive's single top folder."""
    return _scratch.get().folder_of(build, enter) if is_archive(build) else build

"""The target for zip and tar archives. Checksums stop most mutations, so an input may also be a list of members."""

import gzip
import io
import os
import stat
import sys
import tarfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from artifactcheck.files.unpacking import unpack
from artifactcheck.files.walk import walk
from artifactcheck.model.errors import ArtifactCheckError

from .builds import Files, folder_with

_BLOCK, _CHECKSUM = tarfile.BLOCKSIZE, slice(148, 156)
_WRITTEN_PATH = {"open": 0, "os.mkdir": 0, "os.symlink": 1, "os.link": 1}  # by audit event, which argument it is
_fences: list[Path] = []


def _refuse_stray_write(event: str, arguments: tuple[Any, ...]) -> None:
    """Fail a write outside the allowed folder."""
    if _fences and event in _WRITTEN_PATH and (event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        path = os.path.realpath(arguments[_WRITTEN_PATH[event]])
        assert Path(path).is_relative_to(_fences[-1]) or "__pycache__" in path, f"a write to {path}"


@cache
def _watch_writes() -> None:
    """Start to watch this process's writes."""
    sys.addaudithook(_refuse_stray_write)


@contextmanager
def writing_only_in(folder: Path) -> Iterator[None]:
    """Make a write outside the folder fail before it happens."""
    _watch_writes()
    _fences.append(folder)
    try:
        yield
    finally:
        _fences.pop()


def _members(listing: bytes) -> Iterator[tuple[bytes, str, bytes]]:
    """Yield the members that an input lists. Each line is tar's type, a name, and the content or the link's target."""
    for line in listing.split(b"\n"):
        kind, name, rest = [*line.split(b" ", 2), b"", b""][:3]
        yield kind[:1] or tarfile.REGTYPE, os.fsdecode(name), rest


def _as_tar(listing: bytes) -> bytes:
    """Return the members as a tar file."""
    blocks = []
    for kind, name, rest in _members(listing):
        info = tarfile.TarInfo(name)
        info.type = kind
        content = b"" if info.issym() or info.islnk() or info.isdir() else rest
        info.size, info.linkname = len(content), "" if content else os.fsdecode(rest)
        blocks += [info.tobuf(), content, bytes(-len(content) % _BLOCK)]
    return b"".join(blocks) + bytes(2 * _BLOCK)


def _as_zip(listing: bytes, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    """Return the members as a zip file."""
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for kind, name, rest in _members(listing):
            info = zipfile.ZipInfo(name.encode(errors="replace").decode() + "/" * (kind == tarfile.DIRTYPE))
            info.external_attr = (stat.S_IFLNK if kind == tarfile.SYMTYPE else stat.S_IFREG) << 16
            archive.writestr(info, rest, method)
    return packed.getvalue()


def _with_checksums(tar: bytes) -> bytes:
    """Return the input with its tar checksums made right."""
    blocks = [bytearray(tar[start : start + _BLOCK]) for start in range(0, len(tar), _BLOCK)]
    for block in blocks:
        if b"ustar" in block:
            block[_CHECKSUM] = b" " * 8
            block[_CHECKSUM] = b"%06o\0 " % sum(block)
    return b"".join(blocks)


def _archives_of(data: bytes) -> Files:
    """Return the archives that an input stands for."""
    if data.startswith(b"PK"):
        return {"a.zip": data}
    if data.startswith(b"\x1f\x8b") or b"ustar" in data:
        return {"a.tar": _with_checksums(data)}
    return {"a.tar": _as_tar(data), "a.zip": _as_zip(data)}


_LISTINGS = (
    b"5 dist\n0 dist/index.html <p>\n2 dist/a.html index.html\n1 dist/b.html dist/index.html",
    b"2 a .\n2 b a/..\n0 b/c d\n2 e e\n1 f a",
    b"0 ./a b\n0 a b\n0 ._a b\n0 \xc3\xa9\\b c\n5 /",
    b"x p 12 path=a/b\n0 a b\nL ././@LongLink c\n0 d e\nK k f\n2 g h",
    b"x p 22 GNU.sparse.map=0,1\n0 a b\nS s t\ng p 10 size=1\n0 u v",
)
SEEDS = [
    seed
    for each in _LISTINGS
    for seed in (each, _as_tar(each), gzip.compress(_as_tar(each), mtime=0), _as_zip(each), _as_zip(each, 0))
]


def fuzz_archive(data: bytes) -> None:
    """Check each archive that the input stands for."""
    for name, archive in _archives_of(data).items():
        with folder_with({name: archive}) as folder, suppress(ArtifactCheckError):
            root = folder.resolve() / "private" / name
            with writing_only_in(root.parent):
                unpack(folder / name, root)
            assert {each.name for each in root.parent.iterdir()} <= {name, "repeat"}
            for path in root.rglob("*"):
                assert Path(os.path.realpath(path)).is_relative_to(root), f"{path} leads out of the archive"
            walk(root)

"""Lists the members of a zip or tar archive, in order. A truncated or damaged archive always raises."""

import gzip
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Literal, NamedTuple, Self, cast

from artifactcheck.model import limits

BLOCK = limits.MIB

_GZIP = b"\x1f\x8b"
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800  # flags of a zip member
_SPLIT_MARKER = 4  # bytes that may stand before a zip's first member
_LONGEST_LINK = 4096


class Refusal(Exception):
    """An archive is rejected. The message is the rest of a sentence that starts with the archive's name."""


# What the standard library raises on bytes that are not what their format promises.
DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error),
    *(EOFError, ValueError, OverflowError, NotImplementedError, RecursionError),
)


class Member(NamedTuple):
    """One entry of an archive. Its `content` can be read only until the next member is yielded."""

    name: str
    kind: Literal["file", "folder", "link", "hard link", "special"]
    size: int = 0
    content: IO[bytes] | None = None
    target: str = ""


def past_the_limit(most: int) -> Refusal:
    return Refusal(f"unpacks to more than {most // limits.MIB:,} MiB, which is the limit for an archive of its size")


def members_of(archive: Path, most_bytes: int) -> Iterator[Member]:
    """Yield an archive's members. Raises `Refusal`, or one of `DAMAGE`."""
    with open(archive, "rb") as file:
        if archive.name.lower().endswith(".zip"):
            yield from _zip_members(file)
        else:
            # By its content: a browser may unpack a .tgz on download, and leave its name.
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            yield from _tar_members(_BoundedStream(stream, most_bytes))


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Return a member's path. Info-ZIP writes UTF-8 without the flag, and PowerShell writes backslashes."""
    name = info.filename
    if not info.flag_bits & _NAMED_IN_UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _zip_members(file: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:
        infos = sorted(archive.infolist(), key=lambda info: info.header_offset)
        # Of a cut archive, zipfile may find the list of another zip that is stored in it.
        if infos and not 0 <= infos[0].header_offset <= _SPLIT_MARKER:
            raise zipfile.BadZipFile("its list of members does not match its start")
        for info in infos:
            name = _zip_name(info)
            if name.endswith("/"):
                yield Member(name, "folder")
                continue
            if info.flag_bits & _ENCRYPTED:
                raise Refusal(f"is encrypted, so {name} cannot be read")
            # zipfile unpacks the other methods with no bound on memory.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Refusal(f"holds {name}, which is packed with another method than Deflate")
            with archive.open(info) as content:
                if stat.S_ISLNK(info.external_attr >> 16):  # the upper half is the Unix mode
                    yield Member(name, "link", target=content.read(_LONGEST_LINK).decode(errors="surrogateescape"))
                else:
                    yield Member(name, "file", info.file_size, content)


class _BoundedStream:
    """A stream with limits on reads and seeks: tarfile reads an extended header whole, whatever size it claims."""

    def __init__(self, stream: BufferedIOBase, most_bytes: int) -> None:
        self._stream, self._most_bytes = stream, most_bytes
        self.tell, self.seekable = stream.tell, stream.seekable

    def _allow(self, position: int) -> None:
        if position > self._most_bytes:
            raise past_the_limit(self._most_bytes)

    def read(self, size: int) -> bytes:
        if not 0 <= size <= 2 * BLOCK:
            raise tarfile.ReadError(f"a header claims {size:,} bytes")
        self._allow(self.tell())
        return self._stream.read(size)

    def seek(self, position: int) -> int:
        self._allow(position)
        if position < self.tell():
            raise tarfile.ReadError("a header points backwards")
        return self._stream.seek(position)


class _StrictHeader(tarfile.TarInfo):
    """A tar header that raises if it is missing or damaged, which tarfile would take for the archive's end."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":  # the block of zeros that does end it
                raise
            raise tarfile.ReadError(str(error).replace("empty header", "it has no end marker")) from None


def _tar_members(stream: _BoundedStream) -> Iterator[Member]:
    with tarfile.TarFile(fileobj=cast(IO[bytes], stream), tarinfo=_StrictHeader, encoding="utf-8") as archive:
        for info in archive:
            if info.isreg():
                yield Member(info.name, "file", info.size, archive.extractfile(info))
            elif info.issym():
                yield Member(info.name, "link", target=info.linkname)
            elif info.islnk():
                yield Member(info.name, "hard link", target=info.linkname)
            else:
                yield Member(info.name, "folder" if info.isdir() else "special")
    while rest := stream.read(BLOCK):  # gzip compares its checksum only at the very end
        if rest.strip(b"\0"):
            raise tarfile.ReadError("there is data after its end marker")

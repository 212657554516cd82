"""The bytes and the text of one file."""

import codecs
import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Literal

import brotli
import webencodings

from artifactcheck.files.compression import GZIP_SIGNATURE, Encoding, decompress, unpacked, up_to
from artifactcheck.files.filetypes import TEXT_TYPES, extension_of, type_of
from artifactcheck.model import limits
from artifactcheck.model.errors import ArtifactCheckError, LimitError
from artifactcheck.model.regexes import lazy_regex

Measure = Literal["raw", "gzip", "brotli"]
GZIP_LEVEL = 9
BROTLI_QUALITY = 11
_ARCHIVES = ("gz", "br", "tgz", "zst")  # a download, or the copy of a file that is read in its place
_HEAD = 2048
_DECLARES_OTHER_ENCODING = lazy_regex(rb"""(?:charset|encoding)\s*=\s*+["']?+(?!utf-?8)""")  # charset="latin1"
_SMALL = 64 * 1024
_BLOCK = 4 * limits.MIB

_SAMPLE = 1024
# All but white space and the escape of a coloured log. They are a tenth of random bytes.
_CONTROLS = bytes(byte for byte in range(32) if byte not in b"\t\n\v\f\r\x1b")
_MOST_CONTROLS = 0.02


def as_text(raw: bytes, encoding: str = "utf-8") -> bytes:
    """Convert to UTF-8 with LF line ends, in which all offsets are counted. A BOM overrides `encoding`."""
    # In pieces, since one emoji makes a whole string four times as large.
    pieces, _ = webencodings.iter_decode((raw[at : at + _SMALL] for at in range(0, len(raw), _SMALL)), encoding)
    text = b"".join(map(str.encode, pieces))
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def text_in(path: Path) -> str:
    """Return the text of a project's file, or "" if there is none."""
    return as_text(path.read_bytes()).decode() if os.path.isfile(path) else ""


def _declared_encoding(markup: bytes) -> str:
    if not _DECLARES_OTHER_ENCODING.search(markup[:_HEAD].lower()):
        return "utf-8"  # most builds then never pay for the import
    from bs4.dammit import EncodingDetector

    found = webencodings.lookup(EncodingDetector.find_declared_encoding(markup, is_html=True) or "")
    # As in a browser: a page that could be read up to its declaration is not in UTF-16.
    return found.name if found and not found.name.startswith("utf-16") else "utf-8"


class File:
    """One file on disk. It is read at most once if it is small or is read as text; a large binary is streamed."""

    def __init__(self, root: Path, path: str, size: int, file_type: str | None = None, place: str = "") -> None:
        self._root = root
        self._place = place or path  # where it lies, from `root`
        self.path = path
        self.size = size
        self.type = file_type or type_of(path)

    @property
    def on_disk(self) -> Path:
        return self._root / self._place

    def _read(self, block: int) -> Iterator[bytes]:
        try:
            with open(os.path.join(self._root, self._place), "rb") as stream:
                while data := stream.read(block):
                    yield data
        except OSError as error:
            raise ArtifactCheckError(f"{self.on_disk.as_posix()} cannot be read: {error.strerror}") from None

    @cached_property
    def raw(self) -> bytes:
        if self.size > limits.TEXT_BYTES:
            raise LimitError(f"it is larger than the limit of {limits.TEXT_BYTES // limits.MIB} MiB for one text file")
        return b"".join(self._read(self.size + 1))

    @property
    def content(self) -> bytes:
        """Return the bytes that a browser gets: decompressed, if the file is stored compressed."""
        is_archive = self.type == "other" and extension_of(self.path) in _ARCHIVES
        return self.raw if is_archive else unpacked(self.raw)[0]

    @cached_property
    def text(self) -> bytes:
        content = self.content
        return as_text(content, _declared_encoding(content) if self.type in ("html", "svg") else "utf-8")

    def content_encoding(self) -> Encoding | None:
        """Return how the file is compressed, if it is."""
        if self.head().startswith(GZIP_SIGNATURE):
            return "gzip"
        with suppress(LimitError):
            return unpacked(self.raw)[1]
        return None

    def blocks(self) -> Iterator[bytes]:
        return iter([self.raw]) if self.size <= _BLOCK or "raw" in vars(self) else self._read(_BLOCK)

    def overlapping_blocks(self) -> Iterator[bytes]:
        """Yield the file in blocks that overlap, so that whatever is up to 64 kB long lies whole in one of them."""
        for before, block in pairwise(chain([b""], self.blocks())):
            yield before[-_SMALL:] + block

    def head(self) -> bytes:
        return self.raw[:1024] if self.size <= _SMALL or "raw" in vars(self) else next(self._read(1024), b"")

    def digest(self, algorithm: str) -> bytes:
        state = hashlib.new(algorithm)
        for block in self.blocks():
            state.update(block)
        return state.digest()

    def measured(self, measure: Measure) -> int:
        """Return the file's size in bytes: as it is, or after gzip or brotli."""
        if measure == "raw":
            return self.size
        if measure == "gzip":
            gzip = zlib.compressobj(GZIP_LEVEL, wbits=31)
            return sum(len(gzip.compress(block)) for block in self.blocks()) + len(gzip.flush())
        compressor = brotli.Compressor(quality=BROTLI_QUALITY)
        return sum(len(compressor.process(block)) for block in self.blocks()) + len(compressor.finish())


def looks_like_text(content: bytes) -> bool:
    """True if the first kilobyte has few control bytes, or starts with a UTF-16 BOM. A PDF is not text."""
    head = content[:_SAMPLE]
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return controls <= len(head) * _MOST_CONTROLS and not head.startswith(b"%PDF-")


def _decompressed_head(file: File) -> bytes:
    """Return the first bytes of what the file holds, without decompressing the rest."""
    head = file.head()
    if head.startswith(GZIP_SIGNATURE) or extension_of(file.path) == "br":
        with suppress(ValueError):
            return up_to(
                _SAMPLE, decompress(next(file.blocks(), b""), "gzip" if head.startswith(GZIP_SIGNATURE) else "br")
            )
    return head


def holds_text(file: File) -> bool:
    """True if the file is text. Reads only the start of a binary. Raises LimitError if it unpacks to too much."""
    if file.size > limits.TEXT_BYTES:
        return looks_like_text(file.head())
    if file.type in TEXT_TYPES:
        return bool(file.text)
    # A compressed copy such as a.js.gz is not decompressed, so it fails the second test.
    return looks_like_text(_decompressed_head(file)) and looks_like_text(file.text)

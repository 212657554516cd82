"""Decompresses files that are stored with gzip or brotli, for a server to send with a `Content-Encoding`."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal

import brotli

from artifactcheck.model import limits
from artifactcheck.model.errors import LimitError

Encoding = Literal["gzip", "br"]

ENCODINGS: dict[str, Encoding] = {"gz": "gzip", "br": "br"}  # by extension
GZIP_SIGNATURE, _ZSTANDARD_SIGNATURE = b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd"
_SHORTEST_BROTLI = 4  # a lone `1` or `;` is an empty brotli stream too
_BLOCK = 64 * 1024


def decompress(data: bytes, encoding: Encoding) -> Iterator[bytes]:
    """Yield the content in small blocks, so that the caller can stop at a bomb. Raises ValueError if it is damaged."""
    try:
        if encoding == "gzip":
            with gzip.open(io.BytesIO(data)) as stream:
                yield from iter(lambda: stream.read(_BLOCK), b"")
            return
        decompressor = brotli.Decompressor()
        while block := decompressor.process(data, output_buffer_limit=_BLOCK):
            yield block
            data = b""
        if not decompressor.is_finished():
            raise EOFError("it is cut short")
    except (OSError, EOFError, zlib.error, brotli.error) as error:
        raise ValueError(error) from None


def up_to(size: int, blocks: Iterable[bytes]) -> bytes:
    """Join blocks until there are `size` bytes."""
    content = bytearray()
    for block in blocks:
        content += block
        if len(content) >= size:
            break
    return bytes(content[:size])


def unpacked(raw: bytes) -> tuple[bytes, Encoding | None]:
    """Return the content and its encoding: `raw` and None if it is not compressed. Raises LimitError."""
    if raw.startswith(_ZSTANDARD_SIGNATURE):
        raise LimitError("it is compressed with Zstandard, and the limit of what can be read is gzip and brotli")
    if raw.startswith(GZIP_SIGNATURE):
        try:
            return _decompress_all(raw, "gzip"), "gzip"
        except ValueError as error:
            raise LimitError(f"it is compressed with gzip, and cannot be unpacked: {error}") from None
    with suppress(ValueError):  # brotli has no signature, but other bytes are all but never a whole stream
        if len(raw) >= _SHORTEST_BROTLI and (content := _decompress_all(raw, "br")):
            return content, "br"
    return raw, None


def _decompress_all(raw: bytes, encoding: Encoding) -> bytes:
    content = up_to(limits.TEXT_BYTES + 1, decompress(raw, encoding))
    if len(content) > limits.TEXT_BYTES:
        most = limits.TEXT_BYTES // limits.MIB
        raise LimitError(f"it unpacks to more than the limit of {most} MiB for one text file")
    return content

"""Compares a `.gz` or `.br` copy with its file, and never unpacks more than that file's size."""

import gzip
import io
import zlib

import brotli

from artifactcheck.tree.contents import File
from artifactcheck.tree.filetypes import extension_of


def unpacks_to(packed: File, plain: File) -> bool:
    data = b"".join(packed.blocks())
    try:
        if extension_of(packed.path) == "gz":
            with gzip.open(io.BytesIO(data)) as stream:
                return all(stream.read(len(block)) == block for block in plain.blocks()) and not stream.read(1)
        unpacker = brotli.Decompressor()
        unpacked = unpacker.process(data, output_buffer_limit=plain.size + 1)
        return bool(unpacker.is_finished()) and unpacked == b"".join(plain.blocks())
    except (OSError, EOFError, zlib.error, brotli.error):
        return False

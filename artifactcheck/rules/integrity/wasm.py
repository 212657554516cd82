"""Finds WebAssembly modules that are cut short."""

import os
from collections.abc import Iterator
from typing import BinaryIO

from artifactcheck.languages.document import Document
from artifactcheck.model.hashes import unhashed
from artifactcheck.rules._base import Problem
from artifactcheck.rules.integrity.any_file import BUILD_AGAIN

_HEADER = b"\0asm\1\0\0\0"
_FUNCTIONS, _CODE = 3, 10  # sections: one declares the functions, and a later one has their bodies


def cut_short(module: Document) -> Iterator[Problem]:
    if not _HEADER.startswith(module.head()[: len(_HEADER)]):  # stored compressed, or no module
        return
    with module.on_disk.open("rb") as stream:
        is_whole = _is_whole(stream, module.size)
    if not is_whole:
        yield Problem(unhashed(module.path), f"{module.path} is cut short, so it does not compile", BUILD_AGAIN)


def _is_whole(stream: BinaryIO, size: int) -> bool:
    """True if the last section ends where the file does, and no declared function lacks its body."""
    position, lacks_code = stream.seek(len(_HEADER)), False
    while position < size:
        [section], length = stream.read(1), _length(stream)
        if length is None:
            return False
        if section in (_FUNCTIONS, _CODE):
            lacks_code = section == _FUNCTIONS and length > 1  # one byte holds only a count of 0
        position = stream.seek(length, os.SEEK_CUR)
    return position == size and not lacks_code


def _length(stream: BinaryIO) -> int | None:
    """Read a 32-bit number in LEB128. Return None if it does not end."""
    value = 0
    for shift in range(0, 32, 7):
        if not (byte := stream.read(1)):
            break
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return value
    return None

"""Lays a build's files out as rectangles whose areas are their sizes, kept together by extension.

A file with a source map opens into its packages.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from artifactcheck.model.snapshot import ShippedFile
from artifactcheck.model.wording import counted

TITLE_SHARE = 0.045  # of the canvas's height
NAMED_TYPES = 6
SMALLEST_SHARE = 0.004  # smaller files share a tile, which bounds the number of tiles


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class FileType(NamedTuple):
    name: str
    size: int
    files: list[ShippedFile]


class Tile(NamedTuple):
    name: str
    size: int
    type_index: int
    box: Box
    package: str = ""  # then the tile lies inside that of the file `name`


def file_types(files: Sequence[ShippedFile]) -> list[FileType]:
    """Group the files by extension: the heaviest ones, then `other`. Each group has its largest file first."""
    by_extension = defaultdict(list)
    for file in files:
        by_extension[posixpath.splitext(file.path)[1].lower()].append(file)
    heaviest = sorted(filter(None, by_extension), key=lambda name: -sum(file.size for file in by_extension[name]))
    named = {name: by_extension.pop(name) for name in heaviest[:NAMED_TYPES]}
    if by_extension:
        named["other"] = [file for rest in by_extension.values() for file in rest]
    return [
        FileType(name, sum(file.size for file in members), sorted(members, key=lambda file: -file.size))
        for name, members in named.items()
    ]


def _worst_aspect(areas: list[float], side: float) -> float:
    square = (sum(areas) / side) ** 2
    return max(max(areas) / square, square / min(areas))


def _squarified(sizes: list[int], box: Box) -> Iterator[Box]:
    """Split the box into near-square tiles, in strips along its shorter side (a squarified treemap)."""
    left, top, width, height = box
    while sizes:
        scale, side = width * height / sum(sizes), min(width, height)
        areas = [size * scale for size in sizes]
        count = 1
        while count < len(areas) and _worst_aspect(areas[: count + 1], side) <= _worst_aspect(areas[:count], side):
            count += 1
        depth, offset = sum(areas[:count]) / side, 0.0
        upright = width >= height
        for length in (area / depth for area in areas[:count]):
            yield Box(left, top + offset, depth, length) if upright else Box(left + offset, top, length, depth)
            offset += length
        if upright:
            left, width = left + depth, width - depth
        else:
            top, height = top + depth, height - depth
        sizes = sizes[count:]


def _parts(file_type: FileType, smallest: float) -> list[tuple[str, int]]:
    parts = [(file.path, file.size) for file in file_type.files if file.size >= smallest]
    small = file_type.files[len(parts) :]
    if size := sum(file.size for file in small):
        parts.append((small[0].path if len(small) == 1 else counted(len(small), "small file"), size))
    return sorted(parts, key=lambda part: -part[1])


def _packages_inside(tile: Tile, file: ShippedFile, smallest: float, canvas: Box) -> list[Tile]:
    """Return the tiles of a file's packages, under a strip for its name. Own code and small packages get none."""
    left, top, width, height = tile.box
    strip = canvas.height * TITLE_SHARE
    if not file.composition or height < 2 * strip:
        return []
    shares = [share for share in file.composition.shares if share.bytes >= smallest]
    sizes = [share.bytes for share in shares]
    rest = max(file.size, file.composition.code) - sum(sizes)
    boxes = _squarified([*sizes, rest] if rest else sizes, Box(left, top + strip, width, height - strip))
    return [
        Tile(tile.name, share.bytes, tile.type_index, box, share.name)
        for share, box in zip(shares, boxes, strict=False)
    ]


def tiles_of(types: list[FileType], canvas: Box) -> list[Tile]:
    smallest = SMALLEST_SHARE * sum(each.size for each in types)
    visible = [(index, each) for index, each in enumerate(types) if each.size]
    tiles = []
    for (index, file_type), area in zip(visible, _squarified([each.size for _, each in visible], canvas), strict=True):
        parts = _parts(file_type, smallest)
        files = {file.path: file for file in file_type.files}
        for (name, size), box in zip(parts, _squarified([size for _, size in parts], area), strict=True):
            tiles.append(Tile(name, size, index, box))
            if name in files:
                tiles += _packages_inside(tiles[-1], files[name], smallest / 2, canvas)
    return tiles

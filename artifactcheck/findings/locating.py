"""Turns offsets into lines, columns and origins."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from artifactcheck.languages.document import Document
from artifactcheck.model.packages import Origin
from artifactcheck.packages.map_files import SourceMaps, map_of


class Location(NamedTuple):
    line: int
    column: int
    origin: Origin | None


def _positions(offsets: Iterable[int], text: bytes) -> dict[int, tuple[int, int, int]]:
    """Map each offset to its line and its column in code points and in UTF-16 units, from 0, in one pass."""
    positions = {}
    position = line = points = units = 0
    for offset in sorted(set(offsets)):
        if breaks := text.count(b"\n", position, offset):
            line, points, units = line + breaks, 0, 0
            position = text.rfind(b"\n", position, offset) + 1
        passed = text[position:offset].decode(errors="ignore")
        points += len(passed)
        units += len(passed) if passed.isascii() else len(passed.encode("utf-16-le")) // 2
        position, positions[offset] = offset, (line, points, units)
    return positions


def places_of(offsets: Collection[int], document: Document, maps: SourceMaps | None = None) -> dict[int, Location]:
    """Return the line and column of each offset; with `maps`, also its origin."""
    positions = _positions(offsets, document.text) if offsets else {}
    source_map = map_of(document, maps) if positions and maps else None
    origins = source_map.origins([(line, units) for line, _, units in positions.values()]) if source_map else {}
    return {
        offset: Location(line + 1, points + 1, origins.get((line, units)))
        for offset, (line, points, units) in positions.items()
    }

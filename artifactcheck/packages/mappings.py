"""The `mappings` of a source map, decoded."""

from collections.abc import Callable, Iterator
from itertools import accumulate, compress, count
from typing import NamedTuple

from artifactcheck.languages.search import Search
from artifactcheck.model.regexes import lazy_regex

Position = tuple[int, int]  # a line and a column in UTF-16 units, both from 0

_DIGITS = {char: value for value, char in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")}
_BATCH = 200_000  # characters; a minified file has one line with millions of segments
_NO_SOURCE = 1 << 62

# A number is a VLQ, such as `C` or `gB`. A segment has a column; perhaps a source, a line and a column; and a name.
_CONTINUED, _LAST = "[g-z0-9+/]", "[A-Za-f]"
_NUMBER = f"{_CONTINUED}{{0,6}}{_LAST}"
_SEGMENT = f"{_NUMBER}(?:(?:{_NUMBER}){{3,4}})?"
_WELL_FORMED = Search(rf"\A(?:{_SEGMENT})?(?:[,;](?:{_SEGMENT})?)*\z")
_COLUMN_AND_SOURCE = lazy_regex(f",({_CONTINUED}*+{_LAST}{_CONTINUED}*+{_LAST}?)")  # the `gBA` of `,gBAAC`


class Section(NamedTuple):
    start: Position
    sources: list[str | None]
    mappings: str
    contents: list[object]  # empty unless `sourcesContent` was parsed


class Mapping(NamedTuple):
    line: int
    column: int
    source: str | None
    source_line: int = 0


def _numbers(segment: str) -> Iterator[int]:
    value = shift = 0
    for digit in map(_DIGITS.__getitem__, segment):
        value += (digit & 31) << shift
        shift += 5
        if digit < 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0


class _Deltas(dict[str, int]):
    """A cache of how far each segment moves the column, the source and its line. Most segments recur."""

    def __init__(self) -> None:
        self.source: dict[str, int] = {}
        self.source_line: dict[str, int] = {}

    def __missing__(self, segment: str) -> int:
        self[segment], *rest = _numbers(segment)
        self.source[segment] = rest[0] if rest else _NO_SOURCE
        self.source_line[segment] = rest[1] if len(rest) > 1 else 0
        return self[segment]


def _whole_segments(text: str) -> list[str]:
    return list(filter(None, text.split(",")))


def _heads_of_segments(text: str) -> list[str]:
    """Return the first two numbers of each segment. They repeat far more than whole segments do."""
    return _COLUMN_AND_SOURCE.findall(f",{text}")


def _batches(
    section: Section, deltas: _Deltas, segments_in: Callable[[str], list[str]]
) -> Iterator[tuple[int, list[str], list[int]]]:
    """Yield batches of segments from one line at a time, as (line, segments, columns)."""
    if not _WELL_FORMED.occurs_in(section.mappings.encode(errors="replace")):
        raise ValueError("they are not segments of VLQs")
    first_line, first_column = section.start
    for line, text in enumerate(section.mappings.split(";"), first_line):
        column = first_column if line == first_line else 0
        start = 0
        while start < len(text):
            end = text.find(",", start + _BATCH)
            end = len(text) if end < 0 else end
            if segments := segments_in(text[start:end]):
                _, *columns = accumulate(map(deltas.__getitem__, segments), initial=column)
                if min(columns) < 0:
                    raise ValueError("a mapping lies before its line")
                yield line, segments, columns
                column = columns[-1]
            start = end + 1


def _source(section: Section, number: int) -> str | None:
    if not 0 <= number < len(section.sources):
        raise ValueError("a mapping names no source")
    return section.sources[number]


def every_mapping(section: Section) -> Iterator[Mapping]:
    """Yield each mapping of a section. Raises ValueError at a broken one."""
    deltas, source, source_line = _Deltas(), 0, 0
    yield Mapping(*section.start, None)
    for line, segments, columns in _batches(section, deltas, _whole_segments):
        for segment, column in zip(segments, columns, strict=True):
            if deltas.source[segment] == _NO_SOURCE:
                yield Mapping(line, column, None)
                continue
            source += deltas.source[segment]
            source_line += deltas.source_line[segment]
            if source_line < 0:
                raise ValueError("a mapping lies before its source")
            yield Mapping(line, column, _source(section, source), source_line)


def changes_of_source(section: Section) -> Iterator[Mapping]:
    """Yield only the mappings that start a line or may change the source. The rest are skipped in bulk."""
    deltas, source = _Deltas(), 0
    yield Mapping(*section.start, None)
    for line, segments, columns in _batches(section, deltas, _heads_of_segments):
        moves = list(map(deltas.source.__getitem__, segments))
        moving = list(compress(count(), moves))
        resuming = (index + 1 for index in moving if moves[index] == _NO_SOURCE)
        for index in sorted({0, *moving, *resuming} - {len(moves)}):
            if moves[index] == _NO_SOURCE:
                yield Mapping(line, columns[index], None)
            else:
                source += moves[index]
                yield Mapping(line, columns[index], _source(section, source))

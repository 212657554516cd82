"""Source maps (ECMA-426): their sources, the origin of a position in built code, and each source's bytes."""

import re
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, groupby, pairwise
from operator import attrgetter
from typing import Any

from artifactcheck.languages import jsontext
from artifactcheck.languages.search import Search
from artifactcheck.model.packages import Origin
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.packages.mappings import Mapping, Position, Section, changes_of_source, every_mapping
from artifactcheck.packages.sources import origin_of

_LONGEST_ROOT = 1000  # it is copied to every source
_CONTENT_KEY = b'"sourcesContent"'
_STRING = r'"(?:[^"\\]|\\.)*"'
_CONTENT_VALUE = Search(rf"\s*:\s*\[(?:[\s,]|null|{_STRING})*\]")  # :["let a", null]
_TWO_LETTERS = lazy_regex(r"[A-Za-z]{2}")
_SAMPLE_STEP, _FEWEST_SAMPLES, _MOST_MISFITS = 7, 20, 0.1


def _without_content(text: bytes) -> bytes:
    """Drop `sourcesContent`, which is most of a map and seldom needed.

    The key cannot match inside a string, where its quotes would be escaped.
    """
    kept, position = [], 0
    while (key := text.find(_CONTENT_KEY, position)) >= 0:
        after = key + len(_CONTENT_KEY)
        end = after if text.endswith(b"\\", 0, key) else _CONTENT_VALUE.end_of_match_at(text, after)
        kept += [text[position:after], b":0" if end > after else b""]
        position = end
    return b"".join([*kept, text[position:]])


def _sections(value: Any) -> Iterator[Section]:
    match value:
        case {"sections": list(sections)}:
            for section in sections:
                match section:
                    case {"offset": {"line": int(line), "column": int(column)}, "map": {"sources": _} as inner}:
                        yield _section(inner, (line, column))
                    case _:
                        raise ValueError("a section has no offset or no map")
        case _:
            yield _section(value, (0, 0))


def _section(value: Any, start: Position) -> Section:
    if not isinstance(value, dict) or not isinstance(value.get("sources"), list):
        raise ValueError("it has no sources")
    root, mappings = value.get("sourceRoot"), value.get("mappings")
    prefix = root.removesuffix("/") + "/" if root and isinstance(root, str) else ""
    if len(prefix) > _LONGEST_ROOT:
        raise ValueError("its sourceRoot is no path")
    sources = [prefix + source if isinstance(source, str) else None for source in value["sources"]]
    contents = value.get("sourcesContent")
    return Section(
        start, sources, mappings if isinstance(mappings, str) else "", contents if isinstance(contents, list) else []
    )


class _Line:
    """The mappings of one line of built code, by column."""

    def __init__(self) -> None:
        self.columns, self.source_lines = array("q"), array("q")
        self.sources: list[str | None] = []

    def add(self, mapping: Mapping) -> None:
        index = bisect_right(self.columns, mapping.column)  # the standard allows any order
        self.columns.insert(index, mapping.column)
        self.sources.insert(index, mapping.source)
        self.source_lines.insert(index, mapping.source_line)


class SourceMap:
    def __init__(self, text: bytes, path: str) -> None:
        """Parse a map, or raise ValueError. `path` is where the bundler wrote it, in the build."""
        self.path = path
        self._text = text.partition(b"\n")[2] if text.startswith(b")]}'") else text
        self._sections = list(_sections(jsontext.parse(_without_content(self._text))))
        self._undecoded, self._decoded_up_to, self._is_broken = self._mappings(), -1, False
        self._lines: dict[int, _Line] = defaultdict(_Line)

    def _mappings(self) -> Iterator[Mapping]:
        return chain.from_iterable(map(every_mapping, self._sections))

    @cached_property
    def modules(self) -> list[Origin]:
        return list(self.modules_by_source.values())

    @cached_property
    def modules_by_source(self) -> dict[str, Origin]:
        sources = dict.fromkeys(source for section in self._sections for source in section.sources if source)
        return {source: origin_of(source, self.path) for source in sources}

    @cached_property
    def texts(self) -> dict[str, str]:
        """Map each source to its text, if the map holds that. Raises ValueError if the texts are not JSON."""
        sections = _sections(jsontext.parse(self._text))
        pairs = (pair for each in sections for pair in zip(each.sources, each.contents, strict=False))
        return {source: text for source, text in pairs if source and isinstance(text, str)}

    def origins(self, positions: Sequence[Position]) -> dict[Position, Origin]:
        """Return the origin of each position; none if the mappings are broken. Decodes only as far as needed, once."""
        found, known_origin = {}, cache(origin_of)
        for position in sorted(set(positions)):
            line = self._line(position[0])
            if self._is_broken:
                return {}
            index = bisect_right(line.columns, position[1]) - 1
            if index >= 0 and (source := line.sources[index]):
                found[position] = known_origin(source, self.path)._replace(line=line.source_lines[index] + 1)
        return found

    def _line(self, number: int) -> _Line:
        try:
            while self._decoded_up_to <= number and (mapping := next(self._undecoded, None)):
                self._decoded_up_to = mapping.line
                self._lines[mapping.line].add(mapping)
        except (ValueError, OverflowError):
            self._is_broken = True
        return self._lines[number]

    def bytes_by_source(self, code: bytes) -> Counter[str]:
        """Count the bytes of `code` that come from each source.

        A mapping reaches to the next, or to the end of its line. Raises ValueError if the mappings are broken.
        """
        sizes: Counter[str] = Counter()
        lines = code.split(b"\n")
        changes = chain.from_iterable(map(changes_of_source, self._sections))
        for number, mappings in groupby(changes, attrgetter("line")):
            line = lines[number] if 0 <= number < len(lines) else b""
            units = b"" if line.isascii() else line.decode(errors="replace").encode("utf-16-le")
            end = Mapping(number, len(line), None)
            for mapping, following in pairwise([*sorted(mappings, key=attrgetter("column")), end]):
                if not mapping.source:
                    continue
                if units:
                    size = len(units[2 * mapping.column : 2 * following.column].decode("utf-16-le", "ignore").encode())
                else:
                    size = min(following.column, len(line)) - mapping.column
                if size > 0:
                    sizes[mapping.source] += size
        return sizes

    def fits(self, code: bytes) -> bool:
        """True if the map seems made for `code`. Another build's mappings fall inside words, or past a line's end."""
        lines = code.decode(errors="replace").split("\n")
        # With each code point beyond the basic plane as two, an index is a column.
        lines = [line if line.isascii() else re.sub("[\U00010000-\U0010ffff]", "..", line) for line in lines]
        samples = misfits = 0
        try:
            for number, (line, column, source, _) in enumerate(self._mappings()):
                if source and number % _SAMPLE_STEP == 0:
                    text = lines[line] if 0 <= line < len(lines) else ""
                    samples += 1
                    misfits += column > len(text) or bool(column and _TWO_LETTERS.match(text, column - 1))
        except ValueError:
            return True  # a broken map is reported as that
        return samples < _FEWEST_SAMPLES or misfits <= samples * _MOST_MISFITS

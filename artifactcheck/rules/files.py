import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Self

from pydantic import Field, field_validator, model_validator

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.globs import Patterns, unmatched
from artifactcheck.languages.document import Document
from artifactcheck.languages.search import Search
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.links import Span
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Note, Problem, Rule
from artifactcheck.rules._options import Entries, Entry, checked_glob
from artifactcheck.rules._policy_warnings import about_paths, near_misses
from artifactcheck.rules._selection import builds_name_problem

_MAP_COMMENT = r"[#@]\s?sourceMappingURL="
_JSON_DATA_URL = r"data:application/json[\w;=-]*,[A-Za-z0-9+/%]{20}"  # with data: code that writes one has none
_INLINE_MAP = Search(_MAP_COMMENT + _JSON_DATA_URL)  # //# sourceMappingURL=data:application/json;base64,eyJ2ZXJz…


class Files(Rule[None]):
    """The right files ship, and no others.

    Each `require` pattern matches a file, and no `forbid` pattern does. They are gitignore patterns: one without `/`
    matches in any folder, and in `forbid` one that starts with `!` makes an exception.

    Subject: the forbidden file or folder, or the `require` pattern.

    ```toml
    [rules.layout]
    kind = "files"
    require = ["/index.html", "/robots.txt"]
    forbid = ["*.psd", { match = "stats.html", help = "write the bundle report elsewhere" }]
    ```
    """

    reads_content = False

    require: Entries = Field([], description="Patterns that must each match a file.")
    forbid: Entries = Field([], description="Patterns that must match no file.")
    inline_maps: bool = Field(False, description="Also forbid source maps that are inlined in JS, CSS or HTML.")

    @field_validator("require", "forbid")
    @classmethod
    def _are_patterns(cls, entries: list[Entry]) -> list[Entry]:
        for entry in entries:
            checked_glob(entry.match)
        return entries

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.require and not self.inline_maps and all(entry.match.startswith("!") for entry in self.forbid):
            raise ValueError("it requires and forbids nothing, so it cannot fail")
        return self

    @cached_property
    def _forbidden(self) -> Patterns:
        return Patterns(entry.match for entry in self.forbid)

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {entry.match: entry for entry in reversed(self.forbid)}

    def scan(self, document: Document, build: Build) -> Diagnostics:
        path = document.path
        if pattern := self._forbidden.match(path):
            entry = self._entries[pattern]
            forbidden = self._forbidden_part(path, pattern)
            message = f"the build ships {entry.name}: {forbidden}" if entry.name else f"the build ships {forbidden}"
            yield Problem(unhashed(forbidden), message, entry.help or "keep it out of the build", group=pattern)
        if self.inline_maps and (span := _first_inline_map(document)):
            advice = "turn off inline source maps for production: they publish your source code"
            yield Problem(unhashed(path), f"{path} holds an inline source map", advice, span, group="inline")

    def _forbidden_part(self, path: str, pattern: str) -> str:
        """Return the forbidden folder that holds the path, so that its files are one cause; else the path."""
        if "*" in pattern:
            return path
        folders = (path[: slash.end()] for slash in re.finditer("/", path))
        return next((folder for folder in folders if self._forbidden.match(folder) == pattern), path)

    def conclude(self, facts: Mapping[str, None], build: Build) -> Conclusions:
        yield from self._unmatched_forbid(facts, build.files)
        yield from self._missing((*facts, *build.files.ignored))

    def _unmatched_forbid(self, paths: Collection[str], files: BuildFiles) -> Conclusions:
        """Report the `forbid` patterns that match nothing, and seem meant to."""
        well_placed = []
        for pattern in dict.fromkeys(entry.match for entry in self.forbid):
            if problem := builds_name_problem(pattern, files):
                yield problem
            else:
                well_placed.append(pattern)
        yield from map(Note, near_misses(well_placed, paths))

    def _missing(self, paths: Collection[str]) -> Iterator[Problem]:
        for number in unmatched([entry.match for entry in self.require], paths):
            entry = self.require[number]
            advice = entry.help or "add it to the public folder, or to the bundler's entries"
            yield Problem(entry.match, f"no file matches {entry.match}", advice, group=entry.match)

    def policy_warnings(self) -> Iterator[str]:
        return about_paths(entry.match for entry in self.forbid)


def _first_inline_map(document: Document) -> Span | None:
    if document.type not in ("js", "css", "html") or b"sourceMappingURL=data:" not in document.text:
        return None
    for start, end in _INLINE_MAP.spans(document.text):
        is_in_eval = document.text.endswith(rb"\n//", 0, start)  # as webpack's `eval-source-map` writes it
        if is_in_eval or document.in_comment(start):
            return start, end
    return None

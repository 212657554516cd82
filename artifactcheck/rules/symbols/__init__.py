from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from artifactcheck.languages.document import Document
from artifactcheck.languages.escapes import Phrases
from artifactcheck.languages.search import Searches
from artifactcheck.model.links import Span
from artifactcheck.model.packages import Origin
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.packages.map_files import map_file, map_of, read_map
from artifactcheck.packages.source_map import SourceMap
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Problem, Unchecked
from artifactcheck.rules._markers import MarkerRule
from artifactcheck.rules._options import Entries, Globs, files_option
from artifactcheck.rules._policy_warnings import about_paths, about_plain_text
from artifactcheck.rules.symbols.modules import ModulePatterns

# Latin, Greek and Cyrillic letters join a word. Scripts that are written without spaces do not.
_LETTER = rb"(?:[\w$]|(?!\xc3[\x97\xb7])[\xc3-\xd3][\x80-\xbf])"
_STARTS_WITH_LETTER, _ENDS_WITH_LETTER = lazy_regex(_LETTER), lazy_regex(_LETTER + rb"\Z")
_KEEP_OUT = "import it only behind a build-time flag, such as `import.meta.env.DEV`, so that the bundler drops it"


class _MapResult(NamedTuple):
    path: str
    forbidden: list[tuple[Origin, str]] | None  # each module with its pattern; None if the map is broken


class Symbols(MarkerRule[_MapResult | None]):
    """No forbidden name or module ships.

    No name in `forbid` stands as a whole word in JS or HTML, outside comments. Minifiers rename functions but keep
    strings and property names, so forbid those, and set `control = true` to see each name fire on a build that has it.
    In the source maps of the build or of `build.maps`, no entry of their `sources` matches `modules`, whatever the code
    was renamed to. `sourcesContent` is no evidence, since it also holds code that was removed. With `modules` alone, a
    build that has no source map that can be read fails, unless the rule is `optional`.

    Subject: the name, or the module.

    ```toml
    [rules.no-mocks]
    kind = "symbols"
    forbid = ["__MOCK_API__", { match = "fakeClock", help = "import the real clock" }]
    modules = ["**/src/mock/**"]
    ```
    """

    reads = ("js", "html", "svg", "css", "json")

    files: Globs = files_option("js", "html")
    forbid: Entries = Field([], description="Names that must not ship.")
    modules: Globs = Field([], description="Gitignore patterns for source files that must not be bundled.")

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.forbid and not self.modules:
            raise ValueError("it has neither `forbid` nor `modules`, so it cannot fail")
        return self

    @cached_property
    def _names(self) -> Searches:
        return Phrases([entry.match for entry in self.forbid])

    @property
    def searches(self) -> list[Searches]:
        return [self._names]

    @cached_property
    def _modules(self) -> ModulePatterns:
        return ModulePatterns(self.modules)

    def policy_warnings(self) -> Iterator[str]:
        named = ((entry, f"`{entry.match}`") for entry in self.forbid)
        yield from about_plain_text(named, "use a `text` rule with `regex = true`")
        yield from about_paths(self.modules)

    def counts(self, text: bytes, span: Span) -> bool:
        follows_escape = text.endswith((rb"\n", rb"\t", rb"\r"), 0, span[0])
        joined_before, joined_after = (
            _ENDS_WITH_LETTER.search(text, max(0, edge - 2), edge) and _STARTS_WITH_LETTER.match(text, edge)
            for edge in span
        )
        return not joined_after and (follows_escape or not joined_before)

    def scan(self, document: Document, build: Build) -> Diagnostics:
        for hit in self.hits(self._names, document):
            entry = self.forbid[hit.entry]
            what = f"{entry.name} (`{entry.match}`)" if entry.name else f"`{entry.match}`"
            yield Problem(entry.label, f"the build ships {what}", entry.help or _KEEP_OUT, hit.span, group=entry.label)
        if self.modules and document.type == "js" and not map_file(document, build.maps):
            yield Unchecked("script", "with no source map, for `modules`")

    def extract(self, document: Document, build: Build) -> _MapResult | None:
        file = map_file(document, build.maps) if self.modules else None
        if file is None:
            return None
        path = str(file)
        if (build.files.root, path) not in self._results:
            self._results[build.files.root, path] = self._search_map(path, map_of(document, build.maps))
        return self._results[build.files.root, path]

    @cached_property
    def _results(self) -> dict[tuple[Path, str], _MapResult]:
        """Return the cache of results by map, since many scripts may share one."""
        return {}

    def _search_map(self, path: str, source_map: SourceMap | None) -> _MapResult:
        if source_map is None or not source_map.modules:
            return _MapResult(path, None)
        return _MapResult(path, list(self._modules.matches_in(source_map)))

    def conclude(self, facts: Mapping[str, _MapResult | None], build: Build) -> Conclusions:
        if not self.modules:
            return
        results: dict[str, tuple[str, _MapResult]] = {}  # by map, each with the first file that it belongs to
        for path, result in (*facts.items(), *self._other_maps(facts, build)):
            if result:
                results.setdefault(result.path, (path, result))
        for path, result in results.values():
            if result.forbidden is None:
                yield Unchecked("source map", "that could not be read, for `modules`", path=path)
            for module, pattern in result.forbidden or ():
                message = f"the build ships the module {module.source}"
                yield Problem(module.source, message, _KEEP_OUT, path=path, group=pattern, origin=module)
        if self.optional or self.forbid or any(result.forbidden is not None for _, result in results.values()):
            return
        if results:
            message = f"`modules` checked nothing: no source map could be read, such as {next(iter(results))}"
            yield Problem("no source maps", message, "correct the step that writes the maps", waivable=False)
        else:
            message = "the rule checked nothing: `modules` needs source maps, and the build has none"
            advice = "name the maps' folder in `build.maps`, or `forbid` a string of that code"
            yield Problem("no source maps", message, advice, waivable=False)

    def _other_maps(
        self, facts: Mapping[str, _MapResult | None], build: Build
    ) -> Iterator[tuple[str, _MapResult | None]]:
        """Yield the maps that no script links, and those of style sheets unless `files` is set."""
        files = build.files
        read = {result.path for result in facts.values() if result}
        for path in files.sizes:
            if files.type_of(path) == "css" and "files" not in self.model_fields_set:
                yield path, self.extract(build.site.open(path), build)
            elif files.type_of(path) == "map" and path not in read and path[: -len(".map")] not in files.sizes:
                yield path, self._search_map(path, read_map(build.site.open(path)))

    def control_gaps(self, subjects: set[str]) -> Iterator[Problem]:
        advice = "a minifier may have renamed it: forbid a string or a property name of that code instead"
        for entry in self.forbid:
            if entry.label not in subjects:
                yield Problem(f"control: {entry.label}", f"`{entry.match}` is not in the control build either", advice)
        if not self.forbid:
            yield from super().control_gaps(subjects)

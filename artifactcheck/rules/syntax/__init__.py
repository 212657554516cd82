from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Annotated, NamedTuple, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from artifactcheck.graph.load_graph import Edge
from artifactcheck.graph.nodes import resolved_links
from artifactcheck.languages.document import Document
from artifactcheck.model.links import CODE
from artifactcheck.rules._base import Build, Conclusions, Problem, Rule, Summary, Unchecked, each_unchecked
from artifactcheck.rules._options import Attached, Attachment, Globs, files_option
from artifactcheck.rules.syntax.audiences import EVERYONE, NO_ONE, Audience, Use, element_at, gated_elements, uses_in
from artifactcheck.rules.syntax.browsers import NEVER, Browser, browser_of, browsers_in, oldest_of, written
from artifactcheck.rules.syntax.features import MODULES

_LOWER_THE_TARGET = (
    "lower the bundler's target (Vite's `build.target`, or browserslist), and have it compile the package that holds"
    " this too"
)
_MAY_BE_MODERN = "of newer syntax in a script that may be for modern browsers"
_REWRITE = "a bundler seldom compiles a regex away: rewrite it, or use a version of its package that does without"


def _as_version(value: object) -> object:
    return str(value) if type(value) in (int, float) else value


class Scripts(NamedTuple):
    uses: list[Use]
    entries: set[tuple[Audience, str]] | None  # what a page with a `nomodule` script loads, and for whom
    lacks_fallback: bool  # a page with modules and no `nomodule` script


def _runs(edge: Edge) -> bool:
    return edge.destination in (*CODE, "unknown") and edge.timing != "precache"


class Syntax(Rule[Scripts]):
    """Every script parses in the oldest browsers that you support.

    One token that a browser does not know stops a whole script, even in code that never runs. The rule reads script
    files, inline scripts and event handlers, and a finding names the first version that has the syntax. It reports a
    feature once for each script, and up to 10 regexes.

    Name the browsers in `browsers`, or run `npx browserslist > browsers.txt` and name that file in `browsers-file`. The
    names are browserslist's: `chrome`, `edge`, `firefox`, `safari`, `ios_saf` (or `ios`), `opera`, `samsung`,
    `android`, `and_chr`, `and_ff`, `op_mob`, `ie` and `node`. The versions come from MDN's compatibility data, where
    partial support counts. A browser that MDN has no data for, such as `op_mini` or `kaios`, is named in a note.

    On a page with a `nomodule` script, that script and all that it loads are held only to browsers without modules,
    and the page's modules only to the others. With Vite's legacy plug-in, its own test for a modern browser draws the
    line.

    Covered: `?.`, `??`, `??=`, `||=`, `&&=`, `**`, class fields, private members, static blocks, top-level `await`,
    `using`, async functions and generators, spread and rest, `catch {`, BigInt literals, numeric separators, trailing
    commas in calls, hashbangs, the forms of `import` and `export`, and in regex literals lookbehind, named groups,
    `\\p{...}`, modifiers and flags. Of ES2015: arrows, classes, templates, `let`, destructuring, default parameters,
    and the common forms of generators and `for...of`.

    Not covered: functions that a browser lacks, such as `Array.prototype.at`; code in a string, such as
    `new RegExp("(?<=a)")`, `eval`, `srcdoc` and a `data:` URL; CSS and WebAssembly; shorthand and computed properties,
    `const` and `\\u{...}`; decorators, JSX and whatever else no browser parses. If your own code loads a script only in
    newer browsers, leave it out of `files`.

    Subject: the feature, such as `regex lookbehind`.

    ```toml
    [rules.old-browsers]
    kind = "syntax"
    browsers = { safari = "15", chrome = "100" }
    ```
    """

    reads = ("js", "html", "svg")
    needs = ("graph",)

    files: Globs = files_option("js", "html")
    browsers: dict[str, Annotated[str, BeforeValidator(_as_version, json_schema_input_type=str | float)]] = Field(
        {}, description="The oldest version of each browser."
    )
    browsers_file: Attached | None = Field(None, description="A file that `npx browserslist` printed.")

    @field_validator("browsers")
    @classmethod
    def _are_known(cls, browsers: dict[str, str]) -> dict[str, str]:
        for name, version in browsers.items():
            browser_of(name, version)
        return browsers

    @field_validator("browsers_file")
    @classmethod
    def _lists_browsers(cls, file: Attachment) -> Attachment:
        try:
            listed = list(browsers_in(file.text.decode()))
        except ValueError as error:
            raise ValueError(f"{file.name}, {error}") from None
        if not listed:
            raise ValueError(f"{file.name} names no browser; run `npx browserslist > {file.name}`")
        return file

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self._named:
            raise ValueError("it has neither `browsers` nor `browsers-file`, so it cannot fail")
        if not self._oldest:
            raise ValueError(f"MDN has no data for {', '.join(each.name for each in self._named)}, so it cannot fail")
        return self

    @cached_property
    def _named(self) -> list[Browser]:
        listed = browsers_in(self.browsers_file.text.decode() if self.browsers_file else "")
        return oldest_of([*listed, *(browser_of(*each) for each in self.browsers.items())])

    @cached_property
    def _oldest(self) -> tuple[Browser, ...]:
        return tuple(browser for browser in self._named if browser.has_data)

    def extract(self, document: Document, build: Build) -> Scripts:
        elements = gated_elements(document)
        uses = list(uses_in(document, elements, self._oldest))
        if all(element.audience == EVERYONE for element in elements):
            return Scripts(uses, None, lacks_fallback=bool(elements))
        entries = set()
        for link, target in resolved_links(document, build.site):
            if target.state == "found" and link.destination in CODE:
                element = element_at(elements, link.evidence[0])
                entries.add((element.audience if element else EVERYONE, target.path))
        return Scripts(uses, {entry for entry in entries if entry[0] != NO_ONE}, lacks_fallback=False)

    def conclude(self, facts: Mapping[str, Scripts], build: Build) -> Conclusions:
        audiences = self._audiences(facts, build) if any(each.uses for each in facts.values()) else {}
        # In a build with two sets of scripts, one that no page leads to may well be of the modern set.
        modern = {audience for each in audiences.values() for audience in each if audience.having}
        of_unreached = modern or {EVERYONE}
        for path, scripts in facts.items():
            for use in scripts.uses:
                is_inline = build.graph.is_page(path)
                meant_for = {use.audience} if is_inline else audiences.get(path, of_unreached)
                if failing := self._failing(use, meant_for):
                    yield _problem(path, use, failing)
                elif not is_inline and path not in audiences:
                    yield Unchecked("use", _MAY_BE_MODERN, use.span, path)
        yield from self._gaps(facts)
        yield Summary(", ".join(map(str, self._oldest)))

    def _audiences(self, facts: Mapping[str, Scripts], build: Build) -> dict[str, set[Audience]]:
        """Map each script that a page can load to the groups of browsers that get it."""
        starts: dict[Audience, list[str]] = defaultdict(list)
        for page in filter(build.graph.is_page, build.graph.nodes):
            # A page that `files` leaves out still says who gets its scripts.
            scripts = facts.get(page) or self.extract(build.site.open(page), build)
            if scripts.entries is None:
                starts[EVERYONE].append(page)
                continue
            for audience, path in scripts.entries:
                starts[audience].append(path)
        audiences = defaultdict(set)
        for audience, paths in starts.items():
            for path in build.graph.reached_from(
                paths, lambda edge: _runs(edge) and not build.graph.is_page(edge.path)
            ):
                audiences[path].add(audience)
        return audiences

    def _failing(self, use: Use, audiences: Iterable[Audience]) -> list[Browser]:
        given = (audience.oldest(browser) for audience in audiences for browser in self._oldest)
        return oldest_of(browser for browser in given if browser and browser.lacks(use.mdn))

    def _gaps(self, facts: Mapping[str, Scripts]) -> Iterator[Unchecked]:
        unknown = [browser.name for browser in self._named if not browser.has_data]
        yield from each_unchecked("browser", "that MDN has no data for", unknown)
        newer = [str(browser) for browser in self._oldest if browser.is_newer_than_table]
        yield from each_unchecked("browser", "newer than this release's data", newer)
        if skipping := ", ".join(str(browser) for browser in self._oldest if browser.lacks(MODULES.mdn)):
            which = f"with no `nomodule` script, whose modules will not run in {skipping}"
            yield from (Unchecked("page", which, path=path) for path, each in facts.items() if each.lacks_fallback)


def _problem(path: str, use: Use, failing: list[Browser]) -> Problem:
    def described(browser: Browser) -> str:
        first = browser.first_with(use.mdn)
        if first == NEVER:
            return f"{browser} (no current version has it)"
        return f"{browser} (needs {written(first)})"

    message = f"{use.name} stops the script from parsing in {', '.join(map(described, failing))}"
    return Problem(use.name, message, _REWRITE if use.is_regex else _LOWER_THE_TARGET, use.span, path, group=use.name)

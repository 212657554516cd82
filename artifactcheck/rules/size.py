from collections.abc import Mapping
from heapq import nlargest
from typing import Annotated, Literal

from pydantic import Field, PlainValidator

from artifactcheck.files.contents import Measure
from artifactcheck.graph.load_graph import LoadGraph
from artifactcheck.languages.document import Document
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.sizes import bytes_in
from artifactcheck.model.wording import counted, human_size
from artifactcheck.rules._base import Build, Conclusions, Need, Problem, Rule, Summary
from artifactcheck.rules._options import Globs, files_option
from artifactcheck.rules._selection import NO_PAGES

_FILES_OF_A_PAGE, _FILES_OF_A_TOTAL = 6, 3  # how many of the largest a message names
_SLIM = "load what is not needed at first with `import()`, drop a dependency, or raise `max`"


class Size(Rule[int]):
    """The selected files fit a budget.

    `max` is a number of bytes, or has a unit in any letter case: `kB`, `MB` and `GB` count in thousands, `KiB`, `MiB`
    and `GiB` in 1,024s. Each file is compressed on its own, at the highest setting: gzip level 9, brotli quality 11.
    A pass shows the size and the room left; a failure shows the excess and the largest files.

    With `per = "page"`, each page has the budget for those of `files` that it loads at start: itself, its scripts,
    styles, preloads and images, and all that these import. Lazy chunks, workers, `nomodule` scripts and what CSS loads
    only when a rule is used do not count. A build with no page fails, unless the rule is `optional`.

    Subject: `total`, the file or the page.

    ```toml
    [rules.js-budget]
    kind = "size"
    files = ["*.js"]
    max = "300 kB"
    measure = "gzip"
    ```
    """

    reads_content = False

    files: Globs = files_option(patterns=("*", "!*.map", "!*.gz", "!*.br"))
    max: Annotated[int, PlainValidator(bytes_in, json_schema_input_type=str | int)] = Field(description="The budget.")
    measure: Measure = Field("raw", description="`raw`, `gzip` or `brotli`.")
    per: Literal["total", "file", "page"] = Field(
        "total",
        description="`total` for all files together, `file` for each, `page` for what each page loads at start.",
    )

    @property
    def needs(self) -> tuple[Need, ...]:  # type: ignore[override]
        return ("graph",) if self.per == "page" else ()

    def extract(self, document: Document, build: Build) -> int:
        return document.measured(self.measure)

    def conclude(self, facts: Mapping[str, int], build: Build) -> Conclusions:
        if self.per == "page":
            return self._each_page(facts, build.graph)
        if self.per == "file":
            return self._each_file(facts)
        return self._total(facts)

    def _total(self, sizes: Mapping[str, int]) -> Conclusions:
        total = sum(sizes.values())
        yield Summary(self._against_budget(total))
        if total > self.max:
            largest = _listed(sizes, _FILES_OF_A_TOTAL)
            message = f"the total of {counted(len(sizes), 'file')} is {self._against_budget(total)}; largest: {largest}"
            yield Problem("total", message, _SLIM)

    def _each_file(self, sizes: Mapping[str, int]) -> Conclusions:
        yield Summary(f"the largest is {self._against_budget(max(sizes.values()))}")
        for path in sorted(sizes, key=sizes.__getitem__, reverse=True):
            if sizes[path] > self.max:
                yield Problem(unhashed(path), f"{path} is {self._against_budget(sizes[path])}", _SLIM, path=path)

    def _each_page(self, sizes: Mapping[str, int], graph: LoadGraph) -> Conclusions:
        if not graph.files.pages and not self.optional:
            yield NO_PAGES
        totals = {}
        for pages, loaded in graph.loads_at_start():
            shared = {path: sizes[path] for path in loaded if path in sizes}
            shared_total = sum(shared.values())
            for page in pages:
                totals[page] = total = shared_total + sizes.get(page, 0)
                if total > self.max:
                    own = {page: sizes[page]} if page in sizes else {}
                    message = f"{page} loads {self._against_budget(total)}: {_listed(shared | own, _FILES_OF_A_PAGE)}"
                    yield Problem(unhashed(page), message, _SLIM, path=page)
        if any(totals.values()):
            heaviest = max(totals, key=totals.__getitem__)
            yield Summary(f"the heaviest page, {heaviest}, loads {self._against_budget(totals[heaviest])}")
        elif totals and not self.optional:
            advice = "correct `files`, or name the prefix that serves them in `build.mounts`"
            message = "the rule checked nothing: no page loads any of `files` at start"
            yield Problem("no files", message, advice, waivable=False)

    def _against_budget(self, size: int) -> str:
        margin = f"{human_size(abs(size - self.max))} {'over' if size > self.max else 'left of'}"
        return f"{human_size(size)} {self.measure}, {margin} the budget of {human_size(self.max)}"


def _listed(sizes: Mapping[str, int], room: int) -> str:
    """Name the largest files, with their sizes."""
    named = ", ".join(f"{path} ({human_size(sizes[path])})" for path in nlargest(room, sizes, key=sizes.__getitem__))
    return f"{named} and {len(sizes) - room:,} more" if len(sizes) > room else named

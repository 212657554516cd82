"""What every kind has in common, and what it tells the engine."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Generic, Literal, NamedTuple, Self, TypeVar, cast

from pydantic import Field, model_validator

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import extension_of, type_of
from artifactcheck.files.globs import Patterns
from artifactcheck.graph.load_graph import LoadGraph
from artifactcheck.languages.document import Document
from artifactcheck.languages.search import Searches
from artifactcheck.model.links import Span
from artifactcheck.model.observations import Observation, Visit
from artifactcheck.model.packages import Origin
from artifactcheck.model.report import Finding
from artifactcheck.model.snapshot import Previous
from artifactcheck.packages.map_files import SourceMaps
from artifactcheck.rules._options import Globs, Table, files_option
from artifactcheck.site.build_site import BuildSite

Fact = TypeVar("Fact")
# What a kind may need besides the files. The graph is made on demand; the user must ask for the others with a flag.
Need = Literal["graph", "browser", "previous"]


@dataclass
class Build:
    """All that a rule can look at."""

    site: BuildSite
    maps: SourceMaps
    routes: Sequence[str] = ()  # the paths of `browser.pages`
    previous: Previous | None = None
    graph: LoadGraph = field(init=False)  # for `conclude`; it may have no edges unless the rule needs the graph

    @property
    def files(self) -> BuildFiles:
        return self.site.files


class Problem(NamedTuple):
    """A fault that a rule found. The engine locates its span; in `scan`, the path is the scanned file's."""

    subject: str
    message: str
    help: str = ""
    span: Span | None = None
    path: str | None = None
    group: str = ""
    origin: Origin | None = None
    waivable: bool = True
    cause: str = ""  # tells apart faults that share a subject, such as two missing files named by a hash alone
    is_warning: bool = False  # whatever the rule's severity
    observation: Observation | None = None  # in `observe`: what the browser saw, which gives the place
    topic: str = ""  # what must be fixed, such as a remote URL; a person reads one entry for it, whatever the rule
    is_side_effect: bool = False  # another finding on the topic has the better remedy


def in_each_piece(document: Document, find: Callable[[Document], Iterable[Problem]]) -> Iterator[Problem]:
    """Yield what `find` reports in a file of any size. A span in one piece of a large file is no place in that file."""
    for piece in document.pieces():
        for problem in find(piece):
            yield problem if piece is document else problem._replace(span=None)


class Unchecked(NamedTuple):
    """One thing that could not be checked. The report counts them: "could not check 3 URLs built at run time"."""

    noun: str
    which: str
    span: Span | None = None
    path: str | None = None
    url: str = ""  # in `observe`: it counts as checked if the browser opened this URL as a page


def each_unchecked(noun: str, which: str, entries: Sequence[str]) -> list[Unchecked]:
    """Return one `Unchecked` for each entry. They make one note: "could not check 2 variables with no value: A, B"."""
    return [Unchecked(noun, f"{which}: {', '.join(entries)}")] * len(entries)


class Summary(NamedTuple):
    """What the rule measured, for its line in the report."""

    text: str
    checked_nothing: bool = False  # though files were selected: the rule is skipped


class Note(NamedTuple):
    """Why the rule may check less than its author meant. It changes no verdict."""

    text: str


Diagnostics = Iterable[Problem | Unchecked]
Conclusions = Iterable[Problem | Unchecked | Summary | Note]


class Rule(Table, Generic[Fact]):
    """The base of all kinds. A kind's docstring is its manual: a summary, details, its subject and an example.

    `scan` and `extract` get one file at a time, perhaps in another process. `conclude` gets what `extract` returned.
    """

    reads: ClassVar[tuple[str, ...] | None] = None  # the file types that the kind understands; None for all
    reads_content: ClassVar[bool] = True  # then `*.js` also selects an `a.js.gz` that ships alone
    needs: ClassVar[tuple[Need, ...]] = ()

    kind: str = Field(description="What the rule checks.")
    description: str = Field("", description="The rule's line in the report.")
    help: str = Field("", description="Your own remedy, shown with each finding in place of the kind's.")
    severity: Literal["error", "warning", "off"] = Field("error", description="A warning fails only under `--strict`.")
    files: Globs = files_option()
    optional: bool = Field(False, description="Skip the rule when it finds nothing to check, instead of failing it.")
    control: bool = Field(False, description="The rule must fire on the build that `--control` names.")

    def __class_getitem__(cls, fact: object) -> type[Self]:
        """`Fact` is for the type checker alone. Pydantic would build a further model for each."""
        return cls

    @cached_property
    def _selection(self) -> Patterns:
        return Patterns(self.files)

    def selects(self, path: str) -> bool:
        return (self.reads is None or type_of(path) in self.reads) and self._selection.match(path) is not None

    def passes_over(self, path: str) -> bool:
        """True if `files` asks for the path by its extension, though the kind cannot read that type."""
        if self.reads is None or type_of(path) in self.reads:
            return False
        pattern, extension = self._selection.match(path), extension_of(path)
        return bool(pattern and extension and extension in re.split(r"[.{,}]", pattern.lower())[1:])

    @classmethod
    def opens_files(cls) -> bool:
        return cls.scan is not Rule.scan or cls.extract is not Rule.extract

    def scan(self, document: Document, build: Build) -> Diagnostics:
        """Judge what one file alone can tell."""
        return ()

    def extract(self, document: Document, build: Build) -> Fact:
        """Return what `conclude` needs to know of one file. A `Rule[None]` needs nothing."""
        return cast(Fact, None)

    def conclude(self, facts: Mapping[str, Fact], build: Build) -> Conclusions:
        """Judge what only all the files together can tell. `facts` has each selected file."""
        return ()

    def observe(self, visit: Visit, build: Build) -> Diagnostics:
        """Judge what one page did in a browser."""
        return ()

    def findings_about(self, observation: Observation, findings: Sequence[Finding], build: Build) -> list[Finding]:
        """Return those of this rule's `findings` that already tell of what a browser saw, so no rule repeats it."""
        return []

    def policy_warnings(self) -> Iterable[str]:
        """Yield a note for each option that may not mean what its author meant, whatever the build."""
        return ()

    def control_gaps(self, subjects: set[str]) -> Iterable[Problem]:
        """Return what the rule should have found on the control build, given the `subjects` that it did find."""
        if not subjects:
            advice = "make the rule match what the control build ships, or pass the build that has the fault"
            yield Problem("control", "the rule does not fire on the control build, so its pass shows little", advice)

    @property
    def searches(self) -> Iterable[Searches]:
        """Return what it passes to `Document.numbered_spans`, so that all rules share one pass over a file."""
        return ()

    @property
    def page_headers(self) -> Mapping[str, str]:
        """The headers that the user's server adds to each page, by name in lower case."""
        return {}

    @property
    def secrets(self) -> Sequence[str]:
        """Return patterns for what must appear in no output."""
        return ()

    @property
    def defers_to(self) -> str | None:
        """Return the kind, if any, whose findings this rule does not repeat."""
        return None


class BrowserRule(Rule[None]):
    """A kind that judges only running pages."""

    needs = ("browser",)

    @model_validator(mode="after")
    def _has_no_unusable_key(self) -> Self:
        if "files" in self.model_fields_set:
            raise ValueError("it judges a running page, not `files`; name the pages in `browser.pages`")
        if self.control:
            raise ValueError("a control build is not opened in a browser; take `control` out")
        return self


# A rule whose facts only it can read: the engine hands them back to it unopened.
AnyRule = Rule[object]

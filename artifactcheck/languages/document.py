"""A file with all that readers have found in it, so that rules share the work."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, Protocol, TypeVar, cast

from artifactcheck.files.contents import File, as_text
from artifactcheck.languages.css import Sheet
from artifactcheck.languages.html.page import Page
from artifactcheck.languages.html.tags import Language
from artifactcheck.languages.js.brackets import Brackets
from artifactcheck.languages.js.script import Script
from artifactcheck.languages.prefilter import Member, Prefilter, RareSearch
from artifactcheck.languages.search import Searches
from artifactcheck.model import limits
from artifactcheck.model.links import Link, Span

_LANGUAGES: dict[str, Language] = {"js": "js", "css": "css", "json": "json"}
Result = TypeVar("Result")
Context = ParamSpec("Context")


def covers(spans: Sequence[Span], offset: int) -> bool:
    """True if one of the ordered `spans` holds `offset`."""
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return index > 0 and offset < spans[index - 1][1]


class Part:
    """A span in one language: a whole JS, CSS or JSON file, or one script, style or attribute of a page."""

    def __init__(self, language: Language, text: bytes, start: int, end: int) -> None:
        self.language = language
        self.text = text
        self.start = start
        self.end = end
        self.memo: dict[object, object] = {}  # what each `shared` reader has found

    def in_file(self, start: int, end: int) -> Span:
        """Convert a span in this part to a span in the file."""
        return min(self.start + start, self.end), min(self.start + end, self.end)

    def placed(self, link: Link) -> Link:
        """Return `link` with its evidence counted from the start of the file."""
        return link.at(*self.in_file(*link.evidence)) if self.start else link

    @cached_property
    def script(self) -> Script:
        return Script(self.text)

    @cached_property
    def brackets(self) -> Brackets:
        return Brackets(self.script)

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet(self.text)


class Document(File):
    """A file that is parsed on demand, and keeps the results."""

    def __init__(self, root: Path, path: str, size: int, file_type: str | None = None, place: str = "") -> None:
        super().__init__(root, path, size, file_type, place)
        self.memo: dict[object, object] = {}  # what each `shared` reader has found
        self.is_inlined = False
        self.prefilter: Prefilter | None = None

    @classmethod
    def holding(cls, name: str, raw: bytes) -> "Document":
        """Return a document that is not on disk, such as the content of a `data:` URL."""
        document = cls(Path(), name, len(raw))
        document.raw = raw
        return document

    @classmethod
    def inlined(cls, extension: str, raw: bytes) -> "Document":
        """Return a document that is embedded in another. What is embedded in it in turn is not opened."""
        document = cls.holding(f"inlined.{extension}", raw)
        document.is_inlined = True
        return document

    def pieces(self) -> Iterator["Document"]:
        """Yield the document itself, or overlapping pieces of plain text if it is too large to read whole."""
        if self.size <= limits.TEXT_BYTES:
            yield self
            return
        for block in self.overlapping_blocks():
            piece = Document.holding("piece.txt", block)
            piece.text = as_text(block)  # a piece of a compressed file cannot be unpacked
            yield piece

    @cached_property
    def _prefiltered(self) -> dict[Member, list[int]]:
        return self.prefilter.matches_in(self.text) if self.prefilter else {}

    def may_hold(self, search: RareSearch) -> bool:
        """True unless the prefilter shows that `search` does not occur."""
        return not self.prefilter or search not in self.prefilter or search in self._prefiltered

    def spans(self, search: RareSearch) -> Iterator[Span]:
        return search.spans(self.text) if self.may_hold(search) else iter(())

    def occurring(self, searches: Searches) -> list[int]:
        """Return the indexes of the patterns that occur, from the prefilter if it has them."""
        if self.prefilter and searches in self.prefilter:
            return self._prefiltered.get(searches, [])
        return searches.occurring_in(self.text)

    def numbered_spans(self, searches: Searches) -> Iterator[tuple[int, Span]]:
        """Yield each match with the index of its pattern."""
        return searches.spans(self.text, self.occurring(searches))

    @cached_property
    def page(self) -> Page | None:
        return Page(self.text, is_xml=".xhtml" in self.path.lower()) if self.type in ("html", "svg") else None

    @cached_property
    def parts(self) -> list[Part]:
        if self.page:
            return [Part(*embedded) for embedded in self.page.embedded]
        return [Part(_LANGUAGES.get(self.type, "text"), self.text, 0, len(self.text))]

    @cached_property
    def markup(self) -> list[Span]:
        return self.page.markup() if self.page else []

    def part_at(self, offset: int) -> Part | None:
        index = bisect_right(self.parts, offset, key=lambda part: part.start)
        return self.parts[index - 1] if index and offset < self.parts[index - 1].end else None

    def comments(self) -> list[Span]:
        """Return the span of every comment, in order. They agree with `in_comment`."""
        spans = list(self.page.comments) if self.page else []
        for part in self.parts:
            if len(part.text) == part.end - part.start and part.language in ("css", "js"):
                inside = part.sheet.comments if part.language == "css" else part.script.comments()
                spans += (part.in_file(*span) for span in inside)
        return sorted(spans)

    def in_comment(self, offset: int) -> bool:
        """True only for what is certainly a comment."""
        if self.page and covers(self.page.comments, offset):
            return True
        part = self.part_at(offset)
        if part is None or len(part.text) != part.end - part.start:
            return False
        if part.language == "css":
            return covers(part.sheet.comments, offset - part.start)
        return part.language == "js" and part.script.region_at(offset - part.start).kind == "comment"

    def in_page_text(self, offset: int) -> bool:
        """True for a page's words and inert markup, false for its code, its styles and the tags that hold a URL."""
        return self.page is not None and self.part_at(offset) is None and not covers(self.markup, offset)


class _HasMemo(Protocol):
    memo: dict[object, object]


Owner = TypeVar("Owner", bound=_HasMemo)


def shared(reader: Callable[Concatenate[Owner, Context], Result]) -> Callable[Concatenate[Owner, Context], Result]:
    """Cache `reader`'s result on the document or site that it is called with. Its other arguments must not vary."""

    @wraps(reader)
    def read_once(owner: Owner, /, *context: Context.args, **named: Context.kwargs) -> Result:
        if reader not in owner.memo:
            owner.memo[reader] = reader(owner, *context, **named)
        return cast(Result, owner.memo[reader])

    return read_once

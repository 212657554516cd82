"""The search for a list of entries, which `symbols` and `text` share."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import Field

from artifactcheck.languages.data_urls import inlined_documents
from artifactcheck.languages.document import Document
from artifactcheck.languages.escapes import Phrases
from artifactcheck.languages.search import Searches
from artifactcheck.model.links import Span
from artifactcheck.packages.map_files import inline_map
from artifactcheck.rules._base import Fact, Rule


class Hit(NamedTuple):
    entry: int
    text: bytes
    span: Span  # in the scanned file
    holder: Document  # the scanned file, or one that it holds as a `data:` URL
    span_in_holder: Span


class MarkerRule(Rule[Fact]):
    comments: bool = Field(False, description="Search comments too.")
    page_text: bool = Field(True, description="Search a page's words too, not only its scripts, styles and URLs.")

    def counts(self, text: bytes, span: Span) -> bool:
        """True if the match at `span` counts. A kind may narrow this, say to whole words."""
        return True

    def hits(self, markers: Searches, document: Document) -> Iterator[Hit]:
        """Yield each match in the document, and in the text files that it holds as base64."""
        if not markers.patterns:
            return
        yield from self._written_in(document, markers)
        for (first, last), inner in self.held_by(document):
            in_plain_sight = None
            for hit in self._written_in(inner, markers):
                if in_plain_sight is None:
                    written = document.text[first:last]
                    in_plain_sight = {written[start:end] for _, (start, end) in markers.spans(written)}
                if hit.text not in in_plain_sight:
                    yield hit._replace(span=(first, last))

    def held_by(self, document: Document) -> list[tuple[Span, Document]]:
        """Return the inlined files to search, each with the place of its `data:` URL."""
        held_map = inline_map(document) if self.selects(f"{document.path}.map") else None
        held = (*inlined_documents(document), *filter(None, [held_map]))
        return [((url.start, url.end), inner) for url, inner in held]

    def _written_in(self, document: Document, markers: Searches) -> Iterator[Hit]:
        for entry, (start, end) in document.numbered_spans(markers):
            if not self.counts(document.text, (start, end)) or not self._is_searched(document, start):
                continue
            match = document.text[start:end]
            is_respaced = isinstance(markers, Phrases) and not markers.is_spaced_as_written(entry, match)
            if not is_respaced or document.in_page_text(start):
                yield Hit(entry, match, (start, end), document, (start, end))

    def _is_searched(self, document: Document, offset: int) -> bool:
        if self.comments and self.page_text:
            return True
        if document.in_comment(offset):
            return self.comments
        return self.page_text or not document.in_page_text(offset)

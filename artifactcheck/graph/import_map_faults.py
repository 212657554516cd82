"""What makes a browser reject a page's import map, or one of its entries."""

from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.languages.document import Document, Part, covers, shared
from artifactcheck.languages.import_maps import mappings_in
from artifactcheck.languages.jsontext import parse, strings_in
from artifactcheck.languages.urls import has_placeholder
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex

_URL = lazy_regex(r"\.{0,2}/|[a-zA-Z][\w+.-]*:")  # /a.js, ./a.js, https:
_REPLACED_WORD = lazy_regex(r"(__|@@|%)[A-Za-z]\w*\1|\b[A-Z]+_[A-Z_]+\b|<!--")  # __MAP__, ASSET_HOST, <!--map-->


class ImportMapFault(NamedTuple):
    reason: str  # ends "browsers reject this import map: ..."
    remedy: str
    span: Span
    is_whole: bool = True  # else only one entry is lost


def _is_filled_in_later(text: str) -> bool:
    return has_placeholder(text) or bool(_REPLACED_WORD.search(text))


@shared
def import_map_faults(document: Document) -> list[ImportMapFault]:
    """Return the faults of a page's import maps. One with a server's placeholder is not judged."""
    if document.type != "html" or not document.page:
        return []
    faults = []
    for start, tag in document.page.tags:
        if tag.name != "script" or tag.attributes.get("type", "").strip().lower() != "importmap":
            continue
        span = start, start + tag.size
        if "src" in tag.attributes:
            faults.append(ImportMapFault("it has a `src`", "write the map inside the element", span))
        elif covers(document.page.templates, start):
            faults.append(ImportMapFault("it lies in a <template>", "move it to the page's head", span))
        elif part := document.part_at(span[1]):
            faults += _faults_in(part, span)
    return faults


def _faults_in(part: Part, tag: Span) -> Iterator[ImportMapFault]:
    try:
        parse(part.text)
    except ValueError as error:
        text = part.text.decode(errors="replace").strip()
        if text and not _is_filled_in_later(text):
            yield ImportMapFault(f"it is not JSON ({error})", "remove any comment or last comma", tag)
        return
    reasons = {}
    for _, specifier, url in mappings_in(part) or ():
        if _is_filled_in_later(url):
            continue
        if not _URL.match(url):
            reasons[url] = f"`{specifier}` is mapped to `{url}`, which is no URL", "start it with `/`, `./` or `../`"
        elif specifier.endswith("/") and not url.endswith("/"):
            reasons[url] = f"the folder `{specifier}` is mapped to `{url}`, which is no folder", "end it with `/`"
    for url, span in strings_in(part.text, reasons):
        yield ImportMapFault(*reasons[url], part.in_file(*span), is_whole=False)

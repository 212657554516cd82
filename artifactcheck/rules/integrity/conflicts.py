"""The markers that Git leaves where a merge was never finished."""

from artifactcheck.languages.code_samples import code_samples
from artifactcheck.languages.document import Document, covers, shared
from artifactcheck.languages.prefilter import RareSearch
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Problem

_OURS, _DIVIDER, _THEIRS = b"<" * 7, b"=" * 7, b">" * 7
# A marker alone on its line, or with a label such as HEAD.
_MARKER_LINE = lazy_regex(rb"(?m)^[ \t]*+(?P<marker>%s|%s|%s)(?: .*)?$" % (_OURS, _DIVIDER, _THEIRS))
_MAY_HAVE_ONE = RareSearch(_OURS.decode())
_LONGEST_VALUE = 5000


@shared
def first_in(document: Document) -> Problem | None:
    """Return the first merge conflict. All three markers must stand in order, each on a line of its own."""
    if not any(document.spans(_MAY_HAVE_ONE)):
        return None
    opening, is_divided = None, False
    for line in _MARKER_LINE.finditer(document.text):
        if line["marker"] == _OURS:
            opening, is_divided = line, False
        elif line["marker"] == _DIVIDER:
            is_divided = True
        elif opening and is_divided and not _is_quoted(document, opening.start("marker")):
            message = f"{document.path} holds the markers of a merge conflict, and both of its sides"
            advice = "resolve the conflict in the source, and build again"
            return Problem(unhashed(document.path), message, advice, (opening.start("marker"), opening.end()))
        else:
            opening = None
    return None


def _is_quoted(document: Document, offset: int) -> bool:
    if document.in_comment(offset):
        return True
    part = document.part_at(offset)
    if part is None:
        return covers(code_samples(document), offset) or _is_in_attribute(document.text, offset)
    if part.language == "js":
        return part.script.region_at(offset - part.start).kind != "code"
    return part.language in ("text", "html")  # such as the Markdown of a slide


def _is_in_attribute(text: bytes, offset: int) -> bool:
    """True if the offset is in an attribute's value, as in the `data-code="…"` of a sample's copy button."""
    quote = text.rfind(b'"', max(0, offset - _LONGEST_VALUE), offset)
    return quote > 0 and text.endswith(b"=", 0, quote)

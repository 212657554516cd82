"""`data:` URLs, and the files that a bundler has inlined as such."""

import binascii
import re
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from artifactcheck.languages.document import Document, shared
from artifactcheck.languages.js.literals import literal_at
from artifactcheck.languages.prefilter import RareSearch
from artifactcheck.languages.search import Search
from artifactcheck.model.regexes import lazy_regex

# data:text/css;base64,YQ==
_PARTS = lazy_regex(rb"(?is)\s*data:(?P<type>[^;,]*)(?P<parameters>[^,]{0,200}),(?P<content>.*)")

# Images are left out: they are most of the inlined bytes, and no rule looks into them.
_HITS = RareSearch(r"(?i)data:(?:text|application|font|video)\\?/[\w.+-]+[;,]")
_UNQUOTED = lazy_regex(rb"""[^\s"'`<>)\\]*+(?:\\/[^\s"'`<>)\\]*+)*+""")  # in JSON, its slashes may be \/
_QUOTED = {quote: lazy_regex(b"[^%s]*" % quote) for quote in (b'"', b"'")}
_TEXT_TYPES = {"javascript": "js", "json": "json", "css": "css", "html": "html"}
# Such as `data:image/svg+xml;charset=utf-8;base64,`. Other images, fonts and media hold no text.
_MAY_HOLD_TEXT = r"(?i)data:(?:(?:text|application)\\*/[\w.+-]+|image\\*/svg\+xml|video\\*/mp2t)?(?:;[\w=.-]+)*"
# Its digits may be escaped too: \/ and %2B.
BASE64_URL = RareSearch(rf"{_MAY_HOLD_TEXT};base64,(?:[a-z0-9+/=]|\\+/|%2b|%2f|%3d)+")
# One that is in single quotes or in none may run on past its end.
PERCENT_ENCODED_URL = Search(rf"""{_MAY_HOLD_TEXT},[^"`<>\n%]*%[^"`<>\n]*""")


def decode(url: bytes) -> tuple[str, bytes] | None:
    """Return the media type and the content; None if `url` is no `data:` URL. Broken base64 has no content."""
    parts = _PARTS.match(url)
    if not parts:
        return None
    content = unquote_to_bytes(parts["content"])
    if parts["parameters"].lower().endswith(b"base64"):
        try:
            content = binascii.a2b_base64(content.partition(b"#")[0] + b"==")
        except binascii.Error:
            content = b""
    return parts["type"].decode(errors="replace").lower(), content


class DataUrl(NamedTuple):
    media_type: str
    content: bytes
    start: int
    end: int


@shared
def data_urls(document: Document) -> list[DataUrl]:
    """Return the document's `data:` URLs outside comments, apart from images and inline source maps."""
    text, found, end = document.text, [], 0
    for start, _ in document.spans(_HITS):
        if start < end or text.endswith(b"sourceMappingURL=", 0, start) or document.in_comment(start):
            continue
        part = document.part_at(start)
        in_script = part and part.language in ("js", "json")
        if part and in_script and (literal := literal_at(part.script, start - part.start - 1)):
            url, end = literal.text if literal.is_fixed else b"", part.start + literal.end - 1
        else:
            written = (_UNQUOTED if in_script else _QUOTED.get(text[start - 1 : start], _UNQUOTED)).match(text, start)
            assert written
            url, end = written[0].replace(b"\\/", b"/"), written.end()
        if decoded := decode(url):
            found.append(DataUrl(*decoded, start, end))
    return found


@shared
def inlined_documents(document: Document) -> list[tuple[DataUrl, Document]]:
    """Return the scripts, styles, pages and JSON among the `data:` URLs, one level deep."""
    if document.is_inlined:
        return []
    typed = ((inlined, _TEXT_TYPES.get(re.split("[/+-]", inlined.media_type)[-1])) for inlined in data_urls(document))
    return [(inlined, Document.inlined(extension, inlined.content)) for inlined, extension in typed if extension]


def content_of(url: bytes) -> bytes:
    """Return the decoded content of a `data:` URL whose slashes may be escaped."""
    decoded = decode(re.sub(rb"\\++/", b"/", url))
    return decoded[1] if decoded else b""

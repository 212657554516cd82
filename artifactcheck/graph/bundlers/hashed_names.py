"""Strings that hold the URL of a file with a content hash, which is what most bundlers make of an imported image."""

from collections.abc import Iterator

from artifactcheck.files.filetypes import is_static_file
from artifactcheck.graph.bundlers._emitted import emitted, is_whole_string
from artifactcheck.languages.document import Part
from artifactcheck.languages.search import Search
from artifactcheck.model.hashes import is_hashed
from artifactcheck.model.links import Link
from artifactcheck.model.regexes import lazy_regex

_FOLDER = r"""(?:(?:\.?/|https?://)[^"'`\s\\()<>?]+)?/"""  # /, ./assets/, https://example.com/a/
MARKER = rf"""["'`(=]{_FOLDER}[\w.@~-]*[\w-]{{8}}(?:\.\w+)+["'`)\\?#> ]"""  # "/assets/logo-DMtK970j.png"
_URLS = Search(MARKER)
_IN_JSON = Search(r'"[\w@~./-]*/[\w.@~-]*[\w-]{8}(?:\.\w+)+"')  # "../assets/search.a7633da7.min.js"
_IN_CSS_OR_MARKUP = lazy_regex(rb"""(?:\burl\(|\b(?:src|href|poster)=)\\?["']?\Z""")  # url(, src=\"


def links_in(part: Part) -> Iterator[Link]:
    """Yield each hashed URL as a `string`. It becomes a load later, if it lies in a folder of the build."""
    script, text = part.script, part.text
    for start, end in _URLS.spans(text):
        span, url = (start + 1, end - 1), text[start + 1 : end - 1].decode(errors="replace")
        if not is_hashed(url.rpartition("/")[2]) or script.region_at(start + 1).kind not in ("string", "template"):
            continue
        if is_whole_string(script, span):
            is_url = not url.startswith(".") and not script.code_before(start, 8).endswith((b"+", b"concat("))
        else:
            is_url = bool(_IN_CSS_OR_MARKUP.search(text, max(0, start - 10), start + 1))
        if is_url:
            yield emitted(url, span, "page")._replace(use="string")


def links_in_json(part: Part) -> Iterator[Link]:
    """Yield each hashed URL in a page's JSON, in which a theme passes settings to its script."""
    for start, end in _IN_JSON.spans(part.text):
        url = part.text[start + 1 : end - 1].decode()
        is_key = part.text.startswith(b":", end)
        if is_static_file(url) and is_hashed(url.rpartition("/")[2]) and not is_key:
            yield emitted(url, (start + 1, end - 1), "file")._replace(use="string")

"""Parcel: the maps from a bundle's id to its file. Since 2.14 a page holds most of them, as an import map."""

from collections.abc import Iterator

from artifactcheck.graph.bundlers._emitted import emitted
from artifactcheck.languages.document import Part
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link
from artifactcheck.model.regexes import lazy_regex

MARKER = "parcelRequire"

# Parcel 1 writes [["a.1768f4cc.js","bS28"]] and exports="/a.1768f4cc.png". Parcel 2 writes
# register(JSON.parse('{"kh1xT":"a.4a91e014.js"}')), the same as an array, or {kh1xT:"a.4a91e014.js"}.
_HASHED_PATH = r"[\w@~./-]*\.[0-9a-f]{8}\.\w+"
_NAMES = Search(rf"""["'`]{_HASHED_PATH}\\?["'`]""")
_IS_KEY = lazy_regex(rb"\s*:")


def links_in(part: Part) -> Iterator[Link]:
    text = part.text
    for start, end in _NAMES.spans(text):
        url = text[start + 1 : end - 1].rstrip(b"\\").decode()
        is_loaded = not url.endswith(".map") and not _IS_KEY.match(text, end)
        if is_loaded and part.script.region_at(start + 1).kind in ("string", "template"):
            yield emitted(url, (start + 1, start + 1 + len(url)), "page" if url.startswith("/") else "public path")

"""Next, with webpack or Turbopack: a page's payload, `_buildManifest.js`, lists of chunks and imported images."""

from collections.abc import Iterator

from artifactcheck.graph.bundlers._emitted import emitted
from artifactcheck.languages.document import Part
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link
from artifactcheck.model.regexes import lazy_regex

# "static/chunks/app/page-d60aaaf7fe8f5ee1.js", or "/prefix/_next/static/media/a.13a3b8e2.svg". In a payload, the
# quotes are escaped.
_PATH = r"""static/(?:immutable/)?(?:chunks|css|media)/[^"'`\s\\?]+\.\w+"""
_ASSET_PREFIX = r"""(?:[^"'`\s\\:]*/_next/)?"""
_DEPLOYMENT = r"(?:\?dpl=[\w-]+)?"
_NAMES = Search(rf"""["'`]{_ASSET_PREFIX}{_PATH}{_DEPLOYMENT}\\?["'`]""")

MARKER = "__next_f|__BUILD_MANIFEST|TURBOPACK|__turbopack_|webpackChunk_N_E"
_OWN_SCRIPT = lazy_regex(MARKER.encode())
# Turbopack's hashes often read like words, so only the length tells: a page's own text may say static/css/site.css.
_HASHED = lazy_regex(r"[\w~-]{8}(?:[.-][a-z]+){0,3}\.\w+\Z")  # 0cz1d0mv.js, 13a3b8e2-s.p.woff2
_HEAD = 4000  # bytes in which a script shows that it is Next's


def links_in(part: Part) -> Iterator[Link]:
    text = part.text
    if not _OWN_SCRIPT.search(text, 0, _HEAD):
        return
    for start, end in _NAMES.spans(text):
        url = text[start + 1 : end - 1].rstrip(b"\\").partition(b"?")[0].decode(errors="replace")
        is_joined = text.startswith(b"+", end)
        if _HASHED.search(url) and not is_joined and part.script.region_at(start + 1).kind in ("string", "template"):
            yield emitted("_next/" + url.rpartition("/_next/")[2], (start + 1, start + 1 + len(url.encode())))


def is_copied_source(path: str) -> bool:
    """True if a script may be a worker's source, which Turbopack ships beside the built worker."""
    return "/static/media/" in f"/{path}"

"""Vite: the styles and scripts that a lazy chunk needs first."""

from collections.abc import Iterator

from artifactcheck.graph.bundlers._emitted import emitted, strings_from
from artifactcheck.languages.document import Part
from artifactcheck.languages.search import Search
from artifactcheck.model.hashes import is_hashed
from artifactcheck.model.links import Link

_TABLE = (
    r"__vite__(?:"
    r"mapDeps\s*=\s*\([^\[]{0,80}"  # __vite__mapDeps=(i,m=__vite__mapDeps,d=(m.f||(m.f=[
    r"|mapDeps\.viteFileDeps\s*=\s*"  # in early Vite 5: __vite__mapDeps.viteFileDeps=[
    r"|fileDeps\s*=\s*"  # and: __vite__fileDeps=[
    r")\["
)
_AFTER_THE_IMPORT = r"[)}]\s*,\s*(?:true\s*\?\s*)?"
_FILE = r"""["'][^"'\s]+\.(?:m?js|css)["']"""
# Up to Vite 4, each call has its own: preload(()=>import("./a.js"),["assets/a.js","assets/a.css"])
_ARRAY = rf"{_AFTER_THE_IMPORT}\[(?:\s*{_FILE}\s*,?)+\]"
MARKER = f"{_TABLE}|{_ARRAY}"

_TABLES, _ARRAYS = Search(_TABLE), Search(_ARRAY)
_IMPORT_REACH = 300


def links_in(part: Part) -> Iterator[Link]:
    text = part.text
    for start, end in _TABLES.spans(text):
        if part.script.region_at(start).kind == "code":
            yield from _preloads(text, end)
    for start, _ in _ARRAYS.spans(text):
        before = text[max(0, start - _IMPORT_REACH) : start]
        follows_import = b"import(" in before or b"Promise.resolve(" in before
        if follows_import and part.script.region_at(start).kind == "code":
            links = list(_preloads(text, text.index(b"[", start) + 1))
            if any(_is_chunk(link.url or "", before) for link in links):
                yield from links


def _is_chunk(url: str, code_before: bytes) -> bool:
    """True if `url` is hashed, or names the imported chunk. That tells Vite's list from other lists of files."""
    return is_hashed(url) or url.rpartition("/")[2].encode() in code_before


def _preloads(text: bytes, start: int) -> Iterator[Link]:
    for url, span in strings_from(text, start):
        yield emitted(url, span, "file" if url.startswith(("/", ".")) or ":" in url else "public path")

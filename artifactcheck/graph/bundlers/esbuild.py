"""esbuild: what its `file` loader makes of an imported asset."""

from collections.abc import Iterator

from artifactcheck.graph.bundlers._emitted import emitted, is_whole_string
from artifactcheck.languages.document import Part
from artifactcheck.languages.search import Search
from artifactcheck.model.hashes import is_hashed
from artifactcheck.model.links import Link

_HASHED_PATH = r"\.?\.?/[\w@./-]*-[A-Z2-7]{8}\.\w+"  # the hash is in base32
MARKER = rf'=\s*"{_HASHED_PATH}"'  # var logo="./logo-5GJ3EHQX.png"

_ASSETS = Search(MARKER)


def links_in(part: Part) -> Iterator[Link]:
    for start, end in _ASSETS.spans(part.text):
        span = part.text.index(b'"', start) + 1, end - 1
        url = part.text[span[0] : span[1]].decode()
        if is_hashed(url) and is_whole_string(part.script, span):
            yield emitted(url, span, "file")._replace(unchecked_reason=_why_unchecked(url))


def _why_unchecked(url: str) -> str:
    """Return an unchecked reason if the hash has no digit: it could be a word, as in logo-ORIGINAL.png."""
    content_hash = url.rpartition("-")[2].partition(".")[0]
    return "" if any(map(str.isdigit, content_hash)) else "that may be no file of the bundler's"

"""Angular's service worker: its script, and the files that `ngsw.json` has it cache."""

from collections.abc import Iterator

from artifactcheck.graph.bundlers._emitted import is_whole_string
from artifactcheck.languages.document import Part
from artifactcheck.languages.json_paths import values_at
from artifactcheck.languages.jsontext import strings_in
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link

FILE_NAME = "ngsw.json"
WORKER = "ngsw-worker.js"
MARKER = r"""\(["'`]\.?/?ngsw-worker\.js["'`][,)]"""  # provideServiceWorker("ngsw-worker.js", {…})

_REGISTERS = Search(MARKER)


def links_in(part: Part) -> Iterator[Link]:
    for start, end in _REGISTERS.spans(part.text):
        span = start + len('("'), end - len('",')
        if is_whole_string(part.script, span):
            yield Link(part.text[span[0] : span[1]].decode(), "load", "serviceworker", "lazy", "page", span)


def manifest_of(worker: str) -> str:
    """Return the path of the `ngsw.json` beside a worker."""
    return worker.removesuffix(WORKER) + FILE_NAME


def cached_files(text: bytes, manifest: object) -> Iterator[Link]:
    """Yield a link for each file that `ngsw.json` lists."""
    for url, span in strings_in(text, values_at(manifest, "assetGroups.*.urls.*")):
        yield Link(url, "load", "document", "precache", "file", span)

"""Flutter: the app's script and wasm, which the bootstrap's `buildConfig` names."""

from collections.abc import Iterator

from artifactcheck.graph.bundlers._emitted import emitted, is_whole_string
from artifactcheck.languages.document import Part
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link

MARKER = r"_flutter\.buildConfig\s*="

_PATHS = Search(r"""\b(?:mainJs|mainWasm|jsSupportRuntime)Path"?\s*:\s*"[^"\\]+\"""")  # "mainJsPath":"main.dart.js"


def links_in(part: Part) -> Iterator[Link]:
    for _, end in _PATHS.spans(part.text):
        span = part.text.rindex(b'"', 0, end - 1) + 1, end - 1
        if is_whole_string(part.script, span):
            yield emitted(part.text[span[0] : span[1]].decode(errors="replace"), span)

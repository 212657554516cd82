"""SystemJS modules, which Rollup and Vite's legacy plug-in write for browsers without `import`."""

from collections.abc import Iterator

from artifactcheck.graph.bundlers._emitted import emitted, is_whole_string, strings_from
from artifactcheck.languages.document import Part
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link

MARKER = r"\bSystem\.register\(\["

_REGISTERS = Search(MARKER)
_IMPORTS = Search(r"""\.import\(["'`]\.\.?/[^"'`\\$]+["'`]\)""")  # module.import("./a.js")


def links_in(part: Part) -> Iterator[Link]:
    text = part.text
    registers = [end for start, end in _REGISTERS.spans(text) if part.script.region_at(start).kind == "code"]
    if not registers:
        return
    for end in registers:
        for url, span in strings_from(text, end):
            if url.startswith(("./", "../")) and ".js" in url:
                yield emitted(url, span, "file")._replace(timing="start")
    for start, end in _IMPORTS.spans(text):
        span = start + len('.import("'), end - len('")')
        if is_whole_string(part.script, span):
            yield emitted(text[span[0] : span[1]].decode(errors="replace"), span, "file")

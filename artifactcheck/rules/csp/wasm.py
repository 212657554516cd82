"""Finds where a script compiles WebAssembly, which a policy must allow."""

from collections.abc import Iterator

from artifactcheck.languages.document import Document
from artifactcheck.languages.search import Search
from artifactcheck.rules.csp.certainty import MAY_NOT_RUN, starts_statement
from artifactcheck.rules.csp.refusals import WASM, Inline
from artifactcheck.site.build_site import BuildSite

LIKELY = "the script names a .wasm file that ships, but may never compile it"

_COMPILES = Search(r"\bWebAssembly\.(?:compile|instantiate)(?:Streaming)?\s*\(|\bnew WebAssembly\.Module\s*\(")


def compilations_in(document: Document, site: BuildSite) -> Iterator[Inline]:
    """Yield the surest call of each script. Libraries also compile a tiny module only to see whether they can."""
    for part in document.parts:
        spans = _COMPILES.spans(part.text) if part.language == "js" else ()
        calls = [span for span in spans if part.script.region_at(span[0]).kind == "code"]
        if sure := next((span for span in calls if starts_statement(part, span[0])), None):
            yield Inline(WASM, None, part.in_file(*sure))
        elif calls:
            modules = (path for path in site.files.sizes if site.files.type_of(path) == "wasm")
            names_one = any(path.rpartition("/")[2].encode(errors="replace") in part.text for path in modules)
            yield Inline(WASM, None, part.in_file(*calls[0]), unchecked_reason=LIKELY if names_one else MAY_NOT_RUN)

"""What a script shows by itself: that it is cut short, empty, a module or an uncompiled source."""

from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.graph.links import links_in
from artifactcheck.graph.resolver import resolve
from artifactcheck.languages.data_urls import data_urls
from artifactcheck.languages.document import Document
from artifactcheck.languages.js.endings import ends_with_exports, unfinished
from artifactcheck.languages.js.module_syntax import first_module_syntax
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.links import CODE
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Problem
from artifactcheck.rules.integrity import conflicts
from artifactcheck.rules.integrity.any_file import BUILD_AGAIN
from artifactcheck.site.build_site import BuildSite

_SHOWN = 30  # bytes of the end

_TYPESCRIPT = lazy_regex(r"(?i)(?<!\.d)\.[cm]?tsx?\Z")  # a.ts, a.mts, a.tsx, but not a.d.ts
_COMPONENT = lazy_regex(r"(?i)\.(?:[jt]sx|vue|svelte)\Z")
_MAY_BE_SOURCE = lazy_regex(r"(?i)\.(?:[cm]?ts|jsx|vue|svelte)")
_SHIP_THE_OUTPUT = "ship the folder that the bundler wrote, not its sources"
_TYPESCRIPT_TYPES = ("video/mp2t", "video/vnd.dlna.mpeg-tts", "text/typescript", "application/typescript")
_COMPILE_IT = (
    "write `new Worker(new URL('./w.ts', import.meta.url))` as one expression, so that the bundler compiles it"
)


class Shape(NamedTuple):
    """What a page's check needs to know of a script."""

    is_blank: bool
    may_be_module: bool


def shape_of(document: Document) -> Shape:
    script = document.parts[0].script
    # Most modules show it at their end, which spares the scan up to there.
    return Shape(script.is_blank(), ends_with_exports(script.text) or first_module_syntax(script) is not None)


def may_be_fragment(document: Document) -> bool:
    """True if the script ends with a newline. A library's `intro.js` does, and a broken transfer seldom does."""
    return document.text.endswith(b"\n")


def cut_short(document: Document) -> Iterator[Problem]:
    how = unfinished(document.parts[0].script)
    if how is None or conflicts.first_in(document):
        return
    end = len(document.text.rstrip())
    start = max(0, end - _SHOWN, document.text.rfind(b"\n", 0, end) + 1)
    message = f"{document.path} is cut short: it ends {how}, so none of it runs"
    yield Problem(unhashed(document.path), message, BUILD_AGAIN, (start, end))


def uncompiled(document: Document, site: BuildSite) -> Iterator[Problem]:
    """Report a source file that is loaded as it stands. A `.ts` with binary content is a video, and passes."""
    for inlined in data_urls(document):
        if inlined.media_type in _TYPESCRIPT_TYPES and inlined.content and b"\0" not in inlined.content:
            message = "uncompiled TypeScript is inlined as a data: URL"
            yield Problem(unhashed(document.path), message, _COMPILE_IT, (inlined.start, inlined.end))
    for link in links_in(document):
        may_be_code = link.destination in CODE or (link.destination == "unknown" and link.against == "file")
        if not may_be_code or not link.url or not _MAY_BE_SOURCE.search(link.url):
            continue
        path = resolve(document, link, site).path
        if path not in site.files.sizes:
            continue
        if link.destination == "script" and _COMPONENT.search(path):
            message = f"{path} is loaded as a script, but is a source file that was never compiled"
            yield Problem(unhashed(path), message, _SHIP_THE_OUTPUT, link.evidence)
        elif _TYPESCRIPT.search(path) and b"\0" not in site.open(path).head():
            yield Problem(unhashed(path), f"{path} is uncompiled TypeScript", _COMPILE_IT, link.evidence)

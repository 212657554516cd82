"""What a script shows by itself: that it is cut short, empty, a module or an uncompiled source."""

from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.graph.links import links_in
from artifactcheck.graph.resolver import resolve
from artifactcheck.languages.data_urls import data_urls
from artifactcheck.languages.document import Document, Part
from artifactcheck.languages.js.brackets import TOP
from artifactcheck.languages.js.endings import ends_with_exports, unfinished
from artifactcheck.languages.js.module_syntax import ModuleSyntax, first_module_syntax
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.links import CODE
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Problem
from artifactcheck.rules.integrity import conflicts
from artifactcheck.rules.integrity.any_file import BUILD_AGAIN
from artifactcheck.site.build_site import BuildSite

_SHOWN = 30  # bytes of the end

HANDWRITTEN_BYTES = 20_000  # a larger classic script is a bundler's, which refuses a top-level `await`
# `await a`. In a classic script, `await (a)` and `await in a` use a variable of that name.
_AWAIT = lazy_regex(rb"(?<![\w$.#\x80-\xff])await(?=[ \t]+(?!(?:in|of|instanceof)\b)[\w$])")
_ARROW = lazy_regex(rb"=>")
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


def top_level_await(part: Part) -> ModuleSyntax | None:
    """Return the first `await` that surely lies in no async function. Only a small script is searched."""
    text = part.text
    for found in _AWAIT.finditer(text) if len(text) <= HANDWRITTEN_BYTES and b"await" in text else ():
        start = found.start()
        if part.script.region_at(start).kind != "code":
            continue
        if text.find(b"async", 0, start) < 0 or _is_in_no_function(part, start):
            return ModuleSyntax("await", found.span())
    return None


def _is_in_no_function(part: Part, offset: int) -> bool:
    """True if no bracket encloses the offset, and no arrow function without braces does."""
    if part.brackets.enclosing(offset) != TOP:
        return False
    arrows = (each.end() for each in _ARROW.finditer(part.text, 0, offset))
    bodies = (each for each in arrows if part.brackets.enclosing(each - 1) == TOP)
    return all(part.brackets.expression_end(each) < offset for each in bodies)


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

"""Finds what a browser silently drops from a style sheet."""

import re
from collections.abc import Iterator

from artifactcheck.graph.resolver import base_url_of
from artifactcheck.languages.css import Head, Sheet
from artifactcheck.languages.document import Document, Part
from artifactcheck.languages.prefilter import RareSearch
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Problem
from artifactcheck.site.build_site import BuildSite

_BOM = "\ufeff".encode()
_HINT = RareSearch(r"(?i)@(?:import|tailwind|apply|theme)\b|\x{feff}")
_TAILWIND = lazy_regex(
    rb"""(?P<directive> @tailwind(?=\s) | @theme(?![\w-])
                      | @apply(?=\s++(?!--|\()) )                 # `@apply --mixin` is Polymer's, and a CSS draft's
    | @import \s*+ (?:url\(\s*+)? ["']? (?P<url> tailwindcss (?:/[\w./-]*+)? ) ["')]""",
    re.VERBOSE | re.IGNORECASE,
)
_AT_RULE = lazy_regex(rb"@(?P<name>[\w-]++)")
_KNOWN_BLOCKS = (b"media", b"supports", b"font-face", b"keyframes", b"layer", b"container", b"page", b"property")
_KNOWN_PSEUDO = rb"(?:root|host|hover|focus|active|visited|(?:first|last)-child|:?before|:?after)(?![\w(-])"
_NAME = rb"-?[a-z_](?>[\w-]++|\\[^\n])*+"  # nav, md\:flex
_STRING = rb""""[^"\n]*+"|'[^'\n]*+'"""
_ATTRIBUTE = rb"\[%s(?:[~|^$*]?=(?:%s|%s))?\]" % (_NAME, _NAME, _STRING)  # [hidden], [href^="/"]
_ELEMENT = rb"(?>\*|%s|)" % _NAME  # *, a, or nothing
_QUALIFIER = rb"(?>[.#]%s|%s|:%s)" % (_NAME, _ATTRIBUTE, _KNOWN_PSEUDO)  # .b, #c, [d], :hover
_COMPOUND = rb"(?=[^\s>+~,])%s%s*+" % (_ELEMENT, _QUALIFIER)  # a.b:hover, and never empty
_COMBINATOR = rb"(?:\s*+[>+~,]\s*+|\s++)"
# One that every browser takes, such as `a.b > [c]:hover, :root`. A rule that is dropped itself ends no imports.
_SURE_SELECTOR = lazy_regex(rb"%s(?>%s%s)*+\s*+" % (_COMPOUND, _COMBINATOR, _COMPOUND), re.IGNORECASE)

_COMPILE_IT = "run Tailwind in the build: add its Vite or PostCSS plug-in, and import this sheet rather than copy it"
_MOVE_IT = "move it to the top of the sheet; if sheets are joined, put the one with the `@import` first"
_STRIP_IT = "save the source without a byte order mark; Sass writes one unless its `charset` option is off"


def faults_in(document: Document, site: BuildSite) -> Iterator[Problem]:
    """Yield the faults of a sheet, or of a page's `<style>` elements."""
    if not any(document.spans(_HINT)):
        return
    for part in _sheets_of(document):
        for message, advice, span in _faults(part.sheet, base_url_of(document, site), site):
            said = f"{document.path} {message}"
            yield Problem(unhashed(document.path), said, advice, part.in_file(*span), cause=message)


def _sheets_of(document: Document) -> Iterator[Part]:
    """Yield the file's CSS. A `<style>` of another type, such as `text/tailwindcss`, is for a script to compile."""
    if document.page is None:
        yield from document.parts
        return
    for offset, tag in document.page.tags:
        is_css = tag.name == "style" and tag.attributes.get("type", "").lower() in ("", "text/css")
        if is_css and (part := document.part_at(offset + tag.size)):
            yield part


def _faults(sheet: Sheet, folder: str, site: BuildSite) -> Iterator[tuple[str, str, Span]]:
    """Yield each fault's message, remedy and span."""
    text, imports = sheet.text, _Imports(sheet.text)
    last_hint = max((start for start, _ in _HINT.spans(text)), default=-1)
    last_block = text.rfind(b"{")
    is_uncompiled = False
    for head in sheet.heads():
        if head.start > last_hint:
            return
        span = head.start, head.end
        if text.startswith(_BOM, head.start):
            # It becomes the start of a selector, which runs on to the next block.
            if (head.depth == 0 and head.start < last_block) or head.has_block or b"@import" in text[slice(*span)]:
                yield "has a byte order mark before a rule, so browsers drop that rule", _STRIP_IT, span
        elif directive := _tailwind_directive(text, head, folder, site):
            if not is_uncompiled:
                yield f"holds an uncompiled `{directive}`, so Tailwind's styles are missing", _COMPILE_IT, span
            is_uncompiled = True
        elif imports.drops(head):
            yield "has an `@import` after a rule, so browsers never load that sheet", _MOVE_IT, span


def _tailwind_directive(text: bytes, head: Head, folder: str, site: BuildSite) -> str | None:
    found = _TAILWIND.match(text, head.start, head.end)
    if not found:
        return None
    if found["directive"]:
        return found["directive"].decode()
    url = found["url"].decode()
    return None if site.resolve_from(folder, url).state == "found" else f'@import "{url}"'


class _Imports:
    """Reads a sheet's selectors and at-rules in order, and tells which `@import` certainly comes too late."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._have_begun = self._have_ended = False

    def drops(self, head: Head) -> bool:
        at_rule = _AT_RULE.match(self._text, head.start, head.end)
        name = at_rule["name"].lower() if at_rule else b""
        if name == b"import":
            self._have_begun = True
            return self._have_ended or head.depth > 0
        if not self._have_ended and head.depth == 0:
            self._have_ended = self._ends_them(name, head)
        return False

    def _ends_them(self, at_rule: bytes, head: Head) -> bool:
        if not head.has_block:  # `@layer a, b;` may stand before imports, but not between them
            return at_rule == b"namespace" or (at_rule == b"layer" and self._have_begun)
        return at_rule in _KNOWN_BLOCKS or _SURE_SELECTOR.fullmatch(self._text, head.start, head.end) is not None

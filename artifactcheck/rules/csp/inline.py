"""Reads a page's `<meta>` policies and its inline code."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from artifactcheck.languages.document import Document, Part, covers
from artifactcheck.languages.html.page import Page
from artifactcheck.languages.html.tags import ATTRIBUTE, SPACE, Tag
from artifactcheck.languages.prefilter import RareSearch
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules.csp.policies import HEADER_NAME, Policy, policies_in
from artifactcheck.rules.csp.refusals import Inline, InlineKind

_NAMES_POLICY = RareSearch(f"(?i){HEADER_NAME}")
# What may stand before a tag that is still in the head. Anything else opens the body.
_HEAD_TOKEN = lazy_regex(
    rb"""[%(space)s]++ | <!--.*?--> | <[!?][^>]*+> | </(?!(?:body|html|br)\b)[^>]*+>
    | <(?P<name>title|script|style|noscript|noframes|template)\b .*? </(?P=name)\b[^>]*+>
    | <(?:html|head|meta|link|base)(?=[%(space)s/>]) (?>[%(space)s/]++|%(attribute)s)*+ >
    """
    % {b"space": SPACE, b"attribute": ATTRIBUTE},
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# Not every attribute that starts with `on` is a handler: `once`, `on:click`.
_HANDLER = lazy_regex(
    r"""on(?: (?:dbl|aux)?click | (?:mouse|pointer)(?:down|up|over|out|move|enter|leave) | key(?:down|up|press)
    | touch(?:start|end|move) | drag(?:start|end|over|enter|leave)? | drop | wheel | scroll | contextmenu | resize
    | (?:before|un|beforeun)?load | error | abort | focus(?:in|out)? | blur | (?:hash)?change | (?:before)?input
    | submit | reset | invalid | select | toggle | close | cancel | copy | cut | paste | message | page(?:show|hide)
    | play(?:ing)? | pause | ended | canplay | timeupdate | loaded(?:meta)?data | (?:animation|transition)(?:start|end)
    )""",
    re.VERBOSE,
)
_DOES_NOTHING = lazy_regex(r"(?i)javascript:\s*(?:void\s*\(?\s*0\s*\)?|false|undefined)?[\s;]*")  # javascript:void(0)
_NAVIGATES = {("a", "href"), ("area", "href"), ("iframe", "src"), ("form", "action"), ("button", "formaction")}
_REPLACED = "\ufffd".encode()


class Meta(NamedTuple):
    span: Span
    policies: tuple[Policy, ...]
    is_in_head: bool  # a browser ignores any other


def _head_boundaries(text: bytes) -> Iterator[int]:
    position = 0
    while token := _HEAD_TOKEN.match(text, position):
        yield (position := token.end())


def metas_in(document: Document) -> list[Meta]:
    if not any(document.spans(_NAMES_POLICY)) or not document.page:
        return []
    metas, head, boundaries = [], 0, _head_boundaries(document.text)
    for start, tag in document.page.tags:
        if tag.name == "meta" and tag.attributes.get("http-equiv", "").lower() == HEADER_NAME:
            while head < start:
                head = next(boundaries, len(document.text))
            policies = policies_in(tag.attributes.get("content", ""), "<meta>")
            metas.append(Meta((start, start + tag.size), policies, head == start))
    return metas


def why_tag_may_not_run(page: Page, start: int, tag: Tag) -> str:
    """Return why a browser may leave the element alone."""
    if covers(page.templates, start):
        return "it stands in a <template>"
    if covers(page.noscripts, start):
        return "it stands in a <noscript>"
    return "only an old browser runs it" if tag.name == "script" and "nomodule" in tag.attributes else ""


def kind_of_element(tag: Tag, part: Part) -> InlineKind | None:
    """Return what CSP calls this script or style, or None if a browser does not run its content."""
    declared = tag.attributes.get("type", "").strip().lower()
    if tag.name == "style":
        return "inline style" if declared in ("", "text/css") else None
    if "src" in tag.attributes or ";" in declared:
        return None
    if part.language == "js":
        return "inline script"
    if declared == "importmap":
        return "import map"
    return "speculation rule" if declared == "speculationrules" else None


def inline_code_of(document: Document, start: int, tag: Tag) -> Iterator[Inline]:
    """Yield the code in the tag's attributes and content. Blank code is left out: blocking it changes nothing."""
    for key, value in tag.attributes.items():
        if inline := _in_attribute(tag, key, value, (start, start + tag.size)):
            yield inline
    part = document.part_at(start + tag.size) if tag.name in ("script", "style") else None
    if part and part.text.strip() and (kind := kind_of_element(tag, part)):
        has_cdata = document.text.count(b"<![CDATA[", part.start, part.end) > part.text.count(b"<![CDATA[")
        text = None if has_cdata else _as_hashed(part.text)
        yield Inline(kind, text, (part.start, part.end), tag.attributes.get("nonce", ""))


def _in_attribute(tag: Tag, key: str, value: str, span: Span) -> Inline | None:
    if key == "style" or _HANDLER.fullmatch(key):
        kind: InlineKind = "style attribute" if key == "style" else "event handler"
        return Inline(kind, _as_hashed(value.encode(errors="replace")), span) if value.strip() else None
    url = value.strip()
    if (tag.name, key) not in _NAVIGATES or not url.lower().startswith("javascript:"):
        return None
    text = b"javascript:" + unquote_to_bytes(url.partition(":")[2].encode(errors="replace"))
    reason = "it does nothing" if _DOES_NOTHING.fullmatch(url) else ""
    return Inline("javascript: URL", _as_hashed(text), span, unchecked_reason=reason)


def _as_hashed(text: bytes) -> bytes | None:
    """Return the bytes that a browser hashes, or None if they depend on how it decodes the page."""
    return None if _REPLACED in text or b"\0" in text else text.replace(b"\r", b"\n")

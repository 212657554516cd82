"""What the code or the text around a URL says of it: that it is loaded, or only mentioned."""

import re

from artifactcheck.languages.document import Part
from artifactcheck.languages.html.tags import read_tag
from artifactcheck.languages.js.brackets import TOP
from artifactcheck.languages.js.literals import PLACEHOLDER, JoinedString
from artifactcheck.languages.js.loaders import loader_ending
from artifactcheck.model.links import Link
from artifactcheck.model.regexes import lazy_regex

_NAMES_A_NAMESPACE = lazy_regex(
    rb"""(?: NS\ ?\(                                                   # createElementNS(
           | (?:\$schema|xmlns(?::\w+|[A-Z]\w+)?) \\*["'`]? \ ?[:=,]     # "$schema":   xmlnsXlink:
    )\ ?\Z""",
    re.VERBOSE,
)
_HREF = lazy_regex(rb"""\bhref["']? ?:\Z""")
_CHILDREN = lazy_regex(rb"""\bchildren["']? ?:\Z""")
_JSX, _JSX_REACH = lazy_regex(rb"c(?:hildren|reateElement\()"), 2000
# ("a",   (e.a,   (Link,
_ELEMENT = lazy_regex(rb"""\( ?(?:["'`](?P<tag>[\w-]+)["'`]|[\w$.]+\.(?P<member>\w+)|[\w$]+) ?,\Z""")
_CSS_OPENING = lazy_regex(rb"""(?:\burl\( ?|@import ?|image-set\( ?)\\*["']?\Z""", re.IGNORECASE)  # url(\"
_SCHEMA_KEY = lazy_regex(rb"""(?<![\w$])\$(?:id|ref)\\*["'`]? ?:\Z""")  # "$ref":
_COMPARED_WITH = lazy_regex(rb"(?:[=!]==?|\bcase)\Z")
# a.includes(, a.split?.(
_SEARCHED_FOR = lazy_regex(rb"\.(?:startsWith|endsWith|includes|indexOf|lastIndexOf|split|match|search)(?:\?\.)? ?\(\Z")
_REPLACED = lazy_regex(rb"\.replace(?:All)?(?:\?\.)? ?\(\Z")  # a.replaceAll(
_COMPARISON = lazy_regex(rb"\s*[=!]=")
_OPERAND_END = lazy_regex(rb"\s*(?:[,;:?)}\]]|&&|\|\||\Z)")  # so nothing is joined to the string
_QUERY_PARAMETER = lazy_regex(rb"[?&](?:amp;)?[\w.\[\]-]+=\Z")  # /view?url=
_SELECTOR = lazy_regex(rb"""\[[\w-]+[\^*$]=\\*["']?\Z""")  # link[href^="
_OPEN_TAG = lazy_regex(rb"<[a-zA-Z][^<>]*+>?")


def is_mention(part: Part, literal: JoinedString) -> bool:
    """True if a URL that starts this string is never fetched: a name, an operand, or a compiled `<a href>`."""
    before = part.script.code_before(literal.start, 40)
    if _is_never_fetched(before, part.text[literal.end : literal.end + 20]):
        return True
    return bool(_HREF.search(before)) and _tag_of_props(part, part.brackets.enclosing(literal.start)) == b"a"


def is_element_text(part: Part, literal: JoinedString) -> bool:
    """True if this string is a child of a compiled JSX element, and so is shown to the reader."""
    child, before = literal.start, part.script.code_before(literal.start, 12)
    is_near_element = _JSX.search(part.text, max(0, child - _JSX_REACH), child)
    if not is_near_element or not before.endswith((b":", b",", b"[")):
        return False
    opener = part.brackets.enclosing(child)
    if part.text.startswith(b"[", opener) and opener != TOP:
        before, opener = part.script.code_before(opener, 12), part.brackets.enclosing(opener)
    if _CHILDREN.search(before):
        return _tag_of_props(part, opener) not in (None, b"script", b"style")
    # createElement("code", null, "…")
    is_call = opener != TOP and part.text.endswith(b"createElement(", 0, opener + 1)
    return is_call and not part.text.startswith((b"script", b"style"), opener + 2)


def _tag_of_props(part: Part, opener: int) -> bytes | None:
    """Return the tag or the component whose props start at `opener`: `a` for `jsx("a", {` and MDX's `jsx(e.a, {`."""
    is_object = opener != TOP and part.text.startswith(b"{", opener)
    element = _ELEMENT.search(part.script.code_before(opener, 60)) if is_object else None
    return element and (element["tag"] or element["member"] or b"")


def _is_never_fetched(before: bytes, after: bytes) -> bool:
    """True for a namespace, the id of a schema, an operand of a comparison, and what a string is searched for."""
    if _NAMES_A_NAMESPACE.search(before) or _SCHEMA_KEY.search(before) or _COMPARISON.match(after):
        return True
    if _REPLACED.search(before):
        return after.lstrip().startswith(b",")  # `location.replace(url)` has one argument
    return bool((_COMPARED_WITH.search(before) or _SEARCHED_FOR.search(before)) and _OPERAND_END.match(after))


def link_in_text(link: Link, text: bytes) -> Link:
    """Return `link` with the use that it has in a string's `text`, which may be CSS, HTML or code."""
    start = link.evidence[0]
    before = b" ".join(text[max(0, start - 120) : start].split())
    if not before:
        return link
    if _QUERY_PARAMETER.search(text, max(0, start - 60), start) or _SELECTOR.search(before[-20:]):
        return link._replace(use="mention")
    if _CSS_OPENING.search(before[-16:]):
        return link._replace(use="mention" if b"@namespace" in before[-40:] else "load")
    opening = text.rfind(b"<", max(0, start - 500), start)
    markup = _OPEN_TAG.match(text, opening, start + 1000) if opening >= 0 else None
    if (
        markup
        and markup.end() > start
        and (tag := read_tag(markup[0].replace(b'\\"', b' "').replace(PLACEHOLDER, b"*")))
    ):
        for written in tag.links:
            if written.evidence[0] <= start - opening < written.evidence[1]:
                return link._replace(use=written.use, destination=written.destination)
    if before.endswith((b'"', b"'", b"`")):
        return _link_in_quoted_code(link, before[:-1].rstrip(b"\\ "), before[-1:])
    return link


def _link_in_quoted_code(link: Link, before: bytes, quote: bytes) -> Link:
    """Return `link` with its use in code that a string holds, such as an inlined worker. Only its opening is read."""
    loader = loader_ending(before + quote) or loader_ending(before.removesuffix(b"new URL("))
    if loader and loader.takes in ("value", "literal", "arguments"):
        return loader.link(link.url, link.evidence)
    return link._replace(use="mention") if _is_never_fetched(before[-40:], b"") else link

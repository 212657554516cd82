"""What the code or the text around a URL says of it: that it is loaded, or only mentioned."""

import re

from artifactcheck.languages.html.tags import read_tag
from artifactcheck.languages.js.literals import PLACEHOLDER
from artifactcheck.languages.js.loaders import loader_before
from artifactcheck.model.links import Link
from artifactcheck.model.regexes import lazy_regex

_NAMES_A_NAMESPACE = lazy_regex(
    rb"""(?: NS\ ?\(                                                   # createElementNS(
           | (?:\$schema|xmlns(?::\w+|[A-Z]\w+)?) \\*["'`]? \ ?[:=,]     # "$schema":   xmlnsXlink:
    )\ ?\Z""",
    re.VERBOSE,
)
_COMPILED_ANCHOR = lazy_regex(rb"""\( ?(?:["'`]a["'`]|\w+\.a) ?, ?\{(?:[^{}]*[, ])?href ?:\Z""")  # jsx("a", {href:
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


def link_in_code(link: Link, before: bytes, after: bytes = b"") -> Link:
    """`link`, as the string that stands between the code `before` and `after`."""
    if loader := loader_before(before):
        return loader.link(link.url, link.evidence)
    if _is_never_fetched(before[-40:], after):
        return link._replace(use="mention")
    is_anchor = before.endswith((b"href:", b"href :")) and _COMPILED_ANCHOR.search(before)
    return link._replace(use="mention" if is_anchor or _NAMES_A_NAMESPACE.search(before[-40:]) else "string")


def _is_never_fetched(before: bytes, after: bytes) -> bool:
    """The id of a schema, an operand of a comparison, or what a string is searched for."""
    if _SCHEMA_KEY.search(before) or _COMPARISON.match(after):
        return True
    if _REPLACED.search(before):
        return after.lstrip().startswith(b",")  # `location.replace(url)` has one argument
    return bool((_COMPARED_WITH.search(before) or _SEARCHED_FOR.search(before)) and _OPERAND_END.match(after))


def link_in_text(link: Link, text: bytes) -> Link:
    """`link`, as it stands in a string's `text`, which may be CSS, HTML or code."""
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
        return link_in_code(link, before[:-1].rstrip(b"\\ "))
    return link

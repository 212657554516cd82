"""One HTML start tag: the URLs and the code in its attributes. Each distinct tag is read once."""

import re
from functools import lru_cache
from html.entities import html5
from typing import Literal, NamedTuple

from artifactcheck.languages.html.attributes import links_of_attribute
from artifactcheck.model.links import Link, Span
from artifactcheck.model.regexes import end_of, lazy_regex

SPACE = rb" \t\n\r\f"
_KEY = rb"[^%s/>][^%s/>=]*+" % (SPACE, SPACE)
_EQUALS = rb"[%s]*+=[%s]*+" % (SPACE, SPACE)
_VALUE = rb""""[^"]*+"?|'[^']*+'?|[^%s>]*+""" % SPACE  # "a", 'a' or a; a quote may be left open
ATTRIBUTE = rb"%s(?:%s(?:%s))?" % (_KEY, _EQUALS, _VALUE)  # no groups: `re` loses them in a possessive repeat
_ATTRIBUTE = lazy_regex(rb"(%s)(?:%s(%s))?" % (_KEY, _EQUALS, _VALUE))
_NAME = lazy_regex(rb"<([^%s/>]*)" % SPACE)
# The names of attributes.
_URL_OR_CODE = rb"href|src|(?:image)?srcset|srcdoc|poster|data|background|style|on[a-z]+|(?:form)?action|ping"
_MAY_HOLD_URL_OR_CODE = lazy_regex(
    rb"""\A<(?:script|style|astro-island)\b
    | \A<meta\b .*? (?:http-equiv|og:|twitter:)
    | [\s/"':] (?: (?:%s) \s*+=                                        # src=
                 | data-[\w-]{1,60}+ \s*+=\s*+ ["']? [^"'>]{0,2000}? (?:/|&\#) )  # data-src="/a.png"
    """
    % _URL_OR_CODE,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_REFERENCE = lazy_regex(r"&(?:#0*(?P<number>\d+)|(?P<name>[a-zA-Z0-9]++[;=]?))")  # &#233, &amp; and &page=
_LONGEST_CACHED = 2000

Language = Literal["js", "json", "importmap", "metadata", "css", "html", "text"]


class Embedded(NamedTuple):
    """A script or a style inside a page. `text` differs from the page's bytes if entities were decoded."""

    language: Language
    text: bytes
    start: int
    end: int


class Tag(NamedTuple):
    name: str
    size: int
    attributes: dict[str, str]
    links: tuple[Link, ...]  # their evidence counts from the start of the tag
    code: tuple[Embedded, ...]


def read_tag(source: bytes) -> Tag | None:
    """Parse a start tag. Return None if it holds no URL and no code."""
    return _cached(source) if len(source) <= _LONGEST_CACHED else _read(source)


def attributes_of(source: bytes) -> tuple[dict[str, str], dict[str, Span]]:
    """Return a start tag's attribute values as a browser decodes them, and the span of each."""
    spans: dict[str, Span] = {}
    for found in _ATTRIBUTE.finditer(source, end_of(_NAME, source, 0)):
        start, end = found.span(2) if found[2] else (found.end(), found.end())
        if source.startswith((b'"', b"'"), start, end):
            start, end = start + 1, end - source.endswith(found[2][:1], start + 1, end)
        spans.setdefault(found[1].decode(errors="replace").lower().replace("\0", "\ufffd"), (start, end))
    return dict(zip(spans, _decoded([source[start:end] for start, end in spans.values()]), strict=True)), spans


def _read(source: bytes) -> Tag | None:
    if not _MAY_HOLD_URL_OR_CODE.search(source):
        return None
    opening = _NAME.match(source)
    assert opening
    name = opening[1].decode(errors="replace").lower()
    attributes, spans = attributes_of(source)
    links, code = [], []
    for key, value in attributes.items():
        start, end = spans[key]
        if language := _language(key, value):
            code.append(Embedded(language, value.encode(errors="replace"), start, end))
            continue
        for link in links_of_attribute(name, key, attributes):
            url = (link.url or "").encode(errors="replace")
            exact = source.find(url, start, min(end, start + len(url) + _LONGEST_CACHED))
            start = max(start, exact)
            links.append(link.at(start, end if exact < 0 else start + len(url)))
    return Tag(name, len(source), attributes, tuple(links), tuple(code))


_cached = lru_cache(maxsize=20_000)(_read)


def _decoded(values: list[bytes]) -> list[str]:
    texts = [value.decode(errors="replace").replace("\r", "\n").replace("\0", "\ufffd") for value in values]
    if not any("&" in text for text in texts):
        return texts  # most builds then never pay for the import
    from bs4 import BeautifulSoup

    # html.parser departs from browsers on stray quotes and signs, so it gets the attributes in one plain form.
    quoted = (_REFERENCE.sub(_plain_reference, text).replace('"', "&quot;") for text in texts)
    markup = "".join(f' a{index}="{text}"' for index, text in enumerate(quoted))
    element = BeautifulSoup(f"<p{markup}>", "html.parser").p
    assert element is not None
    return list(map(str, element.attrs.values()))


def _plain_reference(found: re.Match[str]) -> str:
    """Make a character reference safe for html.parser. It reads `&region` as `®ion`, and fails on huge numbers."""
    if found["number"]:
        return "&#" + found["number"][:8]
    return found[0] if found["name"] in html5 else "&amp;" + found["name"]


def _language(key: str, value: str) -> Language | None:
    if key == "style":
        return "css"
    if key.startswith("on") or value.lstrip()[:11].lower() == "javascript:":
        return "js"
    if key == "srcdoc":
        return "html"
    return "text" if key.startswith("data-") and "//" in value else None

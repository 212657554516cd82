"""Workbox and Serwist: a service worker's precache list, and the runtime that it imports."""

from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.graph.bundlers._emitted import emitted
from artifactcheck.languages.document import Part
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link
from artifactcheck.model.regexes import lazy_regex

_QUOTE = "[\"'`]"
_KEY = rf"{_QUOTE}?(?:url|revision|integrity){_QUOTE}?"
_STRING_OR_NULL = r"""(?:null|"[^"]*"|'[^']*'|`[^`]*`)"""
_FIELD = rf"\s*{_KEY}\s*:\s*{_STRING_OR_NULL}\s*"
_ENTRY = rf"\{{{_FIELD}(?:,{_FIELD}){{1,2}},?\s*\}}"  # {url:"index.html",revision:"72d8"}, in any order
_RUNTIME = rf"\bdefine\(\[{_QUOTE}\./workbox-[0-9a-f]+{_QUOTE}"  # define(["./workbox-d8ed3718"]
_REGISTER = rf"\bnew [\w$]+\({_QUOTE}[\w./-]+\.js{_QUOTE},\s*\{{\s*scope:"  # new Workbox("/sw.js",{scope:
MARKER = f"{_ENTRY}|{_RUNTIME}|{_REGISTER}"

_ENTRIES, _RUNTIMES, _REGISTERS = Search(_ENTRY), Search(_RUNTIME), Search(_REGISTER)
_PRECACHES = Search(r"(?i)precache")
_VALUE = lazy_regex(rb"""(?P<key>\w+)["'`]?\s*:\s*(?:null|(?P<quote>["'`])(?P<value>.*?)(?P=quote))""")  # url:"a.js"


class Precached(NamedTuple):
    link: Link
    revision: str | None


def links_in(part: Part) -> Iterator[Link]:
    for start, end in _RUNTIMES.spans(part.text):
        span = start + len('define(["'), end - 1
        if part.script.region_at(start).kind == "code":
            yield emitted(part.text[span[0] : span[1]].decode() + ".js", span, "file")._replace(timing="start")
    for start, end in _REGISTERS.spans(part.text):
        span = part.text.index(b"(", start) + 2, part.text.rindex(b",", start, end) - 1
        if part.script.region_at(start).kind == "code":
            yield Link(part.text[span[0] : span[1]].decode(), "load", "serviceworker", "lazy", "page", span)
    yield from (entry.link for entry in precache_list(part))


def precache_list(part: Part) -> Iterator[Precached]:
    """Yield each entry of a service worker's precache list."""
    if not _PRECACHES.occurs_in(part.text):
        return
    for start, end in _ENTRIES.spans(part.text):
        fields = {field["key"]: field for field in _VALUE.finditer(part.text, start, end)}
        url, revision = fields.get(b"url"), fields.get(b"revision")
        if url and url["value"] and revision and part.script.region_at(start).kind == "code":
            address = url["value"].decode(errors="replace")
            # The worker fetches it, and a page may answer: `/about` may be about/index.html.
            link = Link(address, "load", "document", "precache", "file", url.span("value"))
            yield Precached(link, revision["value"].decode(errors="replace") if revision["value"] else None)

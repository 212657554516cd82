"""Helpers for links to the files that a bundler emitted, whose names are written far from the code that loads them."""

from collections.abc import Iterator

from artifactcheck.files.filetypes import type_of
from artifactcheck.languages.js.script import Script
from artifactcheck.model.links import Against, Destination, Link, Span
from artifactcheck.model.regexes import lazy_regex

IN_A_LIBRARY = "of a library that was bundled on its own, and may get its files from elsewhere"

_DESTINATIONS: dict[str, Destination] = {"js": "script", "css": "style", "font": "font", "image": "image"}
_ARRAY_ITEM = lazy_regex(rb"""\s*+["'`]([^"'`\\]*+)["'`]\s*+,?""")  # "a.js",


def emitted(url: str, evidence: Span, against: Against = "public path") -> Link:
    """Return a lazy load of an emitted file, whose extension gives the destination."""
    destination = _DESTINATIONS.get(type_of(url.partition("?")[0]), "unknown")
    return Link(url, "load", destination, "lazy", against, evidence)


def strings_from(text: bytes, position: int) -> Iterator[tuple[str, Span]]:
    """Yield the plain strings of an array, starting just after its `[`."""
    while item := _ARRAY_ITEM.match(text, position):
        position = item.end()
        yield item[1].decode(errors="replace"), item.span(1)


def is_whole_string(script: Script, span: Span) -> bool:
    """True if `span` is all that stands between the quotes of one string."""
    region = script.region_at(span[0])
    return region.kind in ("string", "template") and (region.start + 1, region.end - 1) == span

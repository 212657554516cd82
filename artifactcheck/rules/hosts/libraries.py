"""Tells a known library's own use of a URL from the app's, by the data in policies/libraries/."""

import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from artifactcheck.files.wildcards import Wildcards
from artifactcheck.languages.document import Document, shared
from artifactcheck.languages.remote_urls import address_in
from artifactcheck.languages.search import Searches
from artifactcheck.model.built_in import FOLDER
from artifactcheck.model.links import Link
from artifactcheck.site.build_site import BuildSite

_IGNORED = b" \t\n\"'`\\"  # what minifiers and string escapes change
_MOST_IGNORED = 8  # bytes of a text, for each that is left
# After the name of a setting: :"/a", ="./a" or (new URL(
_OWN_PATH = r"""["']?\s*[:=(]\s*(?:["'`](?:\.|/[^/]|[\w-]+/)|new URL\(\s*["'`][^h])"""


class LibraryUrl(NamedTuple):
    name: str
    match: list[str]
    markers: list[str]
    fetched: Literal["by-default", "optionally", "never"]
    reach: int = 200
    when: str = ""
    remedy: str = ""
    overrides: Sequence[str] = ()

    def is_overridden_in(self, site: BuildSite) -> bool:
        """True if any script of the build visibly sets the library up to do without this URL."""
        return bool(self.overrides) and not _overrides_in(site).isdisjoint(self.overrides)

    def has_marker_near(self, text: bytes, offset: int) -> bool:
        """True if one of the library's markers is within `reach` of the offset, ignoring spaces and quotes."""
        width = _MOST_IGNORED * self.reach
        before = text[max(0, offset - width) : offset].translate(None, _IGNORED)[-self.reach :]
        around = before + text[offset : offset + width].translate(None, _IGNORED)[: self.reach]
        return any(marker.encode().translate(None, _IGNORED) in around for marker in self.markers)


@cache
def known_urls() -> list[LibraryUrl]:
    tables = (
        table
        for path in sorted(FOLDER.glob("libraries/*.toml"))
        for table in tomllib.loads(path.read_text("utf-8")).values()
    )
    return [LibraryUrl(table["name"], **url) for table in tables for url in table["urls"]]


@cache
def _by_subject() -> tuple[Wildcards, list[LibraryUrl]]:
    pairs = [(pattern, url) for url in known_urls() for pattern in url.match]
    return Wildcards(pattern for pattern, _ in pairs), [url for _, url in pairs]


def library_of(link: Link, document: Document) -> LibraryUrl | None:
    """Return the known library whose URL this is, if one of its markers is near. A page's tag is the app's own."""
    start = link.evidence[0]
    part = document.part_at(start)
    if part is None or part.language != "js":
        return None
    patterns, urls = _by_subject()
    candidates = (urls[number] for number in patterns.matching(address_in(link).subject))
    return next((url for url in candidates if url.has_marker_near(document.text, start)), None)


@shared
def _overrides_in(site: BuildSite) -> set[str]:
    """Return the patterns of `overrides` that the build's code holds. Few builds ever need this second pass."""
    patterns = [pattern for url in known_urls() for pattern in url.overrides]
    searches = Searches([pattern.replace("<path>", _OWN_PATH) for pattern in patterns])
    found = set()
    for path in site.files.sizes:
        if site.files.type_of(path) in ("js", "html"):
            document = site.open(path)
            for number, (start, _) in document.numbered_spans(searches):
                part = document.part_at(start)
                if part and part.script.region_at(start - part.start).kind == "code":
                    found.add(patterns[number])
    return found

"""The URLs that a crawl has found, and the order in which it opens them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from artifactcheck.browser.origin import ORIGIN, response_for
from artifactcheck.files.filetypes import is_static_file, type_of
from artifactcheck.model.links import Destination
from artifactcheck.site import Response, Site, follow

MOST_ALIKE = 3
_NO_PAGE = (403, 404, 410, 500)  # a bucket answers 403 for what it lacks
_SITEMAPS = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml")
_MOST_SITEMAPS = 20


def route_of(link: str, base: str) -> str | None:
    """Return a link's URL under the base, or None if it leads elsewhere. `#/a` is a route, and `#a` is not."""
    url, _, fragment = link.partition("#")
    if not f"{url}/".startswith(ORIGIN + base):
        return None
    route = "/" + url[len(ORIGIN + base) :]
    return f"{route}#{fragment}" if fragment.startswith(("/", "!")) and fragment.strip("/!") else route


def _segments(route: str) -> tuple[str, ...]:
    """Split a route at each `/`, `?`, `&` and `#`. /a, /a/ and /a/index.html are one page."""
    return tuple(unquote(each) for each in re.split("[/?&#]", route) if each not in ("", "!", "index.html"))


def _shapes(segments: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Return the route once for each segment with a digit, with that segment left open: /orders/*."""
    numbered = (index for index, segment in enumerate(segments) if re.search(r"\d", segment))
    return [(*segments[:index], "*", *segments[index + 1 :]) for index in numbered]


def _sections(segments: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Return the sections that hold a route, outermost first: /docs, /docs/api."""
    return [segments[:end] for end in range(1, len(segments) + 1)]


class Layout(NamedTuple):
    """Where a site's pages are."""

    base: str  # a URL's path
    # In a site with a file for each page, the file that stands in for those that it lacks. A host would send a 404.
    false_fallback: str = ""


class Frontier:
    """The routes that wait to be opened. Its choices depend only on the order of the calls."""

    def __init__(self, site: Site, layout: Layout) -> None:
        self._site, self._base, self._false_fallback = site, layout.base, layout.false_fallback
        self.missing: list[str] = []  # the routes that no page answers
        self._known: set[tuple[str, ...]] = set()
        self._waiting: dict[tuple[str, ...], str] = {}
        self._opened_by_shape = Counter[tuple[str, ...]]()
        self._opened_by_section = Counter[tuple[str, ...]]()

    def add(self, links: Iterable[str]) -> None:
        for route in filter(None, (route_of(link, self._base) for link in links)):
            is_file = is_static_file(route) and type_of(urlsplit(route).path) != "html"
            if not is_file and (segments := _segments(route)) not in self._known:
                self._known.add(segments)
                self._waiting[segments] = route

    def count_as_opened(self, route: str) -> None:
        segments = _segments(route)
        self._known.add(segments)
        self._opened_by_shape.update(_shapes(segments))
        self._opened_by_section.update(_sections(segments))

    def take(self) -> str | None:
        """Return the next route: the first found, in the section of which the fewest pages were opened."""
        for segments in sorted(self._waiting, key=self._crowding):
            if not self._has_enough_alike(segments) and self._is_page(route := self._waiting.pop(segments)):
                self.count_as_opened(route)
                return route
        return None

    def _crowding(self, segments: tuple[str, ...]) -> list[int]:
        return [self._opened_by_section[section] for section in _sections(segments)]

    def _has_enough_alike(self, segments: tuple[str, ...]) -> bool:
        return any(self._opened_by_shape[shape] >= MOST_ALIKE for shape in _shapes(segments))

    def _is_page(self, route: str) -> bool:
        """True if the site answers with HTML, or with a loop of redirects, of which the browser will tell."""
        response = follow(self, ORIGIN + self._base + route[1:].partition("#")[0], "document").response
        if response.status in _NO_PAGE:
            self.missing.append(route)
        return "location" in response.headers or (response.status == HTTPStatus.OK and response.is_page)

    def get(self, url: str, destination: Destination) -> Response:
        """Answer as the part of the site that is crawled: nothing outside the base, and no false fallback."""
        if route_of(url, self._base) is None:
            return Response(HTTPStatus.MISDIRECTED_REQUEST, {})
        response = response_for(self._site, url, destination)
        if self._false_fallback and response.path == self._false_fallback:
            return response_for(self._site, url, "iframe")  # which gets no fallback
        return response

    def left(self) -> tuple[list[str], list[str]]:
        """Return the routes that were not opened: those like some that were, and the rest."""
        alike = [route for segments, route in self._waiting.items() if self._has_enough_alike(segments)]
        return alike, [route for segments, route in self._waiting.items() if not self._has_enough_alike(segments)]


def sitemap_links(site: Site, base: str) -> Iterator[str]:
    """Yield the pages of the site's sitemaps. These name the production origin, for which ours stands in."""
    sitemaps = [ORIGIN + base + name for name in _SITEMAPS]
    for sitemap in sitemaps:  # an index adds to it
        body = response_for(site, sitemap, "fetch").body
        if body is None:
            continue
        with suppress(ElementTree.ParseError, ValueError):
            root = ElementTree.fromstring(body.text.decode().lstrip())
            for location in root.iterfind("*/{*}loc"):
                url = ORIGIN + urlsplit((location.text or "").strip())._replace(scheme="", netloc="").geturl()
                if not root.tag.endswith("sitemapindex"):
                    yield url
                elif url not in sitemaps and len(sitemaps) < _MOST_SITEMAPS:
                    sitemaps.append(url)

"""What answers a URL: the base path, mounts, redirects and headers, a named host, or a live site."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Protocol
from urllib.parse import quote

from artifactcheck.files.contents import File
from artifactcheck.languages.urls import absolute
from artifactcheck.model.links import Destination

MOST_REDIRECTS = 10


class Line(NamedTuple):
    """A line of a host's configuration."""

    file: str
    number: int  # from 1; 0 if unknown
    text: str


class Response(NamedTuple):
    """One answer of a site. A redirect is not followed: it has a `location` header."""

    status: int
    headers: dict[str, str]  # by name in lower case
    body: File | None = None
    path: str = ""  # the file of the build that answered, or that is missing
    is_altered: bool = False  # the body's bytes are not that file's
    rule: Line | None = None  # the redirect or rewrite that chose this answer
    header_lines: Mapping[str, Line] = {}  # what set each header

    @property
    def media_type(self) -> str:
        """Return the type without its charset. Of several, browsers take the last."""
        return self.headers.get("content-type", "").rpartition(",")[2].partition(";")[0].strip().lower()

    @property
    def is_page(self) -> bool:
        return self.media_type in ("text/html", "application/xhtml+xml")


class Site(Protocol):
    """Anything that answers requests for a build's URLs."""

    def get(self, url: str, destination: Destination) -> Response:
        """Answer a GET for a path from the root, or for an absolute URL. `destination` is what the browser wants."""


class Arrival(NamedTuple):
    """Where a request ends, after its redirects."""

    url: str
    response: Response  # 421 if `url` is another site's; still a redirect if they loop
    is_redirected: bool


def follow(site: Site, url: str, destination: Destination) -> Arrival:
    """Ask for a URL, and follow its redirects. The response keeps the first rule on the way."""
    rule, asked = None, [url]
    while True:
        response = site.get(asked[-1], destination)
        rule, location = rule or response.rule, response.headers.get("location")
        following = location and absolute(asked[-1], location).partition("#")[0]
        if not following or following in asked or len(asked) > MOST_REDIRECTS:
            return Arrival(asked[-1], response._replace(rule=rule), len(asked) > 1)
        asked.append(following)


def url_path(path: str) -> str:
    """Encode a path as a browser sends it."""
    return quote(path, safe="/@!$&'()*+,;=:[]", errors="surrogateescape")


def url_of_file(base: str, name: str) -> str:
    """Return the URL by which visitors get a file: `/docs/` for docs/index.html."""
    return url_path(base + (name.removesuffix("index.html") if f"/{name}".endswith("/index.html") else name))


def path_prefixes(path: str) -> set[str]:
    """Return "", `/a` and `/a/b` for `/a/b`: the keys under which a host's rules for it are indexed."""
    return {path[: slash.start()] for slash in re.finditer("/|$", path[:2000])}

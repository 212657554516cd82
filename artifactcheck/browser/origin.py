"""The origin under which a page sees the site, and the way back from its URLs to the build's files."""

import re
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from artifactcheck.languages.urls import absolute, address_of
from artifactcheck.model.links import Destination
from artifactcheck.model.observations import Outcome, Place
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.site import Response, Site

Message = dict[str, Any]  # of the DevTools protocol: untyped JSON, which goes no further than this package

# A page sees https, as in production, under a reserved name: it has no port to vary, and is no `localhost` on which an
# app would turn to its development settings.
HOST = "build.invalid"
ORIGIN = f"https://{HOST}"
_OWN_ORIGIN = lazy_regex(rf"(?:https?|wss?)://{re.escape(HOST)}(?=/)")
_FRAME = lazy_regex(r"(?m)^    at (?:.*? \(|async )?(https?://\S+?):(\d+):(\d+)\)?$")  # at f (https://a/b.js:1:2)
_PASSED_ON = (
    "content-type", "content-encoding", "content-security-policy", "cross-origin-opener-policy",
    "cross-origin-embedder-policy", "x-content-type-options",
)  # fmt: skip
_OUTCOMES: dict[int, Outcome] = {
    HTTPStatus.NOT_FOUND: "missing",
    HTTPStatus.BAD_GATEWAY: "unanswered",
    HTTPStatus.MISDIRECTED_REQUEST: "blocked",
}


def without_origin(text: str) -> str:
    return _OWN_ORIGIN.sub("", text)


def is_on_origin(url: str) -> bool:
    return url.startswith(f"{ORIGIN}/")


def is_own_host(url: str) -> bool:
    """True on any port or subdomain: the app made such a URL from its own `location`, so it is no third party."""
    address = address_of(url)
    return address is not None and f".{address.host}".endswith(f".{HOST}")


def response_for(site: Site, url: str, destination: Destination, method: str = "GET") -> Response:
    """Return the site's answer to a page's request, with the headers that the browser is to get."""
    local = without_origin(url)
    if local.startswith("/"):
        local = "/" + local.lstrip("/")  # //a would name a host
    elif is_own_host(url):
        return Response(HTTPStatus.BAD_GATEWAY, {})
    is_read = method in ("GET", "HEAD")
    response = site.get(local, destination if is_read else "none")
    if not is_read and outcome_of(response) != "blocked":
        return Response(HTTPStatus.BAD_GATEWAY, {})
    if location := response.headers.get("location"):
        location = quote(absolute(ORIGIN, location), safe="%/:?#&=@+,;", errors="surrogateescape")
        return response._replace(headers={"location": location})
    # Chromium reads 'self' and the resource policy against the address that really sent the file: the loopback one.
    headers = {
        name: re.sub("(?i)'self'", f"{ORIGIN} wss://{HOST}", value)
        for name, value in response.headers.items()
        if name.startswith(_PASSED_ON)
    }
    return response._replace(headers=headers | {"cross-origin-resource-policy": "cross-origin"})


def outcome_of(response: Response) -> Outcome:
    """Classify a response by its status: 404 is missing, 502 unanswered and 421 blocked."""
    return _OUTCOMES.get(response.status, "answered")


def place_of(site: Site, url: str, line: int = -1, column: int = -1) -> Place | None:
    """Return the place in the build of a position that the browser gives, counting from 0. None outside the build."""
    if not url.startswith(("https://", "http://")):
        return None
    response = response_for(site, url.partition("#")[0], "document")
    return Place(response.path, line + 1, column + 1) if response.body else None


def frames_of(site: Site, stack: Message | None, position: Message) -> tuple[Place, ...]:
    """Return the frames of `stack` that lie in the build; with none, the `position` if that does."""

    def in_build(frames: list[Message]) -> tuple[Place, ...]:
        positions = ((each.get("url", ""), each.get("lineNumber", -1), each.get("columnNumber", -1)) for each in frames)
        return tuple(filter(None, (place_of(site, *each) for each in positions)))

    return in_build(stack["callFrames"] if stack else []) or in_build([position])


def frames_in(site: Site, stack: str) -> tuple[Place, ...]:
    """Return the frames of an error's `stack` text that lie in the build."""
    places = (place_of(site, url, int(line) - 1, int(column) - 1) for url, line, column in _FRAME.findall(stack))
    return tuple(filter(None, places))

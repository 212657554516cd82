"""Records the requests of one visit, and answers or refuses each."""

import base64
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from http import HTTPStatus
from typing import cast, get_args
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Page

from artifactcheck.browser.origin import (
    ORIGIN,
    Message,
    frames_of,
    is_on_origin,
    is_own_host,
    outcome_of,
    place_of,
    response_for,
    without_origin,
)
from artifactcheck.browser.responses import Responses
from artifactcheck.browser.server import Header, Reply, Server
from artifactcheck.files.filetypes import extension_of
from artifactcheck.model.links import WORKERS, Destination
from artifactcheck.model.observations import Place, Request
from artifactcheck.site import Response, Site

MOST_REQUESTS = 10_000
_BY_RESOURCE_TYPE: dict[str, Destination] = {
    "Document": "iframe", "Script": "script", "Stylesheet": "style", "Font": "font", "Image": "image",
    "Media": "video", "TextTrack": "track", "Manifest": "manifest",
    "XHR": "fetch", "Fetch": "fetch", "EventSource": "fetch", "Ping": "fetch",
}  # fmt: skip
_BY_FETCH_DEST: dict[str, Destination] = {
    **{name: cast(Destination, name) for name in get_args(Destination)},
    "audioworklet": "worklet",
    "paintworklet": "worklet",
}


Command = tuple[str, Message]  # a method of the protocol, and its arguments
_Send = Callable[[Command], Awaitable[None]]


@dataclass
class _Exchange:
    response: Response
    destination: Destination
    referrers: set[str]


def _destination(resource_type: str, headers: dict[str, str]) -> Destination:
    """Guess a request's destination. `Sec-Fetch-Dest` comes only later, and never for a blocked request."""
    if "service-worker" in headers:
        return "serviceworker"
    if "sec-purpose" in headers:  # a prefetch
        return "unknown"
    if resource_type == "Other":
        return "image" if headers.get("accept", "").startswith("image/") else "worker"
    return _BY_RESOURCE_TYPE.get(resource_type, "unknown")


def _cors(request_headers: dict[str, str]) -> list[Header]:
    allowed = {
        "Origin": request_headers.get("origin", ORIGIN),
        "Credentials": "true",
        "Headers": request_headers.get("access-control-request-headers", "*"),
    }
    headers = [(f"Access-Control-Allow-{name}", value) for name, value in allowed.items()]
    return [*headers, ("Access-Control-Expose-Headers", "*")]


def socket_request(url: str, place: Place | None = None) -> Request:
    return Request(without_origin(url), "fetch", "GET", "unanswered" if is_own_host(url) else "blocked", "", place)


class Traffic:
    """The requests of one visit. With `holds_failures`, those that would fail the page's code are left pending."""

    def __init__(self, site: Site, responses: Responses, proxy: Server, holds_failures: bool = False) -> None:
        self._site, self._responses, self._proxy, self._holds_failures = site, responses, proxy, holds_failures
        self._exchanges: dict[tuple[str, str, Destination], _Exchange] = {}
        self._initiators: dict[str, set[Place]] = defaultdict(set)
        self._main_frame = ""
        self._steps: dict[tuple[str, str], None] = {}  # in order
        self._service_workers: set[str] = set()
        self.held: dict[str, list[tuple[_Send, Command]]] = defaultdict(list)
        self.released: set[str] = set()
        self.sockets: set[str] = set()
        self.navigations: list[tuple[str, Response]] = []
        self.has_workers = False
        self.is_overflowed = False

    @property
    def progress(self) -> int:
        """Return a count that grows until the network is quiet. A repeated path is polling, and adds nothing."""
        return len(self._steps) + len(self.navigations)

    def latest(self, count: int) -> tuple[str, ...]:
        """Return the URLs that last made progress."""
        urls = dict.fromkeys(without_origin(url) for url, _ in reversed(list(self._steps)))
        return tuple(urls)[:count]

    async def watch(self, page: Page, session: CDPSession, main_frame: str) -> None:
        self._main_frame = main_frame
        page.on("websocket", lambda socket: self._record_socket(socket.url))
        session.on("Network.requestWillBeSent", lambda event: self._record_initiator(event["request"]["url"], event))
        session.on("Network.webSocketCreated", lambda event: self._record_initiator(event["url"], event))
        await session.send("Network.enable", {"maxTotalBufferSize": 0})

    def _record_socket(self, url: str) -> None:
        self.sockets.add(url)
        self._steps[url.partition("?")[0], "requested"] = None

    def _record_initiator(self, url: str, event: Message) -> None:
        initiator = event.get("initiator", {})
        if len(self._initiators) < MOST_REQUESTS and not url.startswith(("data:", "blob:")):
            self._initiators[url].update(frames_of(self._site, initiator.get("stack"), initiator)[:1])

    async def answer(self, event: Message, send: _Send) -> None:
        """Answer a paused request through `send`, or hold it."""
        command, may_hold = self._decide(event)
        if may_hold and self._holds_failures:
            self.held[event["request"]["url"]].append((send, command))
        else:
            await send(command)

    async def release(self, urls: Iterable[str]) -> None:
        """Let the held requests for these URLs fail after all."""
        for url in self.held.keys() & urls:
            self.released.add(without_origin(url))
            self._steps[url, "released"] = None
            for send, command in self.held.pop(url):
                await send(command)

    def _decide(self, event: Message) -> tuple[Command, bool]:
        """Record a request. Return its answer, and whether a server that is not here might have given a better one."""
        url, kind = event["request"]["url"], event["resourceType"]
        request_headers = {name.lower(): value for name, value in event["request"]["headers"].items()}
        method = request_headers.get("access-control-request-method", event["request"]["method"])
        is_navigation = kind == "Document" and event["frameId"] == self._main_frame
        destination = "document" if is_navigation else _destination(kind, request_headers)
        if (kind, destination, url) == ("Other", "image", f"{ORIGIN}/favicon.ico") or kind == "CSPViolationReport":
            return _failed("Aborted"), False  # the browser's own
        stand_in = None if is_navigation else self._responses.get(url)
        response = stand_in or response_for(self._site, url, destination, method)
        outcome, referrer = outcome_of(response), request_headers.get("referer", "")
        exchange = self._record(url, method, _Exchange(response, destination, set()), referrer)
        if is_navigation:
            self.navigations.append((url, response))
        if destination == "serviceworker":
            self._service_workers.add(url)
        is_precached = referrer in self._service_workers and outcome == "missing" and extension_of(response.path)
        may_hold = Request(url, destination, method, outcome).fails_code and not is_precached
        return self._command(event, request_headers, response, exchange), may_hold

    def _command(
        self, event: Message, request_headers: dict[str, str], response: Response, exchange: _Exchange
    ) -> Command:
        url, kind = event["request"]["url"], event["resourceType"]
        outcome, destination = outcome_of(response), exchange.destination
        if kind == "Document" and outcome != "answered":  # an abort shows no error page
            return _failed("Aborted")
        if outcome == "blocked":
            return _failed("InternetDisconnected")
        if "access-control-request-method" in request_headers:  # a preflight
            return _fulfilled(HTTPStatus.NO_CONTENT, _cors(request_headers))
        headers = list(response.headers.items())
        if not is_on_origin(url):
            headers += _cors(request_headers)
        if response.body is None:
            return _fulfilled(response.status if outcome == "answered" else HTTPStatus.NOT_FOUND, headers)
        # Chromium takes no service worker from another address, and the proxy takes no POST.
        is_plain = response.status == HTTPStatus.OK and event["request"]["method"] in ("GET", "HEAD")
        if destination == "serviceworker" or not is_plain:
            return _fulfilled(response.status, headers, response.body.content)

        def on_progress(fetch_dest: str, is_sent: bool) -> None:
            exchange.destination = _BY_FETCH_DEST.get(fetch_dest, destination)
            self._steps[url.partition("?")[0], "sent" if is_sent else "sending"] = None

        return "Fetch.continueRequest", {"url": self._proxy.offer(Reply(headers, response.body.on_disk, on_progress))}

    def _record(self, url: str, method: str, exchange: _Exchange, referrer: str) -> _Exchange:
        self._steps[url.partition("?")[0], "requested"] = None
        self.has_workers |= exchange.destination in WORKERS
        self.is_overflowed |= len(self._exchanges) >= MOST_REQUESTS
        if not self.is_overflowed:
            exchange = self._exchanges.setdefault((url, method, exchange.destination), exchange)
        # Another origin is told only ours, which names no file.
        if is_on_origin(url) or urlsplit(referrer).path != "/":
            exchange.referrers.add(referrer)
        return exchange

    def requests(self) -> tuple[Request, ...]:
        found = {}
        for (url, method, _), exchange in self._exchanges.items():
            places = self._initiators.get(url) or filter(
                None, (place_of(self._site, each) for each in exchange.referrers)
            )
            key, response = (without_origin(url), exchange.destination, method), exchange.response
            found[key] = Request(*key, outcome_of(response), response.path, min(places, default=None))
        for url in self.sockets:
            request = socket_request(url, min(self._initiators.get(url, ()), default=None))
            found[request[:3]] = request
        return tuple(found[key] for key in sorted(found))


def _failed(reason: str) -> Command:
    return "Fetch.failRequest", {"errorReason": reason}


def _fulfilled(status: int, headers: list[Header], body: bytes = b"") -> Command:
    named = [{"name": name, "value": value} for name, value in headers]
    arguments = {"responseCode": status, "responseHeaders": named, "body": base64.b64encode(body).decode()}
    return "Fetch.fulfillRequest", arguments

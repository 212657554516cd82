"""Intercepts each request of a page or a worker, records it, and answers or refuses it.

The browser pauses these and none of its own, wherever they come from: Playwright's routing would miss shared workers,
and any URL that ends in /favicon.ico. What escapes the pause meets the proxy, which refuses it.
"""

import base64
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import cast, get_args
from urllib.parse import urlsplit

from playwright.async_api import Browser, CDPSession, Error, Page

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
from artifactcheck.browser.server import Header, Reply, Server
from artifactcheck.model.links import WORKERS, Destination
from artifactcheck.model.observations import Place, Request
from artifactcheck.site import Response, Site

MOST_REQUESTS = 10_000
_PORTS = {"ws": 80, "wss": 443}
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


_Command = tuple[str, Message]  # a method of the protocol, and its arguments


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


class Traffic:
    """The requests of one visit."""

    def __init__(self, site: Site, proxy: Server, socket_proxy: Server) -> None:
        self._site, self._proxy, self._socket_proxy = site, proxy, socket_proxy
        self._exchanges: dict[tuple[str, str, Destination], _Exchange] = {}
        self._initiators: dict[str, set[Place]] = defaultdict(set)
        self._sockets: set[str] = set()
        self._main_frame = ""
        self._steps: set[tuple[str, str]] = set()
        self.navigations: list[tuple[str, Response]] = []
        self.has_workers = False
        self.is_overflowed = False
        self.failure: Exception | None = None  # raised in a listener, where nobody would hear it

    @property
    def progress(self) -> int:
        """Return a count that grows until the network is quiet. A repeated path is polling, and adds nothing."""
        return len(self._steps) + len(self.navigations) + len(self._socket_proxy.refused_tunnels)

    async def watch(self, browser: Browser, page: Page, session: CDPSession, main_frame: str) -> None:
        self._main_frame = main_frame
        page.on("websocket", lambda socket: self._sockets.add(socket.url))
        session.on("Network.requestWillBeSent", lambda event: self._record_initiator(event["request"]["url"], event))
        session.on("Network.webSocketCreated", lambda event: self._record_initiator(event["url"], event))
        await session.send("Network.enable", {"maxTotalBufferSize": 0})
        self._interceptor = await browser.new_browser_cdp_session()
        self._interceptor.on("Fetch.requestPaused", self._on_paused)
        await self._interceptor.send("Fetch.enable")

    def _record_initiator(self, url: str, event: Message) -> None:
        initiator = event.get("initiator", {})
        if len(self._initiators) < MOST_REQUESTS and not url.startswith(("data:", "blob:")):
            self._initiators[url].update(frames_of(self._site, initiator.get("stack"), initiator)[:1])

    async def _on_paused(self, event: Message) -> None:
        try:
            command, arguments = self._decide(event)
        except Exception as error:
            self.failure = error
            return
        with suppress(Error):  # the page or worker has gone
            await self._interceptor.send(command, {"requestId": event["requestId"], **arguments})

    def _decide(self, event: Message) -> _Command:
        url, kind = event["request"]["url"], event["resourceType"]
        request_headers = {name.lower(): value for name, value in event["request"]["headers"].items()}
        is_preflight = "access-control-request-method" in request_headers
        method = request_headers.get("access-control-request-method", event["request"]["method"])
        is_navigation = kind == "Document" and event["frameId"] == self._main_frame
        destination = "document" if is_navigation else _destination(kind, request_headers)
        response = response_for(self._site, url, destination, method)
        outcome = outcome_of(response)
        is_default_icon = (kind, destination, url) == ("Other", "image", f"{ORIGIN}/favicon.ico")
        if is_default_icon or kind == "CSPViolationReport":  # the browser's own
            return _failed("Aborted")
        exchange = self._record(
            url, method, _Exchange(response, destination, set()), request_headers.get("referer", "")
        )
        if is_navigation:
            self.navigations.append((url, response))
        if kind == "Document" and outcome != "answered":  # an abort shows no error page
            return _failed("Aborted")
        if outcome == "blocked":
            return _failed("InternetDisconnected")
        if is_preflight:
            return _fulfilled(HTTPStatus.NO_CONTENT, _cors(request_headers))
        headers = list(response.headers.items())
        if not is_on_origin(url):
            headers += _cors(request_headers)
        if response.body is None:
            return _fulfilled(response.status if outcome == "answered" else HTTPStatus.NOT_FOUND, headers)
        if destination == "serviceworker":  # the one script that Chromium will not take from another address
            return _fulfilled(HTTPStatus.OK, headers, response.body.content)

        def on_progress(fetch_dest: str, is_sent: bool) -> None:
            exchange.destination = _BY_FETCH_DEST.get(fetch_dest, destination)
            self._steps.add((url.partition("?")[0], "sent" if is_sent else "sending"))

        return "Fetch.continueRequest", {"url": self._proxy.offer(Reply(headers, response.body.on_disk, on_progress))}

    def _record(self, url: str, method: str, exchange: _Exchange, referrer: str) -> _Exchange:
        self._steps.add((url.partition("?")[0], "requested"))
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
        for url in self._socket_urls():
            key = (without_origin(url), "fetch", "GET")
            initiator = min(self._initiators.get(url, ()), default=None)
            found[key] = Request(*key, "unanswered" if is_own_host(url) else "blocked", "", initiator)
        return tuple(found[key] for key in sorted(found))

    def _socket_urls(self) -> set[str]:
        """Return each WebSocket's URL. For a shared or service worker's, only the host and port are known."""
        urls = set(self._sockets)
        for authority in set(self._socket_proxy.refused_tunnels) - set(map(_host_and_port, urls)):
            host, _, port = authority.rpartition(":")
            urls.add(f"wss://{host}/" if port == "443" else f"ws://{authority.removesuffix(':80')}/")
        return urls


def _host_and_port(socket_url: str) -> str:
    parts = urlsplit(socket_url)
    return parts.netloc if parts.port else f"{parts.netloc}:{_PORTS[parts.scheme]}"


def _failed(reason: str) -> _Command:
    return "Fetch.failRequest", {"errorReason": reason}


def _fulfilled(status: int, headers: list[Header], body: bytes = b"") -> _Command:
    named = [{"name": name, "value": value} for name, value in headers]
    arguments = {"responseCode": status, "responseHeaders": named, "body": base64.b64encode(body).decode()}
    return "Fetch.fulfillRequest", arguments

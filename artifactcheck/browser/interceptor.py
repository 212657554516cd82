"""Pauses each request of a page or a worker, and hands it to the `Traffic` of the profile that made it.

The browser pauses these and none of its own, wherever they come from: Playwright's routing would miss shared workers,
and any URL that ends in /favicon.ico. What escapes the pause meets the proxy, which refuses it.
"""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.async_api import Browser, CDPSession, Error, Page

from artifactcheck.browser.origin import Message
from artifactcheck.browser.server import Server
from artifactcheck.browser.traffic import Command, Traffic, socket_request
from artifactcheck.model.observations import Request

_PORTS = {"ws": 80, "wss": 443}
_FRAME_WAITS = (0.01, 0.05, 0.2, 1)  # seconds; a frame's first request can overtake the news of the frame


class Interceptor:
    def __init__(self, strays: Traffic, socket_proxy: Server) -> None:
        """`strays` gets the requests whose profile cannot be told."""
        self._strays, self._socket_proxy = strays, socket_proxy
        self._by_profile: dict[str, Traffic] = {}
        self._by_frame: dict[str, Traffic] = {}  # a shared or service worker counts as a frame
        self.failure: Exception | None = None  # raised in a listener, where nobody would hear it

    async def attach(self, browser: Browser) -> None:
        self._session = await browser.new_browser_cdp_session()
        self._session.on("Fetch.requestPaused", self._on_paused)
        await self._session.send("Fetch.enable")

    async def watch(self, page: Page, session: CDPSession, traffic: Traffic) -> str:
        """Send the requests of a new page's profile to `traffic`, and return the id of the page's frame."""
        target = (await session.send("Target.getTargetInfo"))["targetInfo"]
        self._by_profile[target["browserContextId"]] = self._by_frame[target["targetId"]] = traffic
        session.on("Page.frameAttached", lambda event: self._by_frame.update({event["frameId"]: traffic}))
        await asyncio.gather(session.send("Page.enable"), traffic.watch(page, session, target["targetId"]))
        return str(target["targetId"])

    async def _traffic_of(self, frame: str) -> Traffic:
        if frame not in self._by_frame:
            with suppress(Error):  # it is no target of its own
                target = (await self._session.send("Target.getTargetInfo", {"targetId": frame}))["targetInfo"]
                self._by_frame[frame] = self._by_profile.get(target["browserContextId"], self._strays)
        for seconds in _FRAME_WAITS:
            if frame not in self._by_frame:
                await asyncio.sleep(seconds)
        return self._by_frame.setdefault(frame, self._strays)

    async def _on_paused(self, event: Message) -> None:
        async def send(command: Command) -> None:
            with suppress(Error):  # the page or worker has gone
                await self._session.send(command[0], {"requestId": event["requestId"], **command[1]})

        try:
            await (await self._traffic_of(event["frameId"])).answer(event, send)
        except Exception as error:
            self.failure = error

    def strays(self) -> Iterator[Request]:
        """Yield the requests for other hosts that no `Traffic` of a page has.

        Of a shared or service worker's WebSocket, only the host and the port are known.
        """
        yield from (request for request in self._strays.requests() if request.outcome == "blocked")
        known = {_host_and_port(url) for traffic in self._by_profile.values() for url in traffic.sockets}
        for authority in set(self._socket_proxy.refused_tunnels) - known:
            host, _, port = authority.rpartition(":")
            yield socket_request(f"wss://{host}/" if port == "443" else f"ws://{authority.removesuffix(':80')}/")


def _host_and_port(socket_url: str) -> str:
    parts = urlsplit(socket_url)
    return parts.netloc if parts.port else f"{parts.netloc}:{_PORTS[parts.scheme]}"

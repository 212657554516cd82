"""Plays a returning visitor: one profile opens the previous release, and comes back after the deploy."""

import asyncio
from contextlib import suppress
from urllib.parse import urljoin

from playwright.async_api import BrowserContext, Error
from playwright.async_api import Response as Received

from artifactcheck.browser.launch import Chromium, with_chromium
from artifactcheck.browser.origin import ORIGIN, is_on_origin, response_for
from artifactcheck.browser.plan import Plan
from artifactcheck.browser.visitor import PageAddress, Visitor
from artifactcheck.files.contents import as_text
from artifactcheck.model.links import CODE, Destination
from artifactcheck.model.observations import Visit
from artifactcheck.site import Response, Site

_RUN_AS: dict[str, Destination] = {"document": "document", "script": "script", "stylesheet": "style"}
_AWAY = 0.5  # seconds with no tab open, in which a waiting worker takes over
# Chromium looks for a new worker a second after a visit. An update that is forced just then is dropped.
_TRIES = 5


class _Server:
    """A `Site` on which another release can be deployed."""

    def __init__(self, release: Site) -> None:
        self.release = release
        self.has_sent_worker = False

    def deploy(self, release: Site) -> None:
        self.release, self.has_sent_worker = release, False

    def get(self, url: str, destination: Destination) -> Response:
        self.has_sent_worker |= destination == "serviceworker"
        return self.release.get(url, destination)


def _has_new_worker(old: Site, new: Site, first: Visit) -> bool:
    """True if a browser would install the worker again: its script, or one that it imports, has other bytes."""
    workers = [request for request in first.requests if request.destination == "serviceworker"]
    paths = {worker.path for worker in workers}
    imported = (each for each in first.requests if each.destination in CODE and each.place and each.place.path in paths)
    urls = [urljoin(ORIGIN, request.url) for request in (*workers, *imported)]
    bodies = ([response_for(site, url, "script").body for site in (old, new)] for url in urls)
    return any(before and now and before.content != now.content for before, now in bodies)


def stale_files(old: Site, new: Site, first: Visit, base: str, plan: Plan) -> tuple[str, ...]:
    """Return the old pages, scripts and sheets that a visitor of the page `first` still gets on later visits."""
    address = PageAddress(first.page, base, first.route, first.settings)
    server = _Server(old)

    async def run(chromium: Chromium) -> tuple[str, ...]:
        visitor = await Visitor.start(chromium, server, plan)

        async def visit(profile: BrowserContext, updates: bool = False) -> set[str]:
            received: list[Received] = []
            async with visitor.tab_in(profile, address) as tab:
                page = profile.pages[-1]
                page.on("response", lambda response: received.append(response))
                # Chromium lets nobody answer its own check for a new worker, so it is told the result.
                session = await profile.new_cdp_session(page)
                await session.send("ServiceWorker.enable")
                await session.send("ServiceWorker.setForceUpdateOnPageLoad", {"forceUpdateOnPageLoad": updates})
                await tab.run(address.url)
                stale = {await _stale_path(each, old, server.release) for each in list(received)}
                await page.close()
            await asyncio.sleep(_AWAY)
            return stale - {""}

        async with visitor.profile(address.settings) as profile:
            await visit(profile)
            await visit(profile)  # only now does the worker see the page's requests, and may cache them
            server.deploy(new)
            updates = _has_new_worker(old, new, first)
            for _ in range(_TRIES):
                stale = await visit(profile, updates)  # this one may still get the old release
                if not stale or not updates or server.has_sent_worker:
                    break
            return tuple(sorted(await visit(profile)))

    return with_chromium(run)


async def _stale_path(received: Received, old: Site, deployed: Site) -> str:
    """Return the file's path if a service worker answered with its old bytes, and the site no longer has those."""
    destination = _RUN_AS.get(received.request.resource_type)
    if not destination or not received.from_service_worker or not is_on_origin(received.url):
        return ""
    before, now = (response_for(site, received.url, destination) for site in (old, deployed))
    if before.body is None or (now.body and now.body.text == before.body.text):
        return ""
    with suppress(Error):  # the page has moved on
        if as_text(await received.body()) == before.body.text:
            return before.path
    return ""

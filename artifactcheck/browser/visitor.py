"""Opens one page at a time in a new profile of the browser, and writes down what it did."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple, Self, cast

from playwright.async_api import BrowserContext, Error
from playwright.async_api import StorageState as PlaywrightState

from artifactcheck.browser.console import ConsoleLog
from artifactcheck.browser.interceptor import Interceptor
from artifactcheck.browser.launch import Chromium
from artifactcheck.browser.origin import HOST, ORIGIN
from artifactcheck.browser.plan import Plan
from artifactcheck.browser.probe import Probe
from artifactcheck.browser.responses import Responses
from artifactcheck.browser.tab import Tab
from artifactcheck.browser.traffic import Traffic
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import PageSettings, Reload, Request, StorageState, Stored, Thrown, Visit
from artifactcheck.site import Site

_LONGEST_IMPORT = 5  # seconds; a module may await something that never comes


class PageAddress(NamedTuple):
    name: str  # for messages
    base: str
    route: str
    settings: PageSettings

    @property
    def url(self) -> str:
        return ORIGIN + self.base + self.route[1:]


class Imports(NamedTuple):
    thrown: tuple[tuple[str, Thrown], ...]
    requests: tuple[Request, ...]
    seconds: float


def _on_our_origin(state: StorageState) -> PlaywrightState:
    """Return the state as Playwright takes it. No cookie expires, so that the date does not change the result."""
    cookies = [cookie | {"domain": HOST, "secure": True, "expires": -1} for cookie in state.cookies]
    origin = {"origin": ORIGIN, "localStorage": list(state.local_storage), "indexedDB": list(state.databases)}
    origins = [origin] if state.local_storage or state.databases else []
    return cast(PlaywrightState, {"cookies": cookies, "origins": origins})


def _names_in(state: StorageState) -> set[Stored]:
    return {
        *(Stored("cookie", each["name"]) for each in state.cookies),
        *(Stored("localStorage", each["name"]) for each in state.local_storage),
        *(Stored("IndexedDB", each["name"]) for each in state.databases),
    }


class Visitor:
    def __init__(self, chromium: Chromium, site: Site, plan: Plan) -> None:
        self._chromium, self._site, self._plan = chromium, site, plan
        self.responses = Responses(plan.settings.responses)
        self.interceptor = Interceptor(Traffic(site, self.responses, chromium.proxy), chromium.socket_proxy)

    @classmethod
    async def start(cls, chromium: Chromium, site: Site, plan: Plan) -> Self:
        """Return a visitor whose browser asks `site` for everything."""
        visitor = cls(chromium, site, plan)
        await visitor.interceptor.attach(chromium.browser)
        return visitor

    async def visit(self, address: PageAddress) -> Visit:
        """Open a page, wait until it is ready or stalls, and return what it did."""
        async with self._tab(address) as tab:
            stall = await tab.run(address.url, self._plan.image_formats)
            traffic, log, view = tab.traffic, tab.log, tab.view
            visit = Visit(
                page=address.name,
                route=address.route,
                settings=address.settings,
                path=next((response.path for _, response in traffic.navigations if response.body), ""),
                stall=stall,
                requests=traffic.requests(),
                thrown=log.thrown(),
                violations=tuple(sorted(log.violations.kept, key=lambda each: (each[:2], each.place or ()))),
                console=tuple(log.console.kept),
                dialogs=tuple(sorted(log.dialogs.kept)),
                downloads=tuple(sorted(log.downloads.kept)),
                overflowed=("requests", *log.overflowed()) if traffic.is_overflowed else log.overflowed(),
            )
        if view:
            shows_secret = bool(view.screenshots) and self._plan.cleaned(view.text) != view.text
            visit = visit._replace(
                shows_something=view.shows_something,
                storage=tuple(sorted(view.storage - _names_in(self._plan.settings.state))),
                has_expected=view.has_expected,
                links=view.links,
                error_screen=view.error_screen,
                screenshots=() if shows_secret else view.screenshots,
                shows_secret=shows_secret,
            )
        crashes = [each for each in visit.thrown if each.is_crash]
        if crashes and any(request.fails_code for request in visit.requests):
            visit = visit._replace(reload=await self._reload(address, crashes, tab.rounds))
        return visit

    async def _reload(self, address: PageAddress, crashes: list[Thrown], rounds: int) -> Reload:
        async with self._tab(address, holds_failures=True) as tab:
            await tab.wait_for(address.url, crashes, rounds)
            return Reload(tab.log.repeated(crashes), tuple(sorted(tab.traffic.released)))

    async def import_modules(self, address: PageAddress, modules: dict[str, str], seconds: float) -> Imports:
        """Open a page, and import each module's URL in it until the time is used up."""
        async with self._tab(address) as tab:
            await tab.run(address.url)
            thrown, started = [], time.monotonic()
            for path, url in modules.items():
                if (left := started + seconds - time.monotonic()) <= 0:
                    break
                if error := await tab.within(min(left, _LONGEST_IMPORT), tab.probe.error_of_import(url)):
                    thrown.append((path, tab.log.thrown_from(error)))
            return Imports(tuple(thrown), tab.traffic.requests(), time.monotonic() - started)

    @asynccontextmanager
    async def _tab(self, address: PageAddress, holds_failures: bool = False) -> AsyncIterator[Tab]:
        async with self.profile(address.settings) as context, self.tab_in(context, address, holds_failures) as tab:
            # Not in `tab_in`: a debugger on a returning visitor's old worker could delay the new one.
            await tab.log.watch_workers(context.pages[0])
            yield tab

    @asynccontextmanager
    async def profile(self, settings: PageSettings) -> AsyncIterator[BrowserContext]:
        context = await self._new_context(settings)
        try:
            yield context
        finally:
            with suppress(Error):  # the browser has gone
                await context.close()

    @asynccontextmanager
    async def tab_in(
        self, context: BrowserContext, address: PageAddress, holds_failures: bool = False
    ) -> AsyncIterator[Tab]:
        traffic = Traffic(self._site, self.responses, self._chromium.proxy, holds_failures)
        try:
            if holds_failures:  # each opens, and stays silent
                await context.route_web_socket(lambda url: True, lambda socket: None)
            page = await context.new_page()
            session = await context.new_cdp_session(page)
            main_frame = await self.interceptor.watch(page, session, traffic)
            log = ConsoleLog(self._site, address.settings.ready_console, self._plan.cleaned)
            probe = Probe(page, session, main_frame, log.stable_text)
            await _require_selectors(probe, address.settings)
            await log.watch(page, session)
            yield Tab(page, probe, traffic, log, address.settings)
            if failure := self.interceptor.failure:
                raise failure
        except Error as error:
            cause = self._plan.cleaned(f"{address.name}: {error.message}").partition("\n")[0]
            raise ArtifactCheckError(f"the browser {self._chromium.program} could not open {cause}") from None

    async def _new_context(self, settings: PageSettings) -> BrowserContext:
        try:
            return await self._chromium.browser.new_context(
                accept_downloads=False,
                locale="en-US",
                timezone_id="UTC",
                viewport={"width": settings.viewport[0], "height": settings.viewport[1]},
                color_scheme=settings.color_scheme,
                storage_state=_on_our_origin(self._plan.settings.state),
            )
        except Error as error:
            cause = self._plan.cleaned(error.message).partition("\n")[0]
            what = "with browser.storage-state" if self._plan.settings.state_file else "for a page"
            raise ArtifactCheckError(f"the browser could not make a profile {what}: {cause}") from None


async def _require_selectors(probe: Probe, settings: PageSettings) -> None:
    for what, selector in (("the ready signal", settings.ready_selector), ("the `expect`", settings.expect)):
        if selector and not await probe.call("isSelector", selector):
            raise ArtifactCheckError(f"{what} `{selector}` is not a CSS selector")

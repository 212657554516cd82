"""One page, from its first request until it is ready or cannot become so."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import Browser, Error, Page

from artifactcheck.browser.console import ConsoleLog
from artifactcheck.browser.origin import outcome_of, without_origin
from artifactcheck.browser.probe import Appearance, Probe
from artifactcheck.browser.traffic import Traffic
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import BrowserSettings, Stall, Stored, Visit
from artifactcheck.site import Site

# Quiet is counted in rounds, not in seconds. A round ends when the page and its workers have had their turn, so on a
# slow machine it lasts longer.
_SHORTEST_ROUND = 0.1  # seconds
_LONGEST_TURN = 1  # seconds; a worker may compute or sleep for ever
_QUIET_ROUNDS = 6
_ROUNDS_WITH_WORKERS = 12  # one that is starting cannot be called yet
PATIENT_ROUNDS = 40  # while the page is blank, or its service worker is being installed
_MOST_NAVIGATIONS = 15
ANSWER_SECONDS = 2  # past the timeout, to tell a page that is busy from one that hangs
_LOOK_SECONDS = 20

Result = TypeVar("Result")


async def visit_page(
    browser: Browser, site: Site, traffic: Traffic, name: str, url: str, settings: BrowserSettings
) -> Visit:
    """Open `url`, wait until it is ready or stalls, and return what it did."""
    context = await browser.new_context(accept_downloads=False, locale="en-US", timezone_id="UTC")
    page = await context.new_page()
    session = await context.new_cdp_session(page)
    main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    probe, log = Probe(page, session, main_frame), ConsoleLog(site, settings.ready_console)
    if settings.ready_selector and not await probe.call("isSelector", settings.ready_selector):
        raise ArtifactCheckError(f"the ready signal `{settings.ready_selector}` is not a CSS selector")
    await traffic.watch(browser, page, session, main_frame)
    await log.watch(page, session)
    tab = _Tab(page, probe, traffic, log, settings)
    stall = await tab.run(url)
    if traffic.failure:
        raise traffic.failure
    overflowed = ["requests"] if traffic.is_overflowed else []
    return Visit(
        page=name,
        path=next((response.path for _, response in traffic.navigations if response.body), ""),
        stall=stall,
        requests=traffic.requests(),
        thrown=log.thrown(),
        violations=tuple(sorted(log.violations.kept, key=lambda each: (each[:2], each.place or ()))),
        console=tuple(log.console.kept),
        dialogs=tuple(sorted(log.dialogs.kept)),
        downloads=tuple(sorted(log.downloads.kept)),
        overflowed=(*overflowed, *log.overflowed()),
        shows_something=tab.appearance.shows_something if tab.appearance else None,
        storage=tab.storage,
        screenshot=tab.appearance.screenshot if tab.appearance else None,
    )


class _Tab:
    def __init__(self, page: Page, probe: Probe, traffic: Traffic, log: ConsoleLog, settings: BrowserSettings) -> None:
        self._page, self._probe, self._traffic, self._log, self._settings = page, probe, traffic, log, settings
        self._has_element = not settings.ready_selector
        self._quiet_rounds = 0
        self._ended: asyncio.Future[Stall] = asyncio.Future()
        self.appearance: Appearance | None = None
        self.storage: tuple[Stored, ...] | None = None
        page.on("crash", lambda _: self._end(Stall("crashed", "crashed its tab")))
        page.on("close", lambda _: self._end(Stall("closed", "closed its tab")))

    def _end(self, stall: Stall) -> None:
        if not self._ended.done():
            self._ended.set_result(stall)

    async def run(self, url: str) -> Stall | None:
        """Load the page and inspect it. Return why it did not get ready, or None if it did."""
        is_settled = await self._within(self._settings.timeout, self._settle(url))
        is_alive = is_settled or await self._within(ANSWER_SECONDS, self._responds())
        has_looked = is_alive and await self._within(_LOOK_SECONDS, self._look())
        if self._ended.done():
            return self._ended.result()
        in_time = f"within {self._settings.timeout:g} s"
        if not has_looked:
            return Stall("unresponsive", f"stopped responding, and was not ready {in_time}")
        if exit_url := self._exit_url:
            return Stall("left", f"went on to {exit_url}, which is no page of the build")
        if not self._log.has_signal:
            return Stall("no-signal", f"did not print `{self._settings.ready_console}` {in_time}")
        if not self._has_element:
            return Stall("no-signal", f"had no element `{self._settings.ready_selector}` {in_time}")
        has_own_signal = self._settings.ready_console or self._settings.ready_selector
        if has_own_signal or self._quiet_rounds >= _QUIET_ROUNDS:
            return None
        return Stall("never-quiet", f"did not finish loading {in_time}")

    async def _within(self, seconds: float, work: Awaitable[Result]) -> Result | None:
        """Return the result of `work`, or None if the time runs out or the tab ends."""
        task = asyncio.ensure_future(work)
        try:
            either: list[asyncio.Future[Any]] = [task, self._ended]
            await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            return task.result() if task.done() else None
        finally:
            task.cancel()

    @property
    def _exit_url(self) -> str:
        """Return the URL outside the build that the page navigated to, or ""."""
        refused = (url for url, response in self._traffic.navigations if outcome_of(response) != "answered")
        return without_origin(next(refused, "")).partition("?")[0]

    async def _settle(self, url: str) -> bool:
        try:
            await self._page.goto(url, wait_until="commit", timeout=0)
        except Error as error:
            if self._exit_url:
                cause = f"{self._exit_url} is not in the build"
            else:  # from "Page.goto: net::ERR_ABORTED at https://…"
                cause = error.message.partition("\n")[0].removeprefix("Page.goto: ").partition(" at ")[0]
            self._end(Stall("unopened", f"could not be opened: {cause}"))
        while not self._ended.done() and not self._traffic.failure:
            if len(self._traffic.navigations) > _MOST_NAVIGATIONS:
                self._end(Stall("reloading", "keeps reloading or redirecting"))
            try:
                await self._run_round()
                if await self._is_settled():
                    return True
            except Error:  # between two documents
                self._quiet_rounds = 0
        return False

    async def _run_round(self) -> None:
        """Let the page and its workers run for one round, and count it as quiet if the network made no progress."""
        before = self._traffic.progress
        await asyncio.sleep(_SHORTEST_ROUND)
        workers = [*self._page.workers, *self._page.context.service_workers]
        turns = asyncio.gather(
            self._probe.call("idle"), *(each.evaluate("0") for each in workers), return_exceptions=True
        )
        await self._within(_LONGEST_TURN, turns)
        is_loaded = await self._probe.call("isLoaded") or self._exit_url
        self._has_element = self._has_element or await self._probe.call("matches", self._settings.ready_selector)
        is_quiet = is_loaded and self._traffic.progress == before
        self._quiet_rounds = self._quiet_rounds + 1 if is_quiet else 0

    async def _is_settled(self) -> bool:
        before = self._traffic.progress

        enough = _ROUNDS_WITH_WORKERS if self._traffic.has_workers else _QUIET_ROUNDS
        if self._quiet_rounds < enough:
            return False
        if self._exit_url:
            return True
        if not (self._has_element and self._log.has_signal):
            return False
        if self._quiet_rounds >= PATIENT_ROUNDS:
            return True
        if await self._probe.call("isInstalling"):
            return False
        is_time_to_look = self._quiet_rounds % enough == 0  # a picture is slow
        is_shown = await self._probe.call("hasText") or (is_time_to_look and (await self._probe.look()).shows_something)
        return is_shown and self._traffic.progress == before

    async def _responds(self) -> bool:
        with suppress(Error):  # it is between two documents, so it does not hang
            await self._probe.call("isLoaded")
        return True

    async def _look(self) -> bool:
        while not self._ended.done():
            try:
                self.appearance, self.storage = await self._probe.look(), await self._probe.storage()
                return True
            except Error:  # between two documents
                await asyncio.sleep(_SHORTEST_ROUND)
        return False

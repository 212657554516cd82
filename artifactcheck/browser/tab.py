"""One page, from its first request until it is ready or cannot become so."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import Error, Page

from artifactcheck.browser.console import ConsoleLog
from artifactcheck.browser.origin import outcome_of, without_origin
from artifactcheck.browser.probe import Probe, View
from artifactcheck.browser.traffic import Traffic
from artifactcheck.model.observations import ImageFormat, PageSettings, Stall, Thrown

# Quiet is counted in rounds, not in seconds. A round ends when the page and its workers have had their turn, so on a
# slow machine it lasts longer.
_SHORTEST_ROUND = 0.1  # seconds
_LONGEST_TURN = 1  # seconds; a worker may compute or sleep for ever
_QUIET_ROUNDS = 6
_ROUNDS_WITH_WORKERS = 12  # one that is starting cannot be called yet
PATIENT_ROUNDS = 40  # while the page is blank, its service worker installs, or a crawled one gives no signal
_MOST_NAVIGATIONS = 15
ANSWER_SECONDS = 2  # past the timeout, to tell a page that is busy from one that hangs
_LOOK_SECONDS = 20
_PENDING_SHOWN = 3

Result = TypeVar("Result")


class Tab:
    def __init__(self, page: Page, probe: Probe, traffic: Traffic, log: ConsoleLog, settings: PageSettings) -> None:
        self._page, self.probe, self.traffic, self.log, self._settings = page, probe, traffic, log, settings
        self._has_element = not settings.ready_selector
        self._quiet_rounds = 0
        self._ended: asyncio.Future[Stall] = asyncio.Future()
        self.rounds = 0
        self.view: View | None = None
        page.on("crash", lambda _: self._end(Stall("crashed", "crashed its tab")))
        page.on("close", lambda _: self._end(Stall("closed", "closed its tab")))

    def _end(self, stall: Stall) -> None:
        if not self._ended.done():
            self._ended.set_result(stall)

    async def run(self, url: str, formats: Sequence[ImageFormat] = ()) -> Stall | None:
        """Load the page and inspect it. Return why it did not get ready, or None if it did."""
        is_settled = await self.within(self._settings.timeout, self._load(url, self._is_settled))
        is_alive = is_settled or await self.within(ANSWER_SECONDS, self._responds())
        has_looked = is_alive and await self.within(_LOOK_SECONDS, self._look(formats))
        if self._ended.done():
            return self._ended.result()
        in_time = f"within {self._settings.timeout:g} s"
        if not has_looked:
            return Stall("unresponsive", f"stopped responding, and was not ready {in_time}")
        if exit_url := self._exit_url:
            return Stall("left", f"went on to {exit_url}, which is no page of the build")
        signals = (self._settings.ready_console, self._settings.ready_selector)
        needs_signal = any(signals) and not self._settings.is_crawled
        pending = () if self._quiet_rounds >= _QUIET_ROUNDS else self.traffic.latest(_PENDING_SHOWN)
        if needs_signal and not self.log.has_signal:
            return Stall("no-signal", f"did not print `{self._settings.ready_console}` {in_time}", pending)
        if needs_signal and not self._has_element:
            return Stall("no-signal", f"had no element `{self._settings.ready_selector}` {in_time}", pending)
        if is_settled or not pending or (any(signals) and self._has_signals):
            return None
        return Stall("never-quiet", f"did not finish loading {in_time}", pending)

    async def wait_for(self, url: str, errors: Sequence[Thrown], rounds: int) -> None:
        """Load the page until it has thrown all the `errors`, or is quiet after at least that many rounds."""

        async def is_done() -> bool:
            has_had_time = self.rounds >= rounds and self._quiet_rounds >= self._enough_rounds
            return has_had_time or len(self.log.repeated(errors)) == len(errors)

        await self.within(self._settings.timeout, self._load(url, is_done))

    @property
    def _has_signals(self) -> bool:
        return self._has_element and self.log.has_signal

    @property
    def _enough_rounds(self) -> int:
        return _ROUNDS_WITH_WORKERS if self.traffic.has_workers else _QUIET_ROUNDS

    async def within(self, seconds: float, work: Awaitable[Result]) -> Result | None:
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
        refused = (url for url, response in self.traffic.navigations if outcome_of(response) != "answered")
        return without_origin(next(refused, "")).partition("?")[0]

    async def _load(self, url: str, is_done: Callable[[], Awaitable[bool]]) -> bool:
        try:
            await self._page.goto(url, wait_until="commit", timeout=0)
        except Error as error:
            if self._exit_url:
                cause = f"{self._exit_url} is not in the build"
            else:  # from "Page.goto: net::ERR_ABORTED at https://…"
                cause = error.message.partition("\n")[0].removeprefix("Page.goto: ").partition(" at ")[0]
            self._end(Stall("unopened", f"could not be opened: {cause}"))
        while not self._ended.done():
            if len(self.traffic.navigations) > _MOST_NAVIGATIONS:
                self._end(Stall("reloading", "keeps reloading or redirecting"))
            try:
                await self._run_round()
                if await is_done():
                    return True
            except Error:  # between two documents
                self._quiet_rounds = 0
        return False

    async def _run_round(self) -> None:
        """Let the page and its workers run for one round, and count it as quiet if the network made no progress."""
        before = self.traffic.progress
        await asyncio.sleep(_SHORTEST_ROUND)
        workers = [*self._page.workers, *self._page.context.service_workers]
        turns = asyncio.gather(*(each.evaluate("0") for each in workers), return_exceptions=True)
        state = await self.probe.call("state", self._settings.ready_selector)
        await self.within(_LONGEST_TURN, turns)
        await self.traffic.release(state["orderedScripts"])  # held, they would keep the app from running at all
        self._has_element |= state["hasElement"]
        is_held_up = self.traffic.held and state["readyState"] == "interactive"
        is_loaded = state["readyState"] == "complete" or is_held_up or self._exit_url
        self._quiet_rounds = self._quiet_rounds + 1 if is_loaded and self.traffic.progress == before else 0
        self.rounds += 1

    async def _is_settled(self) -> bool:
        before, enough = self.traffic.progress, self._enough_rounds
        if self._quiet_rounds < enough:
            return False
        is_out_of_patience = self._quiet_rounds >= PATIENT_ROUNDS
        if self._exit_url or (is_out_of_patience and (self._has_signals or self._settings.is_crawled)):
            return True
        if not self._has_signals or (self.traffic.has_workers and await self.probe.call("isInstalling")):
            return False
        is_time_to_look = self._quiet_rounds % enough == 0  # a picture is slow
        is_shown = await (self.probe.shows_something() if is_time_to_look else self.probe.call("hasText"))
        return is_shown and self.traffic.progress == before

    async def _responds(self) -> bool:
        with suppress(Error):  # it is between two documents, so it does not hang
            await self.probe.call("isAlive")
        return True

    async def _look(self, formats: Sequence[ImageFormat]) -> bool:
        while not self._ended.done():
            try:
                self.view = await self.probe.view(self._settings.expect, formats)
                return True
            except Error:  # between two documents
                await asyncio.sleep(_SHORTEST_ROUND)
        return False

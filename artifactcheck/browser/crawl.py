"""Opens the listed pages and those that they lead to, several at a time, in an order that timing does not change."""

import asyncio
import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from artifactcheck.browser.frontier import MOST_ALIKE, Frontier, Layout, sitemap_links
from artifactcheck.browser.interceptor import Interceptor
from artifactcheck.browser.launch import Chromium, with_chromium
from artifactcheck.browser.lazy import scripts_among, unrun_chunks
from artifactcheck.browser.plan import Plan
from artifactcheck.browser.visitor import PageAddress, Visitor
from artifactcheck.model.observations import Crawl, LazyChunks, PageSettings, Visit
from artifactcheck.model.wording import VerboseNote, counted
from artifactcheck.site import Site

_AHEAD = 8  # pages that are chosen before the first one's links are known; the same on every machine
_PAGES_PER_CORE = 3  # a page spends most of its time waiting for the network to stay quiet
_MOST_FAILED_RETRIES = 3  # then the machine is not the cause
_EXAMPLES = 3


class _Started(NamedTuple):
    address: PageAddress
    task: asyncio.Task[Visit]


def crawl(site: Site, layout: Layout, plan: Plan) -> Crawl:
    """Open the plan's pages, which `site` serves."""

    async def run(chromium: Chromium) -> Crawl:
        visitor = await Visitor.start(chromium, site, plan)
        crawler = _Crawler(visitor, site, layout, plan)
        visits = _with_strays(await crawler.visit_all(), visitor.interceptor)
        visits[0] = visits[0]._replace(unanswered_routes=crawler.unanswered_routes)
        notes = [*chromium.notes, *crawler.notes()]
        notes += (f"no page asked for `{glob}` of browser.responses" for glob in visitor.responses.unused())
        if secret := [visit.page for visit in visits if visit.shows_secret]:
            notes.append(f"no screenshot of {counted(len(secret), 'page')} with a secret on it: {_some(secret)}")
        return Crawl(await _with_lazy_chunks(visits, visitor, layout.base, plan), notes)

    return with_chromium(run)


def listed_addresses(pages: Sequence[PageSettings], base: str) -> Iterator[PageAddress]:
    """Yield each page's address. Its path may be written with the base or without it."""
    listed, numbers = Counter(page.path for page in pages), Counter[str]()
    for page in pages:
        numbers[page.path] += 1
        name = f"{page.path} ({numbers[page.path]})" if listed[page.path] > 1 else page.path
        route = "/" + (page.path.removeprefix(base) if page.path.startswith(base) else page.path).lstrip("/")
        yield PageAddress(name, base, route, page)


class _Crawler:
    def __init__(self, visitor: Visitor, site: Site, layout: Layout, plan: Plan) -> None:
        self._visitor, self._site, self._base, self._plan = visitor, site, layout.base, plan
        self._frontier = Frontier(site, layout)
        self._slots = asyncio.Semaphore(min(_AHEAD, _PAGES_PER_CORE * (os.cpu_count() or 1)))
        self._started: deque[_Started] = deque()
        self._failed_retries = 0

    async def visit_all(self) -> list[Visit]:
        """Return the visits. They are taken in the order of their start, so the same links lead to the same pages."""
        settings, visits = self._plan.settings, list[Visit]()
        for address in listed_addresses(settings.pages, self._base):
            self._frontier.count_as_opened(address.route)
            self._start(address)
        try:
            while self._started:
                if self._plan.progress:
                    self._plan.progress(len(visits), len(visits) + len(self._started), "page")
                visits.append(await self._next_visit())
                if settings.crawl:
                    self._frontier.add(visits[-1].links)
                    self._frontier.add(sitemap_links(self._site, self._base) if len(visits) == 1 else ())
                    self._start_found(min(_AHEAD, settings.max_pages - len(visits)))
        finally:
            for _, task in self._started:
                task.cancel()
        return visits

    @property
    def unanswered_routes(self) -> tuple[str, ...]:
        return tuple(self._frontier.missing)

    def _start(self, address: PageAddress) -> None:
        async def in_a_slot() -> Visit:
            async with self._slots:
                return await self._visitor.visit(address)

        self._started.append(_Started(address, asyncio.create_task(in_a_slot())))

    def _start_found(self, room: int) -> None:
        while len(self._started) < room and (route := self._frontier.take()):
            settings = self._plan.settings.default._replace(path=route, is_crawled=True)
            self._start(PageAddress(route, self._base, route, settings))

    async def _next_visit(self) -> Visit:
        """Return the oldest visit. A page that timed out is tried once more, when no other is open."""
        address, task = self._started.popleft()
        visit = await task
        if _timed_out(visit) and self._failed_retries < _MOST_FAILED_RETRIES:
            await asyncio.gather(*(task for _, task in self._started))
            visit = await self._visitor.visit(address)
            self._failed_retries += _timed_out(visit)
        return visit

    def notes(self) -> Iterator[str]:
        alike, others = self._frontier.left()
        if missing := self._frontier.missing:
            yield f"the crawl left {counted(len(missing), 'URL')} with no page in the build: {_some(missing)}"
        if alike:
            left = counted(len(alike), "URL")
            yield VerboseNote(f"the crawl left {left} like {MOST_ALIKE} that it opened: {_some(alike)}")
        if others:
            limit = f"browser.max-pages ({self._plan.settings.max_pages})"
            yield f"the crawl stopped at {limit}, and left {counted(len(others), 'URL')}: {_some(others)}"


def _timed_out(visit: Visit) -> bool:
    return visit.stall is not None and visit.stall.is_timeout


def _some(routes: list[str]) -> str:
    return ", ".join(routes[:_EXAMPLES]) + (", …" if len(routes) > _EXAMPLES else "")


def _with_strays(visits: list[Visit], interceptor: Interceptor) -> list[Visit]:
    """Add the requests whose page the browser does not tell to the first page that may have made them."""
    workers = ("sharedworker", "serviceworker")
    has_workers = [any(request.destination in workers for request in visit.requests) for visit in visits]
    index = has_workers.index(True) if any(has_workers) else 0
    requests = {request[:3]: request for request in (*interceptor.strays(), *visits[index].requests)}
    chosen = visits[index]._replace(requests=tuple(requests[key] for key in sorted(requests)))
    return [*visits[:index], chosen, *visits[index + 1 :]]


async def _with_lazy_chunks(visits: list[Visit], visitor: Visitor, base: str, plan: Plan) -> list[Visit]:
    """Import the lazy modules that no page ran. All of them together get the time of one page."""
    seconds, visits = plan.settings.default.timeout, list(visits)
    for index, (chunks, modules) in list(unrun_chunks(visits, plan.graph, base)) if plan.graph else ():
        visit, lazy = visits[index], LazyChunks(never_ran=tuple(chunks))
        if modules and seconds > 0:
            imports = await visitor.import_modules(
                PageAddress(visit.page, base, visit.route, visit.settings), modules, seconds
            )
            seconds, ran = seconds - imports.seconds, scripts_among(imports.requests)
            lazy = LazyChunks(imports.thrown, tuple(path for path in chunks if path not in ran))
        visits[index] = visit._replace(lazy=lazy)
    return visits

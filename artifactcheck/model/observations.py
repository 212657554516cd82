"""What to open in a browser, and what was seen there.

A URL on the build's own origin is written from its first `/`. Secrets are masked in texts, but not in URLs.
"""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from artifactcheck.model.links import CODE, Destination

ImageFormat = Literal["png", "jpeg"]
# What the JavaScript engine throws at faulty code. An app makes the other classes itself, for what it has foreseen.
_CRASHES = ("TypeError", "ReferenceError", "RangeError", "SyntaxError", "EvalError")


class PageSettings(NamedTuple):
    """How to open one page, and when it is ready: at each signal that is set, or else at a quiet network."""

    path: str = ""  # under the base
    ready_console: str = ""  # part of a line that the page prints
    ready_selector: str = ""
    timeout: float = 20  # seconds
    expect: str = ""  # a selector that must match once it is ready
    viewport: tuple[int, int] = (1280, 720)
    color_scheme: Literal["light", "dark"] = "light"
    is_crawled: bool = False  # a link led to it, so it need not give the signals


class StorageState(NamedTuple):
    """What each page's profile starts with. The entries are those of Playwright's file, less their origins."""

    cookies: tuple[dict[str, Any], ...] = ()
    local_storage: tuple[dict[str, Any], ...] = ()
    databases: tuple[dict[str, Any], ...] = ()
    secrets: tuple[str, ...] = ()  # the values that no output may show


class BrowserSettings(NamedTuple):
    """The `[browser]` table."""

    pages: tuple[PageSettings, ...] = ()  # none stands for the entry page
    default: PageSettings = PageSettings()  # for the pages that are not listed
    crawl: bool = False
    max_pages: int = 30
    responses: tuple[tuple[str, Path], ...] = ()  # a URL's glob, and the file that answers it
    state_file: Path | None = None
    state: StorageState = StorageState()  # read from `state_file`, only in a run with a browser


class Place(NamedTuple):
    """A position in a built file. Numbers start at 1, or are 0 if unknown; a column counts UTF-16 units."""

    path: str
    line: int = 0
    column: int = 0


# `missing`: the build should have the file, and does not. `unanswered`: meant for the app's own server, like a POST, a
# WebSocket or what `_redirects` proxies. `blocked`: meant for another host.
Outcome = Literal["answered", "missing", "unanswered", "blocked"]


class Request(NamedTuple):
    url: str
    destination: Destination
    method: str
    outcome: Outcome
    path: str = ""  # the file that answered, or that is missing
    place: Place | None = None  # of the code or the tag that made the request

    @property
    def fails_code(self) -> bool:
        """True if it got no answer, and code may have waited for one. No code waits for a sheet, a font or an image."""
        return self.outcome != "answered" and self.destination in (*CODE, "fetch", "unknown")


class Thrown(NamedTuple):
    """An error that nothing handled, that `console.error` was given, or that failed a service worker's install."""

    message: str
    stack: tuple[Place, ...]  # the frames that lie in the build, innermost first
    logged_class: str = ""  # if it was only logged: `TypeError`, `Error`...
    service_worker: str = ""  # the URL of the one that did not install

    @property
    def is_crash(self) -> bool:
        return not self.logged_class or self.logged_class in _CRASHES

    @property
    def place(self) -> Place | None:
        return self.stack[0] if self.stack else None


class ErrorScreen(NamedTuple):
    """What an error boundary shows in place of the page."""

    text: str  # up to the stack trace
    has_stack: bool


class ConsoleLine(NamedTuple):
    level: str  # log, warning, error...; `browser` for an error in the browser's own words
    text: str


class Violation(NamedTuple):
    """Something that a Content Security Policy blocked."""

    directive: str
    url: str  # a URL, or `inline`, `eval`, `wasm-eval`, `trusted-types`
    place: Place | None


Store = Literal["cookie", "localStorage", "sessionStorage", "IndexedDB", "cache"]


Observation = Request | Thrown | Violation


class Stored(NamedTuple):
    store: Store
    name: str


StallReason = Literal["unopened", "left", "reloading", "crashed", "closed", "unresponsive", "no-signal", "never-quiet"]


class Stall(NamedTuple):
    """Why a page did not get ready."""

    reason: StallReason
    detail: str  # ends a sentence that starts with the page
    pending: tuple[str, ...] = ()  # the URLs that were loading when the time ran out

    @property
    def is_timeout(self) -> bool:
        return self.reason in ("unresponsive", "no-signal", "never-quiet")


class Reload(NamedTuple):
    """A second load of a page that threw, in which the requests that had failed were left pending."""

    repeated: tuple[Thrown, ...]  # the first load's errors that came again
    failed_scripts: tuple[str, ...]  # URLs that had to fail again, since the page's own scripts wait for them


class LazyChunks(NamedTuple):
    """The scripts that a page can load later, and that no page ran."""

    thrown: tuple[tuple[str, Thrown], ...] = ()  # each ES module that threw when it was imported, with the error
    never_ran: tuple[str, ...] = ()  # those that were not imported either


class Visit(NamedTuple):
    """What one page did in a new profile. Console lines keep their order; other lists are sorted, with no repeats."""

    page: str  # its name in messages
    route: str  # its URL under the base
    settings: PageSettings
    path: str  # the file that answered it; empty if none did
    stall: Stall | None  # None if it got ready
    requests: tuple[Request, ...]
    thrown: tuple[Thrown, ...]
    violations: tuple[Violation, ...]
    console: tuple[ConsoleLine, ...]
    dialogs: tuple[str, ...]  # each was dismissed: `alert: Hello`
    downloads: tuple[str, ...]  # URLs; each was refused
    overflowed: tuple[str, ...]  # the lists above that were cut at a limit
    # These are None if the page could not be looked at, which has a `stall`.
    shows_something: bool | None = None
    storage: tuple[Stored, ...] | None = None
    has_expected: bool | None = None  # whether `settings.expect` matches
    links: tuple[str, ...] = ()  # in the page's order
    screenshots: tuple[tuple[ImageFormat, bytes], ...] = ()
    error_screen: ErrorScreen | None = None
    shows_secret: bool = False  # so it has no screenshot
    reload: Reload | None = None
    lazy: LazyChunks = LazyChunks()
    unanswered_routes: tuple[str, ...] = ()  # in the first visit: those that the crawl found, and could not open

    def referrer_of(self, request: Request) -> str:
        """Return the file that made the request, or the page's own if the browser does not tell."""
        return request.place.path if request.place else self.path


class Crawl(NamedTuple):
    """All that one browser saw."""

    visits: list[Visit]
    notes: list[str]

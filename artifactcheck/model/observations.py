"""What to open in a browser, and what was seen there.

A URL on the build's own origin is written from its first `/`. Texts come from the build's code, and are not redacted.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from artifactcheck.model.links import Destination


class BrowserSettings(NamedTuple):
    """Which pages to open, and when one is ready: at each signal that is set, or else at a quiet network."""

    pages: tuple[str, ...] = ()  # under the base; none stands for the entry page
    ready_console: str = ""  # part of a line that the page prints
    ready_selector: str = ""
    timeout: float = 20  # seconds for each page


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


class Thrown(NamedTuple):
    """An exception or a rejection that nothing handled."""

    message: str
    stack: tuple[Place, ...]  # the frames that lie in the build, innermost first

    @property
    def place(self) -> Place | None:
        return self.stack[0] if self.stack else None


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


@dataclass(frozen=True)
class Visit:
    """What one page did in a new profile. Console lines keep their order; other lists are sorted, with no repeats."""

    page: str  # as the settings name it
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
    screenshot: bytes | None = None  # a JPEG

    def referrer_of(self, request: Request) -> str:
        """Return the file that made the request, or the page's own if the browser does not tell."""
        return request.place.path if request.place else self.path

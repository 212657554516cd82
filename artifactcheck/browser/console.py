"""Records a page's console output, errors, dialogs, downloads and CSP violations."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Generic, TypeVar

from playwright.async_api import CDPSession, ConsoleMessage, Dialog, Error, Page, WebError

from artifactcheck.browser.origin import Message, frames_in, frames_of, place_of, without_origin
from artifactcheck.browser.service_workers import ServiceWorkers
from artifactcheck.browser.worker_errors import WorkerErrors
from artifactcheck.files.filetypes import type_of
from artifactcheck.model.observations import ConsoleLine, Place, Thrown, Violation
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.wording import clipped
from artifactcheck.site import Site

MOST_ENTRIES = 500
_LONGEST_TEXT = 10_000
_ORIGIN = r"[^\s/]+(?://[^\s/]+)?"  # https://a.example, or null
_OBJECT_URL = lazy_regex(rf"blob:{_ORIGIN}/[0-9a-f-]{{36}}")  # blob:https://a.example/UUID, new on each run
_UNCAUGHT = lazy_regex(r"^Uncaught (?:\(in promise\) )?")
_ABBREVIATED = lazy_regex(r"(?<!\S)(?=\S{12})\S*…\S*")  # Chromium cuts the middle of a long string in an object
# What `fetch` and Workbox reject with in a worker that passes on a blocked request. The request is judged by itself.
_FAILED_REQUEST = lazy_regex(r"TypeError: Failed to fetch$|.*\bno-response ::")
_NUMBER = lazy_regex(r"\d+")
_BLOCKED = {
    "kInlineViolation": "inline",
    "kEvalViolation": "eval",
    "kWasmEvalViolation": "wasm-eval",
    "kTrustedTypesSinkViolation": "trusted-types",
    "kTrustedTypesPolicyViolation": "trusted-types",
}
Entry = TypeVar("Entry")


def _described(value: Message) -> str:
    """Describe a thrown value, which need not be an Error."""
    if value.get("subtype") != "error" and "preview" in value:
        fields = (f"{field['name']}: {field.get('value', '')}" for field in value["preview"]["properties"])
        return f"{value.get('description', '')} {{{', '.join(fields)}}}"
    return str(value.get("description", value.get("value", "undefined"))).partition("\n    at ")[0]


def _is_unknown_place(stack: tuple[Place, ...]) -> bool:
    """True if the stack is just the start of a page, which Chromium gives when it does not know the place."""
    if len(stack) != 1:
        return False
    path, line, column = stack[0]
    return type_of(path) == "html" and (line, column) == (1, 1)


def _identity(thrown: Thrown) -> object:
    """Return what makes the errors of two loads the same. Numbers in a message, such as times, may differ."""
    return thrown.service_worker or (_NUMBER.sub("", thrown.message), thrown.place)


class _BoundedSet(Generic[Entry]):
    """An ordered set with a limit on its size."""

    def __init__(self) -> None:
        self.kept: dict[Entry, None] = {}
        self.is_overflowed = False

    def add(self, entry: Entry) -> None:
        if len(self.kept) < MOST_ENTRIES:
            self.kept[entry] = None
        elif entry not in self.kept:
            self.is_overflowed = True


class ConsoleLog:
    """Listens to one page. `has_signal` turns true once the page prints the ready signal."""

    def __init__(self, site: Site, signal: str, cleaned: Callable[[str], str]) -> None:
        self._site, self._signal, self._cleaned = site, signal, cleaned
        self.has_signal = not signal
        self.console = _BoundedSet[ConsoleLine]()
        self.violations = _BoundedSet[Violation]()
        self.dialogs = _BoundedSet[str]()
        self.downloads = _BoundedSet[str]()
        self._errors = _BoundedSet[Thrown]()
        self._unhandled: dict[int, Thrown] = {}
        self._web_errors = _BoundedSet[tuple[str, Thrown]]()
        self._logged = _BoundedSet[Thrown]()
        self._service_workers = ServiceWorkers()
        self._worker_errors = WorkerErrors(MOST_ENTRIES)

    def stable_text(self, text: str) -> str:
        """Mask the secrets, remove what differs between runs, and then cut a long text."""
        text = _ABBREVIATED.sub("…", self._cleaned(text.encode(errors="replace").decode()))
        return clipped(without_origin(_OBJECT_URL.sub("blob:", text)), _LONGEST_TEXT)

    async def watch(self, page: Page, session: CDPSession) -> None:
        page.context.on("console", self._on_console)
        page.context.on("dialog", self._on_dialog)
        page.context.on("weberror", self._on_web_error)
        page.on("download", lambda download: self.downloads.add(self.stable_text(download.url)))
        session.on("Runtime.exceptionThrown", self._on_error)
        session.on("Runtime.exceptionRevoked", self._on_late_catch)
        session.on("Audits.issueAdded", self._on_issue)
        session.on("Runtime.consoleAPICalled", self._on_console_call)
        await asyncio.gather(
            session.send("Runtime.enable"), session.send("Audits.enable"), self._service_workers.watch(session)
        )

    async def watch_workers(self, page: Page) -> None:
        await self._worker_errors.watch(await page.context.new_cdp_session(page))

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.args:
            self.has_signal |= self._signal in message.text
            self.console.add(ConsoleLine(message.type, self.stable_text(message.text)))
        elif message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.console.add(ConsoleLine("browser", self.stable_text(message.text)))

    def _on_console_call(self, event: Message) -> None:
        """Record each error object that is given to `console.error`, as error boundaries do."""
        for value in event["args"] if event["type"] == "error" else ():
            if value.get("subtype") == "error":
                self._logged.add(self.thrown_from(value)._replace(logged_class=value["className"]))

    def thrown_from(self, value: Message) -> Thrown:
        """Describe a thrown value of which only its own `stack` tells the place."""
        return Thrown(self.stable_text(_described(value)), frames_in(self._site, value.get("description", "")))

    async def _on_dialog(self, dialog: Dialog) -> None:
        self.dialogs.add(self.stable_text(f"{dialog.type}: {dialog.message}"))
        with suppress(Error):  # its page has gone
            await dialog.dismiss()

    def _uncaught(self, details: Message) -> Thrown:
        message = _described(details["exception"]) if "exception" in details else details["text"]
        stack = frames_of(self._site, details.get("stackTrace"), details)
        return Thrown(self.stable_text(_UNCAUGHT.sub("", message)), () if _is_unknown_place(stack) else stack)

    def _on_error(self, event: Message) -> None:
        details = event["exceptionDetails"]
        thrown = self._uncaught(details)
        self._errors.add(thrown)
        if thrown in self._errors.kept:
            self._unhandled[details["exceptionId"]] = thrown

    def _on_late_catch(self, event: Message) -> None:
        self._unhandled.pop(event["exceptionId"], None)

    def _on_web_error(self, event: WebError) -> None:
        """Record an error that Playwright reports.

        Only it sees workers' errors, but it gives no place for a syntax error and misses a late `catch`.
        """
        error, at = event.error, event.location
        place = place_of(self._site, at["url"], at["line"], at["column"])
        message = f"{error.name}: {error.message}" if error.name else error.message
        self._web_errors.add(
            (self.stable_text(error.message), Thrown(self.stable_text(message), (place,) if place else ()))
        )

    def _on_issue(self, event: Message) -> None:
        details = event["issue"]["details"].get("contentSecurityPolicyIssueDetails")
        if details is None or details["isReportOnly"]:
            return
        blocked = _BLOCKED.get(details["contentSecurityPolicyViolationType"]) or details.get("blockedURL", "")
        places = frames_of(self._site, None, details.get("sourceCodeLocation", {}))
        self.violations.add(
            Violation(details["violatedDirective"], self.stable_text(blocked), places[0] if places else None)
        )

    def thrown(self) -> tuple[Thrown, ...]:
        errors = set(self._unhandled.values())
        errors.update(thrown for message, thrown in self._web_errors.kept if not self._is_known(message, thrown))
        errors.update(self._thrown_in_workers())
        uncaught = {each.message for each in errors}
        errors.update(each for each in self._logged.kept if each.message not in uncaught)
        errors.update(list(self._failed_installs({each.message for each in errors})))
        return tuple(sorted(errors))

    def _thrown_in_workers(self) -> Iterator[Thrown]:
        """Yield the errors of shared and service workers. One that did not install is reported as that."""
        uninstalled = {url for url, _ in self._service_workers.failures()}
        errors = (self._uncaught(details) for url, details in self._worker_errors.uncaught() if url not in uninstalled)
        return (each for each in errors if not _FAILED_REQUEST.match(each.message))

    def _failed_installs(self, messages: set[str]) -> Iterator[Thrown]:
        """Yield an error for each service worker that did not install, unless the page has thrown one about it."""
        for url, cause in self._service_workers.failures():
            name, place = without_origin(url), place_of(self._site, url)
            if place and not any(f"'{name}'" in message for message in messages):
                yield Thrown(self.stable_text(_UNCAUGHT.sub("", cause)), (place,), service_worker=name)

    def repeated(self, earlier: Iterable[Thrown]) -> tuple[Thrown, ...]:
        """Return those errors of another load that came in this one too."""
        seen = set(map(_identity, self.thrown()))
        return tuple(each for each in earlier if _identity(each) in seen)

    def _is_known(self, message: str, thrown: Thrown) -> bool:
        """True if the page's DevTools session has already reported this error from Playwright."""
        if thrown.place:
            return any(thrown.place == known.place for known in self._errors.kept)
        return any(message in known.message for known in self._errors.kept)

    def overflowed(self) -> tuple[str, ...]:
        flags = {
            "thrown": any(
                each.is_overflowed for each in (self._errors, self._web_errors, self._logged, self._worker_errors)
            ),
            "violations": self.violations.is_overflowed,
            "console": self.console.is_overflowed,
            "dialogs": self.dialogs.is_overflowed,
            "downloads": self.downloads.is_overflowed,
        }
        return tuple(name for name, is_overflowed in flags.items() if is_overflowed)

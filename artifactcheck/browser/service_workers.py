"""Follows a profile's service workers, to tell which did not install."""

from collections import defaultdict
from collections.abc import Iterator

from playwright.async_api import CDPSession

from artifactcheck.browser.origin import Message


class ServiceWorkers:
    def __init__(self) -> None:
        # Each by the id of a worker's version.
        self._urls: dict[str, str] = {}
        self._statuses: dict[str, set[str]] = defaultdict(set)
        self._errors: dict[str, set[str]] = defaultdict(set)

    async def watch(self, session: CDPSession) -> None:
        session.on("ServiceWorker.workerVersionUpdated", self._on_update)
        session.on("ServiceWorker.workerErrorReported", self._on_error)
        await session.send("ServiceWorker.enable")

    def _on_update(self, event: Message) -> None:
        for version in event["versions"]:
            self._urls[version["versionId"]] = version["scriptURL"]
            self._statuses[version["versionId"]].add(version["status"])

    def _on_error(self, event: Message) -> None:
        self._errors[event["errorMessage"]["versionId"]].add(event["errorMessage"]["errorMessage"])

    def failures(self) -> Iterator[tuple[str, str]]:
        """Yield the URL and the cause of each worker that was discarded before it was installed."""
        for version, statuses in self._statuses.items():
            if statuses - {"new", "installing"} == {"redundant"} and version in self._errors:
                # They come in any order, and the browser's summary says the least.
                cause = min(self._errors[version], key=lambda error: (error.startswith("Failed to register"), error))
                yield self._urls[version], cause

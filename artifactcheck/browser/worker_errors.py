"""Hears the uncaught errors of a profile's shared and service workers, which Playwright does not report."""

import json
from collections.abc import Iterator
from contextlib import suppress

from playwright.async_api import CDPSession, Error

from artifactcheck.browser.origin import Message

_TYPES = [{"type": "shared_worker"}, {"type": "service_worker"}]


class WorkerErrors:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._urls: dict[str, str] = {}  # by the worker's target
        self._errors: dict[tuple[str, int], Message] = {}  # by the target and the error's id
        self.is_overflowed = False

    async def watch(self, session: CDPSession) -> None:
        self._session = session
        self._profile = (await session.send("Target.getTargetInfo"))["targetInfo"]["browserContextId"]
        session.on("Target.targetCreated", self._on_worker)
        session.on("Target.receivedMessageFromTarget", self._on_message)
        await session.send("Target.setDiscoverTargets", {"discover": True, "filter": _TYPES})

    async def _on_worker(self, event: Message) -> None:
        target = event["targetInfo"]
        if target.get("browserContextId") != self._profile:
            return
        self._urls[target["targetId"]] = target["url"]
        with suppress(Error):  # it has gone
            # Playwright drops the messages of a flat session that is not its own.
            attached = await self._session.send("Target.attachToTarget", {"targetId": target["targetId"]})
            enable = json.dumps({"id": 1, "method": "Runtime.enable"})  # which also replays the errors so far
            await self._session.send("Target.sendMessageToTarget", attached | {"message": enable})

    def _on_message(self, event: Message) -> None:
        message = json.loads(event["message"])
        if message.get("method") == "Runtime.exceptionThrown":
            details = message["params"]["exceptionDetails"]
            if len(self._errors) < self._limit:
                self._errors[event["targetId"], details["exceptionId"]] = details
            else:
                self.is_overflowed = True
        elif message.get("method") == "Runtime.exceptionRevoked":  # a late `catch`
            self._errors.pop((event["targetId"], message["params"]["exceptionId"]), None)

    def uncaught(self) -> Iterator[tuple[str, Message]]:
        """Yield the worker's URL and the details of each error."""
        return ((self._urls[target], details) for (target, _), details in self._errors.items())

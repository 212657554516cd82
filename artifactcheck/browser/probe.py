"""Runs the functions of probe.js in a page, to learn what it shows and stores."""

import base64
import json
from importlib.resources import files
from typing import Any, NamedTuple

from playwright.async_api import CDPSession, Error, Page

from artifactcheck.browser.console import stable_text
from artifactcheck.model.observations import Stored

_SCRIPT = files(__package__).joinpath("probe.js").read_text(encoding="utf-8")


class Appearance(NamedTuple):
    shows_something: bool
    screenshot: bytes


class Probe:
    """Inspects one page. A call raises Playwright's `Error` if the page goes away, and hangs if the page does."""

    def __init__(self, page: Page, session: CDPSession, main_frame: str) -> None:
        self._page, self._session, self._main_frame = page, session, main_frame

    async def call(self, function: str, *arguments: str) -> Any:
        """Call a function of probe.js where the page's scripts cannot see it, and return its result."""
        world = await self._session.send(
            "Page.createIsolatedWorld", {"frameId": self._main_frame, "worldName": "probe"}
        )
        request = {
            "expression": f"{_SCRIPT}.{function}(...{json.dumps(arguments)})",
            "contextId": world["executionContextId"],
            "awaitPromise": True,
            "returnByValue": True,
        }
        reply = await self._session.send("Runtime.evaluate", request)
        if "exceptionDetails" in reply:
            raise Error(reply["result"].get("description", function))
        return reply["result"].get("value")

    async def look(self) -> Appearance:
        """Take a screenshot, and tell if the page shows something: it has text, or hiding its content changes it."""
        picture = await self._picture()
        examined = await self.call("examine", picture)
        # In one colour all over, only a canvas counts as drawn: any other such element is a backdrop.
        content = "canvas" if examined["isOneColour"] else "body, :root:not(html)"
        shows_something = await self.call("hasText") or await self._changes_without(content, picture)
        return Appearance(shows_something, base64.b64decode(examined["small"]))

    async def _changes_without(self, selector: str, picture: str) -> bool:
        if not await self.call("hide", selector):
            return False
        without = await self._picture()
        await self.call("unhide")
        return without != picture

    async def _picture(self) -> str:
        await self._session.send("Page.bringToFront")  # a pop-up may cover it
        return str((await self._session.send("Page.captureScreenshot", {"optimizeForSpeed": True}))["data"])

    async def storage(self) -> tuple[Stored, ...]:
        names = await self.call("storage") | {"cookie": [each["name"] for each in await self._page.context.cookies()]}
        stored = {Stored(store, stable_text(name)) for store in names for name in names[store]}
        return tuple(sorted(stored))

"""Runs the functions of probe.js in a page, to learn what it shows and stores."""

import base64
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any, NamedTuple

from playwright.async_api import CDPSession, Error, Page

from artifactcheck.browser.origin import Message
from artifactcheck.model.observations import ErrorScreen, ImageFormat, Stored

_SCRIPT = files(__package__).joinpath("probe.js").read_text(encoding="utf-8")
_QUALITY = {"png": {}, "jpeg": {"quality": 70}}


class View(NamedTuple):
    """What a page shows and stores."""

    shows_something: bool
    has_expected: bool
    links: tuple[str, ...]
    storage: set[Stored]
    screenshots: tuple[tuple[ImageFormat, bytes], ...]
    text: str  # only with screenshots
    error_screen: ErrorScreen | None


class Probe:
    """Inspects one page. A call raises Playwright's `Error` if the page goes away, and hangs if the page does."""

    def __init__(self, page: Page, session: CDPSession, main_frame: str, stable_text: Callable[[str], str]) -> None:
        self._page, self._session, self._main_frame, self._stable_text = page, session, main_frame, stable_text

    async def call(self, function: str, *arguments: object) -> Any:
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

    async def error_of_import(self, url: str) -> Message | None:
        """Import a module as the page's own code would, and return what it threw."""
        request = {"expression": f"import({json.dumps(url)}).then(() => {{}})", "awaitPromise": True}
        with suppress(Error):  # a module made the page leave
            reply = await self._session.send("Runtime.evaluate", request)
            return reply["result"] if "exceptionDetails" in reply else None
        return None

    async def view(self, expect: str, formats: Sequence[ImageFormat]) -> View:
        shows_something = await self.shows_something()
        screenshots = [(each, base64.b64decode(await self._picture(each))) for each in formats]
        contents = await self.call("contents", expect, bool(formats))
        names = contents["storage"] | {"cookie": [each["name"] for each in await self._page.context.cookies()]}
        screen = contents["errorScreen"]
        return View(
            shows_something=shows_something,
            has_expected=contents["hasExpected"],
            links=tuple(contents["links"]),
            storage={Stored(store, self._stable_text(name)) for store in names for name in names[store]},
            screenshots=tuple(screenshots),
            text=contents["text"].encode(errors="replace").decode(),
            error_screen=ErrorScreen(self._stable_text(screen["text"]), screen["hasStack"]) if screen else None,
        )

    async def shows_something(self) -> bool:
        """True if the page has text, or hiding its content changes its picture."""
        if await self.call("hasText"):
            return True
        picture = await self._picture()
        # In one colour all over, only a canvas counts as drawn: any other such element is a backdrop.
        content = "canvas" if await self.call("isOneColour", picture) else "body, :root:not(html)"
        return await self._changes_without(content, picture)

    async def _changes_without(self, selector: str, picture: str) -> bool:
        if not await self.call("hide", selector):
            return False
        without = await self._picture()
        await self.call("unhide")
        return without != picture

    async def _picture(self, form: ImageFormat = "png") -> str:
        await self._session.send("Page.bringToFront")  # a pop-up may cover it
        request = {"format": form, "optimizeForSpeed": True, **_QUALITY[form]}
        return str((await self._session.send("Page.captureScreenshot", request))["data"])

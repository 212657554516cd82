"""Finds, starts and always closes a browser that can reach nothing but the proxy."""

import asyncio
import os
import shutil
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from playwright.async_api import Browser, Error, Playwright, async_playwright

from artifactcheck.browser.server import serving
from artifactcheck.browser.tab import visit_page
from artifactcheck.browser.traffic import Traffic
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import BrowserSettings, Visit
from artifactcheck.model.wording import clipped
from artifactcheck.site import Site

VARIABLE = "ARTIFACTCHECK_BROWSER"
_ADVICE = (
    "Install Chrome, Chromium or Edge, or run `playwright install chromium` (with the npm package,"
    f" `artifactcheck --playwright install chromium`); {VARIABLE} can name its program."
)
_COMMANDS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge")
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PROGRAMS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_START_MS = 60_000

_FLAGS = (
    "--proxy-bypass-list=<-loopback>",  # or other local ports would be reached directly
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # no DNS query, prefetches included
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the headless shell's name for it
    "--allow-running-insecure-content",  # so that an http: URL is requested, and seen
    "--use-angle=swiftshader",  # the same WebGL with a GPU and without
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",  # which would be emulated too, and slowly
)

_POLL = 0.05  # seconds; on Windows, Ctrl-C does not end a wait that has no limit


def _installed() -> Iterator[str]:
    yield from _COMMANDS
    for folder in ("/Applications", os.path.expanduser("~/Applications")):
        yield from (f"{folder}/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)
    for program in _WINDOWS_PROGRAMS:
        yield from (os.path.join(os.environ[name], program) for name in _WINDOWS_FOLDERS if name in os.environ)


def find_browser(playwrights_own: str) -> str:
    """Return the browser's program: the one in `ARTIFACTCHECK_BROWSER`, an installed one, or Playwright's."""
    if named := os.environ.get(VARIABLE):
        if program := shutil.which(named):
            return program
        raise ArtifactCheckError(f"{VARIABLE} names {named}, which is no program that can be run", _ADVICE)
    for candidate in (*_installed(), playwrights_own):
        if program := shutil.which(candidate):
            return program
    raise ArtifactCheckError("there is no browser to open the build in", _ADVICE)


async def launch(playwright: Playwright, program: str, proxy: str, socket_proxy: str) -> Browser:
    """Start Chromium with a new profile. It sends WebSockets, and none of its own requests, to `socket_proxy`."""
    proxies = f"--proxy-server=http={proxy};https={proxy};socks={socket_proxy}"
    try:
        return await playwright.chromium.launch(
            executable_path=program, args=[proxies, *_FLAGS], timeout=_START_MS, handle_sigint=False
        )
    except Error as error:
        printed = [line.partition("[err] ")[2] for line in error.message.splitlines() if "[err] " in line]
        causes = list(dict.fromkeys(printed))[-3:] or error.message.splitlines()[:1]
        lines = (clipped(cause, 300) for cause in causes)
        raise ArtifactCheckError(f"the browser {program} did not start:", *lines, _ADVICE) from None


def visit_all(site: Site, urls: dict[str, str], settings: BrowserSettings) -> list[Visit]:
    """Visit each URL, in a thread: Ctrl-C must not land inside Playwright, and the caller may have an event loop."""
    is_abandoned = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        try:
            visits = thread.submit(asyncio.run, _with_playwright(site, urls, settings, is_abandoned))
            while not visits.done():
                wait([visits], _POLL)
            return visits.result()
        finally:
            is_abandoned.set()


async def _with_playwright(
    site: Site, urls: dict[str, str], settings: BrowserSettings, is_abandoned: threading.Event
) -> list[Visit]:
    # A call that was given up on fails once its browser has closed, and asyncio would print that.
    asyncio.get_running_loop().set_exception_handler(lambda loop, context: None)
    async with async_playwright() as playwright:
        visits = asyncio.create_task(_visit_each(playwright, site, urls, settings))
        while not visits.done() and not is_abandoned.is_set():
            await asyncio.wait([visits], timeout=_POLL)
        visits.cancel()
        return await visits


async def _visit_each(
    playwright: Playwright, site: Site, urls: dict[str, str], settings: BrowserSettings
) -> list[Visit]:
    program, visits = find_browser(playwright.chromium.executable_path), []
    for page, url in urls.items():
        with serving() as proxy, serving() as socket_proxy:
            browser = await launch(playwright, program, proxy.origin, socket_proxy.origin)
            try:
                traffic = Traffic(site, proxy, socket_proxy)
                visits.append(await visit_page(browser, site, traffic, page, url, settings))
            except Error as error:
                cause = error.message.partition("\n")[0]
                raise ArtifactCheckError(f"the browser {program} could not open {page}: {cause}") from None
            finally:
                await browser.close()
    return visits

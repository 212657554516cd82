"""Finds, starts and always closes a browser that can reach nothing but the proxy."""

import asyncio
import os
import shutil
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple, TypeVar

from playwright.async_api import Browser, Error, Playwright, async_playwright
from playwright.async_api import TimeoutError as PlaywrightTimeout

from artifactcheck.browser.server import Server, serving
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.wording import clipped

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

# What Chromium needs to find its libraries, fonts and folders. A CI job's tokens stay out of its reach.
_VARIABLES = (
    "PATH", "HOME", "USER", "TMPDIR", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "CHROME_DEVEL_SANDBOX",
    "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_DIRS", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
    "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "TEMP", "TMP", "USERPROFILE", "APPDATA", "PROGRAMDATA", *_WINDOWS_FOLDERS,
)  # fmt: skip
_FEATURES_OFF = (
    # Each costs processes for every new profile.
    "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess",
    # Chromium reads only the last such list, so these of Playwright's are repeated.
    "AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "LensOverlay", "MediaRouter",
    "OptimizationHints", "PaintHolding", "PreconnectToSearch", "ThirdPartyStoragePartitioning", "msForceBrowserSignIn",
)  # fmt: skip
_FLAGS = (
    f"--disable-features={','.join(_FEATURES_OFF)}",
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

Result = TypeVar("Result")


class Chromium(NamedTuple):
    """A running browser. It sends WebSockets, and none of its own requests, to `socket_proxy`."""

    browser: Browser
    program: str
    proxy: Server
    socket_proxy: Server
    notes: list[str]


_Work = Callable[[Chromium], Coroutine[Any, Any, Result]]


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


async def _launch(playwright: Playwright, proxy: Server, socket_proxy: Server) -> Chromium:
    """Start Chromium with a new profile: in its sandbox, or with a note if it starts only without."""
    program = find_browser(playwright.chromium.executable_path)
    proxies = f"--proxy-server=http={proxy.origin};https={proxy.origin};socks={socket_proxy.origin}"

    async def start(no_sandbox_because: str) -> Chromium:
        browser = await playwright.chromium.launch(
            executable_path=program,
            args=[proxies, *_FLAGS],
            env={name: os.environ[name] for name in _VARIABLES if name in os.environ},
            chromium_sandbox=not no_sandbox_because,
            timeout=_START_MS,
            handle_sigint=False,
        )
        notes = [f"Chromium ran without its sandbox, {no_sandbox_because}"] if no_sandbox_because else []
        return Chromium(browser, program, proxy, socket_proxy, notes)

    try:
        if sys.platform == "linux" and os.geteuid() == 0:
            return await start("which it cannot use as root; run the check as another user")
        try:
            return await start("")
        except PlaywrightTimeout:
            raise
        except Error:
            return await start("with which it does not start here; on Linux, allow user namespaces")
    except Error as error:
        printed = [line.partition("[err] ")[2] for line in error.message.splitlines() if "[err] " in line]
        causes = list(dict.fromkeys(printed))[-3:] or error.message.splitlines()[:1]
        lines = (clipped(cause, 300) for cause in causes)
        raise ArtifactCheckError(f"the browser {program} did not start:", *lines, _ADVICE) from None


def with_chromium(work: _Work[Result]) -> Result:
    """Run `work` with a browser, in a thread: Ctrl-C must not land inside Playwright, and the caller may be async."""
    is_abandoned = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        try:
            result = thread.submit(asyncio.run, _with_playwright(work, is_abandoned))
            while not result.done():
                wait([result], _POLL)
            return result.result()
        finally:
            is_abandoned.set()


async def _with_playwright(work: _Work[Result], is_abandoned: threading.Event) -> Result:
    # A call that was given up on fails once its browser has closed, and asyncio would print that.
    asyncio.get_running_loop().set_exception_handler(lambda loop, context: None)
    async with async_playwright() as playwright:
        task = asyncio.create_task(_with_browser(playwright, work))
        while not task.done() and not is_abandoned.is_set():
            await asyncio.wait([task], timeout=_POLL)
        task.cancel()
        return await task


async def _with_browser(playwright: Playwright, work: _Work[Result]) -> Result:
    with serving() as proxy, serving() as socket_proxy:
        chromium = await _launch(playwright, proxy, socket_proxy)
        try:
            return await work(chromium)
        finally:
            await chromium.browser.close()

"""Asks a real server, a few requests at a time, and in bounded time whatever the server does."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader, MaxRetryError, SSLError

from artifactcheck.languages.urls import absolute
from artifactcheck.model import VERSION, Progress
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.site.deployment import Live, origin_of

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECTIONS = 8
PATIENCE = 20.0  # seconds that an answer may lag
_SLOWEST = 5000  # bytes in a second; each that comes earns the answer more time
_LONGEST_PAUSE = 30  # seconds of a `Retry-After`
_MOST_GIVEN_UP = 16  # URLs; a site that fails so many for good is not asked twice for the rest
_BLOCK = 256 * 1024
_RETRY = urllib3.Retry(total=3, backoff_factor=0.25, status_forcelist=(429, *range(500, 600)))
_REDIRECTS = (301, 302, 303, 307, 308)


class SiteError(ArtifactCheckError):
    """A site gave no answer that could be judged."""


class Exchange:
    """One request in flight, and the time by which more of its answer must come."""

    response: urllib3.BaseHTTPResponse

    def __init__(self, url: str) -> None:
        self.url, self.deadline = url, time.monotonic() + PATIENCE

    @property
    def headers(self) -> dict[str, str]:
        """Return the headers by name in lower case. Only a redirect has a `location`, which is absolute."""
        headers = {name.lower(): value for name, value in self.response.headers.itermerged()}
        if (location := headers.pop("location", None)) and self.response.status in _REDIRECTS:
            headers["location"] = absolute(self.url, location)
        return headers

    def blocks(self, decode: bool = True) -> Iterator[bytes]:
        """Yield the body as it comes. A compressed one is unpacked only as far as it is read."""
        while block := self.response.read1(_BLOCK, decode_content=decode):
            self.deadline = min(self.deadline + len(block) / _SLOWEST, time.monotonic() + PATIENCE)
            yield block


def _pool_for(origin: str) -> urllib3.PoolManager:
    """Return the connections to an origin, through the system's proxy if it has one."""
    parts, proxies = urlsplit(origin), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return urllib3.PoolManager(maxsize=CONNECTIONS)
    try:
        address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        login = urllib3.make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
        return urllib3.ProxyManager(address._replace(auth=None).url, maxsize=CONNECTIONS, proxy_headers=login)
    except HTTPError:
        raise SiteError(f"the system's proxy for {parts.scheme} is no http:// or https:// address") from None


def _cause_of(error: BaseException) -> str:
    """Return the innermost reason, which is the one in plain words."""
    while inner := error.__cause__ or next((each for each in error.args if isinstance(each, Exception)), None):
        error = inner
    return getattr(error, "strerror", None) or str(error)


class Client:
    """Sends GET requests. The user's headers go to the live site's origin alone, and no redirect is followed."""

    def __init__(self, live: Live, progress: Progress | None = None) -> None:
        self._live, self._progress, self.origin = live, progress, origin_of(live.url)
        self._pools = {self.origin: _pool_for(self.origin)}
        self._in_flight: set[Exchange] = set()
        self._given_up = 0

    def close(self) -> None:
        for pool in self._pools.values():
            pool.clear()

    def masked(self, message: str) -> str:
        """Mask the values of the user's headers, which a site may echo."""
        for secret in self._live.secrets:
            message = message.replace(secret, "[redacted]")
        return message

    def error(self, url: str, what: str, *advice: str) -> SiteError:
        return SiteError(self.masked(f"{url.partition('?')[0]} {what}"), *advice)

    def each(self, ask: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Return `ask` of each item. It runs in threads, so that an answer that drips can be given up."""
        waiting = list(enumerate(items))[::-1]
        finished: queue.SimpleQueue[tuple[int, Result] | Exception] = queue.SimpleQueue()

        def work() -> None:
            with suppress(IndexError):  # none is left
                while True:
                    number, item = waiting.pop()
                    try:
                        finished.put((number, ask(item)))
                    except Exception as error:
                        finished.put(error)

        for _ in items[:CONNECTIONS]:
            threading.Thread(target=work, daemon=True).start()
        results: dict[int, Result] = {}
        try:
            while len(results) < len(items):
                self._require_progress()
                with suppress(queue.Empty):
                    if isinstance(result := finished.get(timeout=0.1), Exception):
                        raise result
                    results[result[0]] = result[1]
                if self._progress and len(items) > 1:
                    self._progress(len(results), len(items), "URL")
        finally:
            waiting.clear()
            while self._in_flight:
                with suppress(KeyError, AttributeError, OSError, ValueError, RuntimeError):  # it has no open response
                    self._in_flight.pop().response.shutdown()
        return [results[number] for number in range(len(items))]

    def _require_progress(self) -> None:
        for exchange in self._in_flight.copy():
            if time.monotonic() > exchange.deadline:
                what = "sends its answer too slowly" if hasattr(exchange, "response") else "does not answer"
                raise self.error(exchange.url, f"{what}: timed out after {PATIENCE:g} seconds")

    def get(self, url: str, read: Callable[[Exchange], Result], is_page: bool = False) -> Result:
        """Ask for an absolute URL from within `each`, and return what `read` makes of the answer."""
        retry = _RETRY if self._given_up < _MOST_GIVEN_UP else _RETRY.new(total=0)
        while True:
            try:
                with self._exchange(url, "text/html,*/*;q=0.8" if is_page else "*/*") as exchange:
                    response = exchange.response
                    if not retry.total or not retry.is_retry("GET", response.status):
                        self._given_up += retry.is_retry("GET", response.status)
                        if response.status == 429:
                            raise self.error(url, "keeps answering 429: too many requests", "Try again later.")
                        return read(exchange)
                retry = retry.increment("GET", url)
                time.sleep(self._pause_after(response, url) or retry.get_backoff_time())
            except SSLError as error:
                advice = "To trust a certificate authority of your own, name its file in SSL_CERT_FILE."
                raise self.error(url, f"has no sound TLS: {_cause_of(error)}", advice) from None
            except HTTPError as error:
                try:
                    retry = retry.increment("GET", url, error=error)
                except MaxRetryError:
                    raise self.error(url, f"gave no answer that can be read: {_cause_of(error)}") from None
                retry.sleep()

    def _pause_after(self, response: urllib3.BaseHTTPResponse, url: str) -> float:
        try:
            seconds = _RETRY.get_retry_after(response) or 0
        except InvalidHeader:
            return 0
        if seconds > _LONGEST_PAUSE:
            raise self.error(url, f"answers {response.status}, and its Retry-After is {seconds:,.0f} seconds or more")
        return seconds

    @contextmanager
    def _exchange(self, url: str, accept: str) -> Iterator[Exchange]:
        origin, exchange = origin_of(url), Exchange(url)
        pool = self._pools.get(origin) or self._pools.setdefault(origin, _pool_for(origin))
        headers = {"user-agent": f"artifactcheck/{VERSION}", "accept": accept, "accept-encoding": "gzip, br"}
        headers |= self._live.headers if origin == self.origin else {}
        self._in_flight.add(exchange)
        try:
            exchange.response = pool.request(
                "GET", url, headers=headers, retries=False, redirect=False, preload_content=False, timeout=PATIENCE + 1
            )
            yield exchange
        except HTTPError as error:
            if exchange not in self._in_flight:
                raise self.error(url, "was given up") from error
            raise
        finally:
            self._in_flight.discard(exchange)
            if hasattr(exchange, "response") and not exchange.response.closed:  # its body was not read to the end
                exchange.response.close()
                exchange.response.release_conn()

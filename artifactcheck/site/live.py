"""A real site, whose answers are matched to the build's files by their bytes."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from urllib.parse import urljoin

from artifactcheck.files.compression import ENCODINGS, Encoding, unpacked
from artifactcheck.files.contents import File, looks_like_text
from artifactcheck.files.filetypes import TEXT_TYPES, extension_of
from artifactcheck.model import Progress, limits
from artifactcheck.model.errors import LimitError
from artifactcheck.model.links import PAGES, Destination
from artifactcheck.site import Arrival, Response, follow, url_of_file
from artifactcheck.site.build_site import BuildSite
from artifactcheck.site.client import Client, Exchange
from artifactcheck.site.deployment import Live
from artifactcheck.site.hosts import Host

_ADDED = limits.MIB  # what a host may add to a file, or send in its place
_LARGEST_OTHER = 32 * limits.MIB  # of an answer that is no file of the build, such as an API's
LET_ME_IN = 'If the site asks for a login, pass its token with --header "Name: value".'


class LiveSite(Host):
    """A `Site` that asks a server. Each URL is asked once, and a body is kept on disk only if the build lacks it."""

    name, title = "live", "the site"

    def __init__(self, site: BuildSite, client: Client, scratch: Path) -> None:
        super().__init__(site.files, site.base)
        self._site, self._client, self._scratch = site, client, scratch
        self._responses: dict[str, Response] = {}
        self._pages = {site.digest_of(path, "sha256"): path for path in reversed(site.files.pages)}
        self._largest_page = max(map(site.files.sizes.__getitem__, site.files.pages), default=0)

    def __getstate__(self) -> dict[str, object]:
        """Leave out the connections: a worker process reads only the pages' answers, which are there by then."""
        return vars(self) | {"_client": None}

    def get(self, url: str, destination: Destination) -> Response:
        self._ask_all({url: destination})
        return self._responses[url]

    def prefetch(self, urls: Iterable[tuple[str, Destination]]) -> None:
        """Ask for the URLs, and then for those that they redirect to, as many hosts do with each `.html`."""
        wanted = dict(urls)
        self._ask_all(wanted)
        moved = ((self._responses[url].headers.get("location"), destination) for url, destination in wanted.items())
        self._ask_all({location: destination for location, destination in moved if location})

    def _ask_all(self, urls: dict[str, Destination]) -> None:
        if new := {url: destination for url, destination in urls.items() if url not in self._responses}:
            self._responses.update(zip(new, self._client.each(self._ask, list(new.items())), strict=True))

    def _may_ask(self, url: str) -> bool:
        """True on the site's origin, and under a mount that was declared, in the scheme that it was declared with."""
        whole = (urljoin(self._client.origin, mount.prefix) for mount in self._site.mounts if not mount.is_inferred)
        return url.startswith((f"{self._client.origin}/", *(each for each in whole if each.endswith("/"))))

    def _ask(self, request: tuple[str, Destination]) -> Response:
        url, destination = request
        whole = self._client.origin + url if url.startswith("/") else url
        if not self._may_ask(whole):
            return Response(HTTPStatus.MISDIRECTED_REQUEST, {})
        target = self._site.resolve_from("/", url, may_be_page=True)
        expected = self.files.stored(target.path) if target.state == "found" else None
        response = self._client.get(whole, partial(self._read, expected), is_page=destination in PAGES)
        return response if response.path or target.state != "missing" else response._replace(path=target.path)

    def _read(self, expected: File | None, exchange: Exchange) -> Response:
        status, headers = exchange.response.status, exchange.headers
        if headers.get("location", "").startswith(f"{self._client.origin}/"):
            headers["location"] = "/" + headers["location"].removeprefix(self._client.origin).lstrip("/")
        headers.pop("content-encoding", None)
        response = Response(status, headers, path=expected.path if expected else "", is_altered=True)
        if response.media_type == "text/event-stream":
            return response
        size, digests = _forms_of(expected, self.files.type_of(expected.path)) if expected else (_LARGEST_OTHER, {})
        body, digest = self._saved(exchange, max(size, self._largest_page) + _ADDED)
        if body is None:
            raise self._client.error(exchange.url, "sends a body that is far larger than the file, or has no end")
        path = response.path if digest in digests else self._pages.get(digest)
        if path or "location" in headers:
            body.on_disk.unlink()
        if "location" in headers:
            return response
        if path:
            if encoding := digests.get(digest):
                headers["content-encoding"] = encoding
            return Response(status, headers, self.files.stored(path), path)  # a new File holds no bytes
        is_route = not expected and response.is_page and status == HTTPStatus.OK
        return response._replace(body=body, path=(self.files.entry or "") if is_route else response.path)

    def _saved(self, exchange: Exchange, limit: int) -> tuple[File | None, bytes]:
        """Write the body to a file, and return it with its digest. There is no file if the body passes the limit."""
        digest, size = hashlib.sha256(), 0
        with NamedTemporaryFile(dir=self._scratch, delete=False) as copy:
            for block in exchange.blocks():
                if (size := size + len(block)) > limit:
                    return None, b""
                digest.update(block)
                copy.write(block)
        return File(self._scratch, os.path.basename(copy.name), size), digest.digest()


def _forms_of(file: File, kind: str) -> tuple[int, dict[bytes, Encoding | None]]:
    """Return how large a file can arrive, and each digest that is right for it, with the encoding that was undone.

    A browser cannot use a compressed script or page unless the host says that it is. An app may unpack data itself.
    """
    as_stored: dict[bytes, Encoding | None] = {file.digest("sha256"): None}
    if kind not in (*TEXT_TYPES, "wasm") and extension_of(file.path) not in (*ENCODINGS, "pbf", "mvt"):
        return file.size, as_stored
    head = file.head()
    is_plain = file.size > len(head) and (looks_like_text(head) or head.startswith(b"\0asm"))  # so it is not read whole
    with suppress(LimitError):
        content, encoding = (b"", None) if is_plain else unpacked(file.raw)
        if encoding:
            is_for_browsers = kind in ("html", "js", "css", "svg", "wasm")
            return len(content), ({} if is_for_browsers else as_stored) | {hashlib.sha256(content).digest(): encoding}
    return file.size, as_stored


def refusal_of(arrival: Arrival) -> str:
    """Return how a site withholds what was asked for, or "" if it sent something."""
    if arrival.response.status == HTTPStatus.MISDIRECTED_REQUEST:
        return f"redirects to {arrival.url.partition('?')[0]}, which was not named and so is not asked"
    if "location" in arrival.response.headers:
        return "redirects in a loop"
    return "" if arrival.response.status == HTTPStatus.OK else f"answers {arrival.response.status}"


def _require_entry(host: LiveSite, site: BuildSite, client: Client) -> None:
    """Raise if the site is down, or withholds its entry page."""
    entry = site.files.entry
    url = url_of_file(site.base, site.files.compressed_only.get(entry, entry) if entry else "")
    arrival = follow(host, url, "document")
    refusal, is_foreign = refusal_of(arrival), site.resolve_from("/", arrival.url, may_be_page=True).state != "found"
    if not refusal and arrival.is_redirected and arrival.response.is_altered and is_foreign:
        refusal = f"redirects to {arrival.url.partition('?')[0]}, which is no page of the build"
    if refusal and (entry or arrival.response.status == HTTPStatus.UNAUTHORIZED):
        raise client.error(client.origin + url, refusal, f"Name the address that serves the build. {LET_ME_IN}")


@contextmanager
def asking(site: BuildSite, live: Live, progress: Progress | None) -> Iterator[None]:
    """Let the real server answer for `site` in the block. Raises SiteError if it is down, or refuses its entry page."""
    client = Client(live, progress)
    with TemporaryDirectory(prefix="artifactcheck-", ignore_cleanup_errors=True) as scratch:
        try:
            site.live = host = LiveSite(site, client, Path(scratch))
            _require_entry(host, site, client)
            names = (site.files.compressed_only.get(path, path) for path in site.files.pages)
            urls = [url_of_file(site.base, name) for name in names]
            host.prefetch((url, "document") for url in urls)
            for url in urls:  # to the end of each chain of redirects, for the workers
                follow(host, url, "document")
            yield
        finally:
            client.close()

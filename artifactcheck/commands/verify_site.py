"""The digests of what a live site sends for a receipt's files."""

import hashlib
from functools import partial
from http import HTTPStatus
from typing import NamedTuple

from artifactcheck.files.filetypes import type_of
from artifactcheck.model import Progress, limits
from artifactcheck.model.links import Destination
from artifactcheck.model.snapshot import Digests
from artifactcheck.model.wording import counted
from artifactcheck.site import Arrival, Response, follow, url_of_file
from artifactcheck.site.client import Client, Exchange
from artifactcheck.site.deployment import Live, base_of
from artifactcheck.site.hosts import is_for_visitors
from artifactcheck.site.live import LET_ME_IN, refusal_of


class Served(NamedTuple):
    expected: Digests  # of the files that were asked for
    sent: Digests
    notes: list[str]


class _HashingSite:
    """A `Site` that keeps only the digest of the last body."""

    def __init__(self, client: Client, decode: bool = True) -> None:
        self._client, self._decode, self.digest = client, decode, ""

    def get(self, url: str, destination: Destination) -> Response:
        if not url.startswith(f"{self._client.origin}/"):
            return Response(HTTPStatus.MISDIRECTED_REQUEST, {})
        return self._client.get(url, self._read, is_page=destination == "document")

    def _read(self, exchange: Exchange) -> Response:
        # A receipt has no sizes, so only a plain body's own length can justify a larger one.
        is_plain = "content-encoding" not in exchange.headers and exchange.response.status == HTTPStatus.OK
        limit = max(limits.TEXT_BYTES, exchange.response.length_remaining or 0 if is_plain else 0)
        digest, size = hashlib.sha256(), 0
        for block in exchange.blocks(self._decode):
            if (size := size + len(block)) > min(limit, limits.ARCHIVE_BYTES):
                raise self._client.error(exchange.url, "sends a body that is too large, or has no end")
            digest.update(block)
        self.digest = digest.hexdigest()
        return Response(exchange.response.status, exchange.headers)


def _ask(client: Client, base: str, file: tuple[str, str]) -> tuple[Arrival, str]:
    """Return where the request for a file ends, and the digest of what is there."""
    path, expected = file
    url, site = client.origin + url_of_file(base, path), _HashingSite(client)
    destination: Destination = "document" if type_of(path) == "html" else "unknown"
    arrival = follow(site, url, destination)
    if refusal_of(arrival) and url.endswith("/") and "/" in path:  # a bucket knows no index
        arrival = follow(site, f"{url}index.html", destination)
    if site.digest != expected and "content-encoding" in arrival.response.headers:  # it may be stored compressed
        site = _HashingSite(client, decode=False)
        site.get(arrival.url, destination)
    return arrival, site.digest


def served_digests(live: Live, files: Digests, progress: Progress | None) -> Served:
    """Ask the site for each file. Raises SiteError if it is down, or refuses its entry page."""
    expected = {path: digest for path, digest in files.items() if is_for_visitors(path, files)}
    client = Client(live, progress)
    ask = partial(_ask, client, base_of(live.url))
    try:
        entry = [(path, digest) for path, digest in expected.items() if path == "index.html"]
        others = [(path, digest) for path, digest in expected.items() if path != "index.html"]
        answers = client.each(ask, entry)
        if refusal := next((refusal_of(arrival) for arrival, _ in answers), ""):
            raise client.error(live.url, refusal, f"Name the address that serves the build. {LET_ME_IN}")
        answers += client.each(ask, others)
    finally:
        client.close()
    sent, notes = {}, []
    for (path, digest), (arrival, served) in zip(entry + others, answers, strict=True):
        is_error_page = arrival.response.status == HTTPStatus.NOT_FOUND and served == digest and "404" in path
        if is_error_page or not refusal_of(arrival):
            sent[path] = served
        elif arrival.response.status != HTTPStatus.NOT_FOUND:
            notes.append(client.masked(f"for {path}, the site {refusal_of(arrival)}"))
    if skipped := len(files) - len(expected):
        notes.append(f"not asked for: {counted(skipped, 'file')} of a host's configuration, or compressed copies")
    return Served(expected, sent, notes)

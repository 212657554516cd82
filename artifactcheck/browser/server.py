"""The browser's proxy, on a loopback port. It sends the replies that it was handed, and connects to nothing."""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import NamedTuple

from artifactcheck.model.regexes import lazy_regex

Header = tuple[str, str]

_RANGE = lazy_regex(r"bytes=(?P<first>\d{0,18})-(?P<last>\d{0,18})")  # bytes=0-99, bytes=100-, bytes=-5
_FRAMING = ("content-length", "transfer-encoding", "connection")
_STOP_POLL = 0.02  # seconds


class Reply(NamedTuple):
    headers: list[Header]
    file: Path
    on_progress: Callable[[str, bool], None]  # gets the request's `Sec-Fetch-Dest`, and whether all is sent


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.replies: dict[str, Reply] = {}
        self.refused_tunnels: set[str] = set()  # host:port

    def offer(self, reply: Reply) -> str:
        """Return a URL that serves `reply` once. Nobody else on the machine can guess it."""
        url = f"{self.origin}/{secrets.token_hex(16)}"
        self.replies[url] = reply
        return url


@contextmanager
def serving() -> Iterator[Server]:
    """Run a proxy in a thread for the length of the block."""
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[_STOP_POLL], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def _wanted_bytes(header: str, size: int) -> range | None:
    """Parse a `Range` header. Return None for the whole file."""
    found = _RANGE.fullmatch(header)
    if not found or not (found["first"] or found["last"]):
        return None
    if not found["first"]:
        return range(max(size - int(found["last"]), 0), size)
    return range(int(found["first"]), min(int(found["last"] or size) + 1, size))


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # the browser drops what it no longer needs
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, since standard error belongs to the command."""

    def do_CONNECT(self) -> None:
        self.server.refused_tunnels.add(self.path)
        self._send_head(HTTPStatus.FORBIDDEN, [], 0)

    def do_GET(self) -> None:
        reply = self.server.replies.pop(self.path, None)
        if reply is None:
            self._send_head(HTTPStatus.FORBIDDEN, [], 0)
            return
        destination = self.headers.get("Sec-Fetch-Dest", "")
        reply.on_progress(destination, False)
        self._send_file(reply.file, reply.headers)
        reply.on_progress(destination, True)

    do_HEAD = do_GET

    def _send_file(self, file: Path, headers: list[Header]) -> None:
        size = file.stat().st_size
        is_encoded = any(name.lower() == "content-encoding" for name, _ in headers)
        part = None if is_encoded else _wanted_bytes(self.headers.get("Range", ""), size)
        if part is None:
            part = range(size)
            self._send_head(HTTPStatus.OK, [*headers, ("Accept-Ranges", "bytes")], size)
        elif part:
            span = ("Content-Range", f"bytes {part.start}-{part.stop - 1}/{size}")
            self._send_head(HTTPStatus.PARTIAL_CONTENT, [*headers, span], len(part))
        else:
            self._send_head(HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, [("Content-Range", f"bytes */{size}")], 0)
        if part and self.command == "GET":
            with file.open("rb") as stream:
                self.connection.sendfile(stream, part.start, len(part))

    def _send_head(self, status: int, headers: list[Header], length: int) -> None:
        self.send_response(status)
        for name, value in headers:
            if name.isascii() and name.lower() not in _FRAMING:
                self.send_header(name, " ".join(value.split()).encode(errors="replace").decode("latin-1"))
        self.send_header("Content-Length", str(length))
        self.end_headers()

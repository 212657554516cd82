"""A web server on a loopback port, whose answers a test can change."""

import mimetypes
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

FOR_EVER = "public, max-age=31536000, immutable"


class Answer(NamedTuple):
    status: int = 200
    headers: dict = {}  # noqa: RUF012
    body: object = b""  # bytes; or an iterator of them, which is sent with no length

    def having(self, name, value):
        return self._replace(headers=self.headers | {name: value})


class Seen(NamedTuple):
    method: str
    path: str
    headers: dict


def answer_from(folder, path):
    """Answer as a sound host does: a route gets the entry page, and a missing file a 404."""
    file = Path(folder, path.lstrip("/"))
    file = file / "index.html" if file.is_dir() else file if file.suffix else Path(folder, "index.html")
    if not file.is_file():
        return Answer(404, {"Content-Type": "text/plain"}, b"not found")
    media_type = "text/javascript" if file.suffix in (".js", ".mjs") else mimetypes.guess_type(file)[0]
    headers = {"Content-Type": media_type or "application/octet-stream"}
    return Answer(200, headers | {"Cache-Control": FOR_EVER if "/assets/" in path else "no-cache"}, file.read_bytes())


@contextmanager
def serving(folder="dist", change=lambda path, answer: None, tls=None):
    """Yield a server with a `url`, and the requests that it has `seen`. `change` may return another answer."""
    folder = Path(folder).absolute()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            path = unquote(urlsplit(self.path).path)
            server.seen.append(Seen(self.command, path, {name.lower(): value for name, value in self.headers.items()}))
            answer = answer_from(folder, path)
            status, headers, body = change(path, answer) or answer
            with suppress(OSError):  # the client may hang up
                if status:
                    self.send_response(status)
                    length = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
                    for name, value in (length | headers).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                self.wfile.writelines([body] if isinstance(body, bytes) else body)

        do_HEAD = do_POST = do_GET

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 32

        def handle_error(self, *_):
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen, server.url = [], f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

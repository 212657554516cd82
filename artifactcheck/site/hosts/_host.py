"""What every host has in common, whether it is foretold from the build or really asked."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import HEADERS, REDIRECTS, type_of
from artifactcheck.languages.urls import joined, without_query
from artifactcheck.model.errors import ArtifactCheckError, LimitError
from artifactcheck.model.links import Destination
from artifactcheck.site import Line, Response
from artifactcheck.site.headers import Dialect, HeadersFile, default_headers, media_type_of
from artifactcheck.site.redirects import Redirect
from artifactcheck.site.server_routes import is_hosts_own

REVALIDATE = "public, max-age=0, must-revalidate"
# A host reads these, or a file manager left them, and no visitor asks for them.
_NOT_FOR_VISITORS = (
    REDIRECTS, HEADERS, "_routes.json", "_worker.js", ".assetsignore", "netlify.toml", "vercel.json", "CNAME",
    ".nojekyll", "staticwebapp.config.json", "web.config",
)  # fmt: skip
_ANYWHERE = (".htaccess", ".DS_Store", ".gitkeep", ".gitignore")


def is_for_visitors(path: str, paths: Iterable[str]) -> bool:
    """False for a host's configuration, and for the compressed copy of another of `paths`."""
    is_copy = path.endswith((".gz", ".br", ".zst")) and path.rpartition(".")[0] in paths
    return not is_copy and path.partition("/")[0] not in _NOT_FOR_VISITORS and path.rpartition("/")[2] not in _ANYWHERE


class UploadFault(NamedTuple):
    """Why a host leaves a file out, or refuses the whole upload."""

    subject: str
    message: str
    remedy: str
    path: str | None = None
    is_certain: bool = True


class Host:
    """A `Site` that answers as one host does: 421 for another's URL, and 502 for what it hands on to a server."""

    name: str  # as `build.host` writes it
    title: str  # as a sentence does
    redirects: Sequence[Redirect] = ()

    def __init__(self, files: BuildFiles, base: str) -> None:
        self.files, self.base = files, base

    def get(self, url: str, destination: Destination) -> Response:
        raise NotImplementedError

    def prefetch(self, urls: Iterable[tuple[str, Destination]]) -> None:
        """Get ready to answer all of these, several at a time."""

    def possible_headers(self, path: str, name: str) -> list[str]:
        """Return each value that the configuration gives a header of this file, over the file's URLs."""
        return [""]

    def why_left_out(self, path: str) -> UploadFault | None:
        return None

    def refusals(self) -> Iterator[UploadFault]:
        """Yield each limit that the build passes."""
        return iter(())

    def dropped_lines(self) -> Iterator[tuple[Line, str]]:
        """Yield each line of the configuration that has no effect though it would matter, with the reason."""
        return iter(())


class ForetoldHost(Host):
    """A host that is modelled from the build's files. A subclass chooses the file for a path."""

    dialect: Dialect | None = None  # how it reads `_headers`
    usual_headers: dict[str, str]

    def answer(self, path: str, query: str) -> Response:
        """Answer a decoded path, without the headers of `_headers`. `query` has its `?`."""
        raise NotImplementedError

    def get(self, url: str, destination: Destination) -> Response:
        if not url.startswith("/") or url.startswith("//"):
            return Response(HTTPStatus.MISDIRECTED_REQUEST, {})
        parts = urlsplit(url)
        path = joined("/", parts.path)
        if is_hosts_own(path):
            return Response(HTTPStatus.BAD_GATEWAY, {})
        response = self.answer(path, f"?{parts.query}" if parts.query else "")
        configured = self.configured_headers(path)
        configured.pop("location", None)
        headers = response.headers | {name: value for name, (value, _) in configured.items()}
        lines = {name: line for name, (_, line) in configured.items()}
        return response._replace(headers={name: value for name, value in headers.items() if value}, header_lines=lines)

    def configured_headers(self, path: str) -> dict[str, tuple[str, Line]]:
        return self.headers_file.set_for(path, self.dialect) if self.dialect else {}

    def possible_headers(self, path: str, name: str) -> list[str]:
        return self.headers_file.possible_values(self.base + path, name, self.dialect) if self.dialect else [""]

    @cached_property
    def headers_file(self) -> HeadersFile:
        return HeadersFile(self.text_of(HEADERS))

    def text_of(self, path: str) -> str:
        try:
            return file.text.decode() if path in self.files.sizes and (file := self.files.stored(path)) else ""
        except LimitError as error:
            raise ArtifactCheckError(f"{(self.files.root / path).as_posix()}: {error}") from None

    def file_at(self, path: str) -> str | None:
        """Return the uploaded file that has exactly this decoded path."""
        name = path.removeprefix(self.base)
        if not path.startswith(self.base) or name in (REDIRECTS, HEADERS) or not self.files.ships(name):
            return None
        omission = self.why_left_out(name)
        is_file = name in self.files.sizes or self.files.stored(name)  # an ignored folder "ships" too
        return name if is_file and not (omission and omission.is_certain) else None

    def rewritten(self, target: str) -> str:
        """Return the path that a rewrite leads to. One outside the base starts at the build's folder."""
        path = joined("/", without_query(target))
        return path if path.startswith(self.base) else self.base + path[1:]

    def sent(self, name: str | None, status: int = HTTPStatus.OK) -> Response:
        """Return the response that sends a file; with none, a bare 404."""
        if name is None or (file := self.files.stored(name)) is None:
            return Response(HTTPStatus.NOT_FOUND, {})
        headers = {"content-type": media_type_of(name, type_of(name))}
        if type_of(name) == "svg":  # it may be an .svgz
            headers = default_headers(file, name, self.files)
        return Response(status, self.usual_headers | headers, file, name)

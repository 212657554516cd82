"""The build, with what its server would add to each page."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import urljoin

from artifactcheck.files.contents import File
from artifactcheck.graph.resolver import declared_base
from artifactcheck.languages.urls import folder_url, has_placeholder
from artifactcheck.model.links import Destination
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.site import Response
from artifactcheck.site.build_site import BuildSite
from artifactcheck.site.mounts import base_placeholder, is_unfilled

_DIRECTIVE = lazy_regex(r"[^;,]+")
_LEFT_TO_SERVER = lazy_regex(r"(?i)'nonce-|[{<$]|%\w{3,}%|\s__\w+__(?!\S)")  # a nonce, {{ a }}, $a, %NONCE%, __A__


def _as_filled_in(directive: re.Match[str]) -> str:
    """Return a CSP directive that allows whatever its nonce or placeholder could, since a server fills those in."""
    if not _LEFT_TO_SERVER.search(directive[0]):
        return directive[0]
    name, *sources = directive[0].split()
    evals = [source for source in sources if source.lower().endswith("unsafe-eval'")]
    return " ".join([name, "* data: blob: 'unsafe-inline'", *evals])


class DeployedSite:
    """A `Site` that sends each page with the headers that the policy declares, and with its `<base>` filled in."""

    def __init__(self, site: BuildSite, page_headers: Callable[[str], Mapping[str, str]], scratch: Path) -> None:
        self._site, self._page_headers, self._scratch = site, page_headers, scratch
        self._filled: dict[str, File | None] = {}
        self._mounts: set[str] = set()  # those under a placeholder that was filled in: `{{ base }}/static/` is /static/

    def get(self, url: str, destination: Destination) -> Response:
        if mount := max(filter(url.startswith, self._mounts), key=len, default=""):
            url = folder_url(self._site.base) + url.removeprefix(mount)
        response, files = self._site.get(url, destination), self._site.files
        if response.body is None or response.path not in files.sizes or files.type_of(response.path) != "html":
            return response
        headers = dict(response.headers)
        for name, value in self._page_headers(response.path).items():
            value = _DIRECTIVE.sub(_as_filled_in, value) if name == "content-security-policy" else value
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        if response.path not in self._filled:
            self._filled[response.path] = self._with_base(response.path)
        if filled := self._filled[response.path]:
            headers.pop("content-encoding", None)
        return response._replace(headers=headers, body=filled or response.body)

    def _with_base(self, path: str) -> File | None:
        """Return a copy of the page with the base path in place of a placeholder in `<base href>`, if it has one."""
        page = self._site.open(path)
        href = declared_base(page)
        if not href or is_unfilled(href) or not (has_placeholder(href) or base_placeholder(href)):
            return None
        folders = (mount.prefix.removeprefix(href) for mount in self._site.mounts if mount.prefix.startswith(href))
        self._mounts.update(urljoin(folder_url(self._site.base), folder.lstrip("/")) for folder in folders)
        start, written = page.text.lower().find(b"<base"), href.encode()
        base = folder_url(self._site.base).encode().ljust(len(written))  # so that the columns after it stay
        copy = self._scratch / f"{len(self._filled)}.html"
        size = copy.write_bytes(page.text[:start] + page.text[start:].replace(written, base, 1))
        return File(self._scratch, copy.name, size)

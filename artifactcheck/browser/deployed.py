"""What the browser asks: the live site, the named host, or the build with what its server would add to each page."""

import re
from collections.abc import Callable, Mapping
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urljoin

from artifactcheck.files.contents import File
from artifactcheck.graph.resolver import declared_base
from artifactcheck.languages.urls import folder_url, has_placeholder
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.links import Destination
from artifactcheck.site import Response, url_path
from artifactcheck.site.build_site import BuildSite
from artifactcheck.site.mounts import base_placeholder, is_unfilled

_CSP = "content-security-policy"


class DeployedSite:
    """A `Site` that sends each page with the headers that the policy declares, and with its `<base>` filled in."""

    def __init__(self, site: BuildSite, page_headers: Callable[[str], Mapping[str, str]], scratch: Path) -> None:
        self._site, self._page_headers, self._scratch = site, page_headers, scratch
        self._filled: dict[str, File | None] = {}
        self._mounts: set[str] = set()  # those under a placeholder that was filled in: `{{ base }}/static/` is /static/

    def get(self, url: str, destination: Destination) -> Response:
        if mount := max(filter(url.startswith, self._mounts), key=len, default=""):
            url = folder_url(self._site.base) + url.removeprefix(mount)
        response, files = self._answer(url, destination), self._site.files
        if self._site.live:
            return response
        if response.body is None or response.path not in files.sizes or files.type_of(response.path) != "html":
            return response
        headers = dict(response.headers)
        for name, value in self._page_headers(response.path).items():
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        if response.path not in self._filled:
            self._filled[response.path] = self._with_base(response.path)
        if filled := self._filled[response.path]:
            headers.pop("content-encoding", None)
        return response._replace(headers=headers, body=filled or response.body)

    def _answer(self, url: str, destination: Destination) -> Response:
        """Return the answer of the live site or the named host, else the build's. `none` is asked of no server."""
        site = self._site
        url = site.own_path(url) or url
        if site.live and destination != "none":
            try:
                response = site.live.get(url, destination)
            except ArtifactCheckError:
                if site.resolve_from("/", url, may_be_page=True).state == "found":
                    raise
                return Response(HTTPStatus.BAD_GATEWAY, {})  # an API that hangs is one that is not there
        else:
            response = site.get(url, destination)
            # The host's fallback page would hide a missing file or API, and it knows no other host or framework.
            is_hosts = response.status < HTTPStatus.BAD_REQUEST or (
                destination == "document" and response.status == 404
            )
            if not site.deployment.host or site.live or not is_hosts or not url.startswith(url_path(site.base)):
                return response
            response = site.hosts[0].get(url, destination)
        if destination == "document" and site.is_app_as_404(response):
            response = response._replace(status=HTTPStatus.OK)
        return self._for_our_origin(response)

    def _for_our_origin(self, response: Response) -> Response:
        """Make the site's own origin and `'self'` mean the same in a policy, since the page runs under another name."""
        policy, origins = response.headers.get(_CSP, ""), self._site.origins
        if not policy or not origins:
            return response
        names = {"'self'", *origins, *(origin.partition("//")[2] for origin in origins)}
        both = " ".join(["'self'", *origins])
        policy = re.sub(r"[^\s;,]+", lambda word: both if word[0].lower().rstrip("/") in names else word[0], policy)
        return response._replace(headers=response.headers | {_CSP: policy})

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

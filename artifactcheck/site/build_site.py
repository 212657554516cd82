"""A build as a static host would serve it."""

import posixpath
from collections.abc import Iterable, Sequence
from functools import cached_property
from http import HTTPStatus
from typing import Literal, NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import HEADERS, REDIRECTS, is_static_file
from artifactcheck.languages.document import Document
from artifactcheck.languages.urls import absolute, address_of, has_placeholder, joined, without_query
from artifactcheck.model.hashes import is_hashed
from artifactcheck.model.links import PAGES, Destination
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.site import MOST_REDIRECTS, Response, follow, url_of_file
from artifactcheck.site.deployment import Deployment, origin_of
from artifactcheck.site.headers import HeadersFile, default_headers
from artifactcheck.site.hosts import Host, possible_hosts
from artifactcheck.site.mounts import Mount, is_placeholder
from artifactcheck.site.redirects import Redirects, netlify_rules, with_query
from artifactcheck.site.server_routes import ServerRoutes, is_hosts_own

_SCHEME = lazy_regex(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
_ON_DISK = lazy_regex(r"(?i)(?:file|[a-z]):/")
_HTTPS_WITHOUT_HOST = lazy_regex(r"(?i)https:(?![/\\]{2})")  # on a page that is served over https, a local path
_CACHE_SIZE = 100_000


class Target(NamedTuple):
    """What a URL resolves to.

    `path` is the file if found or missing, and the URL's path if outside the base.
    `bare` is a module's name, which only a page's import map can resolve. `in-data-url` is a path that is requested
    from inside a `data:` URL. `served` is a server's to answer. `no-file` is a URL such as `mailto:`.
    """

    state: Literal["found", "missing", "outside", "in-data-url", "remote", "served", "dynamic", "bare", "no-file"]
    path: str = ""

    @property
    def is_broken(self) -> bool:
        return self.state in ("missing", "outside", "in-data-url")


class BuildSite:
    """A `Site` that answers from the build, as a forgiving static host would.

    `resolve_from` says which file a URL ends at, which is all that the load graph needs. `get` adds the status and the
    headers that a browser would see on the way.
    """

    def __init__(
        self,
        files: BuildFiles,
        base: str = "/",
        mounts: Sequence[Mount] = (),
        is_declared: bool = False,
        routes: ServerRoutes | None = None,
        deployment: Deployment | None = None,
    ) -> None:
        self.deployment = deployment or Deployment()
        self.origins = [origin_of(url) for url in self.deployment.urls]  # the site's own
        self.live: Host | None = None  # set once the site has answered
        self.routes = routes  # if a framework's server runs beside the files
        self.files = files
        self.base = base
        self.is_declared = is_declared  # by the policy or the command line, rather than inferred
        self.mounts = sorted(mounts, key=lambda mount: -len(mount.prefix))
        self._targets: dict[tuple[str, str, bool], Target] = {}
        self._linked_pages: set[str] = set()  # URLs from the root that name a file
        self._default_headers: dict[str, dict[str, str]] = {}  # by URL
        self.memo: dict[object, object] = {}
        self._digests: dict[tuple[str, str], bytes] = {}

    def open(self, path: str) -> Document:
        files = self.files
        return Document(files.folder, path, files.sizes[path], files.type_of(path), files.place_of(path))

    def digest_of(self, path: str, algorithm: str) -> bytes:
        """Return a file's digest, computed once however many `integrity` attributes name the file."""
        if (path, algorithm) not in self._digests:
            self._digests[path, algorithm] = self.open(path).digest(algorithm)
        return self._digests[path, algorithm]

    def is_own_host(self, url: str) -> bool:
        """True on the site's own origin, under a declared mount, or for just a mount's host, as in a preconnect."""
        if self.own_path(url):
            return True
        address = address_of(url)
        for mount in self.mounts:
            if address and mount.address and not mount.is_inferred:
                is_host_alone = address.path in ("", "/") and address.host == mount.address.host
                if is_host_alone or mount.rest_of(url) is not None:
                    return True
        return False

    def own_path(self, url: str) -> str:
        """Return the path and query of an absolute URL on the site's own origin, else ""."""
        for origin in self.origins:
            whole = f"{origin.partition(':')[0]}:{url}" if url.startswith("//") else url
            if origin_of(whole) == origin:
                parts = urlsplit(whole.strip())
                return "/" + parts.path.lstrip("/") + (f"?{parts.query}" if parts.query else "")
        return ""

    @cached_property
    def _foretold(self) -> list[Host]:
        return possible_hosts(self.files, self.base, self.deployment)

    @property
    def hosts(self) -> list[Host]:
        """Return the live site, else the host that is named or that the build's files show, else each that may be."""
        return [self.live] if self.live else self._foretold

    @cached_property
    def _redirects(self) -> Redirects:
        rules = self._foretold[0].redirects if self.deployment.host else netlify_rules(self._text_of(REDIRECTS))[0]
        return Redirects(rule for rule in rules if rule.status < HTTPStatus.BAD_REQUEST)

    @cached_property
    def _headers(self) -> HeadersFile:
        return HeadersFile(self._text_of(HEADERS))

    @cached_property
    def has_router(self) -> bool:
        """True if a framework's server, or a page that `_redirects` serves for every path, may answer any link."""
        fallback = self._redirects.first_for(self.base + "*")
        return bool(self.routes or (fallback and fallback[0].is_rewrite))

    def _text_of(self, path: str) -> str:
        return self.open(path).text.decode() if path in self.files.sizes else ""

    def possible_headers(self, path: str, name: str) -> list[str]:
        """Return each value that a header of this file may have: hosts read `_headers` differently."""
        if self.live:
            url = url_of_file(self.base, self.files.compressed_only.get(path, path))
            return [follow(self.live, url, "unknown").response.headers.get(name, "")]
        if self.deployment.host:
            return self._foretold[0].possible_headers(path, name)
        return self._headers.possible_values(self.base + path, name) if HEADERS in self.files.sizes else [""]

    def get(self, url: str, destination: Destination) -> Response:
        """Answer a request: 421 for another host, 502 for what `_redirects` hands on to a server."""
        is_local = url.startswith("/")
        may_be_page = destination in (*PAGES, "fetch", "unknown")  # routers and service workers fetch pages
        target = self.resolve_from("/", self._from_last_placeholder(url) if is_local else url, may_be_page)
        if not is_local and target.state not in ("found", "missing"):
            return Response(HTTPStatus.MISDIRECTED_REQUEST, {})
        if is_local and (location := self._location(url, target, may_be_page)):
            return Response(HTTPStatus.FOUND, {"location": location})
        if is_local and destination == "document" and target.state == "missing" and not is_static_file(target.path):
            target = self._fallback(url) or target
        if target.state == "found" and (file := self.files.stored(target.path)):
            path = joined("/", urlsplit(url).path)
            own = self._headers.headers_for(path, "netlify") if is_local else {}
            if url not in self._default_headers:  # detecting brotli reads the whole file
                self._default_headers[url] = default_headers(file, path, self.files)
            return Response(HTTPStatus.OK, self._default_headers[url] | own, file, target.path)
        if target.state in ("served", "dynamic"):
            return Response(HTTPStatus.BAD_GATEWAY, {})
        return Response(HTTPStatus.NOT_FOUND, {}, path=target.path)

    def is_app_as_404(self, response: Response) -> bool:
        """True for a 404 whose page starts the app all the same, as is the custom on GitHub Pages."""
        page, entry = response.body, self.files.entry
        if response.status != HTTPStatus.NOT_FOUND or not page or not entry or response.path not in self.files.pages:
            return False
        return page.text == self.open(entry).text or (len(self.files.pages) == 2 and b"<script" in page.text.lower())

    def _from_last_placeholder(self, url: str) -> str:
        """Cut `/css/__ROOT__/a.png` to `__ROOT__/a.png`, which a server would have made absolute."""
        for mount in self.mounts:
            if mount.address is None and (has_placeholder(mount.prefix) or is_placeholder(mount.prefix)):
                _, prefix, rest = joined("/", urlsplit(url).path).rpartition(mount.prefix)
                if prefix:
                    url = prefix + quote(rest, errors="surrogateescape")
        return url

    def _location(self, url: str, target: Target, may_be_page: bool) -> str:
        """Return where to redirect the browser, or "". What it finds there may have relative URLs."""
        parts = urlsplit(url)
        path, query = joined("/", parts.path), f"?{parts.query}" if parts.query else ""
        served_at = self.base + target.path if target.state == "found" else ""
        if served_at == f"{path}/index.html":
            return f"{parts.path}/{query}"
        found = self._redirects.first_for(path)
        if found is None or served_at in (path, f"{path}index.html", f"{path.rstrip('/')}.html"):
            return ""
        rule, location = found
        if rule.is_rewrite or (not may_be_page and target.state not in ("found", "served")):
            return ""
        return with_query(location, query)

    def _fallback(self, url: str) -> Target | None:
        """Return the page that answers a route: the one that a rewrite names, else the entry page."""
        found = self._redirects.first_for(joined("/", urlsplit(url).path))
        if found and found[0].is_rewrite:
            return self.resolve_from("/", found[1], may_be_page=True)
        return Target("found", self.files.entry) if self.files.entry else None

    def resolve_from(self, folder: str, url: str, may_be_page: bool = False) -> Target:
        """Resolve `url` against the base URL `folder`. With `may_be_page`, `/a` also finds a.html or a/index.html."""
        key = ("/" if _is_from_root(url, folder) else folder, url, may_be_page)
        target = self._targets.get(key)
        if target is None:
            target = self._resolve(*key)
            if len(self._targets) < _CACHE_SIZE and len(url) < 500:
                self._targets[key] = target
        return target

    def unresolved_links(self, folder: str, urls: Iterable[str]) -> dict[str, Target]:
        """Return those of a page's links that name no file. Good links are cached, since a site repeats them."""
        known = self._linked_pages if _is_from_root("/", folder) else set()
        unfound = {}
        for url in set(urls) - known:
            target = self.resolve_from(folder, url, may_be_page=True)
            if target.state != "found":
                unfound[url] = target
            elif _is_from_root(url, folder) and len(self._linked_pages) < _CACHE_SIZE:
                self._linked_pages.add(url)
        return unfound

    def _resolve(self, folder: str, url: str, may_be_page: bool) -> Target:
        if url.startswith("data:"):  # first, since it may be long
            return Target("no-file")
        if scheme := _HTTPS_WITHOUT_HOST.match(url):
            url = url[scheme.end() :]
        written = without_query(url)
        if address_of(url):
            mounted, own = self._under_mount([url], may_be_page), self.own_path(url)
            if not mounted and own and (joined("/", without_query(own)) + "/").startswith(self.base):
                return self._resolve("/", own, may_be_page)
            return mounted or Target("remote")
        if _ON_DISK.match(written):
            return Target("missing", written)
        if not written or _SCHEME.match(written):
            return Target("no-file")
        if has_placeholder(folder) or address_of(folder):  # from a `<base>`
            whole = folder.rstrip("/") + "/" + url if has_placeholder(folder) else absolute(folder, url)
            if own := self.own_path(whole):
                return self._resolve("/", own, may_be_page)
            return self._under_mount([whole], may_be_page) or Target("dynamic")
        if has_placeholder(written):
            return self._under_mount([url], may_be_page) or Target("dynamic")
        path = joined(folder, written)
        target = self._at_path(path, may_be_page)
        if target.state == "found":
            return target
        variants = [written, quote(path, errors="surrogateescape"), quote(target.path, errors="surrogateescape")]
        other = self._redirected(path, may_be_page) or self._under_mount(variants, may_be_page)
        return other or self._from_server(path, url, may_be_page) or target

    def _from_server(self, path: str, url: str, may_be_page: bool) -> Target | None:
        """Return the target of a path that the host or the framework's server answers, else None."""
        if self.routes and path.rstrip("/") == self.routes.image_route:
            source = parse_qs(url.partition("?")[2]).get("url", [""])[0]
            image = self._at_path(joined("/", without_query(source)), False) if source.startswith("/") else None
            return image if image and (image.state == "found" or is_hashed(image.path)) else Target("served")
        is_served = is_hosts_own(path) or (self.routes and self.routes.answer(path, may_be_page))
        return Target("served") if is_served else None

    def _at_path(self, path: str, may_be_page: bool) -> Target:
        if not (path + "/").startswith(self.base):
            return Target("outside", path)
        return self._file_at(path[len(self.base) :], may_be_page)

    def _under_mount(self, variants: list[str], may_be_page: bool) -> Target | None:
        rests = ((mount, mount.rest_of(url)) for mount in self.mounts for url in variants)
        for mount, rest in rests:
            if rest is None or has_placeholder(without_query(rest)):
                continue
            target = self._file_at(joined("/", quote(without_query(rest), errors="surrogateescape"))[1:], may_be_page)
            if target.state == "found" or self._must_ship(target.path, mount):
                return target
        return None

    def _must_ship(self, path: str, mount: Mount) -> bool:
        """True if a missing file is a fault.

        An inferred mount may also serve other teams' files, or a server's routes.
        """
        folder, _, name = path.rpartition("/")
        if mount.is_inferred and mount.address:
            return is_hashed(name) and folder in self.files.folders
        if mount.is_inferred and has_placeholder(mount.prefix):
            return is_hashed(name) or (folder != "" and folder in self.files.folders)
        return True

    def _redirected(self, path: str, may_be_page: bool) -> Target | None:
        """Return where `_redirects` sends a path. None if no rule applies, or one only leads to a fallback page."""
        target = None
        for _ in range(MOST_REDIRECTS):
            redirect = self._redirects.first_for(path)
            if redirect is None:
                return target
            rule, url = redirect
            if address_of(url) or is_hosts_own(url):
                is_for_pages = rule.is_catch_all or (rule.source == "/*" and is_hosts_own(url))
                return target if is_for_pages and not may_be_page else Target("served")
            path = joined("/", without_query(url))
            following = self._at_path(path, may_be_page=True)
            if following.state == "found":
                is_fallback = self.files.type_of(following.path) == "html" and (rule.is_catch_all or not may_be_page)
                return target if is_fallback else following
            target = target if rule.is_catch_all else following
        return None

    def _file_at(self, path: str, may_be_page: bool) -> Target:
        index = posixpath.join(path, "index.html")
        candidates = (path, f"{path.rstrip('/')}.html", index, index[:-1]) if may_be_page else (path,)
        found = next(filter(None, map(self.files.file_for, candidates)), None)
        return Target("missing", path or "index.html") if found is None else Target("found", found)


def _is_from_root(url: str, folder: str) -> bool:
    """True if `url` resolves the same on every page. That excludes a remote `<base>`, which has its own root."""
    return url.startswith("/") and folder.startswith("/") and not folder.startswith("//")

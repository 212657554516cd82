"""Asks each possible host for the build's files, the routes and a missing chunk, and judges the answers."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from http import HTTPStatus

from artifactcheck.files.compression import GZIP_SIGNATURE
from artifactcheck.files.filetypes import extension_of
from artifactcheck.graph.links import links_in
from artifactcheck.languages.document import Document
from artifactcheck.languages.urls import has_placeholder
from artifactcheck.model.hashes import is_hashed, unhashed
from artifactcheck.model.links import Destination
from artifactcheck.model.wording import clipped, counted
from artifactcheck.rules._base import Build, Diagnostics, Unchecked
from artifactcheck.rules.serving.addresses import made_up_chunk, url_of, url_of_route
from artifactcheck.rules.serving.caching import long_caching, may_change_its_name
from artifactcheck.rules.serving.faults import Fault, problems_of
from artifactcheck.rules.serving.remedies import Remedies
from artifactcheck.rules.serving.uses import Uses
from artifactcheck.site import Arrival, Line, Response, follow
from artifactcheck.site.build_site import BuildSite
from artifactcheck.site.hosts import Host, is_for_visitors

# By file type, the usual one first.
_ACCEPTED_TYPES = {
    "js": (
        "text/javascript", "application/javascript", "application/x-javascript", "text/x-javascript",
        "application/ecmascript", "text/ecmascript",
    ),
    "css": ("text/css",),
    "wasm": ("application/wasm",),
    "html": ("text/html", "application/xhtml+xml"),
    "svg": ("image/svg+xml",),
}  # fmt: skip
_NEVER_A_SCRIPT = ("image/", "audio/", "video/", "text/csv")
_ERROR_PAGES = ("404", "403", "500", "50x", "200")  # a host sends these in place of others, and may hide their URLs
_UPLOAD_IT = "upload the whole build, and see that no rule of the host hides or changes the file"
_DEPLOY_IT = "deploy this build, and purge the host's cache"


def asked_files(paths: Collection[str], site: BuildSite) -> list[str]:
    return [path for path in paths if is_for_visitors(path, site.files.sizes) and path not in site.files.finder_files]


def audit(paths: list[str], build: Build) -> Diagnostics:
    uses = Uses(build)
    audits = [_Audit(host, build.site, uses) for host in build.site.hosts]
    yield from problems_of({each.host: each.faults(paths, build.routes) for each in audits}, build.site)
    yield from dict.fromkeys(place for each in audits for place in each.unchecked)


def audit_routes(routes: Iterable[str], build: Build) -> Diagnostics:
    audits = [_Audit(host, build.site, Uses(build)) for host in build.site.hosts]
    return problems_of({each.host: each.of_routes(routes) for each in audits}, build.site)


def _is_error_page(path: str) -> bool:
    return posixpath.basename(path.removesuffix("/index.html")).partition(".")[0] in _ERROR_PAGES


def _loads_of(page: Document) -> set[str]:
    """Return the names of the scripts and sheets that a page loads. A server may have filled in their prefix."""
    links = (link for link in links_in(page) if link.url and link.destination in ("script", "style"))
    return {name for link in links if not has_placeholder(name := (link.url or "").rpartition("/")[2])}


class _Audit:
    """The faults of one host."""

    def __init__(self, host: Host, site: BuildSite, uses: Uses) -> None:
        self.host, self._site, self._uses, self._remedies = host, site, uses, Remedies(host, site)
        self.unchecked: list[Unchecked] = []

    def faults(self, paths: list[str], routes: Collection[str]) -> Iterator[Fault]:
        site, chunk = self._site, made_up_chunk(paths, self._site)
        largest_first = sorted(paths, key=site.files.sizes.__getitem__, reverse=True)
        self.host.prefetch(
            [(url_of(path, site), self._destination(path)) for path in (*largest_first, *filter(None, [chunk]))]
            + [(url_of_route(route, site), "document") for route in routes]
        )
        for each in self.host.refusals():
            yield Fault(each.subject, each.message, each.remedy, each.path, is_warning=not each.is_certain)
        for path in paths:
            yield from self._of_file(path)
        yield from self.of_routes(routes)
        if chunk:
            yield from self._of_missing_chunk(chunk)
        yield from self._of_dropped_lines()

    def _destination(self, path: str) -> Destination:
        return "document" if self._site.files.type_of(path) == "html" else "unknown"

    def _fault(self, path: str, subject: str, what: str, remedy: str, line: Line | None = None) -> Fault:
        """Return a file's fault, which is an error if a page leads to the file."""
        is_needed = path in self._uses.needed and not _is_error_page(path)
        return Fault(subject, f"{self.host.title} {what}", remedy, path, line, not is_needed)

    def _of_file(self, path: str) -> Iterator[Fault]:
        if omission := self.host.why_left_out(path):
            if omission.is_certain or path in self._uses.needed:
                is_warning = not omission.is_certain or path not in self._uses.needed
                yield Fault(omission.subject, omission.message, omission.remedy, path, is_warning=is_warning)
            return
        url = url_of(path, self._site)
        arrival = follow(self.host, url, self._destination(path))
        is_withheld = arrival.response.path != path or arrival.response.status != HTTPStatus.OK
        if is_withheld and url.endswith("/") and self._site.live and path != self._site.files.entry:
            by_name = follow(self.host, f"{url}index.html", "document")  # a bucket knows no index page
            arrival = by_name if by_name.response.status == HTTPStatus.OK else arrival
        response = arrival.response
        is_sent = response.status == HTTPStatus.OK or (_is_error_page(path) and not response.is_altered)
        if not is_sent or response.path != path:
            yield from self._of_withheld(path, arrival)
        elif response.is_altered:
            yield (fault := self._of_altered(path, response))
            if fault.subject != "changed page":
                return
        if is_sent and response.path == path and not _is_error_page(path):
            yield from self._of_type(path, response)
            yield from self._of_caching(path, url, response)

    def _of_withheld(self, path: str, arrival: Arrival) -> Iterator[Fault]:
        response, rule = arrival.response, arrival.response.rule
        is_elsewhere, is_page = response.status == HTTPStatus.MISDIRECTED_REQUEST, self._destination(path) == "document"
        if is_elsewhere and not arrival.is_redirected:
            which = "on an asset host; to ask it, name it in `build.mounts` and pass --live"
            self.unchecked.append(Unchecked("file", which, path=path))
            return
        if response.status == HTTPStatus.BAD_GATEWAY and not self._site.live:
            self.unchecked.append(Unchecked("file", "that a rule hands on to a server", path=path))
            return
        if "location" in response.headers:
            subject, what = "redirect loop", f"redirects {path} in a loop"
        elif is_elsewhere:
            subject, what = "redirect elsewhere", f"redirects {path} to {arrival.url.partition('?')[0]}"
        elif response.status != HTTPStatus.OK:
            subject, what = f"status {response.status}", f"answers {response.status} for {path}"
        else:
            subject, what = "another file", f"answers {response.path} for {path}"
        has_moved = is_page and arrival.is_redirected and subject in ("redirect elsewhere", "another file")
        if rule and is_page and subject in ("redirect elsewhere", "another file") and "*" not in rule.text:
            return  # the rule names this very page
        if rule:
            yield self._fault(path, rule.text, what, self._remedies.for_shadowed(), rule)
        elif is_elsewhere:
            remedy = "if that host is yours, name it in `build.mounts`, so that it is asked too"
            yield self._fault(path, subject, f"{what}, which was not followed", remedy)._replace(is_warning=True)
        else:
            fault = self._fault(path, subject, what, _UPLOAD_IT)
            yield fault._replace(is_warning=fault.is_warning or has_moved)

    def _of_altered(self, path: str, response: Response) -> Fault:
        if self._destination(path) != "document":
            if response.is_page:
                return self._fault(path, "another file", f"answers a page for {path}", _UPLOAD_IT)
            if response.body and response.body.head().startswith(GZIP_SIGNATURE):
                what, remedy = f"sends {path} compressed, and does not say so", "send it with `Content-Encoding: gzip`"
                return self._fault(path, "no Content-Encoding", what, remedy)
            return self._fault(path, "other bytes", f"sends other bytes for {path}", _DEPLOY_IT)
        sent = _loads_of(Document.holding("sent.html", response.body.raw if response.body else b""))
        if lacking := sorted(_loads_of(self._site.open(path)) - sent):
            what = f"sends {path} from another release: it does not load {clipped(lacking[0], 80)}"
            return self._fault(path, "another release", what, _DEPLOY_IT)
        what = f"sends other bytes for {path}, though they load the same files"
        remedy = f"{_DEPLOY_IT}; if the host adds to each page, waive this"
        return Fault("changed page", f"{self.host.title} {what}", remedy, path, is_warning=True)

    def _of_type(self, path: str, response: Response) -> Iterator[Fault]:
        kind, sent = self._site.files.type_of(path), response.media_type
        if kind not in _ACCEPTED_TYPES or sent in _ACCEPTED_TYPES[kind]:
            return
        if "nosniff" not in response.headers.get("x-content-type-options", "").lower():
            is_classic = kind == "js" and extension_of(path) != "mjs" and path not in self._uses.modules_and_workers
            if (is_classic and not sent.startswith(_NEVER_A_SCRIPT)) or (not sent and kind in ("html", "css")):
                return
        extension = extension_of(self._site.files.compressed_only.get(path, path))
        what = f"sends {path} {f'as {clipped(sent, 60)}' if sent else 'with no type'}, which browsers refuse"
        remedy = self._remedies.for_type(extension, _ACCEPTED_TYPES[kind][0])
        yield self._fault(path, f"type of .{extension}", what, remedy, response.header_lines.get("content-type"))

    def _of_caching(self, path: str, url: str, response: Response) -> Iterator[Fault]:
        kind = self._site.files.type_of(path)
        if kind not in ("html", "js") or not (header := long_caching(response)):
            return
        if kind == "html":
            if not is_hashed(path):
                yield self._cached("page", path, url, response, header)._replace(path=path)
        elif not may_change_its_name(path, self._site):
            is_worker, has_query = path in self._uses.service_workers, self._uses.has_query.get(path)
            if is_worker or not has_query:
                fault = self._cached("service worker" if is_worker else "script", path, url, response, header)
                yield fault._replace(path=path, is_warning=path not in self._uses.needed)

    def _cached(self, noun: str, name: str, url: str, response: Response, header: str) -> Fault:
        message = (
            f"{self.host.title} lets browsers cache the {noun} {name} for long (`{clipped(header, 90)}`), "
            "so returning visitors miss the next release"
        )
        line = response.header_lines.get("cache-control")
        return Fault(f"cached {noun}", message, self._remedies.for_caching(url), line=line)

    def of_routes(self, routes: Iterable[str]) -> Iterator[Fault]:
        site = self._site
        for url in dict.fromkeys(url_of_route(route, site) for route in routes):
            route, target = url.partition("?")[0], site.resolve_from("/", url, may_be_page=True)
            response = follow(self.host, url, "document").response
            is_servers = not site.live and (target.state == "served" or response.status == HTTPStatus.BAD_GATEWAY)
            if is_servers or response.status == HTTPStatus.MISDIRECTED_REQUEST:
                self.unchecked.append(Unchecked("route", f"that another server answers: {route}"))
            elif response.status != HTTPStatus.OK or not (response.is_page or target.state == "found"):
                yield self._unanswered(route, response)
            elif target.state != "found" and (header := long_caching(response)):
                yield self._cached("page", route, site.base, response, header)

    def _unanswered(self, route: str, response: Response) -> Fault:
        answer = response.media_type or "no page" if response.status == HTTPStatus.OK else response.status
        what = "redirects in a loop" if "location" in response.headers else f"answers {answer}"
        works = self._site.is_app_as_404(response)
        effect = "the app starts, but search engines drop the page" if works else "a reload or a shared link fails"
        message = f"{self.host.title} {what} for the route {route}: {effect}"
        return Fault(f"route {unhashed(route)}", message, self._remedies.for_route(), None, response.rule, works)

    def _of_missing_chunk(self, chunk: str) -> Iterator[Fault]:
        response = follow(self.host, url_of(chunk, self._site), "unknown").response
        if response.status == HTTPStatus.OK and response.is_page and (header := long_caching(response)):
            folder = chunk[: chunk.rfind("/") + 1]
            message = (
                f"{self.host.title} answers a missing {unhashed(chunk)} with a page, not a 404, and lets browsers "
                f"cache that (`{clipped(header, 90)}`): whoever asks during a deploy keeps a broken app"
            )
            line = response.header_lines.get("cache-control")
            yield Fault("missing chunk", message, self._remedies.for_missing_chunk(folder), None, line, True)

    def _of_dropped_lines(self) -> Iterator[Fault]:
        by_reason: dict[tuple[str, str], list[Line]] = {}
        for line, reason in self.host.dropped_lines():
            by_reason.setdefault((line.file, reason), []).append(line)
        for (file, reason), (first, *others) in by_reason.items():
            more = f" and {counted(len(others), 'more line')}" if others else ""
            message = f"{self.host.title} drops `{clipped(first.text, 100)}`{more} of {file}: {reason}"
            yield Fault(f"dropped {first.text}", message, "correct the line, or take it out", None, first, True)

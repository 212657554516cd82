"""Judges the requests of a running page that the build did not answer."""

from collections.abc import Iterable

from artifactcheck.files.filetypes import DATA, extension_of, is_static_file, type_of
from artifactcheck.model.hashes import is_hashed, unhashed
from artifactcheck.model.links import WORKERS, Link
from artifactcheck.model.observations import Request, Visit
from artifactcheck.rules._base import Build, Diagnostics, Problem, Unchecked
from artifactcheck.rules._links import broken_link
from artifactcheck.site.build_site import BuildSite, Target

_SHIP_IT = "correct the URL, or see that the build ships the file"
_OR_ANSWER_IT = f"{_SHIP_IT}; if a server has it, answer it in `browser.responses`"
_FROM_THE_BASE = "build with an absolute base path such as `/` instead of `./`, and start such URLs with it"


def judge_requests(requests: Iterable[Request], visit: Visit, build: Build) -> Diagnostics:
    for request in requests:
        if request.outcome in ("answered", "blocked"):
            continue
        target, url = build.site.resolve_from("/", request.url), request.url.partition("?")[0]
        is_missing = request.outcome == "missing" and target.is_broken
        if is_missing and (problem := _missing_file(request, target, visit, build.site)):
            yield problem._replace(observation=request)
        else:
            yield Unchecked("URL", f"that only a server could answer: {url}", url=url if is_missing else "")


def _missing_file(request: Request, target: Target, visit: Visit, site: BuildSite) -> Problem | None:
    """Return the problem of a request that no file answered, or None if it looks like one for an API."""
    url = request.url.partition("?")[0]
    if not _must_ship(request) and not is_static_file(url) and extension_of(url) not in (*DATA, "md"):
        return None
    if shipped := _from_a_folder_above(url, visit, site):
        message = f"{visit.page} asks for {url}, though {shipped} ships: a relative URL breaks on a nested route"
        return Problem(unhashed(shipped), message, _FROM_THE_BASE, cause=f"relative {shipped}")
    link = Link(request.url, "load", request.destination, "start", "page", (0, 0))
    lacks_base = target.state == "outside" and site.files.ships(target.path.lstrip("/"))
    if _must_ship(request) or lacks_base or (is_hashed(target.path) and type_of(target.path) == "wasm"):
        return broken_link(link, target, site, _SHIP_IT)
    if "/api/" in url or target.state == "outside":
        return None
    return broken_link(link, target, site, _OR_ANSWER_IT, f"{visit.page} asks for {{}}, which")._replace(
        is_warning=True
    )


def _must_ship(request: Request) -> bool:
    """True if no API would answer this request in the build's place, as one may for an image with no extension."""
    if request.destination == "image":
        return bool(extension_of(request.url.partition("?")[0]))
    return request.destination in ("style", "font", "script", *WORKERS)


def _from_a_folder_above(url: str, visit: Visit, site: BuildSite) -> str:
    """Return the file that /orders/assets/a.js was meant to be on the route /orders/7: assets/a.js. Else ""."""
    route = visit.route.partition("#")[0].partition("?")[0]
    if site.resolve_from("/", site.base + route[1:], may_be_page=True).state == "found":
        return ""  # a page with a file of its own has one address
    folders, own_folder = route.split("/")[1:-1], site.base + visit.path[: visit.path.rfind("/") + 1]
    for depth in range(len(folders), 0, -1):
        prefix = f"{site.base}{'/'.join(folders[:depth])}/"
        if url.startswith(prefix) and (meant := site.resolve_from(own_folder, url[len(prefix) :])).state == "found":
            return meant.path
    return ""

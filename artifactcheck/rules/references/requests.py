"""Judges the requests of a running page that the build did not answer."""

from collections.abc import Iterable

from artifactcheck.files.filetypes import extension_of, type_of
from artifactcheck.model.links import WORKERS, Link
from artifactcheck.model.observations import Request, Visit
from artifactcheck.rules._base import Build, Diagnostics, Unchecked
from artifactcheck.rules._links import broken_link

_SHIP_IT = "correct the URL, or see that the build ships the file"


def judge_requests(requests: Iterable[Request], visit: Visit, build: Build) -> Diagnostics:
    for request in requests:
        if request.outcome in ("answered", "blocked"):
            continue
        target = build.site.resolve_from("/", request.url)
        if request.outcome == "missing" and target.is_broken and _must_ship(request):
            link = Link(request.url, "load", request.destination, "start", "page", (0, 0))
            yield broken_link(link, target, build.site, _SHIP_IT)._replace(observation=request)
        else:
            yield Unchecked("URL", f"that only a server could answer: {request.url.partition('?')[0]}")


def _must_ship(request: Request) -> bool:
    """True if no API would answer this request in the build's place, as one may for an image with no extension."""
    if request.destination == "image":
        return bool(extension_of(request.url.partition("?")[0]))
    return request.destination in ("style", "font", "script", *WORKERS) or type_of(request.path) == "wasm"

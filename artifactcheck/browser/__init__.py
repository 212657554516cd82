"""Opens a build in Chromium and records what it did. Nothing else runs a build's code, and nothing here judges it."""

from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from artifactcheck.browser.deployed import DeployedSite
from artifactcheck.browser.frontier import Layout
from artifactcheck.browser.plan import Plan
from artifactcheck.graph.resolver import base_url_of
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import Crawl, Visit
from artifactcheck.site.build_site import BuildSite


def visit(site: BuildSite, plan: Plan, page_headers: Callable[[str], Mapping[str, str]] = lambda path: {}) -> Crawl:
    """Open each page in a new profile, and return what it did. `page_headers` gives those that a server adds."""
    settings = plan.settings
    pages = settings.pages or (settings.default._replace(path=_entry_page(site)),)
    if find_spec("playwright") is None:
        raise ArtifactCheckError(
            "opening a build in a browser needs Playwright, which is not installed",
            "Install it with the extra, from a clone: pip install './artifactcheck[browser]'",
            "Or add it to a pipx install: pipx inject artifactcheck playwright",
        )
    from artifactcheck.browser.crawl import crawl

    with TemporaryDirectory(prefix="artifactcheck-") as scratch:
        deployed = DeployedSite(site, page_headers, Path(scratch))
        return crawl(deployed, layout_of(site), plan._replace(settings=settings._replace(pages=pages)))


def revisit(old: BuildSite, new: BuildSite, visits: Sequence[Visit], plan: Plan) -> tuple[str, ...]:
    """Return the files of `old` that its service worker goes on serving once `new` is deployed.

    `visits` are those of `old`. The first that started a service worker is repeated.
    """
    with_worker = (each for each in visits if any(request.destination == "serviceworker" for request in each.requests))
    if (first := next(with_worker, None)) is None:
        return ()
    from artifactcheck.browser.returning_visitor import stale_files

    with TemporaryDirectory(prefix="artifactcheck-") as for_old, TemporaryDirectory(prefix="artifactcheck-") as for_new:
        before = DeployedSite(old, lambda path: {}, Path(for_old))
        after = DeployedSite(new, lambda path: {}, Path(for_new))
        return stale_files(before, after, first, layout_of(old).base, plan)


def layout_of(site: BuildSite) -> Layout:
    """Return where the pages are. An entry page whose HTML links to several others is no shell for a router."""
    base, entry = quote(site.base, errors="surrogateescape"), site.files.entry
    if entry is None or not (document := site.open(entry)).page:
        return Layout(base)
    folder = base_url_of(document, site)
    linked = {site.resolve_from(folder, url, may_be_page=True).path for url in document.page.anchor_urls()}
    return Layout(base, entry if len(linked.intersection(site.files.pages) - {entry}) > 1 else "")


def _entry_page(site: BuildSite) -> str:
    if site.files.entry is None:
        raise ArtifactCheckError(
            f"{site.files.root.as_posix()} has no HTML page to open in a browser",
            "Name the folder that holds the page, or check this build without a browser.",
        )
    return quote(f"/{site.files.entry}", errors="surrogateescape").replace("/index.html", "/")

"""The `<a href>` links of pages, which a large site has by the hundred thousand."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from artifactcheck.graph.load_graph import Resolved
from artifactcheck.graph.resolver import base_url_of
from artifactcheck.languages.document import Document, shared
from artifactcheck.model.links import Link
from artifactcheck.model.wording import counted
from artifactcheck.rules._base import Problem
from artifactcheck.rules._links import broken_link
from artifactcheck.site.build_site import BuildSite, Target

_MEND_IT = "correct the link, or ship the page; if a router or a server has it, set `links = false`"


class Anchors(NamedTuple):
    """What the links of one page lead to."""

    found: int = 0  # how many name a file
    unresolved: Mapping[str, Target] = {}  # by URL
    leads_on: bool = False  # to a page that is neither this one nor the entry page


@shared
def anchors_of(document: Document, site: BuildSite) -> Anchors:
    if not document.page:
        return Anchors()
    urls, folder = document.page.anchor_urls(), base_url_of(document, site)
    unfound = site.unresolved_links(folder, urls)
    unresolved = {url: target for url, target in unfound.items() if target.state not in ("remote", "no-file")}
    paths = (site.resolve_from(folder, url, may_be_page=True).path for url in urls if url not in unfound)
    leads_on = any(
        path not in (document.path, site.files.entry) and site.files.type_of(path) == "html" for path in paths
    )
    return Anchors(len(urls) - sum(map(unfound.__contains__, urls)) if unfound else len(urls), unresolved, leads_on)


def placed(document: Document, targets: Mapping[str, Target]) -> Iterator[Resolved]:
    """Yield a link for each place where the page has one of the URLs in `targets`."""
    for url, span in document.page.anchors() if document.page and targets else ():
        if url in targets:
            yield Link(url, "mention", "document", "lazy", "file", span), targets[url]


def likely_dead_links(pages: Mapping[str, Anchors], site: BuildSite) -> Iterator[Problem]:
    """Yield one warning for each target that is missing, if the build's pages are files rather than routes."""
    referrers: dict[Target, dict[str, str]] = defaultdict(dict)  # the URL, by page
    for path, anchors in pages.items():
        for url, target in sorted(anchors.unresolved.items()):
            if _is_the_builds(target, site):
                referrers[target].setdefault(path, url)
    is_static_site = any(anchors.leads_on for anchors in pages.values()) and len(referrers) <= len(site.files.pages)
    if not is_static_site:
        return
    first_places: dict[str, dict[str, Target]] = defaultdict(dict)
    for target, urls in referrers.items():
        path, url = next(iter(urls.items()))
        first_places[path][url] = target
    for path, targets in first_places.items():
        for target, link in {target: link for link, target in placed(site.open(path), targets)}.items():
            lead = f"a link on {counted(len(referrers[target]), 'page')} is likely dead: {{}}"
            yield broken_link(link, target, site, _MEND_IT, lead)._replace(path=path, is_warning=True)


def _is_the_builds(target: Target, site: BuildSite) -> bool:
    """True if the build should answer. Outside the base path, only for its own page with the base left out."""
    if target.state == "outside":
        inside = target.path.strip("/")
        return bool(inside) and site.resolve_from(site.base, inside, may_be_page=True).state == "found"
    return target.state == "missing"

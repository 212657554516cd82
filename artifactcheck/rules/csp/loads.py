"""The loads of one file, as the walk through the load graph needs them, and the record of a blocked one."""

from typing import NamedTuple

from artifactcheck.graph.links import links_in
from artifactcheck.graph.load_graph import Resolved
from artifactcheck.graph.nodes import resolved_links
from artifactcheck.languages.document import Document
from artifactcheck.languages.host_lists import shipped_list
from artifactcheck.languages.remote_urls import remote_links_in
from artifactcheck.languages.urls import address_of
from artifactcheck.model.links import Destination, Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules.csp.refusals import Inline, PoliciesInEffect, Refusal, Request
from artifactcheck.site.build_site import BuildSite, Target

_SHOWN_OF_DATA = 60
# After a module's URL: " with {type:"json"}, or ",{with:{type:"css"}})
_IMPORT_TYPE = lazy_regex(
    rb"""["'`]\s*(?:with|,\s*\{\s*["']?with["']?\s*:)\s*\{\s*["']?type["']?\s*:\s*["'`](?P<type>json|css)\b"""
)
_DESTINATIONS: dict[bytes, Destination] = {b"json": "fetch", b"css": "style"}


class Blocked(NamedTuple):
    """A load or inline code that a policy refuses, and where it stands."""

    path: str
    span: Span
    what: Request | Inline
    refusal: Refusal
    unchecked_reason: str  # empty if it is sure
    file: str = ""  # the one that is asked for, if it ships


class Context(NamedTuple):
    """All that the verdict on a file's loads depends on. Pages with an equal context share one walk."""

    in_effect: PoliciesInEffect
    unchecked_reason: str = ""  # why the file may not run here
    own_hosts: frozenset[str] = frozenset()
    has_trusted_preload: bool = False  # the page has a preload or an import map with a nonce or an `integrity`
    prefix: str = ""  # of the asset host that the file came from
    in_worker: bool = False


class Entry(NamedTuple):
    """A file that a page may load, where the walk starts. With a span, an inline script or style."""

    context: Context
    path: str
    span: Span | None = None


class FileLoads(NamedTuple):
    """What the graph does not keep of a file's links. The sets hold the offsets where links start."""

    others: list[Resolved]  # `data:` URLs, calls to other hosts, and files that are asked of an asset host
    modules: frozenset[int]
    guesses: frozenset[int]  # strings with a file's name, whose use the code does not show
    typed: dict[int, Destination]  # imports of JSON and CSS, which are not held to `script-src`


def short_url(url: str) -> str:
    """Return the URL, or only the type of a `data:` URL, as in `data:image/png`."""
    url = url.strip()
    if not is_data(url):
        return url
    return url[:_SHOWN_OF_DATA].partition(",")[0].partition(";")[0].lower()


def is_data(url: str) -> bool:
    return url.lstrip()[:5].lower() == "data:"


def file_loads_of(document: Document, site: BuildSite) -> FileLoads:
    others, modules, typed = [], [], {}
    links = links_in(document)
    for link, target in resolved_links(document, site):
        if link.is_module:
            modules.append(link.evidence[0])
            if attribute := _IMPORT_TYPE.match(document.text, link.evidence[1]):
                typed[link.evidence[0]] = _DESTINATIONS[attribute["type"]]
        if link.url and target.state == "no-file" and is_data(link.url):
            others.append((link._replace(url=short_url(link.url)), target))
        elif link.url and target.state == "found" and "//" in link.url and address_of(link.url):
            others.append((link, target))
    if document.type != "css":
        known = {link.evidence[0] for link in links}
        calls = (link for link in remote_links_in(document) if link.use == "load" and link.evidence[0] not in known)
        others += ((link._replace(timing="lazy"), Target("remote")) for link in calls)
    guesses = frozenset(link.evidence[0] for link in links if link.use == "string")
    return FileLoads(others, frozenset(modules), guesses, typed)


def may_be_own(url: str, own_hosts: frozenset[str], site: BuildSite) -> bool:
    """True if an absolute URL may be on the site's origin: the page names that host as its own, or the file ships."""
    address = address_of(url)
    if address is None:
        return False
    if shipped_list("@loopback").names(address):
        return True
    if own_hosts:
        return address.host in own_hosts
    return "found" in (site.resolve_from("/", each).state for each in (url, address.path))


def prefix_of(url: str, path: str) -> str:
    """Return what stands before a file's path in its URL on an asset host."""
    whole = url.partition("#")[0].partition("?")[0]
    return whole.removesuffix(path) if address_of(url) and whole.endswith(path) else ""

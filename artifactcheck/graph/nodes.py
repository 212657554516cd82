"""Makes one file's `Node`. This runs in a worker process, and the node is all that the graph keeps of the file."""

from collections.abc import Iterable

from artifactcheck.graph.bundlers import angular, bundlers_by_part, webpack
from artifactcheck.graph.bundlers._emitted import IN_A_LIBRARY
from artifactcheck.graph.import_map_faults import import_map_faults
from artifactcheck.graph.links import links_in, may_have_links
from artifactcheck.graph.load_graph import Exported, ImportMap, NamedImport, Node, Resolved
from artifactcheck.graph.manifests import is_manifest, listed_files
from artifactcheck.graph.resolver import base_url_of, resolve
from artifactcheck.languages.document import Document, covers, shared
from artifactcheck.languages.import_maps import mappings_in
from artifactcheck.languages.js.modules import exports_of, imported_names
from artifactcheck.model import limits
from artifactcheck.model.hashes import is_hashed
from artifactcheck.model.links import WORKERS, Link
from artifactcheck.site.build_site import BuildSite, Target
from artifactcheck.site.mounts import is_placeholder


def awaits_import_map(link: Link, target: Target) -> bool:
    """True for an unresolved import, which the import map of the page that runs it may still resolve."""
    return link.is_module and (target.is_broken or target.state == "bare")


@shared
def resolved_links(document: Document, site: BuildSite) -> list[Resolved]:
    """Return the document's loads with their targets."""
    links = listed_files(document, site.files) if is_manifest(document.path) else links_in(document)
    return with_targets(links, document, site)


def with_targets(links: Iterable[Link], document: Document, site: BuildSite) -> list[Resolved]:
    """Resolve each of a document's `links`. A string is dropped unless it belongs to the build."""
    folder = base_url_of(document, site)
    resolved = []
    for link in links:
        target = resolve(document, link, site, folder)
        if link.use == "string":
            if not _belongs_to_build(link, target, document, site):
                continue
            link = link._replace(use="load")
        if target.is_broken and not link.unchecked_reason:
            link = link._replace(unchecked_reason=_unchecked_reason(link, target, document, site))
        resolved.append((link, target))
    return resolved


def _belongs_to_build(link: Link, target: Target, document: Document, site: BuildSite) -> bool:
    """True if this hashed path exists, or if the first folder that it names is one of the build's."""
    if target.state != "missing":
        return target.state == "found"
    *folders, _ = target.path.split("/")
    if not folders:  # only a bundler that writes its scripts to the top writes images there
        return "/" not in document.path and is_hashed(document.path)
    named = sum(name not in ("", ".", "..") for name in (link.url or "").split("/")[:-1])
    return "/".join(folders[: max(0, len(folders) - named) + 1]) in site.files.folders


def _unchecked_reason(link: Link, target: Target, document: Document, site: BuildSite) -> str:
    """Return why a broken link may be no fault, or "" if it is one."""
    if link.against == "public path" and covers(webpack.vendored_bundles(document), link.evidence[0]):
        return IN_A_LIBRARY
    if target.state == "outside" and not site.is_declared and is_placeholder(site.base):
        return "outside a base path that a server fills in"
    if target.state == "outside" and not site.is_declared and not site.files.pages:
        return "outside the base path, which the server that has the pages may answer"
    if link.against != "page":
        return ""
    if link.destination in WORKERS:
        is_off = target.path.endswith(angular.WORKER) and not site.files.ships(angular.manifest_of(target.path))
        return "of a service worker that may be turned off" if is_off else ""
    if not site.files.pages:
        return "that is read against a page, of which the build has none"
    # A page that lacks the base path before one of its own files is at fault; other paths are the server's.
    lacks_base = site.is_declared and site.files.ships(target.path.lstrip("/"))
    is_the_servers = target.state == "outside" and not lacks_base
    return "that a server may answer" if is_the_servers or link.destination == "iframe" else ""


def node_of(document: Document, site: BuildSite) -> Node | None:
    if not may_have_links(document) or document.size > limits.TEXT_BYTES:
        return None
    node, resolved = Node(), resolved_links(document, site)
    for link, target in resolved:
        node.add(link, target)
    if parts := [part for part, bundlers in bundlers_by_part(document).items() if webpack in bundlers]:
        node.bundler_facts = webpack.chunk_facts(parts)
    if document.type in ("js", "html"):
        _add_names(node, document, resolved)
    if maps := [mappings_in(part) for part in document.parts if part.language == "importmap"]:
        mappings = None if None in maps else tuple(mapping for each in maps for mapping in each or ())
        node.import_map = ImportMap(base_url_of(document, site), mappings)
    if any(fault.is_whole for fault in import_map_faults(document)):
        node.import_map = ImportMap("/", None, is_rejected=True)
    return node


def _add_names(node: Node, document: Document, resolved: list[Resolved]) -> None:
    """Record the names that a module imports and exports."""
    files = {link.evidence[0]: target.path for link, target in resolved if link.is_module and target.state == "found"}
    previous = 0
    for link, target in resolved:
        if link.is_module and link.timing == "start":
            if target.state == "found" and (names := imported_names(document.text, link, previous)):
                node.imports.append(NamedImport(target.path, names, link.evidence))
            previous = link.evidence[1]
    exports = exports_of(document.text) if document.type == "js" else None
    if exports and all(start in files for start in exports.stars):
        node.exported = Exported(exports.names, [files[start] for start in exports.stars])

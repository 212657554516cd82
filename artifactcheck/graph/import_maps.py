"""Resolves the imports that depend on the page which runs them: bare names, and URLs that an import map replaces."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from artifactcheck.graph.bundlers.next import is_copied_source
from artifactcheck.graph.load_graph import Edge, ImportMap, LoadGraph, Resolved
from artifactcheck.graph.manifests import is_manifest
from artifactcheck.graph.nodes import awaits_import_map
from artifactcheck.graph.reach import reach
from artifactcheck.languages.import_maps import EVERYWHERE
from artifactcheck.languages.urls import address_of, folder_url, joined
from artifactcheck.model.hashes import is_hashed
from artifactcheck.model.links import CODE, WORKERS, Link
from artifactcheck.site.build_site import BuildSite, Target

_NO_MAP = ImportMap("/", ())
_NO_PAGE = "of a package, in a script that no page loads"
_COPIED = "in a copy of a source file, which no page loads"
_MAY_NEVER_RUN = "of a package, in an `import()` that may never run"
_MAP_UNKNOWN = "of a package, which is left to an import map that is made at run time"
_MAP_REJECTED = "of a package, which is left to an import map that browsers reject"
_UNUSED = "in a script with no content hash, which nothing leads to"


def _is_path(specifier: str) -> bool:
    return specifier.startswith(("/", "./", "../"))


def _folders(name: str) -> Iterator[str]:
    """Yield the keys that may map a name or be its scope, most specific first: `a/b/c`, `a/b/`, `a/`."""
    yield name
    while (slash := name.rfind("/", 0, -1)) >= 0:
        yield (name := name[: slash + 1])


class _Lookup:
    """One import map, indexed by scope and specifier."""

    def __init__(self, import_map: ImportMap, site: BuildSite) -> None:
        self._folder, self._site = import_map.folder, site
        self._urls: dict[tuple[str, str], str] = {}
        for scope, specifier, url in import_map.mappings or ():
            scope = scope if scope == EVERYWHERE or address_of(scope) else joined(self._folder, scope)
            self._urls.setdefault((scope, joined(self._folder, specifier) if _is_path(specifier) else specifier), url)

    def target(self, referrer: str, specifier: str) -> Target | None:
        referrer = self._site.base + referrer
        name = joined(folder_url(referrer), specifier) if _is_path(specifier) else specifier
        for scope in (*_folders(referrer), EVERYWHERE):
            for key in _folders(name):
                if url := self._urls.get((scope, key)):
                    return self._site.resolve_from(self._folder, url + name[len(key) :])
        return None


def link_modules(graph: LoadGraph) -> None:
    """Resolve each import that awaits an import map, under the map of every page that runs it."""
    waiting: dict[str, list[Resolved]] = {}
    for path, node in graph.nodes.items():
        if imports := [each for each in node.unresolved if awaits_import_map(*each)]:
            waiting[path] = imports
            node.unresolved = [each for each in node.unresolved if not awaits_import_map(*each)]
    if not waiting:
        return
    pages_by_map: dict[ImportMap, list[str]] = defaultdict(list)
    for page in graph.files.pages:
        import_map = graph.nodes[page].import_map if page in graph.nodes else None
        pages_by_map[_in_any_folder(import_map) if import_map else _NO_MAP].append(page)
    walker = _Walker(graph, waiting)
    workers = [worker for import_map, pages in pages_by_map.items() for worker in walker.walk(pages, import_map)]
    walker.walk(workers, None)
    for path, imports in waiting.items():
        if is_copied_source(graph.site.base + path):
            imports = [(link._replace(unchecked_reason=_COPIED), target) for link, target in imports]
        unreached = ((_with_reason(link, target, _NO_PAGE), target) for link, target in imports)
        graph.add(path, walker.outcomes.get(path) or unreached)
    _excuse_unused_scripts(graph, waiting.keys() - walker.outcomes.keys())


def _excuse_unused_scripts(graph: LoadGraph, paths: set[str]) -> None:
    """Mark the missing imports of scripts that were only copied along, such as the sources of a vendored library."""

    def is_missing_import(link: Link, target: Target) -> bool:
        return link.is_module and target.is_broken and not link.unchecked_reason

    unresolved = graph.unresolved_after_linking
    paths = {
        path for path in paths if not is_hashed(path) and any(is_missing_import(*each) for each in unresolved[path])
    }
    pages = graph.files.pages
    if not paths or not any(edge.destination == "script" for page in pages for edge in graph.edges_from(page)):
        return
    listed = graph.reached_from(filter(is_manifest, graph.nodes), lambda edge: edge.timing != "precache")
    for path in paths.difference(listed, reach(graph, paths)):
        unresolved[path] = [
            (link._replace(unchecked_reason=_UNUSED) if is_missing_import(link, target) else link, target)
            for link, target in unresolved[path]
        ]


def _in_any_folder(import_map: ImportMap) -> ImportMap:
    """Drop a map's folder if no URL in it is relative, so that pages in many folders share the map."""
    is_relative = any(url.startswith(".") for mapping in import_map.mappings or () for url in mapping)
    return import_map if is_relative else import_map._replace(folder="/")


def _with_reason(link: Link, target: Target, unchecked_reason: str) -> Link:
    return link._replace(unchecked_reason=unchecked_reason) if target.state == "bare" else link


class _Walker:
    def __init__(self, graph: LoadGraph, waiting: dict[str, list[Resolved]]) -> None:
        self._graph = graph
        self._waiting = waiting
        self._names_import_maps = cache(lambda path: b"importmap" in graph.site.open(path).text)
        self.outcomes: dict[str, dict[Resolved, None]] = defaultdict(dict)

    def walk(self, starts: list[str], import_map: ImportMap | None) -> list[str]:
        """Resolve the imports of all code that runs under one map (None for workers). Return the workers it starts."""
        lookup = _Lookup(import_map or _NO_MAP, self._graph.site)
        order, workers, unmapped = list(dict.fromkeys(starts)), [], []
        seen = set(order)
        for path in order:
            edges = [edge for edge in self._graph.edges_from(path) if edge.destination in CODE]
            for link, target in self._waiting.get(path, ()):
                mapped = lookup.target(path, link.url or "")
                if mapped is None:
                    unmapped.append((path, link, target))
                    continue
                self.outcomes[path][link, mapped] = None
                if mapped.state == "found":
                    edges.append(Edge(mapped.path, link.destination, link.timing))
            for edge in edges:
                if import_map and edge.destination in WORKERS:
                    workers.append(edge.path)
                elif edge.path not in seen:
                    seen.add(edge.path)
                    order.append(edge.path)
        is_unknown = bool(import_map and unmapped and self._is_made_at_run_time(import_map, order))
        for path, link, target in unmapped:
            if import_map and import_map.is_rejected:
                link = _with_reason(link, target, _MAP_REJECTED)
            elif is_unknown or link.timing == "lazy":
                link = _with_reason(link, target, _MAP_UNKNOWN if is_unknown else _MAY_NEVER_RUN)
            self.outcomes[path][link, target] = None
        return workers

    def _is_made_at_run_time(self, import_map: ImportMap, reached: list[str]) -> bool:
        if import_map.mappings is None:
            return True
        # A script that writes a map runs before the page's modules, so the page holds it or loads it itself.
        pages = list(filter(self._graph.is_page, reached))
        first = {edge.path for page in pages for edge in self._graph.edges_from(page) if edge.destination == "script"}
        suspects = (first if import_map.mappings else first.union(pages)).intersection(self._graph.files.sizes)
        return any(map(self._names_import_maps, suspects))

"""The whole build as one graph of which file loads which."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from artifactcheck.graph.names import NameIndex
from artifactcheck.languages.import_maps import Mapping
from artifactcheck.model.links import Destination, Link, Span, Timing
from artifactcheck.site.build_site import BuildSite, Target

Resolved = tuple[Link, Target]


class Edge(NamedTuple):
    """All of a file's links that lead to `path` in one way."""

    path: str
    destination: Destination
    timing: Timing


class NamedImport(NamedTuple):
    path: str
    names: list[bytes]
    evidence: Span


class Exported(NamedTuple):
    names: frozenset[bytes]
    stars: list[str]  # the files of `export * from`


class ImportMap(NamedTuple):
    folder: str  # what its URLs are resolved against
    mappings: tuple[Mapping, ...] | None  # None if a server or a script fills it in
    is_rejected: bool = False  # by browsers, which is reported once, in place of each import that needs it


@dataclass(slots=True)
class Node:
    """What one file loads, imports and exports."""

    edges: dict[Edge, int] = field(default_factory=dict)  # each with the offset of its first link
    unresolved: list[Resolved] = field(default_factory=list)  # the loads that lead to no file
    imports: list[NamedImport] = field(default_factory=list)
    exported: Exported | None = None  # None if it cannot be told
    import_map: ImportMap | None = None
    bundler_facts: object = None  # for a bundler's linker, which joins them with those of other files

    def add(self, link: Link, target: Target) -> None:
        if target.state == "found":
            self.edges.setdefault(Edge(target.path, link.destination, link.timing), link.evidence[0])
        elif target.state != "no-file":
            self.unresolved.append((link, target))


class LoadGraph:
    """The files of a build, and the loads between them."""

    def __init__(self, site: BuildSite, nodes: dict[str, Node]) -> None:
        """Wrap `nodes`. A file that was not read, such as an ignored one, has none: its edges are unknown."""
        self.site = site
        self.files = site.files
        self.nodes = nodes
        # Unresolved references that only show across files: a runtime's chunks, and imports that await an import map.
        self.unresolved_after_linking: dict[str, list[Resolved]] = defaultdict(list)

    def add(self, path: str, resolved: Iterable[Resolved]) -> None:
        """Add links of `path` that were found by joining it with other files."""
        for link, target in resolved:
            self.nodes[path].add(link, target)
            if target.state not in ("found", "no-file"):
                self.unresolved_after_linking[path].append((link, target))
        vars(self).pop("_referrers", None)

    def is_page(self, path: str) -> bool:
        return self.files.type_of(path) == "html"

    def edges_from(self, path: str) -> Iterable[Edge]:
        return self.nodes[path].edges if path in self.nodes else ()

    def edges(self) -> Iterator[tuple[str, Edge]]:
        return ((path, edge) for path, node in self.nodes.items() for edge in node.edges)

    def referrers_of(self, path: str) -> list[str]:
        return self._referrers.get(path, [])

    @cached_property
    def _referrers(self) -> dict[str, list[str]]:
        referrers = defaultdict(list)
        for path, edge in self.edges():
            referrers[edge.path].append(path)
        return referrers

    def reached_from(self, starts: Iterable[str], follows: Callable[[Edge], bool]) -> list[str]:
        """Return `starts` and every file that they lead to, nearest first, each once."""
        order = list(dict.fromkeys(starts))
        seen = set(order)
        for path in order:
            for edge in self.edges_from(path):
                if edge.path not in seen and follows(edge):
                    seen.add(edge.path)
                    order.append(edge.path)
        return order

    def loads_at_start(self) -> Iterator[tuple[list[str], list[str]]]:
        """Yield each group of pages that load the same files at start, with those files. A frame is its own page."""

        def is_at_start(edge: Edge) -> bool:
            return edge.timing == "start" and not self.is_page(edge.path)

        pages: dict[frozenset[str], list[str]] = defaultdict(list)
        for page in self.files.pages:
            pages[frozenset(edge.path for edge in self.edges_from(page) if is_at_start(edge))].append(page)
        return ((alike, self.reached_from(sorted(first), is_at_start)) for first, alike in pages.items())

    @cached_property
    def has_import_map(self) -> bool:
        return any(node.import_map for node in self.nodes.values())

    @cached_property
    def names(self) -> NameIndex:
        return NameIndex(self.site)

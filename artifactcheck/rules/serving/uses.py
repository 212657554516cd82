"""How the pages use each file, which says how grave a fault is. It is worked out only once there is one."""

from functools import cached_property

from artifactcheck.graph.linking import link_graph
from artifactcheck.graph.load_graph import LoadGraph
from artifactcheck.graph.nodes import node_of, resolved_links
from artifactcheck.graph.open_tabs import service_workers
from artifactcheck.graph.resolver import resolve
from artifactcheck.model.links import WORKERS
from artifactcheck.rules._base import Build


class Uses:
    def __init__(self, build: Build) -> None:
        self._build, self._site = build, build.site

    @cached_property
    def _graph(self) -> LoadGraph:
        if self._build.graph.nodes:  # another rule needed it
            return self._build.graph
        nodes = ((path, node_of(self._site.open(path), self._site)) for path in self._site.files.sizes)
        return link_graph(self._site, {path: node for path, node in nodes if node})

    @cached_property
    def needed(self) -> set[str]:
        """Return the files that a page leads to. With no page, any script or sheet may be an entry."""
        files = self._site.files
        starts = files.pages or [path for path in files.sizes if files.type_of(path) in ("js", "css")]
        return set(self._graph.reached_from(starts, lambda edge: True))

    @cached_property
    def service_workers(self) -> set[str]:
        return set(service_workers(self._graph))

    @cached_property
    def has_query(self) -> dict[str, bool]:
        """Map each script that is loaded to whether all its URLs have a query."""
        has_query: dict[str, bool] = {}
        for referrer in self._referrers_of_scripts:
            for link, target in resolved_links(self._site.open(referrer), self._site):
                if target.state == "found" and link.timing != "precache":
                    has_query[target.path] = has_query.get(target.path, True) and "?" in (link.url or "")
        return has_query

    @cached_property
    def _referrers_of_scripts(self) -> set[str]:
        files = self._site.files
        return {path for path, edge in self._graph.edges() if files.type_of(edge.path) == "js" and path in files.sizes}

    @cached_property
    def modules_and_workers(self) -> set[str]:
        """Return the scripts that a browser runs only if they have a script's type."""
        strict = {edge.path for _, edge in self._graph.edges() if edge.destination in WORKERS}
        for document in map(self._site.open, self._referrers_of_scripts):
            strict.update(target.path for link, target in resolved_links(document, self._site) if link.is_module)
            for _, tag in document.page.tags if document.page else ():
                if tag.attributes.get("type", "").lower() == "module" or "module" in tag.attributes.get("rel", ""):
                    strict.update(resolve(document, link, self._site).path for link in tag.links)
        return strict

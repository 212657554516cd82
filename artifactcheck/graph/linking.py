"""Makes one `LoadGraph` of the files' nodes."""

from artifactcheck.graph.import_maps import link_modules
from artifactcheck.graph.links import manifest_images
from artifactcheck.graph.load_graph import LoadGraph, Node
from artifactcheck.graph.nodes import with_targets
from artifactcheck.site.build_site import BuildSite


def link_graph(site: BuildSite, nodes: dict[str, Node]) -> LoadGraph:
    """Build the load graph, adding the loads that span files: web manifests, webpack chunks and import maps."""
    graph = LoadGraph(site, nodes)
    manifests = {edge.path for _, edge in graph.edges() if edge.destination == "manifest"}
    for path in sorted(manifests.intersection(graph.files.sizes)):
        manifest = site.open(path)
        nodes.setdefault(path, Node())
        graph.add(path, with_targets(manifest_images(manifest), manifest, site))
    if any(node.bundler_facts for node in nodes.values()):
        from artifactcheck.graph.bundlers.webpack.linker import ChunkLinker

        ChunkLinker(graph).link()
    link_modules(graph)
    return graph

"""Imports of a name that the other file certainly does not export, as after a deploy that mixed two builds."""

from collections.abc import Iterator
from functools import cache

from artifactcheck.graph.load_graph import LoadGraph, NamedImport
from artifactcheck.languages.js.endings import unfinished
from artifactcheck.model.hashes import is_hashed
from artifactcheck.model.links import CODE

_MOST_STARS = 200  # past this many files behind `export *`, a name is taken to be there


def missing_exports(graph: LoadGraph) -> Iterator[tuple[str, NamedImport]]:
    """Yield each importing file with its import, cut down to the names that are missing."""
    maps = (node.import_map for node in graph.nodes.values() if node.import_map)
    if any(each.specifier.startswith((".", "/")) for import_map in maps for each in import_map.mappings or ()):
        return  # a map replaces URLs, so another file may answer
    reached = set(graph.reached_from(graph.files.pages, lambda edge: edge.destination in CODE))
    is_cut = cache(lambda path: unfinished(graph.site.open(path).parts[0].script))
    for path, node in graph.nodes.items():
        for imported in node.imports:
            exported = graph.nodes[imported.path].exported if imported.path in graph.nodes else None
            if exported is None or exported.names.issuperset(imported.names):
                continue
            # A file that no page reaches may be meant for Node or a bundler, which are more forgiving.
            if path in reached or (is_hashed(path) and is_hashed(imported.path)):
                names = _not_behind_stars(imported, graph)
                if names and not is_cut(imported.path):  # `integrity` names that cause
                    yield path, imported._replace(names=names)


def _not_behind_stars(imported: NamedImport, graph: LoadGraph) -> list[bytes]:
    """Return the imported names that neither the file nor one behind its `export *` has."""
    missing, files = imported.names, [imported.path]
    for path in files:
        exported = graph.nodes[path].exported if path in graph.nodes else None
        if exported is None or len(files) > _MOST_STARS:
            return []
        missing = [name for name in missing if name not in exported.names]
        files += (star for star in exported.stars[: _MOST_STARS + 1] if star not in files)
    return missing

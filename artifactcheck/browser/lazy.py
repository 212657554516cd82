"""Finds the lazy chunks that no page ran."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from artifactcheck.graph.load_graph import LoadGraph
from artifactcheck.graph.nodes import resolved_links
from artifactcheck.model.links import CODE
from artifactcheck.model.observations import Request, Visit


class Unrun(NamedTuple):
    """The scripts that one page can load later."""

    chunks: list[str]
    modules: dict[str, str]  # the chunks that an `import()` names, each with its URL


def scripts_among(requests: Iterable[Request]) -> dict[str, str]:
    """Return the files that were loaded as scripts, each with its URL."""
    scripts = (each for each in requests if each.destination == "script" and each.outcome == "answered")
    return {each.path: each.url.partition("?")[0] for each in scripts if each.path}


def unrun_chunks(visits: list[Visit], graph: LoadGraph, base: str) -> Iterator[tuple[int, Unrun]]:
    """Yield a visit's index with the chunks that it is the first to lead to."""
    taken = {request.path for visit in visits for request in visit.requests if request.destination in CODE}
    for index, visit in enumerate(visits):
        if visit.stall:
            continue
        scripts = scripts_among(visit.requests)
        lazy = [edge.path for edge in graph.edges_from(visit.path) if edge[1:] == ("script", "lazy")]
        # Not from the page's own tags: one that the browser skipped is for older browsers.
        reached = graph.reached_from([*scripts, *lazy], lambda edge: edge.destination == "script")
        chunks = sorted(path for path in set(reached) - taken if graph.files.type_of(path) == "js")
        if chunks:
            taken.update(chunks)
            referrers = {referrer for chunk in chunks for referrer in graph.referrers_of(chunk)}
            modules = _imported_by(referrers.intersection([visit.path, *reached]), graph).intersection(chunks)
            prefix = _prefix_of(scripts) or base
            yield index, Unrun(chunks, {path: prefix + _quoted(path) for path in sorted(modules)})


def _imported_by(paths: Iterable[str], graph: LoadGraph) -> set[str]:
    links = (each for path in paths for each in resolved_links(graph.site.open(path), graph.site))
    return {target.path for link, target in links if link.is_module and link.timing == "lazy"}


def _prefix_of(scripts: dict[str, str]) -> str:
    """Return where the page gets its scripts from. Under another URL, a module that it has run would run again."""
    return next((url.removesuffix(_quoted(path)) for path, url in scripts.items() if url.endswith(_quoted(path))), "")


def _quoted(path: str) -> str:
    return quote(path, safe="/@+=,~()[]$!", errors="surrogateescape")

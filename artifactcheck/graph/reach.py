"""What the pages of a build lead to, and by which way."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.files.filetypes import COMPANIONS
from artifactcheck.graph.load_graph import Edge, LoadGraph
from artifactcheck.model.hashes import hashes_in, unhashed


class Step(NamedTuple):
    """How a file is first reached."""

    referrer: str
    edge: Edge | None  # None if the referrer only holds the file's name, or the file is its map or compressed copy


def reach(graph: LoadGraph, wanted: set[str]) -> dict[str, Step | None]:
    """Map each file that a page leads to, to its step (None for a page).

    If loads miss some of `wanted`, a file that only holds another's name leads to it too.
    """
    steps: dict[str, Step | None] = dict.fromkeys(graph.files.pages)
    _spread(graph, steps, {})
    if not wanted <= steps.keys():
        named: dict[str, list[str]] = defaultdict(list)
        for path in graph.files.sizes:
            if path not in steps:
                for holder in _holders(path, graph):
                    named[holder].append(path)
        _spread(graph, steps, named)
    return steps


def _spread(graph: LoadGraph, steps: dict[str, Step | None], named: dict[str, list[str]]) -> None:
    """Extend `steps` breadth first: by loads, by companions such as `.map`, and by the files in `named`."""
    order = list(steps)
    for referrer in order:
        # A precache list names every file, and so says the least of why one is there.
        edges = sorted(graph.edges_from(referrer), key=lambda edge: edge.timing == "precache")
        companions = (referrer + ending for ending in COMPANIONS if referrer + ending in graph.files.sizes)
        ways = [
            *((edge.path, edge) for edge in edges),
            *((path, None) for path in (*companions, *named.get(referrer, ()))),
        ]
        for path, edge in ways:
            if path not in steps:
                steps[path] = Step(referrer, edge)
                order.append(path)


def _holders(path: str, graph: LoadGraph) -> Iterator[str]:
    name = path.rpartition("/")[2]
    for word in (name, *hashes_in(name, unhashed(name))):
        yield from sorted(graph.names.files_naming(word))


def chain_to(path: str, steps: dict[str, Step | None]) -> list[tuple[str, Step]]:
    """Return the way from a page down to `path`: each file with the step that reaches it."""
    chain = []
    while step := steps[path]:
        chain.append((path, step))
        path = step.referrer
    return chain[::-1]

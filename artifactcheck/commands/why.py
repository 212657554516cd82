"""`why`: the chain of loads from a page to one file."""

import posixpath
from pathlib import Path
from typing import NamedTuple

from artifactcheck.engine.pipeline import run_pipeline
from artifactcheck.files.build_files import BuildFiles
from artifactcheck.findings.locating import places_of
from artifactcheck.findings.run_context import RunContext
from artifactcheck.graph.load_graph import LoadGraph
from artifactcheck.graph.reach import Step, chain_to, reach
from artifactcheck.model.errors import ArtifactCheckError, suggest
from artifactcheck.model.wording import counted
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy
from artifactcheck.project.builds import list_build, served_build
from artifactcheck.reports._escaping import safe_line

_TIMINGS = {"start": "at start", "lazy": "on demand", "precache": "for its precache"}
_NAMES_SUGGESTED_FROM = 5000

_REFERRERS_SHOWN = 5


class ChainLink(NamedTuple):
    """One step from a page towards a file."""

    path: str
    how: str  # such as "script, at start"
    referrer: str
    line: int | None
    column: int | None


class Chain(NamedTuple):
    path: str
    links: list[ChainLink] | None  # empty for a page; None if no page leads to the file
    referrers: list[str]


def chain_of_loads(folder: Path | None, file: str, policy: Policy, options: Options) -> Chain:
    """Return the loads that lead from a page to `file`, and the files that ask for it."""
    policy = options.applied_to(policy)
    files = list_build(folder, policy)
    path = _shipped_path(file, files)
    context = RunContext.of(served_build(files, policy), policy)
    run_pipeline(context, options, needs_graph=True)
    graph = context.build.graph
    steps = reach(graph, {path})
    links = [_described(*each, graph) for each in chain_to(path, steps)] if path in steps else None
    return context.redactor.throughout(Chain(path, links, sorted(set(graph.referrers_of(path)))))


def _shipped_path(file: str, files: BuildFiles) -> str:
    """Return the build's path for `file`, which may be that path, a path on disk, or a unique file name."""
    path = posixpath.normpath(file.replace("\\", "/")).lstrip("/")
    variants = [path]
    on_disk, root = Path(file).resolve(), files.root.resolve()
    if on_disk.is_relative_to(root):
        variants.append(on_disk.relative_to(root).as_posix())
    variants += (served for served, place in files.places.items() if on_disk == (root / place).resolve())
    if found := next(filter(files.ships, variants), None):
        return found
    namesakes = [each for each in files.sizes if each.endswith(f"/{path}")]
    if len(namesakes) == 1:
        return namesakes[0]
    advice = suggest(path, namesakes or list(files.sizes)[:_NAMES_SUGGESTED_FROM])
    message = f"{files.root.as_posix()} has no file {file}"
    is_of_use = namesakes or advice.startswith("did you mean")  # else it lists files at random
    raise ArtifactCheckError(f"{message}; {advice}" if is_of_use else message)


def _described(path: str, step: Step, graph: LoadGraph) -> ChainLink:
    referrer, edge = step
    if edge is None:
        how = "goes with it" if path.startswith(referrer) else "named there, though no load could be followed"
        return ChainLink(path, how, referrer, None, None)
    offset = graph.nodes[referrer].edges[edge]
    line, column, _ = places_of([offset], graph.site.open(referrer))[offset]
    what = "file" if edge.destination in ("unknown", "document") else edge.destination
    return ChainLink(path, f"{what}, {_TIMINGS[edge.timing]}", referrer, line, column)


def as_text(chain: Chain) -> str:
    return "".join(f"{safe_line(line)}\n" for line in _lines(chain))


def _lines(chain: Chain) -> list[str]:
    if chain.links is None:
        lines = [f"No page leads to {chain.path}."]
        if chain.referrers:
            lines.append(f"It is asked for by {counted(len(chain.referrers), 'file')} that no page leads to either:")
        return [*lines, *(f"  {referrer}" for referrer in chain.referrers[:_REFERRERS_SHOWN])]
    if not chain.links:
        return [f"{chain.path} is a page."]
    lines = [chain.links[0].referrer]
    for link in chain.links:
        place = f"; {link.referrer}:{link.line}:{link.column}" if link.line else ""
        lines.append(f"  → {link.path}  ({link.how}{place})")
    return lines

"""Joins webpack's runtimes with the chunk ids that code requests, and so finds the files that they load."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from artifactcheck.graph.bundlers._emitted import IN_A_LIBRARY, emitted
from artifactcheck.graph.bundlers.webpack import ChunkFacts, Runtime, sets_public_path, vendored_bundles
from artifactcheck.graph.bundlers.webpack.chunk_names import EvaluatedRuntime
from artifactcheck.graph.bundlers.webpack.tracing import NotFollowedError
from artifactcheck.graph.load_graph import LoadGraph, Resolved
from artifactcheck.graph.resolver import base_url_of, resolve
from artifactcheck.languages.document import Document, covers
from artifactcheck.model.hashes import is_hashed, unhashed
from artifactcheck.model.links import Link
from artifactcheck.site.build_site import Target

_NOT_FOLLOWED = "of a chunk, whose name the runtime works out in a way that could not be followed"
_REQUEST_UNSEEN = "of a chunk, which the code asks webpack's runtime for in a way that could not be followed"


class ChunkLinker:
    def __init__(self, graph: LoadGraph) -> None:
        self._graph = graph
        facts = ((path, node.bundler_facts) for path, node in graph.nodes.items())
        self._facts = {path: each for path, each in facts if isinstance(each, ChunkFacts)}
        # Missing scripts whose name was made from an id alone, each with that id.
        self._unlisted: dict[Resolved, str] = {}
        self._evaluated: dict[tuple[str, int], EvaluatedRuntime] = {}  # by where the runtime stands
        self._lazy: set[str] = set()  # the files that a runtime loads

    def link(self) -> None:
        """Add each runtime's chunks to the load graph."""
        followed = []
        for (path, runtime), *copies in self._runtimes():
            holders = [path, *(each for each, _ in copies)]
            followed.append((path, runtime, self._links(holders, runtime)))
        for path, _, resolved in followed:
            found = [each for each in resolved if each[1].state == "found"]
            self._graph.add(path, found)
            self._lazy.update(target.path for _, target in found)
        # Whether a missing chunk is a fault can depend on whether a page leads to its runtime.
        on_pages = set(self._graph.reached_from(self._graph.files.pages, lambda edge: edge.timing != "precache"))
        unasked = [path for path, facts in self._facts.items() if facts.holds and not self._graph.referrers_of(path)]
        for path, runtime, resolved in followed:
            needed = [each for each in resolved if not self._ships_renamed(each)]
            self._graph.add(path, self._unresolved(path, runtime, needed, path in on_pages))
            if path in on_pages and self._names_one_of(unasked, path, runtime):
                self._graph.add(path, [_unchecked(runtime, _REQUEST_UNSEEN)])

    def _runtimes(self) -> Iterable[list[tuple[str, Runtime]]]:
        """Group identical runtimes with their files, so that one inlined in many pages is evaluated once."""
        copies: dict[tuple[object, ...], list[tuple[str, Runtime]]] = defaultdict(list)
        for path, facts in self._facts.items():
            for runtime in facts.runtimes:
                sources = (snippet.source for snippet in runtime.functions.values())
                where = "a page" if self._graph.is_page(path) else path
                copies[where, runtime.public_path, runtime.full_hash, *sources].append((path, runtime))
        return copies.values()

    def _links(self, holders: list[str], runtime: Runtime) -> list[Resolved]:
        loader = runtime.functions.get("f.j")
        if loader and b".u(" in loader.source and "u" not in runtime.functions:
            return [_unchecked(runtime, _NOT_FOLLOWED)]
        try:
            evaluated = self._evaluated[holders[0], runtime.start] = EvaluatedRuntime(runtime)
            return list(self._chunks_of(holders, runtime, evaluated))
        except NotFollowedError:
            return [_unchecked(runtime, _NOT_FOLLOWED)]

    def _names_one_of(self, chunks: list[str], path: str, runtime: Runtime) -> bool:
        """True if the runtime would load one of these files for that file's own id."""
        evaluated = self._evaluated.get((path, runtime.start))
        try:
            return evaluated is not None and any(
                f"/{chunk}".endswith(f"/{_path_of(link)}")
                for chunk in chunks
                for chunk_id in self._facts[chunk].holds
                for link in evaluated.chunk(chunk_id)
            )
        except NotFollowedError:
            return False

    def _unresolved(self, path: str, runtime: Runtime, resolved: list[Resolved], is_on_a_page: bool) -> list[Resolved]:
        """Return a runtime's chunks that lead to no file, with an unchecked reason if they may be a library's."""
        not_found = [(link, target) for link, target in resolved if target.state != "found"]
        if found := next((each for each in resolved if each[1].state == "found"), None):
            return [
                *_in_folder_of(found, not_found),
                *(self._wrong_public_path(runtime, found[0]) if is_on_a_page else ()),
            ]
        if any(target.is_broken for _, target in not_found) and self._may_be_a_library(
            path, runtime, not_found, is_on_a_page
        ):
            return [(link._replace(unchecked_reason=IN_A_LIBRARY), target) for link, target in not_found]
        return not_found

    def _chunks_of(self, holders: list[str], runtime: Runtime, evaluated: EvaluatedRuntime) -> Iterator[Resolved]:
        """Yield each chunk that a runtime loads. Ids come from its tables, and from the code of each loaded chunk."""
        site = self._graph.site
        holder = site.open(holders[0])
        folder = base_url_of(holder, site)
        referrers = [holder.path, *self._loaded_beside(holders, runtime)]
        seen_referrers, seen_chunks, seen_workers = set(referrers), set[str](), set[str]()
        listed, named = evaluated.listed_ids, evaluated.named_scripts
        requested, presumed = set[str](), dict[str, Resolved]()
        for referrer in referrers:
            facts = self._facts.get(referrer)
            if not facts or (facts.runtimes and referrer != holder.path):  # a worker's ids are its own runtime's
                continue
            links = [
                ("", link) for each in _unseen(sorted(facts.workers), seen_workers) for link in evaluated.worker(each)
            ]
            ids = _unseen([*listed, *sorted(facts.requested)], seen_chunks)
            links += ((each, link) for each in ids for link in evaluated.chunk(each))
            listed = []
            requested |= facts.requested
            for chunk_id, link in links:
                target = self._resolved(holder, runtime, link, folder)
                if target.state != "found" and link.destination == "script" and chunk_id not in named:
                    self._unlisted[link, target] = chunk_id
                if target.state != "found" and link.destination == "style" and evaluated.presumes_style(chunk_id):
                    presumed[chunk_id] = link, target
                else:
                    yield link, target
                referrers += _unseen([target.path], seen_referrers)
        # The table of scripts also has the chunks of workers, which never reach the loader of styles.
        yield from (style for chunk_id, style in presumed.items() if chunk_id in requested)

    def _ships_renamed(self, chunk: Resolved) -> bool:
        """True if the chunk ships under another name, like `vendor.js`. Pages load that, not the runtime.

        A lazy chunk may list the same id: it holds the same modules, or is the twin for older browsers.
        """
        if chunk not in self._unlisted:
            return False
        return any(
            unhashed(path) != unhashed(chunk[1].path) and (path not in self._lazy or path in self._loaded_by_tags)
            for path in self._files_by_id.get(self._unlisted[chunk], ())
        )

    @cached_property
    def _loaded_by_tags(self) -> set[str]:
        edges = (edge for page in self._graph.files.pages for edge in self._graph.edges_from(page))
        return {edge.path for edge in edges if edge.timing == "start"}

    @cached_property
    def _files_by_id(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path, facts in self._facts.items():
            for chunk_id in facts.holds:
                files[chunk_id].append(path)
        return files

    def _resolved(self, holder: Document, runtime: Runtime, link: Link, folder: str) -> Target:
        site = self._graph.site
        if runtime.public_path:
            target = site.resolve_from(folder, f"{runtime.public_path}{link.url}")
            if target.state == "found":
                return target
        return resolve(holder, link, site, folder)

    def _loaded_beside(self, holders: list[str], runtime: Runtime) -> list[str]:
        """Return the chunks that a page loads along with the runtime, whose `.e(id)` calls go to it."""
        graph = self._graph
        if "f.i" in runtime.functions:  # a worker
            return []
        pages = holders if graph.is_page(holders[0]) else graph.referrers_of(holders[0])
        if not pages:
            return self._chunks_without_page if self._page_runtimes == 1 else []

        def is_chunk(each: str) -> bool:
            return each in self._facts and bool(self._facts[each].holds)

        return list(filter(is_chunk, graph.reached_from(pages, lambda edge: edge.destination == "script")))

    @cached_property
    def _page_runtimes(self) -> int:
        return sum("f.j" in runtime.functions for facts in self._facts.values() for runtime in facts.runtimes)

    @cached_property
    def _chunks_without_page(self) -> list[str]:
        """Return all chunks, for a build whose page a server writes; none if they could be a worker's."""
        has_worker = any("f.i" in runtime.functions for facts in self._facts.values() for runtime in facts.runtimes)
        return [] if has_worker else [path for path, facts in self._facts.items() if facts.holds]

    def _may_be_a_library(self, path: str, runtime: Runtime, missing: list[Resolved], is_on_a_page: bool) -> bool:
        """True if a runtime with no shipped chunk may be a library's, whose chunks are unused or remote."""
        site = self._graph.site
        if covers(vendored_bundles(site.open(path)), runtime.start):
            return True
        if runtime.public_path and site.resolve_from("/", f"{runtime.public_path}a").state == "remote":
            return not (is_on_a_page and is_hashed(path))
        return not is_on_a_page and not any(is_hashed(target.path) for _, target in missing)

    def _wrong_public_path(self, runtime: Runtime, shipped: Link) -> Iterator[Resolved]:
        """Yield one shipped chunk as broken, if the runtime's public path points somewhere else."""
        if runtime.public_path and runtime.public_path.startswith("/"):
            target = self._graph.site.resolve_from("/", f"{runtime.public_path}{shipped.url}")
            if target.is_broken and self._public_path_is_fixed:
                yield shipped, target

    @cached_property
    def _public_path_is_fixed(self) -> bool:
        """True if only runtimes set it. An app may set `__webpack_public_path__` in any of its scripts."""
        opened = ((self._graph.site.open(path), facts) for path, facts in self._facts.items())
        return all(sets_public_path(document) <= len(facts.runtimes) for document, facts in opened)


def _unchecked(runtime: Runtime, reason: str) -> Resolved:
    return emitted("", (runtime.start, runtime.start))._replace(url=None, unchecked_reason=reason), Target("dynamic")


def _unseen(items: Iterable[str], seen: set[str]) -> Iterator[str]:
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item


def _in_folder_of(found: Resolved, resolved: list[Resolved]) -> Iterator[Resolved]:
    """Yield `resolved` with each missing chunk moved to the output folder, which the `found` chunk shows."""
    folder = found[1].path.removesuffix(_path_of(found[0]))
    for link, target in resolved:
        is_placed = target.state == "missing" and folder != found[1].path
        yield link, Target("missing", folder + _path_of(link)) if is_placed else target


def _path_of(link: Link) -> str:
    return (link.url or "").partition("?")[0]

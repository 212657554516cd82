"""Follows what the pages let in through the graph, and judges each load on the way."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial

from artifactcheck.files.filetypes import type_of
from artifactcheck.graph.load_graph import LoadGraph, Resolved
from artifactcheck.languages.search import Search
from artifactcheck.languages.urls import address_of, has_placeholder
from artifactcheck.model.links import CODE, Link, Span
from artifactcheck.rules.csp.certainty import MAY_NOT_RUN, runs_at_once, surely_fetched
from artifactcheck.rules.csp.loads import Blocked, Context, Entry, FileLoads, is_data, may_be_own, prefix_of
from artifactcheck.rules.csp.policies import INHERITED_NONCE
from artifactcheck.rules.csp.refusals import DIRECTIVES, Refusal, Request, refusal_of_load, refusal_of_wasm, sent_with
from artifactcheck.rules.csp.wasm import compilations_in
from artifactcheck.site.build_site import Target

Place = tuple[str, Span | None]

_NO_LOADS = FileLoads([], frozenset(), frozenset(), {})
_OWN_POLICY = ("worker", "sharedworker", "serviceworker")  # a worker has the policy of its own response
_IMAGE_TYPE = r"image/[\w.+-]+(?:;[\w=-]+)*"
_INLINED_IMAGE = Search(rf"""["'`]data:{_IMAGE_TYPE},[^"'`]{{8}}""")  # "data:image/png;base64,iVBORw0K
_DATA_IMAGE = Request("image", "data:", "code")
_USE_UNKNOWN = "a script names the file, and does not show how it is used"
_RULE_UNUSED = "its CSS rule may not be used"


class Walk:
    """Visits each file once for each context. Only for a refused load does it ask whether that surely happens."""

    def __init__(self, graph: LoadGraph, file_loads: Mapping[str, FileLoads]) -> None:
        self._graph, self._file_loads = graph, file_loads
        self._loads_of = cache(self._gather_loads)
        self._open = cache(graph.site.open)
        self._surely_fetched = cache(surely_fetched)
        self._compilations = cache(lambda path: list(compilations_in(self._open(path), graph.site)))
        self._waiting: dict[Context, list[Place]] = defaultdict(list)
        self._seen: dict[Context, set[Place]] = defaultdict(set)
        self._mapped = _mapped_urls(graph)
        self.run_time_urls: set[tuple[str, Span]] = set()

    def blocked_after(self, entries: Iterable[Entry]) -> Iterator[Blocked]:
        """Yield each refused load that the entries lead to, at any depth."""
        for context, path, span in entries:
            self._waiting[context].append((path, span))
        while self._waiting:
            context, places = self._waiting.popitem()
            seen = self._seen[context]
            of_images = context.in_effect.refusal(partial(refusal_of_load, request=_DATA_IMAGE))
            of_wasm = context.in_effect.refusal(refusal_of_wasm)
            for place in places:  # each visit may add to it
                if place in seen:
                    continue
                seen.add(place)
                yield from self._visit(place, context, places)
                if of_images and not context.in_worker:
                    yield from self._inlined_images(place[0], of_images)
                if of_wasm:
                    yield from self._blocked_wasm(place, context, of_wasm)

    def _gather_loads(self, path: str) -> list[Resolved]:
        node, file_loads = self._graph.nodes.get(path), self._file_loads.get(path, _NO_LOADS)
        if node is None:
            return []
        known = {link.evidence[0] for link, target in file_loads.others if target.state == "found"}
        loads = [*file_loads.others, *node.unresolved]
        for (file, destination, timing), start in node.edges.items():
            if start not in known:
                link = Link("", "load", destination, timing, "file", (start, start + 1), start in file_loads.modules)
                loads.append((link, Target("found", file)))
        loads = [
            (link._replace(destination=file_loads.typed.get(link.evidence[0], link.destination)), to)
            for link, to in loads
        ]
        governed = (each for each in loads if each[0].destination in DIRECTIVES and each[0].timing != "precache")
        return sorted(governed, key=_start)

    def _visit(self, place: Place, context: Context, following: list[Place]) -> Iterator[Blocked]:
        path, span = place
        loads = self._loads_of(path)
        if span:
            loads = loads[bisect_left(loads, span[0], key=_start) : bisect_left(loads, span[1], key=_start)]
        for link, target in loads:
            is_import_scripts = link.destination == "script" and link.timing == "start" and not link.is_module
            if is_import_scripts and not context.in_worker:
                continue
            if target.state == "dynamic":
                self.run_time_urls.add((path, link.evidence))
            request = self._request(link, target, context, type_of(path))
            if request is None:
                continue
            file = target.path if target.state == "found" else ""
            reason = context.unchecked_reason
            if not reason and link.evidence[0] in self._file_loads.get(path, _NO_LOADS).guesses:
                reason = _USE_UNKNOWN
            # A module worker's static imports are fetched with the worker, not under its own policy.
            is_exempt = context.in_worker and request.by == "import"
            refusal = None if is_exempt else context.in_effect.refusal(partial(refusal_of_load, request=request))
            if refusal:
                why = (
                    reason or refusal.unchecked_reason or self._why_it_may_not_load(path, link, request, file, context)
                )
                yield Blocked(path, link.evidence, request, refusal, why, file)
            if not file or (refusal and not refusal.unchecked_reason):
                continue
            inner = self._context_inside(file, request, context, reason)
            if inner is context:
                following.append((file, None))
            elif inner is not None:
                self._waiting[inner].append((file, None))

    def _context_inside(self, file: str, request: Request, context: Context, reason: str) -> Context | None:
        """Return the context for the loads of an allowed file, or None if it makes none."""
        if request.destination in _OWN_POLICY:
            return Context(sent_with(file, self._graph.site), reason, context.own_hosts, in_worker=True)
        if request.destination not in ("script", "style") or type_of(file) == "html":
            return None
        prefix = prefix_of(request.url, file)
        if (reason, prefix) == (context.unchecked_reason, context.prefix):
            return context
        return context._replace(unchecked_reason=reason, prefix=prefix)

    def _url(self, link: Link, target: Target, context: Context) -> str | None:
        url = link.url or ""
        if is_data(url):
            return url
        if address := address_of(url):
            return url if address.host else None
        if target.state == "found":
            prefix = "" if link.destination in _OWN_POLICY else context.prefix
            return (prefix or self._graph.site.base) + target.path
        return self._mapped.get(url) if target.state == "remote" else None

    def _request(self, link: Link, target: Target, context: Context, referrer_type: str) -> Request | None:
        url = self._url(link, target, context)
        if url is None:
            return None
        request = Request(link.destination, url, "code", may_be_preloaded=context.has_trusted_preload)
        request = request.on(self._graph.site)
        if not url.startswith("/") or url.startswith("//"):
            request = request._replace(may_be_own=may_be_own(url, context.own_hosts, self._graph.site))
        if link.is_module:
            return request._replace(by="import" if link.timing == "start" else "import()", nonce=INHERITED_NONCE)
        is_at_import = link.destination == "style" and link.timing == "start"
        return request._replace(by="sheet") if referrer_type == "css" or is_at_import else request

    def _why_it_may_not_load(self, path: str, link: Link, request: Request, file: str, context: Context) -> str:
        """Return why a refused load may never be tried."""
        if link.unchecked_reason or (has_placeholder(request.url) and not is_data(request.url)):
            return "its URL is not certain"
        if context.prefix and not link.url and request.by == "code":
            return "it may come from the page's host or from the asset host"
        if link.timing == "start" and not context.in_worker:
            return ""
        if link.destination in _OWN_POLICY or (file and (link.is_module or link.destination in (*CODE, "style"))):
            return ""  # the build's own code, which ships to be loaded
        part = self._open(path).part_at(link.evidence[0])
        if part is None or part.language not in ("css", "js"):
            return "a browser may not need it"
        if part.language == "css":
            return "" if link.evidence[0] - part.start in self._surely_fetched(part.sheet) else _RULE_UNUSED
        return "" if runs_at_once(part, link.evidence[0] - part.start) else MAY_NOT_RUN

    def _blocked_wasm(self, place: Place, context: Context, refusal: Refusal) -> Iterator[Blocked]:
        path, span = place
        for call in self._compilations(path) if type_of(path) in ("js", "html") and path in self._graph.nodes else ():
            if span is None or span[0] <= call.span[0] < span[1]:
                reason = context.unchecked_reason or refusal.unchecked_reason or call.unchecked_reason
                yield Blocked(path, call.span, call, refusal, reason)

    def _inlined_images(self, path: str, refusal: Refusal) -> Iterator[Blocked]:
        """Yield the `data:` images in a script. A bundler turns a small imported image into such a string."""
        if type_of(path) == "js" and path in self._graph.nodes:
            for start, end in _INLINED_IMAGE.spans(self._open(path).text):
                yield Blocked(path, (start + 1, end), _DATA_IMAGE, refusal, MAY_NOT_RUN)


def _mapped_urls(graph: LoadGraph) -> dict[str, str]:
    """Return the URL of each module name on which all of the build's import maps agree."""
    urls: dict[str, set[str]] = defaultdict(set)
    for node in graph.nodes.values():
        if node.import_map:
            for mapping in node.import_map.mappings or ():
                urls[mapping.specifier].add(mapping.url)
    return {specifier: choices.pop() for specifier, choices in urls.items() if len(choices) == 1}


def _start(load: Resolved) -> int:
    return load[0].evidence[0]

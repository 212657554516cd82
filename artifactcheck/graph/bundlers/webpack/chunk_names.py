"""Works out which files a webpack runtime loads for a chunk's id."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from artifactcheck.graph.bundlers._emitted import emitted
from artifactcheck.graph.bundlers.webpack import Runtime, Snippet
from artifactcheck.graph.bundlers.webpack.tracing import NotFollowedError, Trace, Tracer
from artifactcheck.languages.js.evaluation import FUNCTIONS
from artifactcheck.languages.js.syntax_tree import as_text, key_of, nodes_in, parse_expression
from artifactcheck.languages.jsontext import UNKNOWN
from artifactcheck.model.errors import LimitError
from artifactcheck.model.links import Link
from artifactcheck.model.regexes import lazy_regex

# Next names hundreds of chunks in a chain, `12===e?"a.js":34===e?"b-"+e+".js":…`, which is too deep for a parser.
_ID = rb"""\d+(?:e\d)?|"[^"\\]*"|`[^`\\$]*`"""
_SUM = rb"""(?:"[^"\\]*+"|`[^`\\$]*+`|[\w$]++|[+\s])++"""  # "b-"+e+".js"
# 12===e?"a.js":
_CASE = lazy_regex(rb"\s*(?:(?P<left>%s)===[\w$]+|[\w$]+===(?P<right>%s))\?(?P<name>%s):" % (_ID, _ID, _SUM))
_HEAD = lazy_regex(rb"\(?[\w$]+\)?\s*=>|function\s*\([\w$]+\)\s*\{\s*return\b")  # e=>, function(e){return

_LOADERS = {"u": ("f.j", "f.i", "f.require", "f.readFileVm"), "miniCssF": ("f.miniCss",), "k": ("f.css",)}  # by namer
_ID_OF_NO_CHUNK = "<none>"


def _parsed(source: bytes) -> Any:
    """Return the tree of an expression, or raise NotFollowedError."""
    try:
        node = parse_expression(source)
    except LimitError:
        node = None
    if node is None:
        raise NotFollowedError
    return node


class IdFunction:
    def __init__(self, source: bytes, full_hash: str | None = None) -> None:
        """`full_hash` is what the runtime's `.h()` returns. Raises NotFollowedError, as `trace` does."""
        self.ids: dict[str, int] = {}  # those that it names, each with its offset
        self._tracer = Tracer(len(source), full_hash)
        source, self._cases = self._without_cases(source)
        self._function = _parsed(source)
        parameters = self._function.params if self._function.type in FUNCTIONS else []
        self._parameter = getattr(parameters[0], "name", "") if parameters else ""
        self._collect_ids()

    def trace(self, chunk_id: str) -> Trace:
        """Return what the function does with a chunk's id."""
        if chunk_id not in self._cases and self._function.type not in FUNCTIONS:
            raise NotFollowedError
        return self._tracer.trace(self._cases.get(chunk_id, self._function), self._parameter, chunk_id)

    def _without_cases(self, source: bytes) -> tuple[bytes, dict[str, Any]]:
        """Return the source with its chain of cases blanked, and the tree of each case's name by its id."""
        head = _HEAD.match(source)
        start = end = head.end() if head else 0
        cases = []
        while head and (case := _CASE.match(source, end)):
            cases.append(case)
            end = case.end()
        pairs = b",".join(b"[%s,%s]" % (case["left"] or case["right"], case["name"]) for case in cases)
        names = {}
        for case, pair in zip(cases, _parsed(b"[%s]" % pairs).elements, strict=True):
            chunk_id = as_text(self._tracer.value(pair.elements[0]))
            names[chunk_id], self.ids[chunk_id] = pair.elements[1], case.start("name")
        return source[:start].ljust(end) + source[end:], names

    def _collect_ids(self) -> None:
        """Add to `ids` the keys of each table that is looked into, and what the id is compared with."""
        for node in nodes_in(self._function):
            table = {"MemberExpression": node.object, "VariableDeclarator": node.init}.get(node.type)
            if table and table.type == "ObjectExpression":
                entries = (each for each in table.properties if each.type == "Property" and not each.computed)
                self.ids |= {key_of(each.key): each.value.span[0] for each in entries}
            elif node.type == "BinaryExpression" and node.operator in ("==", "==="):
                for name, other in ((node.left, node.right), (node.right, node.left)):
                    if name.type == "Identifier" and name.name == self._parameter:
                        chunk_id = self._tracer.value(other)
                        if isinstance(chunk_id, str | int | float):
                            self.ids.setdefault(as_text(chunk_id), node.span[0])


class _Namer(NamedTuple):
    """A function that names a chunk's file, and the one that says whether a chunk has such a file."""

    function: IdFunction
    loader: IdFunction | None
    snippet: Snippet

    def link(self, url: str, chunk_id: str) -> Link:
        """Return the link to a chunk's file, with the place of its id as evidence."""
        start = self.snippet.start + self.function.ids.get(chunk_id, 0)
        return emitted(url, (start, start + min(len(url), 12)))


class EvaluatedRuntime:
    """Raises NotFollowedError, as its methods do."""

    def __init__(self, runtime: Runtime) -> None:
        def function(snippet: Snippet) -> IdFunction:
            """Parse one function of the runtime."""
            return IdFunction(snippet.source, runtime.full_hash)

        functions = runtime.functions
        self._namers: dict[str, _Namer] = {}
        for name, loader_names in _LOADERS.items():
            loader = next(filter(None, map(functions.get, loader_names)), None)
            if name in functions and (loader or name == "u"):
                self._namers[name] = _Namer(function(functions[name]), loader and function(loader), functions[name])
        # Up to webpack 4, one function both names and loads.
        older = (functions[name] for name in ("e", "src") if name in functions and not self._namers)
        self._older = [_Namer(function(each), None, each) for each in older if b".p" in each.source]

    @property
    def listed_ids(self) -> list[str]:
        """Return each chunk id that the runtime names."""
        namers = (*self._namers.values(), *self._older)
        tables = (each.ids for namer in namers for each in (namer.function, namer.loader) if each)
        return list(dict.fromkeys(chunk_id for table in tables for chunk_id in table))

    @property
    def named_scripts(self) -> set[str]:
        """Return the ids that the function which names scripts lists."""
        return set(self._namers["u"].function.ids) if "u" in self._namers else set(self.listed_ids)

    def presumes_style(self, chunk_id: str) -> bool:
        """True if a chunk has a style sheet only by default: some loaders list the chunks without one."""
        namer = self._namers.get("k")
        if namer is None or namer.loader is None or chunk_id in namer.function.ids:
            return False
        return namer.loader.trace(_ID_OF_NO_CHUNK).passes_id_on

    def chunk(self, chunk_id: str) -> Iterator[Link]:
        """Yield the files that are loaded for a chunk."""
        for namer in self._namers.values():
            if namer.loader is None or namer.loader.trace(chunk_id).passes_id_on:
                yield from self._named(namer, chunk_id)
        for namer in self._older:
            yield from (namer.link(url, chunk_id) for url in dict.fromkeys(namer.function.trace(chunk_id).paths))

    def worker(self, chunk_id: str) -> Iterator[Link]:
        """Yield the script of a chunk that is started as a worker."""
        if "u" in self._namers:
            yield from (link._replace(destination="worker") for link in self._named(self._namers["u"], chunk_id))

    def _named(self, namer: _Namer, chunk_id: str) -> Iterator[Link]:
        """Yield the file that one function names for a chunk, if any."""
        url = namer.function.trace(chunk_id).returned
        if url is UNKNOWN:
            raise NotFollowedError
        if isinstance(url, str):
            yield namer.link(str(url), chunk_id)

"""webpack and Rspack: assets, the functions of a runtime that name its chunks, and the ids that code requests.

A chunk's name takes a runtime and an id, which may lie in two files. linker.py puts them together.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.graph.bundlers._emitted import emitted
from artifactcheck.languages.document import Document, Part, shared
from artifactcheck.languages.js.brackets import TOP
from artifactcheck.languages.js.literals import literal_at
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link, Span
from artifactcheck.model.regexes import lazy_regex

_QUOTE = "[\"'`]"
_COMMENT = r"(?:/\*[^*]*\*/\s*)?"  # /* import() */
_FILE = r"[\w@~.-][\w@~./ -]*\.\w+(?:\?[\w=&.-]*)?"  # media/a.png?v=1
_ID = rf"\s*{_COMMENT}(?:\d+(?:e\d)?|{_QUOTE}[\w./~@-]+{_QUOTE})\s*"  # 4, 1e3, "src_a_js"

# In the examples, `r` is webpack's `require`, and `r.p` its public path.
_ASSET = (
    rf"[\w$]\.p\s*\+\s*{_QUOTE}{_FILE}{_QUOTE}"  # r.p+"media/a.png"
    rf"|[\w$]\.p\}}{_FILE}`"  # `${r.p}a.png`
)
_RUNTIME = r"\.o\s*=\s*[^;=]*(?:=>[^;=]*)?\bhasOwn"  # r.o=(e,t)=>Object.prototype.hasOwnProperty.call(e,t)
_FUNCTION_OF_AN_ID = r"(?:function\s*\([\w$]+\)\s*\{\s*return|\(?[\w$]+\)?\s*=>)"  # function(e){return, e=>
_EXPRESSION = r"[^;=]*(?:===[^;=]*)*"
_URL_FUNCTION = rf"""\.u\s*=\s*{_FUNCTION_OF_AN_ID}{_EXPRESSION}\.m?js["'`?]"""  # r.u=e=>"js/"+e+".js"
_SCRIPT_LOADER = r"\.f\.j\s*=[^;]*\.o\("  # r.f.j=(e,t)=>{var n=r.o(
_PRIORITY = rf",\s*{_QUOTE}(?:high|low|auto){_QUOTE}\s*\)"
_ENSURE = rf"\.e\({_ID}(?:\)|{_PRIORITY})"  # r.e(4), r.e(4,"high")
_REQUEST = (
    rf"{_ENSURE}\s*\.then"  # r.e(4).then(
    rf"|Promise\.all\(\s*{_COMMENT}\[(?:\s*[\w$]+{_ENSURE}\s*,?)+\]"  # Promise.all([r.e(4),r.e(7)]
    rf"|\[(?:{_ID},?)+\]\.map\([\w$]+\.e\b"  # [4,7].map(r.e
)
_WORKER_START = rf"\.p\s*\+\s*[\w$]+\.u\({_ID}\)"  # new Worker(new URL(r.p+r.u(72),r.b))
# In import(`./${name}.js`), the ids are in the rows of a table.
_ROW_REQUEST = (
    r"\.e\([\w$]+\[\d\](?:\[0\])?[,)]"  # r.e(row[1])
    r"|(?:\.slice\(\d\)|\[\d\])\.map\([\w$]+\.e\b"  # row.slice(1).map(r.e), row[1].map(r.e)
)
# A chunk adds itself to a global list: (x=x||[]).push([[4],  (x||=[]).push([[4],  (Array.isArray(x)?x:x=[]).push([[4],
_HEADER = r"\[\]\s*\)\s*\.push\(\[\s*\["
MARKER = "|".join((_ASSET, _RUNTIME, _URL_FUNCTION, _SCRIPT_LOADER, _REQUEST, _WORKER_START, _ROW_REQUEST, _HEADER))

_ASSETS, _RUNTIMES, _REQUESTS = Search(_ASSET), Search(_RUNTIME), Search(_REQUEST)
_URL_FUNCTIONS, _WORKER_STARTS, _ROW_REQUESTS = Search(_URL_FUNCTION), Search(_WORKER_START), Search(_ROW_REQUEST)
_SCRIPT_LOADERS = Search(_SCRIPT_LOADER)
_ANY_FUNCTION = r"(?:function\b|\(?[\w$,\s]*\)?\s*=>)"
_MEMBERS = Search(rf"\.(?:[uekh]|miniCssF|f\.\w+)\s*=\s*{_ANY_FUNCTION}")  # r.f.j=(e,t)=>
_PUBLIC_PATHS = Search(r"\.p\s*=[^=]")  # r.p="/"
_SCRIPT_SRC_FUNCTION = Search(
    r"function\s+[\w$]+\([\w$]+\)\s*\{(?:\s|/\*+/)*"  # up to webpack 4: function jsonpScriptSrc(id){ /******/
    r"""return\s+[\w$]+\.p\s*\+\s*["']"""  # return r.p+"
)
_OWNER = lazy_regex(rb"[\w$]+\Z")
_LISTED_ID = lazy_regex(
    rb"""/\*[^*]*\*/                              # a comment, which is passed over
    | ["'`] (?P<name> [^"'`]+ ) ["'`]             # "src_a_js"
    | (?<![\w$]) (?P<number> \d{1,20} (?:e\d)? )  # 4, 1e3
    """,
    re.VERBOSE,
)
_FIRST_COLUMN = lazy_regex(rb"[\[(](\d)")  # the 1 in row[1] and in row.slice(1)
_ROW = lazy_regex(rb"""["'`]\s*:\s*\[(?P<cells>[^\]]{1,2000})""")  # "./en.json":[12,34
_FULL_HASH = lazy_regex(rb"""["'`](?P<hash>\w+)["'`]""")  # r.h=()=>"0a1b2c3d"
_CONTINUES = lazy_regex(rb"\s*\+")
_CHUNK = lazy_regex(rf"{_HEADER}(?P<ids>[^\]]*)".encode())
_PRIORITIES = lazy_regex(_PRIORITY.encode())
_RUNTIME_REACH = 200_000  # the tables of a large app lie between the parts of its runtime
_CHUNK_HEAD = 4000  # a licence may come first


class Snippet(NamedTuple):
    source: bytes
    start: int  # in the file


class Runtime(NamedTuple):
    """The parts of a webpack runtime that turn a chunk id into URLs."""

    start: int
    # By name: `u`, `miniCssF` and `k` name a chunk's script and style; those in `f` load them; up to webpack 4,
    # `e` and `src` do both.
    functions: dict[str, Snippet]
    full_hash: str | None
    public_path: str | None  # None if it is worked out at run time


class ChunkFacts(NamedTuple):
    """What one file tells the linker about webpack's chunks."""

    runtimes: list[Runtime]
    requested: set[str]  # ids that code hands to a runtime's loaders
    workers: set[str]  # ids that code starts as workers
    holds: set[str]  # the ids of the chunk that the file is


def links_in(part: Part) -> Iterator[Link]:
    text = part.text
    for start, end in _ASSETS.spans(text):
        opening = next(at for at in range(start, end) if text[at] in b"\"'`}")
        region = part.script.region_at(end - 1)
        is_whole = region.kind in ("string", "template") and (region.start, region.end) == (opening, end)
        url = text[opening + 1 : end - 1].decode()
        if is_whole and not _CONTINUES.match(text, end) and not url.rpartition("/")[2].startswith("."):
            yield emitted(url, (opening + 1, end - 1))


def chunk_facts(parts: list[Part]) -> ChunkFacts:
    """Collect the runtimes and chunk ids from the scripts of one file."""
    facts = ChunkFacts([], set(), set(), set())
    for part in parts:
        facts.runtimes.extend(_runtimes(part))
        facts.requested.update(_ids(part.text, _REQUESTS), _ids_in_rows(part.text))
        facts.workers.update(_ids(part.text, _WORKER_STARTS))
        facts.holds.update(_own_ids(part))
    return facts


def _own_ids(part: Part) -> list[str]:
    found = _CHUNK.search(part.text, 0, _CHUNK_HEAD)
    return _parse_ids(found["ids"]) if found else []


def _parse_ids(code: bytes) -> list[str]:
    ids = []
    for found in _LISTED_ID.finditer(code):
        if found["name"]:
            ids.append(found["name"].decode(errors="replace"))
        elif found["number"]:
            ids.append(str(int(float(found["number"]))))  # a minifier writes 1000 as 1e3
    return ids


def _ids(text: bytes, search: Search) -> Iterator[str]:
    for start, end in search.spans(text):
        yield from _parse_ids(_PRIORITIES.sub(b")", text[start:end]))


def _ids_in_rows(text: bytes) -> Iterator[str]:
    """Yield the chunk ids of an import with a computed path, from the last table before the code that uses it."""
    previous = 0
    for start, end in _ROW_REQUESTS.spans(text):
        first_column = int(_FIRST_COLUMN.findall(text, start, end)[0])
        closing_brace = max(previous, text.rfind(b"};", previous, start))
        table_end = text.rfind(b"]", previous, closing_brace)
        if table_end > 0:
            table_start = max(previous, text.rfind(b"{", previous, table_end))
            for row in _ROW.finditer(text, table_start, table_end):
                yield from _parse_ids(row["cells"])[first_column:]
        previous = end


def _owner(text: bytes, dot: int) -> bytes:
    """Return the variable before a dot: the `r` of `r.p`."""
    found = _OWNER.search(text, max(0, dot - 40), dot)
    return found[0] if found else b""


def _nearest(offsets: list[int], to: int) -> int:
    return min(offsets, key=lambda offset: abs(offset - to))


def _anchors(text: bytes) -> dict[bytes, list[int]]:
    """Return one offset in each runtime, by the name of its `require`."""
    anchors: dict[bytes, list[int]] = {}
    for start, _ in _RUNTIMES.spans(text):
        anchors.setdefault(_owner(text, start), []).append(start)
    # A plug-in may have taken out the rest of the runtime.
    for start, _ in (*_URL_FUNCTIONS.spans(text), *_SCRIPT_LOADERS.spans(text)):
        anchors.setdefault(_owner(text, start), [start])
    return anchors


def _runtimes(part: Part) -> Iterator[Runtime]:
    """Yield each runtime of a script. Several may share a variable's name, so a member goes to the nearest."""
    text = part.text
    anchors = _anchors(text)
    if not anchors:
        return
    values: dict[int, dict[str, list[int]]] = {}  # by anchor and member, where each assigned value starts
    for start, _ in (*_MEMBERS.spans(text), *_PUBLIC_PATHS.spans(text)):
        if candidates := anchors.get(_owner(text, start)):
            index = bisect_left(candidates, start)
            anchor = _nearest(candidates[max(0, index - 1) : index + 1], start)
            equals = text.index(b"=", start)
            member = text[start + 1 : equals].strip().decode()
            values.setdefault(anchor, {}).setdefault(member, []).append(equals + 1)
    for anchor, members in values.items():
        if members.keys() & {"u", "e", "f.j"} and part.script.region_at(anchor).kind == "code":
            yield _runtime(part, anchor, {member: _nearest(starts, anchor) for member, starts in members.items()})


def _runtime(part: Part, anchor: int, starts: dict[str, int]) -> Runtime:
    """Build a `Runtime` from `starts`, the offset of each member's value."""
    public_path = literal_at(part.script, starts.pop("p")) if "p" in starts else None
    functions = {
        name: _snippet(part, start, part.brackets.expression_end(start, True)) for name, start in starts.items()
    }
    is_older = "u" not in functions and "e" in functions
    if is_older and (function := _script_src_function(part, _owner(part.text, anchor), starts["e"])):
        functions["src"] = function
    full_hash = _FULL_HASH.search(functions.pop("h").source) if "h" in functions else None
    return Runtime(
        part.start + anchor,
        functions,
        full_hash["hash"].decode() if full_hash else None,
        public_path.text.decode(errors="replace") if public_path and public_path.is_fixed else None,
    )


def _script_src_function(part: Part, require: bytes, loader: int) -> Snippet | None:
    """Return the last function near `loader` that makes a URL from this `require`'s public path (webpack 4)."""
    text, function = part.text, None
    first = max(0, loader - _RUNTIME_REACH)
    for start, end in _SCRIPT_SRC_FUNCTION.spans(text[first : loader + _RUNTIME_REACH]):
        if _owner(text, text.rindex(b".p", 0, first + end)) == require:
            body = text.index(b"{", first + start)
            function = _snippet(part, first + start, part.brackets.closer(body) + 1)
    return function


def _snippet(part: Part, start: int, end: int) -> Snippet:
    source = part.text[start:end].lstrip()
    return Snippet(source, part.start + end - len(source))


def sets_public_path(document: Document) -> int:
    """Count the assignments to `.p` of a variable that the file also uses as webpack's `require`."""
    text, count = document.text, 0
    for start, _ in _PUBLIC_PATHS.spans(text):
        name = re.escape(_owner(text, start))
        as_require = re.compile(rb"""(?<![\w$.])%s(?:\([\d"'`]|\.[dnroe]\b)""" % name)  # r(12), r.d(
        as_parameter = re.compile(rb"\([\w$]+,[\w$]+,%s\)" % name)  # (module, exports, r)
        around = text[max(0, start - 1000) : start + 1000]
        count += bool(as_require.search(around) or as_parameter.search(around))
    return count


@shared
def vendored_bundles(document: Document) -> list[Span]:
    """Return the spans of libraries that webpack built on their own. The app does not ship their files."""
    spans: list[Span] = []
    for part in document.parts:
        bundles = sorted(filter(None, (_bundle_around(part, start) for start, _ in _RUNTIMES.spans(part.text))))
        if bundles and _is_the_app(bundles[0], part):
            del bundles[0]
        spans += (part.in_file(*bundle) for bundle in bundles)
    return spans


def _is_the_app(bundle: Span, part: Part) -> bool:
    """True if the bundle fills most of a script that is neither a chunk nor a module."""
    if _own_ids(part) or b"export{" in part.text[-_CHUNK_HEAD:]:
        return False
    start, end = bundle
    return end - start > len(part.text) / 2


def _bundle_around(part: Part, anchor: int) -> Span | None:
    """Return the span of the function that defines `require`, with the modules that are passed to it."""
    text = part.text
    require = text.rfind(b"function %s(" % _owner(text, anchor), max(0, anchor - _RUNTIME_REACH), anchor)
    start = part.brackets.enclosing(require if require >= 0 else anchor)
    if start == TOP:
        return None
    end = part.brackets.expression_end(start)
    return start, part.brackets.expression_end(end + 1) if text.startswith(b")(", end) else end

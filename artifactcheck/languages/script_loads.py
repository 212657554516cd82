"""What a script loads through the platform's own means: `import`, `fetch`, `new Worker`, `new URL` and their like.

A search finds each loader, the brackets give the slice that holds its URL, and the evaluator says what that can be.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from artifactcheck.files.filetypes import is_static_file, type_of
from artifactcheck.languages.document import Part, shared
from artifactcheck.languages.html.tags import read_tag
from artifactcheck.languages.js.constants import Constants
from artifactcheck.languages.js.evaluation import UNDEFINED, Text, alternatives, certain
from artifactcheck.languages.js.literals import SPACE, literal_at
from artifactcheck.languages.js.loaders import (
    DYNAMIC_IMPORT,
    LOADERS,
    NEW_URL,
    SCRIPT_ELEMENT,
    STATIC_IMPORT,
    Loader,
    loader_ending,
)
from artifactcheck.languages.js.values import Values
from artifactcheck.languages.jsontext import UNKNOWN
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link, Span
from artifactcheck.model.regexes import end_of, lazy_regex

_CONSTRUCTOR = "(?:(?:Shared)?Worker|Audio|WebSocket|EventSource)"
_NAMESAKE = rf"\b(?:class|function)\s+{_CONSTRUCTOR}\b|\b{_CONSTRUCTOR}\s*=\s*(?:class|function)\b"
_OPENINGS = Search("|".join([*(loader.pattern for loader in LOADERS), _NAMESAKE]))
_AS_STRING = rb"""(?:(?:""|''|``)\s*\+\s*)?"""  # ""+
_WRAPS_URL = lazy_regex(rb"%s(new\s+URL\s*\()" % _AS_STRING)
_SCRIPT_URL = lazy_regex(_AS_STRING + rb"[\w$]+\s*\.\s*meta\s*\.\s*url")  # import.meta.url; SystemJS has e.meta
_MAY_BE_AGAINST_SCRIPT = lazy_regex(rb"(?s).data:|.{0,300}?meta")
_PAGE_URL = lazy_regex(rb"(?:(?:self|window|document)\.)?location\b|document\.baseURI")
_METHOD_PARAMETERS = lazy_regex(rb"[\w$,\s]{0,200}+\)\s*\{")  # of a method that is named `import`: a, b) {
_NEW = lazy_regex(rb"new\s+(\w+)\s*\(")
# webpack's own loads are followed through its runtime: r.p+r.u(e), and the script element that it has time out.
_CHUNK_URL = lazy_regex(
    rb"""(?: \s | /\*[^*]*\*/ | new\ URL\( | [\w$]+\.tu\( ){0,40}    # what may wrap it
    [\w$]+\.p \s* \+ \s* (?: [\w$]+\.u\( | ["'`] )""",
    re.VERBOSE,
)
_IN_CHUNK_LOADER = lazy_regex(rb"""\.setAttribute\(["'`]nonce["'`], ?[\w$]+\.nc\)""")
_ASSIGNED_TO = lazy_regex(rb"([\w$.]+) ?= ?[\w$.]*\Z")  # link = document.
_SETS = rb"""\s*+\.\s*+(?:(\w+)\s*+=(?!=)|setAttribute\(\s*+["'`](\w+)["'`]\s*+,)"""  # .rel =, .setAttribute("rel",
_PATH_OR_URL = lazy_regex(r"\.{0,2}/|(?i:https?|data|blob|file):")  # what is no bare name
_HALF_A_CHARACTER = lazy_regex("[\ud800-\udfff]")
_REACH = 1000  # from an element's creation to the code that sets it up


class Load(NamedTuple):
    """One value that a loader may be given."""

    loader: Loader
    value: object
    start: int  # of the expression
    unchecked_reason: str = ""

    @property
    def url(self) -> str | None:
        """Return the URL, or None if some of it is built at run time."""
        if not isinstance(self.value, Text) or certain(self.value) is UNKNOWN:
            return None
        return _HALF_A_CHARACTER.sub("\ufffd", str(self.value))

    @property
    def evidence(self) -> Span:
        """Return the span of the URL's literals. Of one that starts with a constant, it is that of the last."""
        if not isinstance(self.value, Text) or not self.value.literals:
            return self.start, self.start
        first, last = self.value.literals[0], self.value.literals[-1]
        start = (first if self.start <= first[0] <= last[0] else last)[0] + 1
        return start, max(start, last[1] - 1)  # a lone quote has no inside

    @property
    def is_unset(self) -> bool:
        """True if the URL starts with a variable that has no value."""
        if self.value is UNDEFINED:
            return self.loader.destination == "fetch"
        return isinstance(self.value, Text) and self.value.startswith("undefined/")


@shared
def loads_in(part: Part) -> list[Load]:
    """Return each value that the script gives to a loader, local or remote."""
    return list(_Reader(part).loads())


def links_in_script(part: Part) -> Iterator[Link]:
    """Yield the links that the build must answer. The URL of one that is built at run time is None."""
    for load in loads_in(part):
        loader, url = load.loader, load.url
        if load.is_unset and load.evidence[0] != load.start + 1:
            url = None  # its cause is the variable, and no missing file
        if loader.local == "any" or (loader.local == "static" and is_static_file(url or "")):
            link = loader.link(url, (load.start, load.start) if url is None else load.evidence)
            if url is not None and link.is_module and not _PATH_OR_URL.match(url):
                link = link._replace(against="import map")
            elif loader.local == "static" and link.destination == "unknown" and type_of(url or "") == "image":
                link = link._replace(destination="image")
            yield link._replace(unchecked_reason=load.unchecked_reason)


def fetches_in_script(part: Part) -> Iterator[Link]:
    """Yield each `fetch`, or request like it, whose whole URL is known. A server may answer it, so it is no edge."""
    for load in loads_in(part):
        if load.loader.destination == "fetch" and load.url and not load.is_unset and not load.unchecked_reason:
            yield load.loader.link(load.url, load.evidence)


class _Reader:
    """Reads the loads of one script."""

    def __init__(self, part: Part) -> None:
        self._text, self._script, self._brackets = part.text, part.script, part.brackets
        self._constants = Constants(part.script, part.brackets)
        self._namesakes: set[bytes] = set()  # the words of each `class Worker`
        self._lists: set[int] = set()
        self._wrappers: dict[int, Loader] = {}  # the loader that each `new URL(` is given to, by its end

    def loads(self) -> Iterator[Load]:
        """Yield the loads, in the order of their loaders."""
        text = self._text
        hits = [(loader_ending(text[start:end]), start, end) for start, end in _OPENINGS.spans(text)]
        for declaration in (text[start:end] for loader, start, end in hits if loader is None):
            self._namesakes.update(declaration.replace(b"=", b" ").split())
        for loader, start, end in hits:
            if loader is NEW_URL and not _MAY_BE_AGAINST_SCRIPT.match(text, end):
                continue  # told apart without scanning up to it
            if loader and self._is_loader(loader, start, end):
                yield from self._loads_of(loader, start, end)

    def _is_loader(self, loader: Loader, start: int, end: int) -> bool:
        """False for an opening in a string, a comparison, a method's definition and a script's own class."""
        text = self._text
        if text.endswith((b"$", b"#"), 0, start) and text[start : start + 1].isalpha():
            return False
        if text.startswith(b"==", end - 1) or self._script.region_at(start).kind != "code":
            return False
        is_property = text.endswith(b".", 0, start) and not text.endswith(b"...", 0, start)
        if is_property and loader in (STATIC_IMPORT, DYNAMIC_IMPORT):
            return False
        if text.endswith(b"(", 0, end) and _METHOD_PARAMETERS.match(text, end):
            return False
        constructor = _NEW.match(text, start) if loader is not NEW_URL else None
        return not (constructor and self._is_own_class(constructor[1], start))

    def _is_own_class(self, name: bytes, use: int) -> bool:
        """True if `class Worker` or `function Worker` hides the platform's."""
        return name in self._namesakes and self._constants.scopes.binding(name, use) is not None

    def _loads_of(self, loader: Loader, start: int, end: int) -> Iterator[Load]:
        """Yield the loads of the loader whose opening has this span."""
        if loader is SCRIPT_ELEMENT:
            if not _IN_CHUNK_LOADER.search(self._text, end, end + _REACH // 2):
                yield Load(loader, UNKNOWN, start)
        elif loader is NEW_URL:
            yield from self._against_script(end)
        elif loader.takes == "literal":
            literal = literal_at(self._script, end - 1)
            if literal and literal.is_fixed and not self._text.endswith(b"`", 0, end):  # from`…` is a tagged template
                yield Load(loader, Text.of(literal.text.decode(errors="replace"), (end - 1, literal.end)), end - 1)
        elif loader.takes == "arguments":
            for argument, _ in self._brackets.items(end - 1):
                yield from self._given(loader, argument)
        elif loader.takes == "props":
            if source := Values(self._script, self._brackets).members(end - 1).get("src"):
                yield from self._given(loader, source[0])
        elif loader.takes == "link":
            yield from self._link_element(loader, start, end)
        elif loader.takes == "list":
            yield from self._precached(loader, end)
        else:
            yield from self._given(loader, end)

    @cached_property
    def _uses_caches(self) -> bool:
        """True if the script names the Cache API. Other collections have an `addAll` too."""
        return b"caches" in self._text

    def _precached(self, loader: Loader, start: int) -> Iterator[Load]:
        """Yield the strings of the list that `cache.addAll` is given, unless it was read before."""
        array = self._constants.array_at(start) if self._uses_caches else None
        if array is not None and array not in self._lists:
            self._lists.add(array)
            loads = (load for item, _ in self._brackets.items(array) for load in self._each(loader, item))
            yield from (load for load in loads if isinstance(load.value, Text))

    def _each(self, loader: Loader, start: int) -> list[Load]:
        """Return a load for each value that the expression at `start` can have."""
        start = end_of(SPACE, self._text, start)
        values = alternatives(self._constants.at(start))
        loads = [Load(loader, value, start) for value in values]
        if all(load.is_unset for load in loads):
            return loads
        return [load._replace(value=UNKNOWN) if load.is_unset else load for load in loads]  # that arm may never run

    def _given(self, loader: Loader, start: int) -> Iterator[Load]:
        """Yield the loads of the expression at `start`, which may be a `new URL` with a base."""
        text, start = self._text, end_of(SPACE, self._text, start)
        if _CHUNK_URL.match(text, start):
            return
        wrapper = _WRAPS_URL.match(text, start)
        base = self._base_of(wrapper.end()) if wrapper else None
        if not wrapper or base is None:
            yield from self._each(loader, start)
        elif _SCRIPT_URL.match(text, base):
            self._wrappers[wrapper.end()] = loader
        elif _PAGE_URL.match(text, base):
            yield from self._each(loader._replace(against="page"), wrapper.end())
        elif (loads := self._each(loader, start))[0].value is not UNKNOWN:
            yield from loads
        else:
            for load in self._each(loader, wrapper.end()):
                yield load._replace(unchecked_reason="against a base that is set at run time" if load.url else "")

    def _base_of(self, arguments: int) -> int | None:
        """Return the offset of the second argument of the `new URL(` that ends at `arguments`."""
        comma = self._brackets.expression_end(arguments)
        return end_of(SPACE, self._text, comma + 1) if self._text.startswith(b",", comma) else None

    def _against_script(self, arguments: int) -> Iterator[Load]:
        """Yield the load of `new URL("w.js", import.meta.url)`, unless it names a folder."""
        base = self._base_of(arguments)
        if base is None or not _SCRIPT_URL.match(self._text, base):
            return
        loader = NEW_URL._replace(destination=self._wrappers.get(arguments, NEW_URL).destination)
        for load in self._given(loader, arguments):
            if load.url is None or load.url.startswith("data:") or "." in load.url.rpartition("/")[2].strip("."):
                yield load

    def _link_element(self, loader: Loader, start: int, end: int) -> Iterator[Load]:
        """Yield the `href` of the element from `createElement("link")`, unless its `rel` loads nothing."""
        attributes = self._attributes_set(start, end)
        loads = list(self._given(loader, attributes["href"])) if "href" in attributes else []
        if not any(isinstance(load.value, Text) for load in loads):
            return
        rel = certain(self._constants.at(attributes["rel"])) if "rel" in attributes else UNKNOWN
        if isinstance(rel, str):
            tag = read_tag(b'<link rel="%s" href="//a.example/">' % rel.encode(errors="replace"))
            written = next(iter(tag.links if tag else ()), None)
            if written is None or written.use != "load":
                return
            loader = loader._replace(destination=written.destination)
        yield from (load._replace(loader=loader) for load in loads)

    def _attributes_set(self, start: int, end: int) -> dict[str, int]:
        """Return the offset of each value that the code after an element's creation gives to an attribute of it."""
        text, after = self._text, end_of(SPACE, self._text, end + 1)
        variable = _ASSIGNED_TO.search(self._script.code_before(start, 80))
        if variable is None:  # Object.assign(document.createElement("link"), {…})
            is_merged = text.startswith(b",", end) and text.startswith(b"{", after)
            members = Values(self._script, self._brackets).members(after) if is_merged else {}
            return {key: span[0] for key, span in members.items()}
        name, attributes = re.escape(variable[1]), dict[str, int]()
        # Minifiers set the first one on the assignment itself: (a = create()).rel = "icon"
        uses = re.compile(rb"(?:\A\)|(?<![\w$.])%s)(?:%s|(?<!\))\s*+=(?!=))" % (name, _SETS))
        for use in uses.finditer(text[end : end + _REACH]):
            if not use.lastindex:
                break  # the variable now holds another element
            if self._script.region_at(end + use.start()).kind == "code":
                attributes.setdefault(use[use.lastindex].decode(), end + use.end())
        return attributes

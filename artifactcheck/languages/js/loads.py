"""What a script loads through the platform's own means: `import`, `new Worker`, `new URL` and their like."""

import re
from collections.abc import Iterator

from artifactcheck.files.filetypes import is_static_file
from artifactcheck.languages.js.literals import JoinedString, literal_at
from artifactcheck.languages.js.loaders import (
    DYNAMIC_IMPORT,
    IMPORT_SCRIPTS,
    LOADERS,
    QUOTE,
    STATIC_IMPORT,
    Loader,
    loader_before,
)
from artifactcheck.languages.js.script import Script
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link
from artifactcheck.model.regexes import end_of, lazy_regex

_NEW_URL = Loader(r"\bnew\s+(?:\w+\.)?URL_\(", "unknown", "any", "file")
_SCRIPT_ELEMENT = Loader(rf"\bcreateElement\({QUOTE}script{QUOTE}\)", "script", "any")
_OPENINGS = Search(
    "|".join(
        loader.pattern + (rf"\s*{QUOTE}" if loader.sought == "literal" else "")
        for loader in (*LOADERS, _NEW_URL, _SCRIPT_ELEMENT)
        if loader.sought != "none"
    )
)
_QUOTES = (b'"', b"'", b"`")

_AS_STRING = rb"""(?:(?:""|''|``)\s*\+\s*)?"""  # ""+
_META_URL = rb"\s*,\s*%s[\w$]+\s*\.\s*meta\s*\.\s*url" % _AS_STRING  # , import.meta.url; SystemJS has e.meta
_AGAINST_SCRIPT = lazy_regex(_META_URL)
# a + "b", import.meta.url
_COMPUTED_AGAINST_SCRIPT = lazy_regex(rb"""(?:"[^"]*+"|`[^`]*+`|(?!new URL)[^,;]){1,200}+""" + _META_URL)
# , self.location
_AGAINST_PAGE = lazy_regex(rb"\s*,\s*(?:(?:(?:self|window|document)\.)?location\b|document\.baseURI)")
_WRAPS_URL = lazy_regex(rb"\s*%snew\s+URL\s*\(" % _AS_STRING)
_METHOD_PARAMETERS = lazy_regex(rb"[\w$,\s]{0,200}+\)\s*\{")  # of a method that is named `import`: a, b) {
_ARGUMENT_END = lazy_regex(rb"\s*(?:/\*[^*]*+\*/\s*)?[,)]")  # /* a */ )
_VALUE_END = lazy_regex(rb"\s*(?:[,;:)}\n]|\Z)")
# webpack's own loads are followed through its runtime: r.p+r.u(e), and the script element that it has time out.
_CHUNK_URL = lazy_regex(
    rb"""(?: \s | /\*[^*]*\*/ | new\ URL\( | [\w$]+\.tu\( ){0,40}    # what may wrap it
    [\w$]+\.p \s* \+ \s* (?: [\w$]+\.u\( | ["'`] )""",
    re.VERBOSE,
)
_IN_CHUNK_LOADER = lazy_regex(rb"""\.setAttribute\(["'`]nonce["'`], ?[\w$]+\.nc\)""")
_LOADER_REACH = 400
_COMMA = lazy_regex(rb"\s*,")
_PATH_OR_URL = lazy_regex(r"\.{0,2}/|(?i:https?|data|blob|file):")  # what is no bare name


def links_in_script(script: Script) -> Iterator[Link]:
    text = script.text
    for start, end in _OPENINGS.spans(text):
        opening = b" ".join(text[start:end].split())
        if text.endswith((b"$", b"#"), 0, start):
            continue
        if opening.rstrip(b"( ").endswith(b"URL"):
            yield from _url_against_script(script, start, end)
        elif script.region_at(start).kind != "code":
            continue
        elif opening.startswith(b"createElement"):
            if not _IN_CHUNK_LOADER.search(text, end, end + _LOADER_REACH):
                yield _SCRIPT_ELEMENT.link(None, (start, end))
        elif loader := loader_before(opening.rstrip(b"\"'` ")):
            is_property = text.endswith(b".", 0, start) and not text.endswith(b"...", 0, start)
            if not (is_property and loader in (STATIC_IMPORT, DYNAMIC_IMPORT)):
                yield from _loaded_by(loader, script, end - opening.endswith(_QUOTES))


def _named(loader: Loader, literal: JoinedString) -> Link:
    url = literal.text.decode(errors="replace")
    link = loader.link(url, (literal.start + 1, max(literal.start + 1, literal.end - 1)))  # a lone quote has no inside
    return link._replace(against="import map") if link.is_module and not _PATH_OR_URL.match(url) else link


def _argument(loader: Loader, script: Script, start: int) -> tuple[Link, int]:
    """The link, and where its argument ends if it is a literal."""
    literal = literal_at(script, start)
    if literal and literal.is_fixed and _ARGUMENT_END.match(script.text, literal.end):
        return _named(loader, literal), literal.end
    return loader.link(None, (start, start)), start


def _loaded_by(loader: Loader, script: Script, start: int) -> Iterator[Link]:
    text = script.text
    if loader.sought == "literal":
        yield from _literal_url(loader, script, start)
    elif _METHOD_PARAMETERS.match(text, start) or _CHUNK_URL.match(text, start):
        return
    elif loader is IMPORT_SCRIPTS:
        while True:
            link, end = _argument(loader, script, start)
            yield link
            start = end_of(_COMMA, text, end)
            if start == end or _ARGUMENT_END.match(text, start):
                return
    elif loader is DYNAMIC_IMPORT or not (wrapper := _WRAPS_URL.match(text, start)):
        yield _argument(loader, script, start)[0]
    elif not _COMPUTED_AGAINST_SCRIPT.match(text, wrapper.end()):  # that one is read as a `new URL`
        link, end = _argument(loader, script, wrapper.end())
        is_against_page = link.url is None or _AGAINST_PAGE.match(text, end)
        yield link if is_against_page else link._replace(unchecked_reason="against a base that is set at run time")


def _literal_url(loader: Loader, script: Script, start: int) -> Iterator[Link]:
    text, literal = script.text, literal_at(script, start)
    if not literal:
        return
    if loader is STATIC_IMPORT:
        if literal.is_fixed and not text.startswith(b"`", start):  # from`…` is a tagged template
            yield _named(loader, literal)
        return
    alternative = literal_at(script, literal.end + 1) if text.startswith(b":", literal.end) else None
    for each in filter(None, (literal, alternative)):
        link = _named(loader, each)
        if each.is_fixed and is_static_file(link.url or "") and _VALUE_END.match(text, each.end):
            yield link


def _url_against_script(script: Script, start: int, end: int) -> Iterator[Link]:
    """`new URL("w.js", import.meta.url)`. Most other `new URL` are told apart without scanning up to them."""
    text = script.text
    if text.find(b"meta", end, end + 300) < 0 and not text.startswith(b"data:", end + 1):
        return
    if script.region_at(start).kind != "code":
        return
    link, after = _argument(_NEW_URL, script, end)
    if not (_COMPUTED_AGAINST_SCRIPT if link.url is None else _AGAINST_SCRIPT).match(text, after):
        return
    is_folder = link.url is not None and "." not in link.url.rpartition("/")[2].strip(".")
    if not is_folder or (link.url or "").startswith("data:"):
        collector = loader_before(script.code_before(start, 60))
        yield link._replace(destination=collector.destination) if collector else link

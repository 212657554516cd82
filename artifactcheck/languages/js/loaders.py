"""The ways in which code loads a URL. One table serves both directions: from a loader to its URL, and back."""

from functools import lru_cache
from typing import Literal, NamedTuple

from artifactcheck.languages.search import Searches
from artifactcheck.model.links import Against, Destination, Link, Span, Timing
from artifactcheck.model.regexes import lazy_regex


class Loader(NamedTuple):
    """`opening` is an RE2 pattern for the code up to the URL. In it, `_` stands for optional white space.

    `sought` says which local URLs are looked for: any, even one built at run time; only a literal; or none, since a
    server may answer it.
    """

    opening: str
    destination: Destination
    sought: Literal["any", "literal", "none"]
    against: Against = "page"
    timing: Timing = "lazy"

    @property
    def pattern(self) -> str:
        return self.opening.replace("_", r"\s*")

    def link(self, url: str | None, evidence: Span) -> Link:
        is_module = self in (STATIC_IMPORT, DYNAMIC_IMPORT)
        return Link(url, "load", self.destination, self.timing, self.against, evidence, is_module)


QUOTE = "[\"'`]"
_NEW = r"\bnew\s+(?:\w+\.)?"  # new, new window.
_STRING = r"""(?:"[^"]*"|'[^']*'|`[^`]*`)"""


def _element(names: str) -> str:
    """`jsx("img", {alt: a, src:`, as JSX, MDX and Vue templates are compiled."""
    return rf"\(_{QUOTE}(?:{names}){QUOTE}_,_\{{(?:[^{{}}]*[,\s])?src_:"


STATIC_IMPORT = Loader(r"\b(?:from|import)", "script", "literal", "file", "start")
DYNAMIC_IMPORT = Loader(r"\bimport_(?:\?\._)?\(", "script", "any", "file")
IMPORT_SCRIPTS = Loader(r"\bimportScripts_(?:\?\._)?\(", "script", "any", "file", "start")
LOADERS = (
    STATIC_IMPORT,
    DYNAMIC_IMPORT,
    IMPORT_SCRIPTS,
    Loader(r"\bimportScripts_\([^()]*,", "script", "none"),  # its later arguments
    Loader(rf"{_NEW}Worker_\(", "worker", "any"),
    Loader(rf"{_NEW}SharedWorker_\(", "sharedworker", "any"),
    Loader(r"\bserviceWorker_\??\._register_(?:\?\._)?\(", "serviceworker", "any"),
    Loader(r"[wW]orklet_\??\._addModule_\(", "worklet", "any"),
    Loader(r"\baddModule_(?:\?\._)?\(", "worklet", "none"),
    Loader(rf"{_NEW}Audio_\(", "audio", "literal"),
    Loader(_element("script"), "script", "literal"),
    Loader(_element("img"), "image", "literal"),
    Loader(_element("video|audio|source"), "video", "literal"),
    Loader(_element("iframe"), "iframe", "literal"),
    Loader(rf"(?:\.src|\[{QUOTE}src{QUOTE}\])_=", "unknown", "literal"),
    Loader(r"\.src_=_[\w$.!]+_\?(?:_[\w$.]+_:)?", "unknown", "literal"),  # s.src = dev ? "a" : "b"
    Loader(rf"\.src_=_[\w$.!]+_\?_{_STRING}_:", "unknown", "none"),
    Loader(r"\.srcset_=", "image", "none"),
    Loader(rf"\.setAttribute_\(_{QUOTE}src{QUOTE}_,", "unknown", "literal"),
    Loader(r"(?:\b(?:fetch|sendBeacon)_(?:\?\._)?|\(0,_fetch\)_)\(", "fetch", "none"),
    Loader(rf"{_NEW}(?:WebSocket|EventSource)_\(", "fetch", "none"),
    Loader(rf"\.open_\(_{QUOTE}(?i:get|post|put|patch|delete|head){QUOTE}_,", "fetch", "none"),
)
_TELLTALES = (b"from", b"import", b"new", b"src", b"fetch", b"register", b"addModule", b"sendBeacon", b".open")
_WRAPPER = lazy_regex(rb"(?<=\() ?new (?:URL|Request) ?\(\Z")  # in fetch(new Request(
_PROPERTY_NAMED_LIKE_IMPORT = (b".from", b".import", b"$from", b"$import")
_AT_THE_END = Searches([rf"(?:{loader.pattern})\z" for loader in LOADERS])


@lru_cache(maxsize=1024)
def loader_before(code: bytes) -> Loader | None:
    """The loader that takes the URL which follows `code`. White space in `code` is single spaces."""
    if code.endswith(_PROPERTY_NAMED_LIKE_IMPORT) or not any(word in code for word in _TELLTALES):
        return None
    code = _WRAPPER.sub(b"", code)
    starts = ((span[0], number) for number, span in _AT_THE_END.spans(code))
    return LOADERS[longest[1]] if (longest := min(starts, default=None)) else None

"""The ways in which code loads a URL, each with the tokens that lead up to that URL."""

from functools import lru_cache
from typing import Literal, NamedTuple

from artifactcheck.languages.search import Searches
from artifactcheck.model.links import Against, Destination, Link, Span, Timing


class Loader(NamedTuple):
    """`opening` is an RE2 pattern for the code up to the URL. In it, `_` stands for white space and comments.

    `local` says which local URLs the build must answer: any, even one built at run time; only that of a static file;
    or none, since a server may answer it. `takes` says where the URLs stand after the opening.
    """

    opening: str
    destination: Destination
    local: Literal["any", "static", "none"]
    against: Against = "page"
    timing: Timing = "lazy"
    takes: Literal["value", "literal", "arguments", "list", "props", "link"] = "value"

    @property
    def pattern(self) -> str:
        """Return the opening as a pattern."""
        return self.opening.replace("_", r"(?:\s|/\*[^*]*\*/)*")

    def link(self, url: str | None, evidence: Span) -> Link:
        """Return the link to a URL that this loader is given."""
        is_module = self in (STATIC_IMPORT, DYNAMIC_IMPORT)
        return Link(url, "load", self.destination, self.timing, self.against, evidence, is_module)


QUOTE = "[\"'`]"
_NEW = r"\bnew\s+(?:\w+\.)?"  # new, new window.
_CALL = r"_(?:\?\._)?\("


def _element(names: str, destination: Destination) -> Loader:
    """Return the loader for `jsx("img", {`, as JSX, MDX and Vue templates are compiled."""
    return Loader(rf"\(\s*{QUOTE}(?:{names}){QUOTE}_,_\{{", destination, "static", takes="props")


STATIC_IMPORT = Loader(rf"\b(?:from|import)_{QUOTE}", "script", "any", "file", "start", "literal")
DYNAMIC_IMPORT = Loader(rf"\bimport{_CALL}", "script", "any", "file")
NEW_URL = Loader(rf"{_NEW}URL_\(", "unknown", "any", "file")
SCRIPT_ELEMENT = Loader(rf"\bcreateElement\({QUOTE}script{QUOTE}\)", "script", "any")
LOADERS = (
    STATIC_IMPORT,
    DYNAMIC_IMPORT,
    NEW_URL,
    SCRIPT_ELEMENT,
    Loader(rf"\bimportScripts{_CALL}", "script", "any", "file", "start", "arguments"),
    Loader(rf"{_NEW}Worker_\(", "worker", "any"),
    Loader(rf"{_NEW}SharedWorker_\(", "sharedworker", "any"),
    Loader(rf"\bserviceWorker_\??\._register{_CALL}", "serviceworker", "any"),
    Loader(rf"[wW]orklet_\??\._addModule{_CALL}", "worklet", "any"),
    Loader(rf"\baddModule{_CALL}", "worklet", "none"),
    Loader(rf"{_NEW}Audio_\(", "audio", "static"),
    _element("script", "script"),
    _element("img", "image"),
    _element("video|audio|source", "video"),
    _element("iframe", "iframe"),
    Loader(rf"(?:\.src|\[{QUOTE}src{QUOTE}\])_=", "unknown", "static"),
    Loader(r"\.srcset_=", "image", "none"),
    Loader(rf"\.setAttribute_\(_{QUOTE}src{QUOTE}_,", "unknown", "static"),
    Loader(rf"\bcreateElement\(_{QUOTE}link{QUOTE}_\)", "unknown", "static", takes="link"),
    Loader(r"\.addAll_\(", "document", "any", "file", "precache", "list"),
    Loader(rf"\b(?:fetch|sendBeacon){_CALL}|\(0,_fetch\)_\(", "fetch", "none"),
    Loader(rf"{_NEW}(?:WebSocket|EventSource)_\(", "fetch", "none"),
    Loader(rf"\.open_\(_{QUOTE}(?i:get|post|put|patch|delete|head){QUOTE}_,", "fetch", "none"),
)
_AT_THE_END = Searches([rf"(?:{loader.pattern})\z" for loader in LOADERS])


@lru_cache(maxsize=1024)
def loader_ending(code: bytes) -> Loader | None:
    """Return the loader whose opening `code` ends with; of several, the first in the table."""
    numbers = _AT_THE_END.occurring_in(code)
    return LOADERS[numbers[0]] if numbers else None

"""Strings that read like the path of a file in one of the build's folders, where no such file is.

The code may never ask for it, so each is a warning.
"""

import posixpath
from collections.abc import Iterator

from artifactcheck.files.filetypes import DATA, EXTENSIONS, MEDIA, extension_of
from artifactcheck.graph.bundlers._emitted import emitted, is_whole_string
from artifactcheck.graph.load_graph import Resolved
from artifactcheck.graph.nodes import resolved_links
from artifactcheck.graph.resolver import base_url_of
from artifactcheck.languages.document import Document, Part, shared
from artifactcheck.languages.script_loads import fetches_in_script
from artifactcheck.languages.search import Search
from artifactcheck.languages.urls import folder_url, without_query
from artifactcheck.model.hashes import HASH, unhashed
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Problem
from artifactcheck.rules._links import broken_link
from artifactcheck.site.build_site import BuildSite, Target

_ENDINGS = (*EXTENSIONS["image"], "svg", *EXTENSIONS["font"], *MEDIA, *DATA, "txt", "pdf", "wasm")
# "icons/ship.svg" and "/data/areas.json?v=2" are found from their last slash, which RE2 skips to fast.
_FILE_NAMES = Search(rf"""/[\w@~-][\w@.~% -]*\.(?i:{"|".join(_ENDINGS)})(?:\?[\w=&.-]*)?["'`]""")
_FOLDERS = lazy_regex(rb"/?[\w@.~-]++(?>/[\w@.~-]++)*+")
_SHIP_IT = "ship the file or correct the path; if the code never asks the build for it, add a waiver"


def likely_missing_files(document: Document, site: BuildSite) -> Iterator[Problem]:
    """Yield a warning for each such string or `fetch` in a script, and for each such string in a page's JSON."""
    parts = document.parts if document.page or document.type == "js" else []
    missing = [each for part in parts for each in _missing_in(part, document, site)]
    told = {link.evidence[0] for link, _ in resolved_links(document, site) if link.url} if missing else set()
    for link, target in missing:
        if link.evidence[0] not in told:
            told.add(link.evidence[0])
            lead = "a script fetches {}, which" if link.destination == "fetch" else "a string names {}, which"
            yield broken_link(link, target, site, _SHIP_IT, lead)._replace(is_warning=True)


def _missing_in(part: Part, document: Document, site: BuildSite) -> Iterator[Resolved]:
    for link in fetches_in_script(part) if part.language == "js" else ():
        url = link.url or ""
        if extension_of(without_query(url)) in _ENDINGS and (target := _missing(url, document, site)):
            yield part.placed(link), target
    if part.language in ("js", "json"):
        for span in _paths_in(part.text):
            url = part.text[slice(*span)].decode()
            if (target := _missing(url, document, site)) and _is_a_value(part, span):
                yield part.placed(emitted(url, span)), target


def _paths_in(text: bytes) -> Iterator[Span]:
    """Yield the span of each path that stands between quotes and has a folder."""
    last_quote = 0
    for slash, end in _FILE_NAMES.spans(text):
        start = max(text.rfind(quote, last_quote, slash) for quote in b"\"'`") + 1
        if start and _FOLDERS.fullmatch(text, start, slash):
            yield start, end - 1
        last_quote = end - 1


def _missing(url: str, document: Document, site: BuildSite) -> Target | None:
    """Return where the file would lie, or None if it may be there."""
    bases, folders = [base_url_of(document, site)], site.files.folders
    if not document.page:  # a script's path starts at the site's top, or else at the folder of the bundler's files
        bases = [folder_url(site.base), *([] if url.startswith(".") else bases)]
    targets = (site.resolve_from(base, url) for base in bases)
    target = next((each for each in targets if "/" in each.path and posixpath.dirname(each.path) in folders), None)
    if target is None or target.state != "missing":
        return None
    name = posixpath.basename(target.path)
    tail = "/" + posixpath.normpath(without_query(url)).lstrip("./")  # the code may put a folder before it
    is_elsewhere = any(f"/{path}".endswith(tail) for path in site.files.by_name.get(name, ()))
    return None if is_elsewhere or name in _names_before_hashing(site) else target


@shared
def _names_before_hashing(site: BuildSite) -> set[str]:
    """Return `logo.png` for `logo-DMtK970j.png`. A string with such a name is about the source file."""
    names = (name for name in map(unhashed, site.files.by_name) if HASH in name)
    return {name.replace(f"-{HASH}", "").replace(f".{HASH}", "") for name in names}


def _is_a_value(part: Part, span: Span) -> bool:
    """True for a whole string that is no key and follows no prefix."""
    text, (start, end) = part.text, span
    before = text[max(0, start - 40) : start - 1].rstrip()
    is_key = before.endswith((b"{", b",")) and text.startswith((b":", b"("), end + 1)  # a source file's name
    is_joined = before.endswith((b"+", b"concat("))  # to a prefix that may be another host
    return not is_key and not is_joined and (part.language == "json" or is_whole_string(part.script, span))

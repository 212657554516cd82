"""Finds a base path that no one meant: an unset variable, or a path that Git Bash rewrote."""

from collections.abc import Iterator
from urllib.parse import unquote

from artifactcheck.graph.links import links_in
from artifactcheck.languages.document import Document
from artifactcheck.languages.prefilter import RareSearch
from artifactcheck.languages.urls import without_query
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Problem
from artifactcheck.site.build_site import BuildSite

# Git Bash puts its own folder before an argument that starts with a slash.
_GIT_FOLDER = r"Program(?: |%20)Files(?:(?: |%20)\(x86\))?/Git|Local/Programs/Git|scoop/apps/git|PortableGit|msys64"
_MAY_HAVE_ONE = RareSearch(rf"/undefined/|\bnull/|(?:{_GIT_FOLDER})/")
# A URL that starts with `undefined/`, or has that host, is reported as such.
_FOLDER = lazy_regex(rf"(?:(?<!/)/undefined|(?:\A|/)null|/(?P<git>{_GIT_FOLDER}))(?=/)")
_DEEPEST_BASE = 20
_IN_GIT_BASH = "set MSYS_NO_PATHCONV=1 where the build runs, or put the base in the bundler's config file"
_NO_VALUE = "set the variable that the bundler's base or public path is made from, where the build runs"


def wrong_bases(document: Document, site: BuildSite) -> Iterator[Problem]:
    """Report each wrong prefix under which a page or a sheet asks for the build's own files, once."""
    if not any(document.spans(_MAY_HAVE_ONE)):
        return
    seen = set()
    for url, span in _urls(document):
        folder = _FOLDER.search(url)
        base = folder and _base_of(url, folder.end() + 1, site)
        if not folder or not base or base in seen:
            continue
        seen.add(base)
        if folder["git"]:
            yield Problem(base, f"the base path `{base}` is a Windows path that Git Bash made", _IN_GIT_BASH, span)
        elif not _is_real(folder[0].strip("/"), site):
            yield Problem(base, f"the base path `{base}` was made from a variable that had no value", _NO_VALUE, span)


def _urls(document: Document) -> Iterator[tuple[str, Span]]:
    """Yield the URL of each load, and for a `<base>` that of the page under it."""
    for offset, tag in document.page.tags if document.page else ():
        if tag.name == "base":
            yield from ((f"{link.url}{document.path}", link.moved(offset).evidence) for link in tag.links)
    yield from ((without_query(link.url), link.evidence) for link in links_in(document) if link.url)


def _base_of(url: str, start: int, site: BuildSite) -> str | None:
    """Return the shortest prefix, of `start` characters or more, that leaves the path of a shipped file."""
    for _ in range(_DEEPEST_BASE):
        if site.files.file_for(unquote(url[start:])):
            return unquote(url[:start])
        if not (start := url.find("/", start) + 1):
            break
    return None


def _is_real(name: str, site: BuildSite) -> bool:
    """True if the build has a folder of that name, or the user declared a base with one."""
    is_declared = site.is_declared and f"/{name}/" in site.base
    return is_declared or any(folder.rpartition("/")[2] == name for folder in site.files.folders)

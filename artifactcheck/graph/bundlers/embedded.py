"""Loads in the CSS and the markup that a script holds as strings, as compiled templates and styled components do."""

from collections.abc import Iterator

from artifactcheck.files.filetypes import is_static_file
from artifactcheck.graph.bundlers._emitted import emitted
from artifactcheck.languages.document import Part
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link
from artifactcheck.model.regexes import lazy_regex

# Only from the root: a relative URL depends on the page that takes the string in. `bg-[url(/a.png)]` is a class name.
_URL = r"""\\?["']?/[\w@~-][\w@~./%-]*\.\w+["'\\)?#> ]"""
_IN_CSS, _IN_TAG = r"[^\w\[]url\(", r"<(?:img|video|audio|source)\s(?:[^<>]*\s)?src="
MARKER = f"(?:{_IN_CSS}|{_IN_TAG}){_URL}"  # url(/bg.png), <img alt=a src="/logo.png">
_LOADS = Search(MARKER)
_PATH_AT_END = lazy_regex(rb"""(?<=[(="'])/[\w@~./%-]+(?=.\Z)""")


def links_in(part: Part) -> Iterator[Link]:
    script = part.script
    for start, end in _LOADS.spans(script.text):
        path = _PATH_AT_END.search(script.text, start, end)
        if path and is_static_file(path[0].decode()) and script.region_at(start).kind in ("string", "template"):
            yield emitted(path[0].decode(), path.span(), "page")

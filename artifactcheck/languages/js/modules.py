"""The names that an ES module imports from each file, and those that it may export."""

import re
from typing import NamedTuple

from artifactcheck.model.links import Link
from artifactcheck.model.regexes import lazy_regex

_NAME = rb"[\w$\x80-\xff]++"
_LIST = rb"\{(?P<list>[\w$\x80-\xff,\s]*+)\}"  # {a, b as c}; one with a comment or a string in it is not read
_IMPORT = lazy_regex(
    rb"""(?:import|export) \s*+
    (?: (?P<default>%s) \s*+,?\s*+ )?      # import a, {b} from "
    (?:%s)? \s*+ from \s*+ ["']\Z"""
    % (_NAME, _LIST),
    re.VERBOSE,
)
_DECLARES = rb"(?: \s*+\*\s*+as\s++ | \s++(?:async\s++)?function[\s*]++ | \s++class\s++ )"
_EXPORT = lazy_regex(
    rb"""xport (?<=export)                                      # an x is found faster than an e
               (?: \s*+ %(list)s                                # export {a as b}
               | \s*+ \* \s*+ from \s*+ ["'] (?P<star>)         # export * from "
               | %(declares)s (?P<name>%(name)s)                # export * as a, export function a, export class A
               | \s++ (?P<default>default) \b
               | \s++ (?P<variables>const|let|var) \b
               | \s*+ (?P<unread>[{*]|/[/*]) )                  # export {a as "b"}, or a comment
    """
    % {b"list": _LIST, b"name": _NAME, b"declares": _DECLARES},
    re.VERBOSE,
)
_AFTER_BINDING = rb"[ \t]*+(?:[=,;}\]\r\n/]|\Z)"
_MAY_BE_BOUND = lazy_regex(rb"(?<![\w$\x80-\xff])(%s)(?=%s)" % (_NAME, _AFTER_BINDING))  # a and c in `a=1,{b:c}`
_LONGEST_CLAUSE = 50_000


class Exports(NamedTuple):
    """At least all that a module exports: strings and comments are not told from code, which can only add names."""

    names: frozenset[bytes]
    stars: list[int]  # where the URL of each `export * from` starts


def imported_names(text: bytes, link: Link, after: int) -> list[bytes]:
    """Return the names that a static import asks for. Its statement starts at or after the offset `after`."""
    end = link.evidence[0]
    start = max(after, end - _LONGEST_CLAUSE)
    list_start = text.rfind(b"{", start, end) if b"}" in text[max(start, end - 16) : end] else end
    keyword = text.rfind(b"import", start, list_start)
    keyword = max(keyword, text.rfind(b"export", max(start, keyword), list_start))
    clause = _IMPORT.match(text, keyword, end) if keyword >= 0 else None
    if not clause or text[keyword - 1 : keyword].isalnum():
        return []
    names = [words[0] for item in (clause["list"] or b"").split(b",") if (words := item.split())]
    return [b"default", *names] if clause["default"] else names


def exports_of(text: bytes) -> Exports | None:
    """Return what a module exports, or None if that cannot be told."""
    names: set[bytes] = set()
    stars, has_variables = [], False
    for export in _EXPORT.finditer(text):
        if export["unread"]:
            return None
        if export["list"]:
            names.update(words[-1] for item in export["list"].split(b",") if (words := item.split()))
        elif export["star"] is not None:
            stars.append(export.end())
        elif export["variables"] and not has_variables:
            has_variables = True
            names.update(_MAY_BE_BOUND.findall(text, export.end()))
        elif name := export["name"] or export["default"]:
            names.add(name)
    return Exports(frozenset(names), stars)

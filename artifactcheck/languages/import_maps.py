"""A page's import maps."""

from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.languages.document import Part
from artifactcheck.languages.jsontext import parse_or_unknown, strings_in
from artifactcheck.model.links import Link

EVERYWHERE = ""  # the scope of `imports`


class Mapping(NamedTuple):
    scope: str
    specifier: str
    url: str


def mappings_in(part: Part) -> list[Mapping] | None:
    """Return the entries of an import map. None if it is not JSON, as when a server fills it in."""
    value = parse_or_unknown(part.text)
    if not isinstance(value, dict):
        return None
    scopes = value.get("scopes")
    tables = {EVERYWHERE: value.get("imports"), **(scopes if isinstance(scopes, dict) else {})}
    return [
        Mapping(scope, specifier, url)
        for scope, table in tables.items()
        if isinstance(table, dict)
        for specifier, url in table.items()
        if isinstance(url, str)
    ]


def links_in_import_map(part: Part) -> Iterator[Link]:
    for url, span in strings_in(part.text, (each.url for each in mappings_in(part) or ())):
        if url.startswith(("/", "./", "../", "http")) and not url.endswith("/"):
            yield Link(url, "load", "unknown", "lazy", "file", span)  # it runs only if some script imports it

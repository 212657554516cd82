"""Finds the loads that a bundler writes in a way of its own.

Each module here is one bundler, and is found by itself.
"""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from typing import Protocol, cast

from artifactcheck.languages.document import Document, Part, shared
from artifactcheck.languages.search import Searches
from artifactcheck.model.links import Link

_GENERIC = ("embedded", "hashed_names")  # they come last, since they are the least specific


class Bundler(Protocol):
    """What a bundler's module defines."""

    MARKER: str  # an RE2 pattern that its scripts hold; `links_in` runs only on those

    def links_in(self, part: Part) -> Iterator[Link]: ...


@cache
def _bundlers() -> tuple[list[Bundler], Searches]:
    names = [each.name for each in pkgutil.iter_modules(__path__) if not each.name.startswith("_")]
    names.sort(key=_GENERIC.__contains__)
    bundlers = cast(list[Bundler], [importlib.import_module(f"{__name__}.{name}") for name in names])
    return bundlers, Searches([bundler.MARKER for bundler in bundlers])


@shared
def bundlers_by_part(document: Document) -> dict[Part, list[Bundler]]:
    """Return the bundlers whose marker each script of the document holds."""
    bundlers, markers = _bundlers()
    scripts = (part for part in document.parts if part.language == "js")
    return {part: [bundlers[number] for number in markers.occurring_in(part.text)] for part in scripts}

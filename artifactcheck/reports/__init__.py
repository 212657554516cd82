"""One file for each output format, found by its name: report in, text out.

A format has `render(report)`, `render_all(builds)` for a run of several builds and, for a run with no verdict,
`render_error(error)`. One that shows all that ships sets `NEEDS_SNAPSHOT`, and one that vouches for the bytes also
`NEEDS_DIGESTS`. One that needs a snapshot only to compare it with the previous release's sets `SHOWS_CHANGES`.
"""

import importlib
import pkgutil
from collections.abc import Sequence
from functools import cache
from typing import Protocol, cast

from artifactcheck.model.errors import ArtifactCheckError, suggest
from artifactcheck.model.report import Checked, Report


class Format(Protocol):
    SIGNATURE: str  # a regex for the start of such a report, by which `--output` knows a file that it may replace

    def render(self, report: Report) -> str: ...

    def render_all(self, builds: Sequence[Checked]) -> str: ...

    def render_error(self, error: ArtifactCheckError) -> str: ...


@cache
def format_names() -> list[str]:
    return [each.name for each in pkgutil.iter_modules(__path__) if not each.name.startswith("_")]


def format_named(name: str) -> Format:
    if name.lower() not in format_names():
        raise ArtifactCheckError(f"there is no format `{name}`; {suggest(name, format_names())}")
    return cast(Format, importlib.import_module(f"{__name__}.{name.lower()}"))

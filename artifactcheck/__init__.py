"""Proves what a web app's production build really ships."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from artifactcheck.model import VERSION as __version__
from artifactcheck.model.errors import ArtifactCheckError

if TYPE_CHECKING:
    from artifactcheck.model.report import Finding, Report

__all__ = ["ArtifactCheckError", "Finding", "Report", "__version__", "check"]


def __getattr__(name: str) -> object:
    """Import `Finding` and `Report` on first use, so that the command line can pause the garbage collector first."""
    if name not in ("Finding", "Report"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from artifactcheck.model import report

    return getattr(report, name)


def check(
    dist: str | os.PathLike[str] | None,
    policy: str | os.PathLike[str] | None = None,
    *,
    base: str | None = None,
    mounts: Sequence[str] = (),
    maps: Sequence[str | os.PathLike[str]] | str | os.PathLike[str] = (),
    browser: bool = False,
    screenshots: str | os.PathLike[str] | None = None,
    live: str | None = None,
    headers: Sequence[str] = (),
    select: Sequence[str] = (),
    strict: bool = False,
    allow_stale: bool = False,
    control: str | os.PathLike[str] | None = None,
    previous: str | os.PathLike[str] | None = None,
    jobs: int | None = 1,
) -> "Report":
    """Check the build in `dist` against `policy`, a built-in name or a file. The options are the command line's.

    Raises ArtifactCheckError where the command exits 2.
    """
    from artifactcheck.commands.check import run_check
    from artifactcheck.findings.redaction import Redactor
    from artifactcheck.policy.discovery import find_policy
    from artifactcheck.policy.options import Options

    options = Options(
        base=base,
        mounts=mounts,
        browser=browser,
        screenshots=None if screenshots is None else os.fspath(screenshots),
        maps=[os.fspath(each) for each in ([maps] if isinstance(maps, str | os.PathLike) else maps)],
        live=live,
        headers=headers,
        select=select,
        strict=strict,
        allow_stale=allow_stale,
        control=None if control is None else os.fspath(control),
        previous=None if previous is None else os.fspath(previous),
        jobs=jobs,
    )
    try:
        found, folder = find_policy(dist, policy)
        return run_check(folder, found, options)
    except ArtifactCheckError as error:
        error.args = tuple(Redactor().throughout(error.lines))
        raise

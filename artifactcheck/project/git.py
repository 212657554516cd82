"""Paths as a code host wants them: from the root of the checkout, and of files that exist."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from artifactcheck.files.walk import up_to_git_root
from artifactcheck.model.report import Finding


def workspace_root() -> Path:
    """Return the git root above the working directory. A CI checkout may have no `.git`."""
    here = Path.cwd()
    top = list(up_to_git_root(here))[-1]
    declared = (
        Path(os.path.realpath(name)) for name in map(os.environ.get, ("GITHUB_WORKSPACE", "CI_PROJECT_DIR")) if name
    )
    workspace = next((folder for folder in declared if here.is_relative_to(folder)), None)
    if os.path.lexists(top / ".git") and (workspace is None or top.is_relative_to(workspace)):
        return top
    return workspace or here


def in_workspace(path: Path) -> str:
    """Return the path relative to the checkout's root, or absolute if it lies outside."""
    root, absolute = workspace_root(), Path(os.path.abspath(path))
    return (absolute.relative_to(root) if absolute.is_relative_to(root) else absolute).as_posix()


def file_to_pin_on(preferred: Iterable[Path]) -> str:
    """Return a file on which a code host can show a run with no verdict, which has no place of its own."""
    root = workspace_root()
    usual = (Path("package.json"), root / "package.json", root / "README.md")
    others = (each for folder in (Path(), root) for each in sorted(folder.glob("*")))
    found = next((path for paths in (preferred, usual, others) for path in paths if os.path.isfile(path)), None)
    return in_workspace(found) if found else "."


def with_real_sources(findings: Iterable[Finding], dist: Path) -> Iterator[Finding]:
    """Point each origin at a source file that exists. A map's paths may start at the map, the project or `src`."""

    @cache
    def real(path_from_dist: str, source: str) -> str:
        candidates = (path_from_dist, f"../{source}", f"../src/{source}")
        return next((each for each in candidates if os.path.isfile(os.path.abspath(dist / each))), "")

    for finding in findings:
        if origin := finding.origin:
            yield replace(finding, origin=origin._replace(path_from_dist=real(origin.path_from_dist, origin.source)))
        else:
            yield finding

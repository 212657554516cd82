"""Which policy applies to a build."""

import os
from collections.abc import Iterator
from pathlib import Path

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.shipped import built_in_policies
from artifactcheck.policy.chain import locate
from artifactcheck.policy.faults import name_of
from artifactcheck.policy.loading import load_policy
from artifactcheck.policy.tables import FILE_NAME, Policy

StrPath = str | os.PathLike[str]


def up_to_git_root(start: Path) -> Iterator[Path]:
    for folder in (start, *start.parents):
        yield folder
        if os.path.lexists(folder / ".git"):
            return


def _lies_in(path: Path, dist: StrPath | None) -> bool:
    return dist is not None and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(dist))


def nearest_policy(dist: StrPath | None) -> Path:
    starts = [Path(os.path.abspath(dist)).parent] if dist is not None else []
    for folder in (each for start in (*starts, Path.cwd()) for each in up_to_git_root(start)):
        # A policy that is passed over for its letter case would make a hollow pass.
        if os.access(folder, os.R_OK) and os.path.isdir(folder) and not _lies_in(folder, dist):
            names = [name for name in os.listdir(folder) if name.lower() == FILE_NAME]
            if names:
                return folder / max(names)
    return built_in_policies()["recommended"]


def find_policy(dist: StrPath | None, policy: StrPath | None) -> tuple[Policy, Path | None]:
    """The policy, and the build: `dist`, or else the policy's own."""
    if dist == "":
        raise ArtifactCheckError("the path of the build is empty; is a variable unset?")
    try:
        path = nearest_policy(dist) if policy is None else locate(os.fspath(policy), Path())
    except ValueError as error:
        raise ArtifactCheckError(str(error)) from None
    found = load_policy(path)
    if dist is None and found.dist:
        dist = name_of(Path(os.path.abspath(found.dist)))
    if _lies_in(path, dist) and path not in built_in_policies().values():
        raise ArtifactCheckError(f"the policy {found.name} lies inside the build that it checks; move it out")
    return found, None if dist is None else Path(dist)

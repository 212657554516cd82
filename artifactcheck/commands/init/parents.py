"""The policy that a new one builds on. A new file must not switch off the shared one above it."""

import os
import tomllib
from contextlib import suppress
from pathlib import Path

from artifactcheck.commands.init.npm_project import relative
from artifactcheck.files.walk import up_to_git_root
from artifactcheck.model.built_in import built_in_policies
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.policy.chain import locate
from artifactcheck.policy.discovery import policy_in


def parents_of(path: Path, named: list[str]) -> list[str]:
    """Return the new policy's `extends`: as named, else as today, else the policy above, else `recommended`."""
    if named:
        return [_as_written_in(path, name) for name in named]
    hidden = _nearest_above(path.parent)
    present = _present_parents(path)
    if any(name not in built_in_policies() for name in present):
        return present
    if hidden:
        return [relative(hidden, path.parent)]
    return present or ["recommended"]


def _nearest_above(folder: Path) -> Path | None:
    for each in up_to_git_root(folder):
        if each != folder and (policy := policy_in(each)):
            return policy
    return None


def _as_written_in(path: Path, name: str) -> str:
    try:
        parent = locate(name, path.parent)
    except ValueError as error:
        raise ArtifactCheckError(f"--extends: {error}") from None
    if not os.path.isfile(parent):
        raise ArtifactCheckError(f"--extends: there is no file {name}")
    return name if name in built_in_policies() else relative(parent, path.parent)


def _present_parents(path: Path) -> list[str]:
    """Return the `extends` of the file that `--force` overwrites, without those that do not exist."""
    with suppress(OSError, ValueError):
        names = tomllib.loads(path.read_text("utf-8-sig")).get("extends")
        if isinstance(names, list):
            return [name for name in map(str, names) if os.path.isfile(locate(name, path.parent))]
    return []

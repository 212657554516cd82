"""Which policy applies to a build."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from artifactcheck.files.glob_variants import with_slashes
from artifactcheck.files.walk import up_to_git_root
from artifactcheck.model import limits
from artifactcheck.model.built_in import built_in_policies
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.policy.chain import locate, parsed_lines, read_bytes, read_chain
from artifactcheck.policy.faults import name_of
from artifactcheck.policy.loading import load_policy
from artifactcheck.policy.tables import FILE_NAME, Policy

StrPath = str | os.PathLike[str]

# .artifactcheck.toml, artifact-check.toml, artifactcheck.toml.txt, .artifactcheckrc.
# A bare artifactcheck.json or .txt is more likely a report.
_NEAR_NAME = lazy_regex(r"(?i)\.?artifact[-_]?check(?:rc|\.toml|\.toml\.txt|\.ya?ml)")


def _lies_in(path: Path, dist: StrPath | None) -> bool:
    return dist is not None and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(dist))


def _searched_folders(dist: StrPath | None) -> Iterator[Path]:
    starts = [Path(os.path.abspath(dist)).parent] if dist is not None else []
    return (each for start in (*starts, Path.cwd()) for each in up_to_git_root(start) if not _lies_in(each, dist))


def policy_in(folder: Path) -> Path | None:
    """Return the folder's policy file, in any letter case: passing one over would let a build go unchecked."""
    names = [name for name in _names_in(folder) if name.lower() == FILE_NAME]
    return folder / max(names) if names else None


def nearest_policy(dist: StrPath | None) -> Path:
    return next(filter(None, map(policy_in, _searched_folders(dist))), built_in_policies()["recommended"])


def find_policy(dist: StrPath | None, policy: StrPath | None) -> tuple[Policy, Path | None]:
    """Return the policy and the build's path: `dist`, or else the policy's own."""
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
    build = None if dist is None else Path(dist)
    if policy is None:
        found = found._replace(is_default=path in built_in_policies().values())
        found = found._replace(notes=(*_unapplied_notes(found, _searched_folders(dist), build), *found.notes))
    return found, build


def _names_in(folder: Path) -> list[str]:
    return sorted(os.listdir(folder)) if os.access(folder, os.R_OK) and os.path.isdir(folder) else []


def _unapplied_notes(policy: Policy, folders: Iterable[Path], build: Path | None) -> Iterator[str]:
    """Yield a note for each file in `folders` that looks like a policy and was not applied."""
    applied = set(map(os.path.realpath, policy.files))
    for folder in dict.fromkeys(folders):
        for path in (folder / name for name in _names_in(folder) if "fact" in name.lower()):
            if os.path.realpath(path) in applied or not os.path.isfile(path):
                continue
            if path.name.lower() == FILE_NAME:
                yield f"{name_of(path)} was not applied: {policy.name} comes first, and does not extend it"
            elif _NEAR_NAME.fullmatch(path.name):
                yield f"{name_of(path)} was not read: name it {FILE_NAME}, or pass it with --policy"
    if build and os.path.isfile(build / FILE_NAME):
        yield f"{(build / FILE_NAME).as_posix()} was not read: a policy inside the build would ship with it"


def named_paths(dist: str | None, policy: str | None) -> tuple[list[Path], list[Path]]:
    """Return a policy's files, and the builds that they name, as far as even a faulty policy tells."""
    tables: list[tuple[Path, dict[str, object]]] = []
    with suppress(ValueError, OSError):
        path = nearest_policy(dist or None) if policy is None else locate(policy, Path())
        try:
            tables = [(layer.path, layer.table) for layer in reversed(read_chain(path, []))]
        except ArtifactCheckError:
            lines = read_bytes(path, limits.POLICY_BYTES).decode("utf-8-sig", errors="replace").splitlines()
            tables = [(path, {}), *((path, table) for _, table in parsed_lines(enumerate(lines)))]
    dists = ((file.parent, table.get("dist")) for file, table in tables)
    builds = [folder / with_slashes(name) for folder, name in dists if name and isinstance(name, str)]
    return [file for file, _ in tables], builds

"""When a check ran, for which app and commit, and with which options."""

import os
from collections.abc import Callable, Iterator
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path

from artifactcheck.files.walk import up_to_git_root
from artifactcheck.model.built_in import FOLDER
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.receipt import RunMetadata
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy
from artifactcheck.project.frameworks import json_in

_NO_BEARING_ON_THE_VERDICT = ("jobs", "screenshots", "snapshot", "for_receipt", "reports", "progress")
_SECRET = ("headers",)
_FLAGS = {"mounts": "mount"}
_GIT_STATUS = ("git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no")
_COMMIT_LINE = "# branch.oid "


def run_metadata(build: Path, policy: Policy, options: Options, cleaned: Callable[[str], str]) -> RunMetadata:
    """Describe the run. The project is looked for near the build, then the policy: an archive may lie elsewhere."""
    folders = [Path(os.path.abspath(build)).parent]
    if policy.path.parent not in (FOLDER, *folders):
        folders.append(policy.path.parent)
    app = next(filter(None, map(_app_around, folders)), "")
    in_ci = os.environ.get("GITHUB_SHA") or os.environ.get("CI_COMMIT_SHA") or ""  # a checkout may have no .git
    commit, has_changes = next(filter(None, map(_checkout_around, folders)), (in_ci, False))
    return RunMetadata(_now(), cleaned(app), commit, has_changes, tuple(map(cleaned, _words(options))))


def _now() -> datetime:
    if not (seconds := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.now(UTC).replace(microsecond=0)
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        raise ArtifactCheckError(f"SOURCE_DATE_EPOCH is `{seconds}`; set it to a count of seconds since 1970") from None


def _app_around(start: Path) -> str:
    """Return the name and version in the nearest package.json that has a name."""
    for folder in up_to_git_root(start):
        try:
            manifest = json_in(folder / "package.json")
        except (OSError, ArtifactCheckError):  # the name is only a label, so the run goes on
            continue
        if isinstance(name := manifest.get("name"), str):
            version = manifest.get("version")
            return f"{name} {version}" if isinstance(version, str) else name
    return ""


def _checkout_around(folder: Path) -> tuple[str, bool] | None:
    """Return the commit, and whether a tracked file differs from it."""
    import subprocess

    try:
        status = subprocess.run(_GIT_STATUS, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    lines = status.stdout.decode(errors="replace").splitlines()
    commit = next((line.removeprefix(_COMMIT_LINE) for line in lines if line.startswith(_COMMIT_LINE)), "")
    if not commit.isalnum():  # no repository, or "(initial)"
        return None
    return commit, any(not line.startswith("#") for line in lines)


def _words(options: Options) -> Iterator[str]:
    """Yield the options as command-line words. They are read from the fields, so no new one can be forgotten."""
    for field in fields(options):
        value = getattr(options, field.name)
        if field.name in (*_NO_BEARING_ON_THE_VERDICT, *_SECRET) or not value:
            continue
        flag = "--" + _FLAGS.get(field.name, field.name).replace("_", "-")
        if value is True:
            yield flag
            continue
        values = value if isinstance(value, list | tuple) else [value]
        for each in values:
            yield from (flag, str(each))

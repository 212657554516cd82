"""`verify`: whether a build is, byte for byte, the one that a receipt says passed."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from artifactcheck.files.archives import FOLDER_OR_ARCHIVE, is_archive
from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import type_of
from artifactcheck.files.walk import walk
from artifactcheck.model import Progress
from artifactcheck.model.built_in import FOLDER, built_in_policies
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.hashes import may_be_hashed
from artifactcheck.model.snapshot import Change, Digests, Snapshot
from artifactcheck.model.wording import counted
from artifactcheck.policy.discovery import nearest_policy
from artifactcheck.policy.tables import Policy, Source
from artifactcheck.project.freshness import listed_sources
from artifactcheck.project.git import workspace_root
from artifactcheck.reports._escaping import json_text, safe_line
from artifactcheck.reports.json import VERSION
from artifactcheck.reports.receipt.digests import all_files, digest_of, source_digests
from artifactcheck.reports.receipt.reader import Receipt, StoredSources, read_previous_receipt, read_receipt
from artifactcheck.site.deployment import Live

_ONLY_A_PASS = "only a pass of a whole policy verifies"
_OBJECTIONS = {
    "OK": "",
    "FAILED": f"is of a build that broke its policy; {_ONLY_A_PASS}",
    "PARTIAL": f"is of a partial run, which left rules out; {_ONLY_A_PASS}",
}


class Difference(NamedTuple):
    part: str  # "build" or "sources"
    change: Change
    path: str


class Verification(NamedTuple):
    build: str
    receipt: str
    objection: str  # why the receipt vouches for no build at all
    differences: list[Difference]
    notes: list[str]
    files: int = 0
    sources: int = 0
    passed: str = ""  # which policy, and when

    @property
    def ok(self) -> bool:
        return not self.objection and not self.differences


def verify_build(
    build: Path | Live,
    stored: Path,
    with_sources: bool,
    policy: Policy | None,
    previous: Sequence[Path] = (),
    progress: Progress | None = None,
) -> Verification:
    """Compare a folder, an archive or a live site with a receipt, which must have been made with `policy` if given."""
    build_name, receipt_name = build.url if isinstance(build, Live) else build.as_posix(), stored.as_posix()
    if isinstance(build, Path):
        _require_build(build)
    elif with_sources:
        raise ArtifactCheckError("--sources compares a checkout, so it takes the build's folder and no URL")
    if (receipt := read_receipt(stored)) is None:
        return Verification(build_name, receipt_name, f"is of a run that had no verdict; {_ONLY_A_PASS}", [], [])
    objection = _OBJECTIONS[receipt.verdict] or (_other_policy(receipt, policy) if policy else "")
    passed = f"{receipt.policy.name} at {receipt.made}"
    earlier = [read_previous_receipt(path).files for path in previous]
    if isinstance(build, Live):
        from artifactcheck.commands.verify_site import served_digests

        expected, sent, notes = served_digests(build, receipt.files, progress)
        differences = [Difference("build", *each) for each in Snapshot(sent).changes_since(Snapshot(expected))]
        return Verification(build_name, receipt_name, objection, differences, notes, len(sent), 0, passed)
    files = _files_of(build, receipt.files)
    shipped = Snapshot({path: digest_of(files.folder / files.place_of(path)) for path in files.sizes})
    kept = _kept_files(shipped.digests, receipt.files, earlier)
    differences = [
        Difference("build", "changed" if path in kept else change, path)
        for change, path in shipped.changes_since(receipt.snapshot)
        if not kept.get(path)
    ]
    sources: Digests = {}
    notes = ["only what browsers get was compared, and no server code"] if files.places else []
    if previous:
        notes.append(f"{counted(sum(kept.values()), 'hashed file')} of earlier releases stayed")
    if with_sources and not objection:
        if receipt.sources is None:
            raise ArtifactCheckError(
                f"--sources would compare nothing: {receipt_name} lists no sources",
                "Set build.sources in the policy, and write the receipt where all of them are present.",
            )
        home = _policy_folder(receipt, build, policy.path if policy and policy.path.parent != FOLDER else None)
        sources = _todays_sources(receipt.sources, home, build, stored)
        differences += (
            Difference("sources", *each) for each in Snapshot(sources).changes_since(Snapshot(receipt.sources.files))
        )
        notes += _notes(receipt, receipt.sources, home)
    return Verification(
        build_name, receipt_name, objection, differences, notes, len(shipped.digests), len(sources), passed
    )


def _kept_files(shipped: Digests, expected: Digests, earlier: list[Digests]) -> dict[str, bool]:
    """Return the hashed files that only earlier releases have, each with True if its bytes are still theirs."""
    extra = (path for path in shipped.keys() - expected.keys() if may_be_hashed(path) and type_of(path) != "html")
    digests = {path: {files[path] for files in earlier if path in files} for path in extra}
    return {path: shipped[path] in known for path, known in digests.items() if known}


def _require_build(build: Path) -> None:
    if not os.path.exists(build):
        raise ArtifactCheckError(f"the build {build.as_posix()} does not exist")
    if not build.is_dir() and not is_archive(build):
        advice = "Name the build, then the receipt."
        raise ArtifactCheckError(f"the build {build.as_posix()} is not {FOLDER_OR_ARCHIVE}", advice)


def _other_policy(receipt: Receipt, policy: Policy) -> str:
    """Return the objection if the receipt is of another policy. A built-in one changes, so its name is enough."""
    then = {name if name in built_in_policies() else digest for name, digest in receipt.policy.files.items()}
    now = {path.stem if path.parent == FOLDER else digest for path, digest in policy.digests.items()}
    if then == now:
        return ""
    other = "another version of it" if receipt.policy.name == policy.name else receipt.policy.name
    return f"was not made with the policy {policy.name}, but with {other}; check the build again"


def _files_of(build: Path, expected: Digests) -> BuildFiles:
    files = all_files(build)
    # An archive's single top folder may be a part of the build, as in one that holds only assets/.
    top = f"{files.folder.name}/"
    if files.is_archive and all(path.startswith(top) for path in expected) and expected.keys().isdisjoint(files.sizes):
        files = all_files(build, enter=False)
    elif not expected.keys().isdisjoint(files.places.values()):  # the receipt lists the whole folder, as of an archive
        files = walk(build)
    return files


def _policy_folder(receipt: Receipt, build: Path, named: Path | None) -> Path:
    """Return the folder where the sources' paths start. The checkout may lie elsewhere than the receipt's did."""
    candidates = [named] if named else [workspace_root() / (receipt.policy.path or ""), nearest_policy(build)]
    for path in candidates:
        if os.path.isfile(path) and path.parent != FOLDER:
            return Path(os.path.abspath(path)).parent
    raise ArtifactCheckError(
        f"--sources starts at the policy, and {named.as_posix() if named else receipt.policy.path} is not here",
        "Run it in a checkout of the project, or name the policy's file with -p.",
    )


def _todays_sources(stored: StoredSources, home: Path, build: Path, receipt: Path) -> Digests:
    patterns = [Source(home / each.folder, each.pattern) for each in stored.patterns]
    left_out = [build, receipt, *(home / path for path in stored.left_out)]
    return source_digests(listed_sources(patterns, build).files, left_out, home)


def _notes(receipt: Receipt, sources: StoredSources, home: Path) -> Iterator[str]:
    if not sources.times_compared:
        yield "the check compared no file times, so the build may be older than the sources that the receipt lists"
    for name, digest in receipt.policy.files.items():
        if os.path.isfile(home / name) and digest_of(home / name) != digest:
            yield f"the policy {name} has changed since the check"


def _row(difference: Difference) -> str:
    part, change, path = difference
    return f"{change:7}  {path}" + ("  (source)" if part == "sources" else "")


def _conclusion(result: Verification) -> str:
    if result.objection:
        return f"{result.receipt} {result.objection}"
    parts = [each.part for each in result.differences]
    in_sources = counted(parts.count("sources"), "source")
    if "build" in parts:
        count = counted(parts.count("build"), "file")
        if "sources" in parts:
            count += f" and {in_sources}"
        return f"{result.build} is not the build that passed: it differs from {result.receipt} in {count}"
    if parts:
        return f"{result.build} passed, but today's checkout differs from {result.receipt} in {in_sources}; build again"
    compared = counted(result.files, "file")
    if result.sources:
        compared += f", {counted(result.sources, 'source')}"
    verb = "serves" if "://" in result.build else "is"  # a site may hold further files
    return f"{result.build} {verb} the build that passed {result.passed} ({compared})"


def as_text(result: Verification) -> str:
    lines = [*map(_row, result.differences), *(f"note: {note}" for note in result.notes)]
    verdict = f"artifactcheck: {'OK' if result.ok else 'FAILED'}: {safe_line(_conclusion(result))}"
    return "\n".join([*map(safe_line, lines), verdict]) + "\n"


def as_json(result: Verification) -> str:
    return json_text(
        {
            "version": VERSION,
            "ok": result.ok,
            "dist": result.build,
            "receipt": result.receipt,
            "summary": _conclusion(result),
            "notes": result.notes,
            "differences": [each._asdict() for each in result.differences],
        }
    )


VERIFY_VIEWS = {"text": as_text, "json": as_json}

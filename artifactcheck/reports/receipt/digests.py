"""The hashes of a receipt: of the bytes that were checked, of the policy and of the sources."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.contents import File
from artifactcheck.files.walk import walk
from artifactcheck.model.built_in import FOLDER
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.receipt import ReceiptDigests, Sources
from artifactcheck.model.snapshot import Digests, Snapshot
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy, Source
from artifactcheck.project.frameworks import served_folders
from artifactcheck.project.freshness import listed_sources, would_match
from artifactcheck.project.git import in_workspace

_EVERY_FILE = "Remove each of these: a receipt covers every file, even those that `build.ignore` names."


def all_files(build: Path, enter: bool = True) -> BuildFiles:
    return walk(build, advice=_EVERY_FILE, enter=enter, served=served_folders(build))


def digest_of(path: Path) -> str:
    return File(path.parent, path.name, path.stat().st_size).digest("sha256").hex()


def _seen_from(home: Path, path: Path | str) -> str:
    return Path(os.path.relpath(path, home)).as_posix()


def source_digests(files: Iterable[Path], left_out: Iterable[Path], home: Path) -> Digests:
    apart = {Path(os.path.abspath(path)) for path in left_out}
    kept = (path for path in files if path.is_file() and apart.isdisjoint((path, *path.parents)))
    return dict(sorted((_seen_from(home, path), digest_of(path)) for path in kept))


class _Stamp(NamedTuple):
    size: int
    modified: int
    changed: int  # a tool can set the time of modification back, but not this
    inode: int


def _stamps(files: BuildFiles) -> dict[str, _Stamp]:
    statuses = ((path, os.stat(files.folder / files.place_of(path))) for path in files.sizes)
    return {path: _Stamp(each.st_size, each.st_mtime_ns, each.st_ctime_ns, each.st_ino) for path, each in statuses}


class DigestRecorder:
    """Hashes a build for a receipt, and fails if a file changes meanwhile. Make it before any file is read."""

    def __init__(self, files: BuildFiles, policy: Policy, options: Options) -> None:
        self._files, self._policy = files, policy
        self._home = policy.path.parent
        self._stamps = _stamps(all_files(files.root))
        self._sources = self._read_sources(policy.sources, options)

    def _read_sources(self, sources: list[Source], options: Options) -> Sources | None:
        """Hash the sources. None if some are absent, as they may be for an archive or with --allow-stale."""
        files, unmatched = listed_sources(sources, self._files.root)
        reports = (path for path in options.reports if any(would_match(source, path) for source in sources))
        made = (self._files.root, self._policy.dist, options.control, *reports)
        left_out = [Path(path) for path in made if path]
        if unmatched or not (digests := source_digests(files, left_out, self._home)):
            return None
        return Sources(
            patterns=[(_seen_from(self._home, folder), pattern) for folder, pattern in sources],
            left_out=sorted({_seen_from(self._home, path) for path in left_out}),
            files=digests,
            times_compared=not (options.allow_stale or self._files.is_archive),
        )

    def digests(self, snapshot: Snapshot) -> ReceiptDigests:
        """Return the receipt's hashes. The snapshot's come from the very bytes that the rules scanned."""
        checked = snapshot.digests
        ignored = {path for path in self._stamps if path not in checked and self._files.ships(path)}
        files = checked | {path: digest_of(self._files.folder / self._files.place_of(path)) for path in ignored}
        self._require_unchanged(files)
        policy_files = {self._name_of_policy(path): digest for path, digest in self._policy.digests.items()}
        policy_path = "" if self._home == FOLDER else in_workspace(self._policy.path)
        return ReceiptDigests(
            snapshot._replace(digests=dict(sorted(files.items()))), policy_path, policy_files, self._sources
        )

    def _require_unchanged(self, hashed: Digests) -> None:
        now = _stamps(all_files(self._files.root))
        touched = {path for path, _ in now.items() ^ self._stamps.items()}
        # The walk for the check came before the first stamps were taken.
        came_or_went = now.keys() ^ hashed.keys()
        resized = {path for path, size in self._files.sizes.items() if path in now and now[path].size != size}
        if changed := touched | came_or_went | resized:
            first = self._files.root / self._files.place_of(min(changed))
            raise ArtifactCheckError(
                f"{first.as_posix()} changed while the build was checked",
                "Let the build finish, and check it again.",
            )

    def _name_of_policy(self, path: Path) -> str:
        is_built_in = path.parent == FOLDER
        return path.stem if is_built_in else _seen_from(self._home, path)

"""What a build holds, as plain data: its files and how they load, its outside hosts, packages and findings."""

import hashlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

from artifactcheck.model.links import Use
from artifactcheck.model.packages import Composition, Origin, PackageList

Digests = dict[str, str]  # SHA-256 in hex, by path
Change = Literal["changed", "added", "missing"]


class HostUse(NamedTuple):
    """The URLs that name one host in one way, and the first of them."""

    host: str
    use: Use
    cdn: bool
    places: int
    path: str
    line: int
    column: int
    package: str | None
    origin: Origin | None = None
    contacted: bool | None = None  # by a running page; None if none was opened

    @property
    def first_place(self) -> str:
        return f"{self.path}:{self.line}:{self.column}" if self.line else self.path


class ShippedFile(NamedTuple):
    path: str
    size: int
    gzip_size: int | None
    composition: Composition | None = None  # of a script or a style sheet
    is_code: bool = False  # HTML, JS, CSS or wasm


class Loading(NamedTuple):
    """How browsers load a build, and so what its visitors have and may still ask for."""

    at_start: tuple[tuple[str, int], ...]  # the entry page and what it loads at start, each with its gzip size
    lazy: tuple[str, ...]  # the code and data that an open tab may load later
    reloader: str  # what reloads a tab whose chunk is gone, such as a framework; empty if nothing does
    service_workers: tuple[str, ...]
    code_digests: Digests  # of hashed scripts and sheets without a source map's comment, where that is another digest


class PastFinding(NamedTuple):
    """As much of a finding as tells, a release later, whether it is still there."""

    rule: str
    severity: str
    subject: str
    message: str
    fingerprint: str
    was_observed: bool  # only a browser saw it


class Snapshot(NamedTuple):
    """One build as plain data. A run collects one, and a receipt stores one. What was not collected is empty."""

    digests: Digests
    files: tuple[ShippedFile, ...] = ()
    hosts: tuple[HostUse, ...] = ()
    packages: PackageList | None = None  # None if no source map was read
    notes: tuple[str, ...] = ()
    loading: Loading | None = None
    findings: tuple[PastFinding, ...] | None = None  # one for each cause

    @property
    def digest(self) -> str:
        """Return the SHA-256 of the listing that `sha256sum` prints for the files, in the byte order of their paths."""
        rows = sorted((path.encode(errors="surrogateescape"), each.encode()) for path, each in self.digests.items())
        return hashlib.sha256(b"".join(b"%s  %s\n" % (digest, path) for path, digest in rows)).hexdigest()

    def changes_since(self, earlier: "Snapshot") -> Iterator[tuple[Change, str]]:
        """Yield each path whose bytes differ between the two, in order."""
        for path in sorted(earlier.digests.keys() | self.digests.keys()):
            if path not in self.digests:
                yield "missing", path
            elif path not in earlier.digests:
                yield "added", path
            elif self.digests[path] != earlier.digests[path]:
                yield "changed", path

    def hosts_not_in(self, other: "Snapshot") -> tuple[HostUse, ...]:
        """Return the hosts that `other` lacks, by strongest use. A mention that became a string or a load counts."""
        named = {row.host for row in other.hosts}
        used = {row.host for row in other.hosts if row.use != "mention"}
        rows: dict[str, HostUse] = {}
        for row in self.hosts:
            if row.host not in (named if row.use == "mention" else used):
                rows.setdefault(row.host, row)
        return tuple(rows.values())


class Previous(NamedTuple):
    """The release that `--previous` names."""

    name: str
    snapshot: Snapshot
    passed_rules: tuple[str, ...] = ()  # all that a receipt with no list of findings tells of them
    stale_files: tuple[str, ...] | None = None  # what its service worker goes on serving; None if no browser tried

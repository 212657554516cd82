"""What a build holds, whatever the policy says of it: its files, outside hosts and packages."""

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


class Snapshot(NamedTuple):
    """One build as plain data. A run collects one, and a receipt stores one. What was not collected is empty."""

    digests: Digests
    files: tuple[ShippedFile, ...] = ()
    hosts: tuple[HostUse, ...] = ()
    packages: PackageList | None = None  # None if no source map was read
    notes: tuple[str, ...] = ()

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

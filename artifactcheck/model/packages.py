"""Where built code came from, and which packages a file is made of, as source maps tell."""

from typing import NamedTuple


class Origin(NamedTuple):
    """Where a source map says that built code came from."""

    source: str
    line: int | None
    package: str | None
    path_from_dist: str  # in a report, empty if there is no such file


class Share(NamedTuple):
    """The bytes of one file that come from one copy of a package."""

    name: str
    version: str | None
    folder: str
    bytes: int


class Composition(NamedTuple):
    """What one script or style sheet is made of. Bytes of `code` beyond `shares` and `own` have no mapping."""

    code: int  # its bytes, without the comment that links or holds its map
    has_map: bool = False  # one that could be read
    shares: tuple[Share, ...] = ()
    own: int = 0  # bytes from sources in no package


class ShippedPackage(NamedTuple):
    name: str
    bytes: int
    folders: tuple[str, ...]  # one for each copy
    versions: tuple[str, ...]
    paths: tuple[str, ...]  # the files that hold it, the one with the most first

    @property
    def copies(self) -> int:
        return len(self.folders)


class PackageList(NamedTuple):
    packages: tuple[ShippedPackage, ...]  # the largest first
    code: int
    own: int
    mapped_files: int
    without_map: tuple[str, ...]

    @property
    def unmapped(self) -> int:
        return self.code - self.own - sum(package.bytes for package in self.packages)

"""Where built code came from, and which packages a file is made of, as source maps tell."""

from pathlib import Path
from typing import NamedTuple

ASSET_TYPES = ("font", "image", "svg", "wasm")  # bundlers copy these from a package unchanged


class Origin(NamedTuple):
    """Where a source map says that built code came from."""

    source: str
    line: int | None
    package: str | None
    path_from_dist: str  # in a report, empty if there is no such file


class Copy(NamedTuple):
    """One copy of a package, and what its package.json says."""

    name: str  # as it is published; an alias installs it under another
    folder: str
    version: str | None = None
    license: str | None = None  # as the package writes it
    why_no_license: str = ""
    on_disk: Path | None = None  # None unless it is installed as it was built; no output shows it


class Share(NamedTuple):
    """The bytes of one file that come from one copy of a package."""

    name: str
    folder: str  # as the map writes it, with any `../`
    bytes: int
    copy: Copy
    checksums: dict[str, int]  # of each source's text in the map, by its path in the package


class Composition(NamedTuple):
    """What one script or style sheet is made of. Bytes of `code` beyond `shares` and `own` have no mapping."""

    code: int  # its bytes, without the comment that links or holds its map
    has_map: bool = False  # one that could be read
    shares: tuple[Share, ...] = ()
    own: int = 0  # bytes from sources in no package


class ShippedPackage(NamedTuple):
    name: str
    bytes: int  # of JS and CSS
    installs: tuple[Copy, ...]
    paths: tuple[str, ...]  # the files that hold it, the one with the most code first
    asset_bytes: int = 0  # of fonts, images and wasm

    @property
    def copies(self) -> int:
        return len(self.installs)

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(copy.folder for copy in self.installs)

    @property
    def versions(self) -> tuple[str, ...]:
        """Return the versions that are known."""
        return tuple(sorted({copy.version for copy in self.installs if copy.version}))

    @property
    def license(self) -> str | None:
        """Return the licences of all copies as one expression, or None if one of them is unknown."""
        licenses = sorted({copy.license or "" for copy in self.installs})
        if len(licenses) == 1 or not all(licenses):
            return licenses[0] or None
        return " AND ".join(f"({each})" if " " in each else each for each in licenses)


class PackageList(NamedTuple):
    packages: tuple[ShippedPackage, ...]  # the largest first
    code: int
    own: int
    mapped_files: int
    without_map: tuple[str, ...]

    @property
    def unmapped(self) -> int:
        return self.code - self.own - sum(package.bytes for package in self.packages)

"""The HTML report's picture of the build: a treemap, and tables of its packages and its largest files."""

import heapq
import posixpath

from artifactcheck.model.packages import PackageList, ShippedPackage
from artifactcheck.model.snapshot import Snapshot
from artifactcheck.model.wording import counted, human_size
from artifactcheck.reports.html.markup import Markup, joined, table, tag
from artifactcheck.reports.html.treemap import Box, Tile, file_types, tiles_of

LARGEST_FILES = 8
LARGEST_PACKAGES = 12
MOST_REPEATED = 50

_CANVAS = Box(0, 0, 200, 100)


class WhatShips:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._types = file_types(snapshot.files)
        self._tiles = tiles_of(self._types, _CANVAS)
        self._opened = {tile.name for tile in self._tiles if tile.package}
        packages = snapshot.packages.packages if snapshot.packages else ()
        self._repeated = {package.name for package in packages if package.copies > 1}

    def style(self, scope: str) -> str:
        """Return the tiles' positions, since the page's security policy forbids `style` attributes."""
        rules = []
        for number, (left, top, width, height) in enumerate((tile.box for tile in self._tiles), 1):
            across = f"left: {left / _CANVAS.width:.3%}; width: {width / _CANVAS.width:.3%};"
            down = f"top: {top / _CANVAS.height:.3%}; height: {height / _CANVAS.height:.3%};"
            rules.append(f"{scope} .treemap > :nth-child({number}) {{ {across} {down} }}\n")
        return "".join(rules)

    @property
    def body(self) -> Markup:
        files, packages = self._snapshot.files, self._snapshot.packages
        caption = f"{human_size(sum(each.size for each in self._types))} in {counted(len(files), 'file')}."
        if self._opened:
            caption += " A file with a source map opens into its packages; those that ship twice are hatched."
        legend = [
            tag(f"li.type{index}", tag("b", each.name), f" {human_size(each.size)}, {counted(len(each.files), 'file')}")
            for index, each in enumerate(self._types)
        ]
        largest = heapq.nlargest(LARGEST_FILES, files, key=lambda file: file.size)
        rows = [[tag("code", file.path), human_size(file.size)] for file in largest]
        return joined(
            tag("p.quiet", caption),
            tag("div.treemap", *map(self._tile, self._tiles)),
            tag("ul.legend", *legend),
            _packages(packages) if packages and packages.packages else "",
            table("files", ["Largest files", "Size"], rows),
        )

    def _tile(self, tile: Tile) -> Markup:
        size, classes = human_size(tile.size), f"div.type{tile.type_index}"
        label = tag("span", tag("b", tile.package or posixpath.basename(tile.name)), tag("small", size))
        if not tile.package:
            if tile.name in self._opened:
                classes += ".opened"
            return tag(classes, label, title=f"{tile.name}, {size}")
        title = f"{tile.package} in {tile.name}, {size}"
        if tile.package in self._repeated:
            return tag(f"{classes}.twice.package", label, title=f"{title}, ships twice")
        return tag(f"{classes}.package", label, title=title)


def _packages(listing: PackageList) -> Markup:
    repeated = [each for each in listing.packages[LARGEST_PACKAGES:] if each.copies > 1]
    shown = [*listing.packages[:LARGEST_PACKAGES], *repeated[:MOST_REPEATED]]
    title = "Packages"
    if len(shown) < len(listing.packages):
        title += f": {len(shown)} of {len(listing.packages):,}, the largest and those that ship twice"
    return table("files", [title, "Size"], list(map(_row, shown)))


def _row(package: ShippedPackage) -> list[str]:
    copies = tag("span.badge.warn", f"{package.copies} copies", title=", ".join(package.folders))
    about = " · ".join(filter(None, (", ".join(package.versions), package.license)))
    name = joined(tag("code", package.name), f" {about} ", copies if package.copies > 1 else "")
    return [name, human_size(package.bytes + package.asset_bytes)]

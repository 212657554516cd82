"""Prints the packages of a build as text or JSON."""

from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.findings.redaction import Redactor
from artifactcheck.model.packages import PackageList, ShippedPackage
from artifactcheck.model.wording import clipped, counted, human_size
from artifactcheck.reports._escaping import columns, json_text, safe_line
from artifactcheck.reports.json import VERSION

_BAR = 20  # characters for the largest
_LICENSE_WIDTH = 30


class Listing(NamedTuple):
    """What each format of `packages` is made from."""

    dist: str
    shipped: PackageList  # with secrets masked
    redactor: Redactor  # for what a format reads itself


def package_fields(package: ShippedPackage) -> dict[str, object]:
    return {
        "name": package.name,
        "bytes": package.bytes,
        "copies": package.copies,
        "files": len(package.paths),
        "versions": package.versions,
        "license": package.license,
        "asset_bytes": package.asset_bytes,
        "folders": package.folders,
        "paths": package.paths,
    }


def gaps_in(shipped: PackageList) -> Iterator[str]:
    """Yield a note for each kind of thing that the list does not know."""
    if shipped.without_map:
        yield f"no source map for {counted(len(shipped.without_map), 'file')}, such as {shipped.without_map[0]}"
    copies = [(package.name, copy) for package in shipped.packages for copy in package.installs]
    if names := list(dict.fromkeys(name for name, copy in copies if not copy.version)):
        yield f"no version for {counted(len(names), 'package')}, such as {names[0]}"
    if reasons := {name: copy.why_no_license for name, copy in copies if not copy.license}:
        name, reason = next(iter(reasons.items()))
        yield f"no licence for {counted(len(reasons), 'package')}, such as {name}: {reason}"


def _share(size: int, shipped: PackageList) -> str:
    return f"{size / max(1, shipped.code):.1%}"


def _rows(shipped: PackageList) -> Iterator[list[str]]:
    yield ["package", "licence", "size".rjust(9), "share", "", "in"]
    for package in shipped.packages:
        name = f"{package.name} {', '.join(package.versions)}".strip()
        name += f" ({package.copies} copies)" if package.copies > 1 else ""
        size, share = human_size(package.bytes).rjust(9), _share(package.bytes, shipped).rjust(5)
        bar = "█" * round(_BAR * package.bytes / max(1, shipped.packages[0].bytes))
        files = package.paths[0] if len(package.paths) == 1 else counted(len(package.paths), "file")
        files += f" ({human_size(package.asset_bytes)} of assets)" if package.asset_bytes else ""
        yield [name, clipped(package.license or "?", _LICENSE_WIDTH), size, share, bar, files]


def as_text(listing: Listing) -> str:
    dist, shipped, _ = listing
    lines = [*columns(list(_rows(shipped))), ""] if shipped.packages else []
    for package in shipped.packages:
        if package.copies > 1:
            lines.append(f"{package.name} ships {package.copies} times: {', '.join(package.folders)}")
    lines += (f"note: {gap}" for gap in gaps_in(shipped))
    with_code = sum(package.bytes > 0 for package in shipped.packages)
    sizes = {
        f"in {counted(with_code, 'package')}": shipped.code - shipped.own - shipped.unmapped,
        "of the app's own": shipped.own,
        "with no map": shipped.unmapped,
    }
    parts = ", ".join(f"{human_size(size)} ({_share(size, shipped)}) {what}" for what, size in sizes.items())
    lines.append(f"{dist}: {human_size(shipped.code)} of JS and CSS: {parts}")
    return "".join(f"{safe_line(line)}\n" for line in lines)


def as_json(listing: Listing) -> str:
    dist, shipped, _ = listing
    fields = {
        "version": VERSION,
        "dist": dist,
        "bytes": shipped.code,
        "own": shipped.own,
        "unmapped": shipped.unmapped,
        "without_map": shipped.without_map,
        "packages": list(map(package_fields, shipped.packages)),
        "notes": list(gaps_in(shipped)),
    }
    return json_text(fields)

"""`packages`: the npm packages that a build ships."""

from collections.abc import Iterator

from artifactcheck.model.packages import PackageList, ShippedPackage
from artifactcheck.model.wording import counted, human_size
from artifactcheck.reports._escaping import columns, json_text, safe_line
from artifactcheck.reports.json import VERSION

_BAR = 20  # characters for the largest


def package_fields(package: ShippedPackage) -> dict[str, object]:
    return {
        "name": package.name,
        "bytes": package.bytes,
        "copies": package.copies,
        "files": len(package.paths),
        "versions": package.versions,
        "folders": package.folders,
        "paths": package.paths,
    }


def _share(size: int, listing: PackageList) -> str:
    return f"{size / max(1, listing.code):.1%}"


def _rows(listing: PackageList) -> Iterator[list[str]]:
    yield ["package", "size".rjust(9), "share", "", "in"]
    for package in listing.packages:
        name = f"{package.name} {', '.join(package.versions)}".strip()
        copies = f" ({package.copies} copies)" if package.copies > 1 else ""
        bar = "█" * round(_BAR * package.bytes / listing.packages[0].bytes)
        files = package.paths[0] if len(package.paths) == 1 else counted(len(package.paths), "file")
        yield [name + copies, human_size(package.bytes).rjust(9), _share(package.bytes, listing).rjust(5), bar, files]


def as_text(dist: str, listing: PackageList) -> str:
    lines = [*columns(list(_rows(listing))), ""] if listing.packages else []
    for package in listing.packages:
        if package.copies > 1:
            lines.append(f"{package.name} ships {package.copies} times: {', '.join(package.folders)}")
    if listing.without_map:
        lines.append(
            f"note: no source map for {counted(len(listing.without_map), 'file')}, such as {listing.without_map[0]}"
        )
    sizes = {
        f"in {counted(len(listing.packages), 'package')}": listing.code - listing.own - listing.unmapped,
        "of the app's own": listing.own,
        "with no map": listing.unmapped,
    }
    parts = ", ".join(f"{human_size(size)} ({_share(size, listing)}) {what}" for what, size in sizes.items())
    lines.append(f"{dist}: {human_size(listing.code)} of JS and CSS: {parts}")
    return "".join(f"{safe_line(line)}\n" for line in lines)


def as_json(dist: str, listing: PackageList) -> str:
    fields = {
        "version": VERSION,
        "dist": dist,
        "bytes": listing.code,
        "own": listing.own,
        "unmapped": listing.unmapped,
        "without_map": listing.without_map,
        "packages": list(map(package_fields, listing.packages)),
    }
    return json_text(fields)


PACKAGES_VIEWS = {"text": as_text, "json": as_json}

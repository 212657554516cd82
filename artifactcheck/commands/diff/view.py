"""Prints a comparison of two builds as text, Markdown or JSON."""

from collections.abc import Iterator

from artifactcheck.commands.diff.comparison import Diff, PackageChange, SizeChange
from artifactcheck.commands.hosts import HEADER, host_cells, host_fields
from artifactcheck.commands.packages.listing import package_fields
from artifactcheck.model.packages import ShippedPackage
from artifactcheck.model.wording import counted, human_size, signed_size
from artifactcheck.reports._escaping import columns, json_text, safe_line
from artifactcheck.reports._markdown import inline, table
from artifactcheck.reports.json import VERSION

_SIZE_HEADER = ["file", "raw", "change", "gzip", "change"]
_PACKAGE_HEADER = ["package", "raw", "change", "details"]
_MARKDOWN_ROWS = 100  # for each table, so that the whole fits a pull request's comment


def _size_cells(change: SizeChange) -> list[str]:
    name, old, new = change
    counts = f" ({old.files} → {new.files} files)" if max(old.files, new.files) > 1 else ""
    raw, gzip = signed_size(new.raw - old.raw), signed_size(new.gzip - old.gzip)
    return [name + counts, human_size(new.raw), raw, human_size(new.gzip), gzip]


def _added(package: ShippedPackage) -> str:
    return "; ".join(filter(None, ("added", ", ".join(package.versions), package.license)))


def _package_cells(change: PackageChange) -> list[str]:
    name, old, new = change
    if not new:
        return [name, human_size(0), signed_size(change.growth), "removed"]
    if not old:
        return [name, human_size(new.bytes), signed_size(change.growth), _added(new)]
    details = []
    if old.copies != new.copies:
        details.append(f"{old.copies} → {counted(new.copies, 'copy', 'copies')}")
    if old.versions != new.versions:
        details.append(" → ".join(", ".join(each.versions) or "?" for each in (old, new)))
    if old.license and new.license and old.license != new.license:
        details.append(f"{old.license} → {new.license}")
    return [name, human_size(new.bytes), signed_size(change.growth), "; ".join(details)]


def _closing_lines(diff: Diff) -> Iterator[str]:
    yield from (f"note: {note}" for note in diff.notes)
    if diff.packages and (most := max(diff.packages, key=lambda change: change.growth)).growth > 0:
        yield f"{most.name} grew the most: {signed_size(most.growth)} raw."
    if diff.growth_limit:
        old, new = diff.code.old.gzip, diff.code.new.gzip
        share = f" ({(new - old) / old:+.1%})" if old else ""
        verdict = "over" if diff.has_grown_too_much else "within"
        growth = f"{signed_size(new - old)} gzip{share}"
        yield f"HTML, JS, CSS and wasm: {growth}, {verdict} the limit of {diff.growth_limit}."


def _sections(diff: Diff) -> Iterator[tuple[str, list[str], list[list[str]]]]:
    for title, hosts in (("New hosts", diff.hosts_added), ("Hosts that went", diff.hosts_removed)):
        if hosts:
            yield title, HEADER, list(map(host_cells, hosts))
    if diff.packages:
        yield "Packages", _PACKAGE_HEADER, list(map(_package_cells, diff.packages))
    for title, changes in (
        ("Files added", diff.added),
        ("Files removed", diff.removed),
        ("Files that changed", diff.changed),
        ("Files named by a hash alone, summed by type", diff.unpaired),
    ):
        if changes:
            yield title, _SIZE_HEADER, list(map(_size_cells, changes))


def _summary(diff: Diff) -> str:
    _, raw, raw_change, gzip, gzip_change = _size_cells(diff.total)
    return (
        f"{diff.old} → {diff.new}: {counted(len(diff.hosts_added), 'new host')}, "
        f"{counted(len(diff.added), 'file')} added, {len(diff.removed)} removed, {len(diff.changed)} changed; "
        f"{raw} raw ({raw_change}), {gzip} gzip ({gzip_change})"
    )


def as_text(diff: Diff) -> str:
    lines = []
    for title, header, rows in _sections(diff):
        lines += [f"{title}:", *(f"  {line}" for line in columns([header, *rows])), ""]
    return "\n".join([*lines, *map(safe_line, (*_closing_lines(diff), _summary(diff)))]) + "\n"


def as_markdown(diff: Diff) -> str:
    lines = ["## What changed in the build", "", inline(_summary(diff))]
    for line in _closing_lines(diff):
        lines += ["", inline(line)]
    for title, header, rows in _sections(diff):
        lines += ["", f"### {title}", "", *table(header, [list(map(inline, row)) for row in rows[:_MARKDOWN_ROWS]])]
        if len(rows) > _MARKDOWN_ROWS:
            lines += ["", f"… and {len(rows) - _MARKDOWN_ROWS:,} more, which the text and JSON formats list."]
    return "\n".join(lines) + "\n"


def _size_fields(change: SizeChange) -> dict[str, object]:
    return {"name": change.name, "old": change.old._asdict(), "new": change.new._asdict()}


def as_json(diff: Diff) -> str:
    hosts = {"added": list(map(host_fields, diff.hosts_added)), "removed": list(map(host_fields, diff.hosts_removed))}
    files = {key: list(map(_size_fields, getattr(diff, key))) for key in ("added", "removed", "changed", "unpaired")}
    packages = {
        "added": [_package_fields(each) for each in diff.packages if not each.old],
        "removed": [_package_fields(each) for each in diff.packages if not each.new],
        "changed": [_package_fields(each) for each in diff.packages if each.old and each.new],
    }
    limit = str(diff.growth_limit) if diff.growth_limit else None
    growth = {"old": diff.code.old.gzip, "new": diff.code.new.gzip, "max": limit, "ok": not diff.has_grown_too_much}
    fields = {
        "version": VERSION,
        "old": diff.old,
        "new": diff.new,
        "hosts": hosts,
        "files": files,
        "total": _size_fields(diff.total),
        "packages": packages,
        "growth": growth,
        "notes": diff.notes,
    }
    return json_text(fields)


def _package_fields(change: PackageChange) -> dict[str, object]:
    old, new = (package_fields(each) if each else None for each in (change.old, change.new))
    return {"name": change.name, "change": change.growth, "old": old, "new": new}


DIFF_VIEWS = {"text": as_text, "json": as_json, "markdown": as_markdown}

"""What a reviewer is told of the change since the previous release. None of it is escaped yet."""

from typing import NamedTuple

from artifactcheck.model.packages import ShippedPackage
from artifactcheck.model.report import Report
from artifactcheck.model.snapshot import HostUse, Snapshot
from artifactcheck.model.wording import human_size, signed_size


class Changes(NamedTuple):
    weight: str = ""  # a sentence on what the entry page loads
    hosts: tuple[HostUse, ...] = ()  # the new ones that are more than a mention
    packages: tuple[ShippedPackage, ...] = ()  # the new ones


def changes_of(report: Report) -> Changes:
    new, old = report.snapshot, report.previous and report.previous.snapshot
    if not new or not old or not old.loading:
        return Changes()
    hosts = tuple(row for row in new.hosts_not_in(old) if row.use != "mention")
    return Changes(_weight(old, new), hosts, _new_packages(old, new))


def _weight(old: Snapshot, new: Snapshot) -> str:
    if not (old.loading and new.loading and new.loading.at_start):
        return ""
    sizes = dict(new.loading.at_start)
    total = sum(sizes.values())
    growth = total - sum(size for _, size in old.loading.at_start)
    again = sum(size for path, size in sizes.items() if new.digests.get(path) != old.digests.get(path))
    return (
        f"The entry page loads {human_size(total)} gzip at start ({signed_size(growth) if growth else 'no change'});"
        f" a returning visitor downloads {human_size(again) if again else 'none'} of it again."
    )


def _new_packages(old: Snapshot, new: Snapshot) -> tuple[ShippedPackage, ...]:
    if not old.packages or not new.packages:
        return ()
    known = {package.name for package in old.packages.packages}
    # A package in files that have not changed was there before, even if the old build's maps did not show it.
    changed = {path for _, path in new.changes_since(old)}
    return tuple(each for each in new.packages.packages if each.name not in known and changed.intersection(each.paths))


def about_package(package: ShippedPackage) -> str:
    """Return its versions, its licence and its size, as in `1.9.4, MIT, 12 kB`."""
    size = human_size(package.bytes + package.asset_bytes)
    return ", ".join([*(package.versions or ["version unknown"]), package.license or "licence unknown", size])

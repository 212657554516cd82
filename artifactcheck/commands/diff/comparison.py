"""What changed between two builds, with files paired across their content hashes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from artifactcheck.files.filetypes import extension_of
from artifactcheck.model.hashes import is_nameless, unhashed, unhashed_by_shape
from artifactcheck.model.packages import PackageList, ShippedPackage
from artifactcheck.model.sizes import GrowthLimit
from artifactcheck.model.snapshot import HostUse, ShippedFile, Snapshot

_Groups = dict[str, list[ShippedFile]]


class Weight(NamedTuple):
    files: int
    raw: int
    gzip: int


class SizeChange(NamedTuple):
    name: str
    old: Weight
    new: Weight


class PackageChange(NamedTuple):
    name: str
    old: ShippedPackage | None
    new: ShippedPackage | None

    @property
    def growth(self) -> int:
        return (self.new.bytes if self.new else 0) - (self.old.bytes if self.old else 0)


class Diff(NamedTuple):
    old: str
    new: str
    hosts_added: tuple[HostUse, ...]
    hosts_removed: tuple[HostUse, ...]
    added: tuple[SizeChange, ...]
    removed: tuple[SizeChange, ...]
    changed: tuple[SizeChange, ...]
    unpaired: tuple[SizeChange, ...]  # files named by a hash alone, summed by type
    total: SizeChange
    code: SizeChange  # HTML, JS, CSS and wasm
    packages: tuple[PackageChange, ...]  # the largest change first
    notes: tuple[str, ...]
    growth_limit: GrowthLimit | None

    @property
    def has_grown_too_much(self) -> bool:
        return bool(self.growth_limit and self.growth_limit.is_exceeded(self.code.old.gzip, self.code.new.gzip))


def _weight(files: Sequence[ShippedFile]) -> Weight:
    return Weight(len(files), sum(file.size for file in files), sum(file.gzip_size or 0 for file in files))


def _weight_of_code(snapshot: Snapshot) -> Weight:
    return _weight([file for file in snapshot.files if file.is_code])


def _grouped(snapshot: Snapshot, in_both: set[str]) -> tuple[_Groups, _Groups]:
    """Return the files grouped by their name without its hash, and those named by a hash alone grouped by type."""
    named: _Groups = defaultdict(list)
    nameless: _Groups = defaultdict(list)
    for file in snapshot.files:
        name = unhashed(file.path)
        if file.path in in_both:
            named[file.path].append(file)
        elif is_nameless(name):
            nameless[f"*.{extension_of(name)}".removesuffix(".")].append(file)
        else:
            named[name].append(file)
    return named, nameless


def _names_by_shape(groups: _Groups, others: _Groups) -> dict[str, list[str]]:
    """Group the names that only one build has, ignoring their hashes."""
    by_shape = defaultdict(list)
    for name in sorted(groups.keys() - others.keys()):
        by_shape[unhashed_by_shape(name)].append(name)
    return by_shape


def _pair_by_shape(old: _Groups, new: _Groups) -> None:
    """Pair the leftover names whose hash reads like a word, as `a-Readable.js` with `a-[hash].js`."""
    old_names, new_names = _names_by_shape(old, new), _names_by_shape(new, old)
    for shape in old_names.keys() & new_names.keys():
        has_a_sure_hash = shape in old_names[shape] or shape in new_names[shape]
        if has_a_sure_hash:
            old[shape] = [file for name in old_names[shape] for file in old.pop(name)]
            new[shape] = [file for name in new_names[shape] for file in new.pop(name)]


def _take_surplus(groups: _Groups, others: _Groups) -> _Groups:
    """Remove and return the files that a group has more than its counterpart, choosing the least alike."""
    surplus: _Groups = {}
    for name, files in list(groups.items()):
        counterparts = others.get(name, [])
        is_unmatched_type = name.startswith("*") and not counterparts
        if len(files) <= max(1, len(counterparts)) and not is_unmatched_type:
            continue
        names = {unhashed(each.path) for each in counterparts}
        sizes = {each.size for each in counterparts}
        files.sort(key=lambda file: (unhashed(file.path) not in names, file.size not in sizes))
        surplus |= {file.path: [file] for file in files[len(counterparts) :]}
        del files[len(counterparts) :]
        if not files:
            del groups[name]
    return surplus


def _changes(old: _Groups, new: _Groups) -> list[SizeChange]:
    changes = [
        SizeChange(name, _weight(old.get(name, [])), _weight(new.get(name, []))) for name in old.keys() | new.keys()
    ]
    return sorted(changes, key=lambda change: (-abs(change.new.raw - change.old.raw), change.name))


def _contents(files: list[ShippedFile], snapshot: Snapshot) -> list[str]:
    return sorted(snapshot.digests.get(file.path, file.path) for file in files)


def _package_changes(old: PackageList | None, new: PackageList | None) -> tuple[PackageChange, ...]:
    if not old or not new:
        return ()
    # Only code counts: the old build's font no longer equals an installed file, so an update would look like a new one.
    before = {package.name: package for package in old.packages if package.bytes}
    after = {package.name: package for package in new.packages if package.bytes}
    changes = (PackageChange(name, before.get(name), after.get(name)) for name in before.keys() | after.keys())
    return tuple(sorted(filter(_is_package_changed, changes), key=lambda change: (-abs(change.growth), change.name)))


def _is_package_changed(change: PackageChange) -> bool:
    _, old, new = change
    if not old or not new or (old.bytes, old.copies) != (new.bytes, new.copies):
        return True
    return bool(old.versions and new.versions) and old.versions != new.versions


def _notes(listings: dict[str, PackageList | None]) -> Iterator[str]:
    if any(listings.values()):
        lacking = (name for name, listing in listings.items() if not listing)
        yield from (f"packages were not compared: {name} has no source maps; --maps names a folder" for name in lacking)


def compare(old_name: str, old: Snapshot, new_name: str, new: Snapshot, limit: GrowthLimit | None) -> Diff:
    """Return the hosts, files, sizes and packages that differ between two snapshots."""
    in_both = {file.path for file in old.files} & {file.path for file in new.files}
    old_named, old_nameless = _grouped(old, in_both)
    new_named, new_nameless = _grouped(new, in_both)
    _pair_by_shape(old_named, new_named)
    gone = _take_surplus(old_named, new_named) | _take_surplus(old_nameless, new_nameless)
    arrived = _take_surplus(new_named, old_named)
    changes = _changes(old_named | gone, new_named | arrived)
    paired = old_named.keys() & new_named.keys()
    rewritten = {name for name in paired if _contents(old_named[name], old) != _contents(new_named[name], new)}
    return Diff(
        old=old_name,
        new=new_name,
        hosts_added=new.hosts_not_in(old),
        hosts_removed=old.hosts_not_in(new),
        added=tuple(each for each in changes if not each.old.files),
        removed=tuple(each for each in changes if not each.new.files),
        changed=tuple(each for each in changes if each.name in rewritten),
        unpaired=tuple(_changes(old_nameless, new_nameless)),
        total=SizeChange("total", _weight(old.files), _weight(new.files)),
        code=SizeChange("code", _weight_of_code(old), _weight_of_code(new)),
        packages=_package_changes(old.packages, new.packages),
        notes=tuple(_notes({old_name: old.packages, new_name: new.packages})),
        growth_limit=limit,
    )

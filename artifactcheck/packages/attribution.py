"""Which npm packages ship, in how many copies, and how many bytes of each."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from artifactcheck.languages.document import Document, shared
from artifactcheck.model.errors import LimitError
from artifactcheck.model.packages import ASSET_TYPES, Composition, Copy, PackageList, Share, ShippedPackage
from artifactcheck.packages.map_files import SourceMaps, code_of, map_of
from artifactcheck.packages.source_map import SourceMap
from artifactcheck.packages.sources import PackageFolder, is_generated, package_of, path_in, without_parent_steps
from artifactcheck.site.build_site import BuildSite

MAPPED_TYPES = ("js", "css")


class _Use(NamedTuple):
    """A package's share of the file at `path`."""

    path: str
    share: Share


@shared
def composition_of(document: Document, maps: SourceMaps) -> Composition:
    """Return how many bytes of a script or style sheet come from each package, by its source map."""
    code, source_map = code_of(document), map_of(document, maps)
    try:
        if not source_map or not (sizes := source_map.bytes_by_source(code)):
            return Composition(len(code))
        by_folder: dict[PackageFolder | None, dict[str, int]] = defaultdict(dict)
        for source, size in sizes.items():
            by_folder[package_of(source)][source] = size
        shares = [_share(each, by_folder[each], source_map, document.type, maps.site) for each in by_folder if each]
    except (ValueError, LimitError):
        return Composition(len(code))
    shares.sort(key=lambda share: -share.bytes)
    return Composition(len(code), True, tuple(shares), sum(by_folder[None].values()))


def _share(
    package: PackageFolder, sizes: dict[str, int], source_map: SourceMap, built_type: str, site: BuildSite
) -> Share:
    from artifactcheck.packages.installed import comparable
    from artifactcheck.packages.node_modules import node_modules_of

    texts = {
        path_in(package, source): comparable(source_map.texts[source].encode(errors="replace"))
        for source in sizes
        if source in source_map.texts and not is_generated(source, built_type)
    }
    sources: Mapping[str, bytes | None] = texts or {path_in(package, source): None for source in sizes}
    copy = node_modules_of(site).copy_of(package, site.files.place_of(source_map.path), sources)
    checksums = {path: zlib.crc32(text) for path, text in texts.items()}
    return Share(package.name, package.folder, sum(sizes.values()), copy, checksums)


def package_list(compositions: Mapping[str, Composition]) -> PackageList:
    """Add up the files' compositions, given by path, into one list of packages."""
    uses: dict[str, list[_Use]] = defaultdict(list)
    for path, composition in compositions.items():
        for share in composition.shares:
            uses[share.name].append(_Use(path, share))
    return PackageList(
        _largest_first(map(_package, uses.values())),
        code=sum(each.code for each in compositions.values()),
        own=sum(each.own for each in compositions.values()),
        mapped_files=sum(each.has_map for each in compositions.values()),
        without_map=tuple(path for path, each in compositions.items() if not each.has_map),
    )


def with_assets(listing: PackageList, site: BuildSite, paths: Iterable[str] | None = None) -> PackageList:
    """Add the fonts, images and wasm files of the build, or of `paths`, to the packages that they come from."""
    from artifactcheck.packages.assets import owners_of

    packages = {package.name: package for package in listing.packages}
    with_code = [(package.name, copy) for package in listing.packages for copy in package.installs]
    assets = [path for path in paths or site.files.sizes if site.files.type_of(path) in ASSET_TYPES]
    for path, name, copy in sorted(owners_of(assets, with_code, site), key=lambda owner: owner[0]):
        package = packages.get(name) or ShippedPackage(name, 0, (), ())
        is_listed = any(each.on_disk in (copy.on_disk, None) for each in package.installs)
        packages[name] = package._replace(
            installs=package.installs if is_listed else (*package.installs, copy),
            paths=(*package.paths, path),
            asset_bytes=package.asset_bytes + site.files.sizes[path],
        )
    return listing._replace(packages=_largest_first(packages.values()))


def _largest_first(packages: Iterable[ShippedPackage]) -> tuple[ShippedPackage, ...]:
    return tuple(sorted(packages, key=lambda package: (-package.bytes, package.name)))


def _package(uses: list[_Use]) -> ShippedPackage:
    by_file: Counter[str] = Counter()
    for path, share in uses:
        by_file[path] += share.bytes
    copies = tuple(sorted(_copies(uses), key=lambda copy: copy.folder))
    return ShippedPackage(uses[0].share.name, by_file.total(), copies, tuple(path for path, _ in by_file.most_common()))


def _copies(uses: list[_Use]) -> Iterator[Copy]:
    """Yield each copy of one package. Its version is known only if every file's sources are those installed."""
    alike: dict[object, list[_Use]] = defaultdict(list)
    for use in uses:
        alike[use.share.folder, use.share.copy.on_disk].append(use)
    groups: list[list[list[_Use]]] = []
    for each in alike.values():
        group = next((group for group in groups if all(_is_one_copy(each, other) for other in group)), None)
        if group is None:
            groups.append([each])
        else:
            group.append(each)
    shares = [min((each[0].share for each in group), key=lambda share: bool(share.copy.on_disk)) for group in groups]
    folders = Counter(without_parent_steps(share.folder) for share in shares)
    for share in shares:
        folder = without_parent_steps(share.folder)
        yield share.copy._replace(folder=folder if folders[folder] == 1 else share.folder)


def _is_one_copy(some: list[_Use], others: list[_Use]) -> bool:
    """True if two ways to write a package's folder mean the same one.

    `../node_modules/a` and `../../node_modules/a` do, unless both exist, one map names both, or their texts differ.
    """
    one, other = some[0].share, others[0].share
    if {use.path for use in some} & {use.path for use in others}:
        return False
    if one.copy.on_disk and other.copy.on_disk:
        return one.copy.on_disk == other.copy.on_disk
    if one.folder == other.folder:
        return True
    checksums = {path: checksum for use in some for path, checksum in use.share.checksums.items()}
    theirs = (pair for use in others for pair in use.share.checksums.items())
    is_same_text = all(checksums.get(path, checksum) == checksum for path, checksum in theirs)
    return is_same_text and without_parent_steps(one.folder) == without_parent_steps(other.folder)

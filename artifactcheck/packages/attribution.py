"""Which npm packages ship, and how many bytes of each."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from artifactcheck.languages.document import Document, shared
from artifactcheck.model.packages import Composition, PackageList, Share, ShippedPackage
from artifactcheck.packages.map_files import SourceMaps, code_of, map_of
from artifactcheck.packages.sources import Installed, package_of, without_parent_steps

MAPPED_TYPES = ("js", "css")


@shared
def composition_of(document: Document, maps: SourceMaps) -> Composition:
    """Return how many bytes of a script or style sheet come from each package, by its source map."""
    code, source_map = code_of(document), map_of(document, maps)
    try:
        sizes = source_map.bytes_by_source(code) if source_map else None
    except ValueError:
        sizes = None
    if not sizes:
        return Composition(len(code))
    by_copy: Counter[Installed | None] = Counter()
    for source, size in sizes.items():
        by_copy[package_of(source)] += size
    shares = (Share(*copy, size) for copy, size in by_copy.most_common() if copy)
    return Composition(len(code), True, tuple(shares), by_copy[None])


def package_list(compositions: Mapping[str, Composition]) -> PackageList:
    """Add up the files' compositions, given by path, into one list of packages."""
    shares: dict[str, list[tuple[str, Share]]] = defaultdict(list)
    for path, composition in compositions.items():
        for share in composition.shares:
            shares[share.name].append((path, share))
    packages = sorted(map(_package, shares.values()), key=lambda package: (-package.bytes, package.name))
    return PackageList(
        tuple(packages),
        code=sum(each.code for each in compositions.values()),
        own=sum(each.own for each in compositions.values()),
        mapped_files=sum(each.has_map for each in compositions.values()),
        without_map=tuple(path for path, each in compositions.items() if not each.has_map),
    )


def _package(shares: list[tuple[str, Share]]) -> ShippedPackage:
    by_file: Counter[str] = Counter()
    for path, share in shares:
        by_file[path] += share.bytes
    versions = sorted({share.version for _, share in shares if share.version})
    paths = tuple(path for path, _ in by_file.most_common())
    return ShippedPackage(shares[0][1].name, by_file.total(), _folders(shares), tuple(versions), paths)


def _folders(shares: list[tuple[str, Share]]) -> tuple[str, ...]:
    """Return one folder for each copy of a package.

    `../node_modules/a` and `../../node_modules/a` are two copies only if maps in one folder name both.
    """
    variants: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for path, share in shares:
        variants[without_parent_steps(share.folder)][path.rpartition("/")[0]].add(share.folder)
    folders: list[str] = []
    for folder, by_map_folder in variants.items():
        most = max(by_map_folder.values(), key=len)
        folders += most if len(most) > 1 else [folder]
    return tuple(sorted(folders))

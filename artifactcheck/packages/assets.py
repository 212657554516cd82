"""Finds the package that a font, an image or a wasm file was copied from. No source map tells that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from artifactcheck.files.filetypes import EXTENSIONS
from artifactcheck.model.packages import ASSET_TYPES, Copy
from artifactcheck.packages.installed import InstalledPackage
from artifactcheck.packages.node_modules import NodeModules, node_modules_of
from artifactcheck.site.build_site import BuildSite

_ENDINGS = tuple(f".{extension}" for name in ASSET_TYPES for extension in EXTENSIONS[name])

_Named = tuple[str, InstalledPackage]


def _dependencies(of: InstalledPackage, installed: NodeModules, *keys: str) -> Iterator[_Named]:
    for name in of.dependencies(*keys):
        if package := installed.dependency(name, of):
            yield name, package


def _candidates(with_code: list[_Named], installed: NodeModules) -> Iterator[_Named]:
    """Yield the packages that an asset may come from, the likeliest first.

    Those are the ones whose code ships, and what they, the project and its workspace packages depend on.
    """
    yield from with_code
    own = list(filter(None, map(installed.at, installed.projects)))
    for key in ("dependencies", "devDependencies"):
        for project in own:
            for name, package in _dependencies(project, installed, key):
                if "node_modules" in package.folder.parts:
                    yield name, package
                elif package not in own:
                    own.append(package)
    for _, package in with_code:
        named = _dependencies(package, installed, "dependencies")
        yield from ((name, each) for name, each in named if "node_modules" in each.folder.parts)


def _copied_from(package: InstalledPackage, by_size: dict[int, list[str]], site: BuildSite) -> Iterator[str]:
    """Yield the build's files that equal one of the package's, and take them out of `by_size`."""
    for file in package.files(_ENDINGS):
        if alike := by_size.get(file.stat().st_size):
            content = package.read(file.path)
            for path in [path for path in alike if content and site.open(path).raw == content]:
                alike.remove(path)
                yield path


def _folder_of(package: InstalledPackage) -> str:
    steps = package.folder.parts
    return "/".join(steps[steps.index("node_modules") :])


def owners_of(
    paths: Iterable[str], with_code: Iterable[tuple[str, Copy]], site: BuildSite
) -> Iterator[tuple[str, str, Copy]]:
    """Yield each asset that equals a dependency's file, with that package's name and copy."""
    installed, by_size = node_modules_of(site), defaultdict(list)
    for path in paths:
        by_size[site.files.sizes[path]].append(path)
    known = {each: (name, copy) for name, copy in with_code if copy.on_disk and (each := installed.at(copy.on_disk))}
    seen = set()
    for name, package in _candidates([(name, each) for each, (name, _) in known.items()], installed):
        if not any(by_size.values()):
            return
        if package not in seen:
            seen.add(package)
            for path in _copied_from(package, by_size, site):
                yield path, *(known.get(package) or (name, package.as_copy(name, _folder_of(package))))

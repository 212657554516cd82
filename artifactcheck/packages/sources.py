"""What the name of a source in a map says: its path, and the npm package that it belongs to."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import unquote

from artifactcheck.files.filetypes import extension_of
from artifactcheck.model.packages import Origin
from artifactcheck.model.regexes import lazy_regex

BUNDLER_PREFIX = lazy_regex(
    r"""webpack://(?:@[^/]*/)?[^/]*/        # webpack://app/, webpack://@scope/app/
    | [a-z-]+:/+(?:\[project\]/)?         # turbopack:///[project]/, file:///
    """,
    re.VERBOSE,
)
# The last node_modules counts: a/node_modules/b/node_modules/@c/d/
_PACKAGE = lazy_regex(r"(?P<folder>(?:.*/)?node_modules/(?P<name>(?:@[^/]+/)?[^/.][^/]*))/", re.DOTALL)
# Yarn's pnpm mode has no folder of the package's name: node_modules/.store/@scope-a-npm-1.2.3-0a1b2c3d4e/package/
_IN_YARN_STORE = lazy_regex(
    r"""(?P<folder> (?:.*/)? node_modules/\.store/
        (?P<name> [^/]+? ) - (?: npm-\d[^/]*? | virtual | patch ) -[0-9a-f]+ /package ) /""",
    re.VERBOSE,
)
# That folder has a dash for the scope's slash. The scope is taken to end at the first dash, but for these.
_SCOPE = lazy_regex(
    r"""\A( @ (?: (?:radix|floating|chakra|material|base|ark)-ui | react-(?:aria|stately|types|spring|three|dnd|pdf)
    | aws-(?:sdk|amplify|crypto) | sentry-internal | monaco-editor | vue-flow | dnd-kit | ant-design | rc-component
    | element-plus | zag-js | date-io | remix-run | module-federation | [^-]+ ) ) -""",
    re.VERBOSE,
)
_VERSION = lazy_regex(
    r"""(?: /\.(?:pnpm|bun|deno)/@?[^/@]+@ (?P<at> \d[^/_(+]* )      # .pnpm/@scope+a@1.2.3_react@19.0.0
          | -npm- (?P<dashed> \d[^/]*? ) -[0-9a-f]{10}\b )          # .yarn/cache/a-npm-1.2.3-0a1b2c3d4e-5f6a.zip
    [^/]* / (?: package | node_modules/(?:@[^/]+/)?[^/]+ ) \Z""",
    re.VERBOSE,
)
_LANGUAGES = {"js": ("js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"), "css": ("css", "scss", "sass", "less")}
_WEBPACK_SUFFIX = lazy_regex(r"[0-9a-f]{4}")  # a.js?5f3a tells apart two modules with one name


class PackageFolder(NamedTuple):
    """The folder of a package, as a map names it."""

    name: str
    version: str | None  # where the path has it
    folder: str  # as the map writes it, with any `../`
    from_project: bool  # the folder counts from the project, not from the map


def _path_of(source: str) -> tuple[str, bool]:
    """Return a source's path, and whether it had a bundler's prefix. A webpack loader before a `!` is dropped."""
    written = unquote(source).replace("\\", "/")
    prefix = BUNDLER_PREFIX.match(written)
    path = written[prefix.end() if prefix else 0 :].rpartition("!")[2].partition("?")[0]
    return posixpath.normpath(path), bool(prefix)


def without_parent_steps(path: str) -> str:
    return re.sub(r"\A(?:\.\./|/)+", "", path)


def package_of(source: str) -> PackageFolder | None:
    """Return the package that a source lies in, or None for the app's own code."""
    if "node_modules" not in source:
        return None
    path, has_prefix = _path_of(source)
    if path.startswith("ignored|"):  # webpack's empty stub, named after the folder that asked for it
        return None
    if found := _PACKAGE.match(path):
        name = found["name"]
    elif found := _IN_YARN_STORE.match(path):
        name = _SCOPE.sub(r"\1/", found["name"])
    else:
        return None
    version = _VERSION.search("/" + found["folder"])
    return PackageFolder(name, version["at"] or version["dashed"] if version else None, found["folder"], has_prefix)


def path_in(package: PackageFolder, source: str) -> str:
    """Return the path of a source inside its package."""
    return _path_of(source)[0][len(package.folder) + 1 :]


def is_generated(source: str, built_type: str) -> bool:
    """True if a map's text of this source may be a bundler's own, as for `a.js?commonjs-proxy` or CSS in a script."""
    path, _, query = source.rpartition("!")[2].partition("?")
    return extension_of(path) not in _LANGUAGES[built_type] or bool(query and not _WEBPACK_SUFFIX.fullmatch(query))


def origin_of(source: str, map_path: str) -> Origin:
    """Return the `Origin`, without a line, of a source in the map at `map_path`."""
    path, has_prefix = _path_of(source)
    # A bundler's own scheme starts at the project, which is taken to be the folder above the build.
    folder = ".." if has_prefix or path.startswith("/") else posixpath.dirname(map_path)
    package, from_dist = package_of(source), posixpath.normpath(posixpath.join(folder, path.lstrip("/")))
    return Origin(without_parent_steps(path), None, package.name if package else None, from_dist)

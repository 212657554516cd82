"""Patterns for the sources of a source map, whose paths start at another folder in each bundler."""

import re
from collections.abc import Iterator, Sequence

from artifactcheck.files.globs import Patterns
from artifactcheck.model.packages import Origin
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.packages.source_map import SourceMap
from artifactcheck.packages.sources import BUNDLER_PREFIX

_PACKAGES = "node_modules/"
_WAY_UP = lazy_regex(r"(?:\.\.?[/\\])*")  # ../../
_ALIAS_OF_SRC = lazy_regex(r"\A[@~]/")  # @/mocks/
_ABSOLUTE = lazy_regex(r"[/\\]|[A-Za-z]:[/\\]|file:")  # /home/a, C:\a or file:///a


def _from_the_project(pattern: str) -> str:
    """Strip `webpack://app/` and `../` from a pattern, as from a module's name, and turn `@/` into `src/`."""
    written = pattern.removeprefix("!")
    prefix = BUNDLER_PREFIX.match(written)
    path = written[prefix.end() :] if prefix else written
    path = _WAY_UP.sub("", path, count=1)
    path = _ALIAS_OF_SRC.sub("src/", path)
    if path == written or not path:
        return pattern
    negation = pattern.removesuffix(written)
    anchor = "/" if "/" in path.rstrip("/") else ""
    return negation + anchor + path


def _names(source: str, is_absolute: bool, roots: set[str]) -> Iterator[str]:
    """Yield the source's path from each folder that a pattern may start at. A package's `src/` is not the app's."""
    yield source
    own, packages, inside = source.partition(_PACKAGES)
    if packages:
        in_package = inside.rpartition(_PACKAGES)[2]
        yield from (packages + inside, packages + in_package)
        if in_package.startswith("@"):
            yield in_package
    elif is_absolute:
        root = min((root for root in roots if own.startswith(root)), key=len, default="")
        yield from (source[slash.end() :] for slash in re.finditer("/", source) if slash.end() >= len(root))


class ModulePatterns:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._written = patterns
        self._patterns = Patterns(map(_from_the_project, patterns))

    def matches_in(self, source_map: SourceMap) -> Iterator[tuple[Origin, str]]:
        """Yield each module that is selected, with its pattern."""
        modules = source_map.modules_by_source
        roots = {module.source.partition(_PACKAGES)[0] for module in modules.values() if module.package} - {""}
        for written, module in modules.items():
            names = set(_names(module.source, bool(_ABSOLUTE.match(written)), roots))
            last = max(next(self._patterns.matching(name), -1) for name in names)
            if last >= 0 and not self._written[last].startswith("!"):
                yield module, self._written[last]

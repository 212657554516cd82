"""What the npm package around a build tells `init`."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from artifactcheck.commands.init.docs_sites import DocsSite, docs_site_of
from artifactcheck.files.contents import as_text, text_in
from artifactcheck.files.walk import up_to_git_root
from artifactcheck.languages import jsontext
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.policy.tables import Source
from artifactcheck.project.freshness import source_files

_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_BUNDLERS = "vite webpack rspack rsbuild rollup rolldown postcss tailwind babel"
_FRAMEWORKS = "next nuxt svelte astro vue craco remix react-router"
_CONFIGURATION = (
    *(f"{tool}.config.*" for tool in f"{_BUNDLERS} {_FRAMEWORKS}".split()),
    *"webpack.prod.* angular.json ngsw-config.json tsconfig*.json .parcelrc .babelrc .browserslistrc".split(),
)
_SOURCES = ("src/", "app/", "pages/", "components/", "lib/", "public/", "static/", "index.html")


def relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()


def _manifest(folder: Path) -> dict[str, object]:
    path = folder / "package.json"
    try:
        manifest = jsontext.parse(as_text(path.read_bytes())) if path.is_file() else {}
    except ValueError as error:
        raise ArtifactCheckError(f"{relative(path, Path())} is not JSON: {error}") from None
    return manifest if isinstance(manifest, dict) else {}


def _scripts(folder: Path) -> dict[str, str]:
    scripts = _manifest(folder).get("scripts")
    return {name: str(command) for name, command in scripts.items()} if isinstance(scripts, dict) else {}


def _matching(docs: DocsSite, dist: Path, start: Path) -> Iterator[str]:
    """Yield those patterns of a docs site that match a file, relative to `start`."""
    for pattern in docs.sources:
        path = relative(docs.folder / pattern.lstrip("!"), start)
        # A pattern with no slash would match at any depth.
        path = f"{path}/" if pattern.endswith("/") else path if "/" in path else f"./{path}"
        if any(source_files(Source(start, path), dist)) or pattern.startswith("!"):
            yield "!" * pattern.startswith("!") + path


def _holds_a_file(path: Path) -> bool:
    return path.is_file() or any(each.is_file() for each in path.rglob("*"))


def _lock_files(folder: Path) -> list[str]:
    return [name for name in _LOCK_FILES if (folder / name).is_file()]


def _manager(folder: Path) -> str:
    """Return the package manager's name. A workspace's packages use that of its root."""
    for each in up_to_git_root(folder):
        declared = str(_manifest(each).get("packageManager")).partition("@")[0]
        if declared in _LOCK_FILES.values():
            return declared
        if locks := _lock_files(each):
            return _LOCK_FILES[locks[0]]
    return "npm"


class NpmProject(NamedTuple):
    folder: Path
    manager: str | None  # None if no script makes the build
    script: str = "build"  # the name of that script
    docs: DocsSite | None = None

    @classmethod
    def around(cls, dist: Path) -> "NpmProject":
        """Return the nearest package above the build with a `build` script, or with one that builds its docs site."""
        docs = docs_site_of(dist)
        for folder in up_to_git_root(dist.parent):
            for name, command in _scripts(folder).items():
                if re.search(docs.in_script, command) if docs else name == "build":
                    return cls(folder, _manager(folder), name, docs)
        return cls(docs.folder if docs else dist.parent, None, docs=docs)

    def build_script(self) -> str:
        return _scripts(self.folder)[self.script].strip() if self.manager else ""

    def command(self, start: Path) -> str:
        if self.manager:
            build = f"{self.manager} run {shlex.quote(self.script)}"
        elif self.docs:
            build = self.docs.command
        else:
            return ""
        return build if self.folder == start else f"cd {shlex.quote(relative(self.folder, start))} && {build}"

    def sources(self, dist: Path, start: Path) -> list[str]:
        """Return the patterns for `build.sources`, relative to `start`."""
        patterns = list(_matching(self.docs, dist, start)) if self.docs else []
        if self.docs and not self.docs.shows_the_app:
            return patterns
        for name in _SOURCES:
            path = self.folder / name
            if not dist.is_relative_to(path) and _holds_a_file(path):
                slash = "/" if name.endswith("/") else ""
                patterns.append(relative(path, start) + slash)
        return [*patterns, *self._settings(start)]

    def _settings(self, start: Path) -> Iterator[str]:
        """Yield one pattern for each folder's config files, so that one which only some machines have is optional."""
        for folder in up_to_git_root(self.folder):
            locks = _lock_files(folder)
            names = self._own_settings() if folder == self.folder else locks
            if names:
                choices = "{" + ",".join(names) + "}" if len(names) > 1 else names[0]
                yield f"{relative(folder, start)}/{choices}"
            if locks or not self.manager:  # only a workspace's lock file lies further up
                return

    def _own_settings(self) -> list[str]:
        names = [name for name in _CONFIGURATION if any(self.folder.glob(name))] + _lock_files(self.folder)
        if names or any(each.suffix != ".local" for each in self.folder.glob(".env*")):
            names.append(".env*")
        return names

    def dotenv_text(self) -> str:
        return "\n".join(map(text_in, sorted(self.folder.glob(".env*"))))

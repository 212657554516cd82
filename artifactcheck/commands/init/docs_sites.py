"""Tells which generator made a docs site, and what it was made from."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from artifactcheck.files.contents import text_in
from artifactcheck.files.walk import up_to_git_root

_HUGO_CONFIGS = ("hugo.toml", "hugo.yaml", "hugo.yml", "hugo.json", "config/_default/")
_HUGO_SOURCES = ("content/", "layouts/", "static/", "assets/", "data/", "i18n/", "themes/", "config/")


class DocsSite(NamedTuple):
    folder: Path  # where the command runs and the sources' paths start
    command: str
    sources: list[str]  # patterns, of which some may match nothing
    in_script: str  # a regex for the npm script that builds it
    shows_the_app: bool = False  # so the app's own sources count too


def _setting(config: str, key: str, default: str) -> str:
    """Return the folder that a line of mkdocs.yml names."""
    found = re.search(rf"""^ *{key}: *["']?([^"'#\s]+)""", config, re.MULTILINE)
    return found[1].rstrip("/") if found else default


def _mkdocs(folder: Path, dist: Path) -> Iterator[DocsSite]:
    for path in folder.glob("mkdocs.y*ml"):
        config = text_in(path)
        if Path(os.path.abspath(folder / _setting(config, "site_dir", "site"))) == dist:
            folders = _setting(config, "docs_dir", "docs"), _setting(config, "custom_dir", "overrides")
            yield DocsSite(folder, "mkdocs build", [*(f"{each}/" for each in folders), path.name], r"\bmkdocs build\b")


def _sphinx(folder: Path, dist: Path) -> Iterator[DocsSite]:
    if not (dist / ".buildinfo").exists() and dist.name != "html":
        return
    output = dist.relative_to(folder)
    for start in (".", "source", "docs", "docs/source"):
        if (folder / start / "conf.py").is_file():
            names = ("**/*.{rst,md,ipynb}", "_static/", "_templates/", "conf.py")
            # Other builders write beside the site, and copy sources there.
            sources = [*(f"{start}/{name}" for name in names), f"!{output.parts[0]}/"]
            yield DocsSite(folder, f"sphinx-build {start} {output.as_posix()}", sources, r"\bsphinx-build\b")


def _hugo(folder: Path, dist: Path) -> Iterator[DocsSite]:
    is_hugo = any((folder / name).exists() for name in (*_HUGO_CONFIGS, ".hugo_build.lock"))
    if is_hugo and dist == folder / "public":
        configs = [name for name in _HUGO_CONFIGS if not name.endswith("/")]
        yield DocsSite(folder, "hugo", [*_HUGO_SOURCES, *configs, "config.toml", "config.yaml"], r"\bhugo\b(?! serve)")


def _vitepress(folder: Path, dist: Path) -> Iterator[DocsSite]:
    if dist.parent == folder / ".vitepress":
        sources = ["**/*.md", "public/", ".vitepress/config.*", ".vitepress/config/", ".vitepress/theme/"]
        yield DocsSite(folder, "npx vitepress build", sources, r"\bvitepress build\b")


def _storybook(folder: Path, dist: Path) -> Iterator[DocsSite]:
    if (folder / ".storybook").is_dir() and (dist / "iframe.html").is_file():
        script = r"\b(?:storybook build|build-storybook)\b"
        yield DocsSite(folder, "npx storybook build", [".storybook/", "stories/"], script, shows_the_app=True)


def docs_site_of(dist: Path) -> DocsSite | None:
    """Return the docs site whose output is the absolute path `dist`, or None for any other build."""
    generators = (_vitepress, _storybook, _mkdocs, _hugo, _sphinx)
    sites = (site for folder in up_to_git_root(dist.parent) for each in generators for site in each(folder, dist))
    return next(sites, None)

"""Finds and opens a build. One that is missing, empty or really a project gets no verdict."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from artifactcheck.files.archives import FOLDER_OR_ARCHIVE, folder_of
from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import HEADERS, REDIRECTS
from artifactcheck.files.walk import up_to_git_root, walk
from artifactcheck.graph.inference import site_for
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.wording import counted
from artifactcheck.packages.map_files import SAME_BUILD, SourceMaps, folders_in_use, map_of_another_build
from artifactcheck.packages.outside_maps import OutsideMaps
from artifactcheck.policy.faults import name_of
from artifactcheck.policy.tables import Policy
from artifactcheck.project.frameworks import client_folders, is_only_a_step, json_in, served_folders, serving_of
from artifactcheck.project.server_routes import routes_of
from artifactcheck.rules._base import Build
from artifactcheck.site.deployment import base_of

_USUAL_FOLDERS = ("dist", "build", "out", ".output/public", "_site", ".next")
# Sphinx, VitePress, Storybook, and WXT for each browser.
_FURTHER_FOLDERS = ("_build/html", ".vitepress/dist", "storybook-static", ".output/*-mv[23]")
# Hugo, Zola, Hexo and Gatsby write `public`. For most other tools it holds sources.
_WRITES_PUBLIC = ("hugo.*", ".hugo_build.lock", "config.toml", "config/_default", "scaffolds", "gatsby-config.*")
_DEEPEST_PACKAGE = 3  # packages/group/name


def _builds_of(project: Path) -> list[Path]:
    """Return the builds in the project's usual output folders. A link to one, as Nuxt's `dist`, counts once."""
    outputs = [project / name for name in _USUAL_FOLDERS if os.path.isdir(project / name)]
    builds = [each for output in outputs if not is_only_a_step(output) for each in client_folders(output) or [output]]
    return list({os.path.realpath(build): build for build in builds}.values())


def _further_builds_of(project: Path) -> list[Path]:
    """Return the docs sites, component galleries and browser extensions that are built in `project`."""
    builds = [folder for pattern in _FURTHER_FOLDERS for folder in sorted(project.glob(f"{pattern}/"))]
    writes_public = any(any(project.glob(pattern)) for pattern in _WRITES_PUBLIC)
    sites = [project / "site", project / "public"] if writes_public else [project / "site"]
    return builds + [site for site in sites if os.path.isfile(site / "index.html") and not is_package(site)]


def _children(folder: Path) -> list[Path]:
    return [each for each in sorted(folder.glob("[!.]*/")) if each.name not in ("node_modules", *_USUAL_FOLDERS)]


def builds_under(project: Path) -> list[Path]:
    """Return the builds of `project`, or else its docs sites, the builds one folder down and those of a workspace."""
    if own := _builds_of(project):
        return own
    folders = level = _children(project)
    for _ in range(_DEEPEST_PACKAGE - 1):
        level = [child for folder in level if not is_package(folder) for child in _children(folder)]
        folders = folders + list(filter(is_package, level))
    below = [build for folder in sorted(folders) for build in _builds_of(folder) or _further_builds_of(folder)]
    return [*_further_builds_of(project), *below]


def is_package(folder: Path) -> bool:
    return os.path.exists(folder / "package.json")


def _is_workspace_root(folder: Path) -> bool:
    return "workspaces" in json_in(folder / "package.json") or os.path.exists(folder / "pnpm-workspace.yaml")


def signs_of_a_project(folder: Path) -> str:
    """Return what shows that the folder is a project, or "" for a build, which may hold a package.json too."""
    if not is_package(folder) or served_folders(folder):
        return ""
    if os.path.exists(folder / "node_modules"):
        return "package.json and node_modules"
    absolute = Path(os.path.abspath(folder))
    if absolute.name in _USUAL_FOLDERS:
        return ""
    # A site may ship a package.json, and keep its scripts in a `build` folder that has no page.
    has_page = os.path.exists(folder / "index.html")
    outputs = [each for each in _builds_of(folder) if not has_page or os.path.exists(each / "index.html")]
    if _is_workspace_root(folder) and not has_page:
        return "package.json and workspaces"
    scripts = json_in(folder / "package.json").get("scripts")
    is_built = isinstance(scripts, dict) and "build" in scripts
    if outputs and (is_built or any(map(_is_workspace_root, up_to_git_root(absolute)))):
        return "package.json and an output folder"
    return "a build script and src" if is_built and os.path.isdir(folder / "src") else ""


def build_advice(policy: Policy) -> str:
    return f"Build first: {policy.command}" if policy.command else "Build first, for example with `npm run build`."


def _suggestion(project: Path) -> list[str]:
    return [f"Did you mean `artifactcheck {folder.as_posix()}`?" for folder in builds_under(project)[:10]]


def list_build(folder: Path | None, policy: Policy, role: str = "the build") -> BuildFiles:
    """List the build's files, or raise if it is missing, empty or really a project."""
    if folder is None:
        raise ArtifactCheckError("name the folder to check, or set `dist` in the policy", *_suggestion(Path()))
    name = f"{role} {folder.as_posix()}"
    advice = build_advice(policy) if role == "the build" else "Build it first."
    if not os.path.exists(folder):
        others = _suggestion(Path()) if role == "the build" else []
        raise ArtifactCheckError(f"{name} does not exist", advice, *others)
    if not (files := folder_of(folder)).is_dir():
        raise ArtifactCheckError(f"{name} is not {FOLDER_OR_ARCHIVE}", "Name the folder that the build writes.", advice)
    if signs := signs_of_a_project(files):
        message = f"{folder.as_posix()} is a project, not its build: it has {signs}"
        raise ArtifactCheckError(
            message, *_suggestion(folder) or [f"{advice} Then name its dist, build or out folder."]
        )
    if folder.name == "src" and is_package(folder.parent):
        raise ArtifactCheckError(
            f"{folder.as_posix()} holds a project's sources, not its build", *_suggestion(folder.parent) or [advice]
        )
    build_files = walk(folder, policy.ignore, served=served_folders(folder))
    if not any(size and build_files.type_of(path) in ("html", "js", "css") for path, size in build_files.sizes.items()):
        unless = ", apart from what `build.ignore` leaves out" if build_files.ignored else ""
        raise ArtifactCheckError(f"{name} holds no HTML, JS or CSS{unless}", advice)
    return build_files


def ignored_note(files: BuildFiles) -> Iterator[str]:
    if files.ignored:
        yield f"`build.ignore` left out {counted(len(files.ignored), 'file')}"


def served_build(files: BuildFiles, policy: Policy) -> Build:
    """Return the build under the policy's base and mounts, else its framework's, else those that its page shows."""
    is_declared = policy.base is not None or policy.mounts
    base, mounts = (policy.base, policy.mounts) if is_declared else serving_of(files.root)
    deployment = policy.deployment
    if deployment.urls and not (base or "").startswith(base_of(deployment.urls[0])):
        base = base_of(deployment.urls[0])
    if deployment.host == "netlify" or files.ships(REDIRECTS) or files.ships(HEADERS):
        from artifactcheck.project.hosting import netlify_toml_of

        deployment = deployment._replace(netlify_toml=netlify_toml_of(files.root))
    site = site_for(files, base, mounts, routes_of(files.root), deployment)
    return Build(site, SourceMaps(site), [page.path for page in policy.browser.pages])


def attach_outside_maps(builds: Sequence[Build], policy: Policy) -> None:
    """Give the builds the policy's folders of source maps. Each folder must belong to one of them."""
    if not policy.maps:
        return
    folders = [Path(name_of(Path(os.path.abspath(folder)))) for folder in policy.maps]
    for build in builds:
        build.maps.outside = OutsideMaps(folders, build.files)
    in_use = {folder for build in builds for folder in folders_in_use(build.maps)}
    names = " or ".join(build.files.root.as_posix() for build in builds)
    if stray := next((folder for folder in folders if folder not in in_use), None):
        raise ArtifactCheckError(f"{stray.as_posix()} holds no source maps of {names}", SAME_BUILD)
    if len(builds) == 1 and (pair := map_of_another_build(builds[0].maps)):
        message = f"the maps are of another build: {names} has {pair[0]}, and they have {pair[1]}"
        raise ArtifactCheckError(message, SAME_BUILD)

"""What a project's own files say of its host and its address."""

import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from artifactcheck.files.contents import text_in
from artifactcheck.files.walk import up_to_git_root
from artifactcheck.project.frameworks import json_in
from artifactcheck.site.deployment import HostName, checked_url


def _toml_in(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return tomllib.loads(text_in(path))
    return {}


def _nearest(name: str, build: Path) -> Path | None:
    paths = (folder / name for folder in up_to_git_root(Path(os.path.abspath(build))))
    return next(filter(os.path.isfile, paths), None)


def _is_the_build(written: Path, build: Path) -> bool:
    return os.path.realpath(written) == os.path.realpath(build)


def netlify_toml_of(build: Path) -> Path | None:
    """Return the nearest netlify.toml, unless it publishes another folder."""
    if (path := _nearest("netlify.toml", build)) is None:
        return None
    table = _toml_in(path).get("build")
    if not isinstance(table, dict) or "publish" not in table or build.is_file():
        return path
    base, published = (str(table.get(key, "")).lstrip("/") for key in ("base", "publish"))
    # In a workspace, an app's own file writes the path from the repository's root.
    starts = (path.parent / base, *up_to_git_root(path.parent))
    return path if any(_is_the_build(start / published, build) for start in starts) else None


def _is_on_cloudflare_pages(build: Path) -> bool:
    """True if wrangler's file names the build for Pages. Without that key it describes a Worker, which differs."""
    for name, read in (("wrangler.toml", _toml_in), ("wrangler.json", json_in)):
        if (path := _nearest(name, build)) and (folder := read(path).get("pages_build_output_dir")):
            return _is_the_build(path.parent / str(folder), build)
    return False


def hosting_of(build: Path, package: Path) -> tuple[HostName | None, str]:
    """Return the host, if just one is named, and the site's address or "". `package` is the npm package's folder."""
    domain = next(iter(text_in(build / "CNAME").split()), "")
    homepage = str(json_in(package / "package.json").get("homepage", ""))
    is_repository = any(f"//{name}/" in homepage for name in ("github.com", "gitlab.com", "bitbucket.org"))
    url = ""
    with suppress(ValueError):
        url = checked_url(f"https://{domain}/" if domain else "" if is_repository else homepage)
    signs: dict[HostName, object] = {
        "netlify": netlify_toml_of(build),
        "cloudflare-pages": _is_on_cloudflare_pages(build),
        "github-pages": domain or ".github.io/" in url,
    }
    named = [name for name, sign in signs.items() if sign]
    return named[0] if len(named) == 1 else None, url

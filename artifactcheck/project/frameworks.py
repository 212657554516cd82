"""Finds the folder that browsers get in the output of a framework that also writes a server."""

import os
from collections.abc import Iterator
from pathlib import Path

from artifactcheck.files.contents import as_text
from artifactcheck.languages import jsontext

_PAGES = ("index.html", "index.csr.html")  # the second is Angular's, when a server renders the first
_SPHINX_BUILDERS = {"html", "doctrees", "doctest", "epub", "gettext", "latex", "linkcheck", "man"}


def json_in(path: Path) -> dict[str, object]:
    """Return the JSON object in the file, or {} if there is none."""
    value = jsontext.parse_or_unknown(as_text(path.read_bytes())) if os.path.isfile(path) else None
    return value if isinstance(value, dict) else {}


def _has(folder: Path, *names: str) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _shown_names(folder: Path) -> list[str]:
    return [path.name for path in folder.glob("[!.]*")]


def client_folders(output: Path) -> list[Path]:
    """Return the folders that browsers get, or [] if they get all of `output`, as when it has a page at its top."""
    if _has(output, *_PAGES):
        return []
    if _has(output, "BUILD_ID") and _has(output, "static"):  # Next
        return [output / "static"]
    if _has(output, "nitro.json") and _has(output, "public"):  # Nuxt
        return [output / "public"]
    if _has(output, "html/.buildinfo", "html/index.html") and set(_shown_names(output)) <= _SPHINX_BUILDERS:
        return [output / "html"]
    # SvelteKit, React Router and Astro
    if os.path.isdir(output / "client") and (_has(output, "server", "handler.js") or len(_shown_names(output)) == 1):
        return [output / "client"]
    # Angular: dist/browser, or dist/APP/browser for each app
    candidates = (output / "browser", *sorted(output.glob("*/browser")))
    return [folder for folder in candidates if _is_angular_client(folder)]


def _is_angular_client(folder: Path) -> bool:
    is_beside_its_parts = _has(folder.parent, "server", "3rdpartylicenses.txt", "prerendered-routes.json")
    return os.path.isdir(folder) and not _has(folder.parent, *_PAGES) and (is_beside_its_parts or _has(folder, *_PAGES))


def _is_next_static(folder: Path) -> bool:
    return folder.name == "static" and _has(folder.parent, "BUILD_ID")


def serving_of(folder: Path) -> tuple[str | None, list[str]]:
    """Return the base path and mounts from the framework's own files. Next's `static` has no page to show them."""
    folder = Path(os.path.abspath(folder))
    if not _is_next_static(folder):
        return None, []
    config = json_in(folder.parent / "required-server-files.json").get("config")
    settings = config if isinstance(config, dict) else {}
    base, assets = (f"{str(settings.get(key) or '').rstrip('/')}/_next/static/" for key in ("basePath", "assetPrefix"))
    return base, [assets] if settings.get("assetPrefix") and assets != base else []


def is_only_a_step(output: Path) -> bool:
    """True for the `.next` that Next still writes with `output: "export"`. What ships then is `out`."""
    return _has(output, "export-detail.json")


def folder_notes(folder: Path) -> Iterator[str]:
    for client in client_folders(folder):
        yield f"browsers get only {client.as_posix()}: check that folder, since the rest is for the server or the build"

"""Finds the folders that browsers get in the output of a framework that also writes a server."""

import os
from collections.abc import Iterator
from pathlib import Path

from artifactcheck.files.contents import as_text
from artifactcheck.files.walk import ServedFolder
from artifactcheck.languages import jsontext
from artifactcheck.model.wording import VerboseNote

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


def is_next(output: Path) -> bool:
    return _has(output, "BUILD_ID") and _has(output, "static", "server") and not _has(output, *_PAGES)


def is_sveltekit(output: Path) -> bool:
    """True for the output of SvelteKit's `adapter-node`."""
    return _has(output, "handler.js") and os.path.isdir(output / "client") and not _has(output, *_PAGES)


def _next_settings(output: Path) -> dict[str, object]:
    config = json_in(output / "required-server-files.json").get("config")
    return config if isinstance(config, dict) else {}


def served_folders(output: Path) -> list[ServedFolder]:
    """Return the folders that a framework's server joins into one site, or [] if `output` is no such build."""
    folders = []
    if is_next(output):
        depth = len(Path(str(_next_settings(output).get("distDir") or ".next")).parts)
        folders = [
            ServedFolder("static/", "_next/static/"),
            ServedFolder("server/app/", ending=".html"),
            ServedFolder("server/app/", ending=".body", drops_ending=True),
            ServedFolder("server/pages/", ending=".html"),
            ServedFolder("../" * depth + "public/"),
        ]
    elif is_sveltekit(output):
        folders = [ServedFolder("client/"), ServedFolder("prerendered/")]
    return [folder for folder in folders if os.path.isdir(output / folder.place)]


def client_folders(output: Path) -> list[Path]:
    """Return the folders to check in place of `output`. [] if it is itself the build, as with a page at its top."""
    if _has(output, *_PAGES) or is_next(output):
        return []
    if is_sveltekit(output):
        return [] if _has(output, "prerendered") else [output / "client"]
    if _has(output, "nitro.json") and _has(output, "public"):  # Nuxt
        return [output / "public"]
    if _has(output, "html/.buildinfo", "html/index.html") and set(_shown_names(output)) <= _SPHINX_BUILDERS:
        return [output / "html"]
    # React Router and Astro
    if os.path.isdir(output / "client") and (_has(output, "server") or len(_shown_names(output)) == 1):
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
    """Return the base path and mounts from Next's own settings. A build of another kind has None and []."""
    folder = Path(os.path.abspath(folder))
    if is_next(folder):
        settings, inside = _next_settings(folder), "/"
    elif _is_next_static(folder):
        settings, inside = _next_settings(folder.parent), "/_next/static/"
    else:
        return None, []
    base, assets = (str(settings.get(key) or "").rstrip("/") + inside for key in ("basePath", "assetPrefix"))
    return base, [assets] if settings.get("assetPrefix") and assets != base else []


def is_only_a_step(output: Path) -> bool:
    """True for the `.next` that Next still writes with `output: "export"`. What ships then is `out`."""
    return _has(output, "export-detail.json")


def folder_notes(folder: Path) -> Iterator[str]:
    if served := dict.fromkeys(each.place for each in served_folders(folder)):
        yield VerboseNote(f"only what browsers get was checked, and no server code: it comes from {', '.join(served)}")
        return
    for client in client_folders(folder):
        yield f"browsers get only {client.as_posix()}: check that folder, since the rest is for the server or the build"

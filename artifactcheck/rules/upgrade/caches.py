"""Hashed names that are used again for other bytes."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import COMPANIONS
from artifactcheck.model.hashes import is_hashed, is_nameless, unhashed
from artifactcheck.model.snapshot import Snapshot
from artifactcheck.packages.map_files import code_digest, map_file
from artifactcheck.rules._base import Build, Problem

_CODE = ("js", "css", "wasm")
_NEXT_PAGE_DATA = "/__next."  # cart/__next.cart.__PAGE__.txt
_RENAME = "make the hash cover the final bytes (`[contenthash]` in webpack), and change no file after the bundler"


def has_changed(path: str, old: Snapshot, build: Build) -> bool:
    """True if the file is new, or has other bytes than it had."""
    return build.site.digest_of(path, "sha256").hex() != old.digests.get(path)


def _has_hashed_name(path: str) -> bool:
    return is_hashed(posixpath.basename(path))


def _is_cached_by_name(path: str, files: BuildFiles) -> bool:
    """True unless it is a page or a page's data, whose name holds an id, or only goes with another file."""
    served = files.compressed_only.get(path, path)
    is_of_a_page = files.ships(posixpath.splitext(served)[0] + ".html") or _NEXT_PAGE_DATA in f"/{path}"
    return not (is_of_a_page or files.type_of(path) == "html" or served.endswith(COMPANIONS))


def _are_mostly_hashed(paths: list[str]) -> bool:
    return 2 * sum(map(_has_hashed_name, paths)) > len(paths)


def _is_named_by_a_bundler(path: str, neighbours: list[str], build: Build) -> bool:
    """True for code that a hashed file loads, or that is loaded and lies among hashed code."""
    type_of, referrers = build.files.type_of, build.graph.referrers_of(path)
    if type_of(path) not in _CODE and not is_nameless(unhashed(path)):
        return False
    code = [each for each in neighbours if type_of(each) in _CODE]
    return any(map(_has_hashed_name, referrers)) or (bool(referrers) and _are_mostly_hashed(code))


def reused_names(kept: list[str], old: Snapshot, build: Build) -> Iterator[Problem]:
    files = build.files
    hashed = (path for path in kept if _has_hashed_name(path) and _is_cached_by_name(path, files))
    changed = [path for path in hashed if has_changed(path, old, build)]
    by_folder = defaultdict(list)
    for path in files.sizes if changed else ():
        if _is_cached_by_name(path, files):
            by_folder[posixpath.dirname(path)].append(path)
    mostly_hashed = {folder for folder, paths in by_folder.items() if _are_mostly_hashed(paths)}
    for path in changed:
        folder, document = posixpath.dirname(path), build.site.open(path)
        old_code = old.loading.code_digests.get(path) if old.loading else None
        if document.type in ("js", "css") and code_digest(document) == (old_code or old.digests[path]):
            continue
        message = f"{path} has the same name as in the previous release, but other bytes"
        if not old.loading and (f"{path}.map" in old.digests or map_file(document, build.maps)):
            message, is_certain = f"{message}; the receipt does not tell if only its map's comment differs", False
        elif is_certain := folder in mostly_hashed or _is_named_by_a_bundler(path, by_folder[folder], build):
            message += ", so caches keep the old ones and mix two releases"
        else:
            message += "; if the name is cached as a hashed one, visitors keep the old file"
        yield Problem(unhashed(path), message, _RENAME, path=path, cause=path, is_warning=not is_certain)

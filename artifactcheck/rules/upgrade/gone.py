"""Files of the previous release that are gone, and that somebody will still ask for."""

from collections.abc import Iterator
from urllib.parse import quote

from artifactcheck.files.filetypes import type_of
from artifactcheck.graph.open_tabs import LISTENER, SVELTEKIT
from artifactcheck.model.hashes import may_be_hashed
from artifactcheck.model.snapshot import Snapshot
from artifactcheck.model.wording import counted, some_of
from artifactcheck.rules._base import Build, Note, Problem
from artifactcheck.rules.upgrade.caches import has_changed

_KEEP = (
    "keep the previous release's hashed files on the server for a while, or reload the page when a chunk fails to load"
    ' (in Vite, on `vite:preloadError`); if your deploy keeps them, set `open-tabs = "off"` under `[rules.upgrade]`'
)


def _is_answered(path: str, build: Build) -> bool:
    """True if a redirect, a server or another file answers the path. A page may be asked for without its `.html`."""
    is_page = type_of(path) == "html"
    paths = {path, path.removesuffix("index.html").removesuffix(".html")} if is_page else {path}
    urls = (quote(build.site.base + each, errors="surrogateescape") for each in paths)
    return any(build.site.resolve_from("/", url, is_page).state in ("found", "served") for url in urls)


def _has_same_version(old: Snapshot, build: Build) -> bool:
    """True if SvelteKit's version.json is unchanged. It reloads only when that file names another version."""
    paths = [path for path in build.files.by_name.get("version.json", ()) if "/" in path]
    beside_chunks = [path for path in paths if path.replace("version.json", "immutable") in build.files.folders]
    return any(not has_changed(path, old, build) for path in beside_chunks)


def lost_chunks(gone: list[str], old: Snapshot, build: Build, is_warning: bool) -> Iterator[Problem | Note]:
    if old.loading is None:
        return
    lost = sorted(path for path in set(gone).intersection(old.loading.lazy) if not _is_answered(path, build))
    if not lost:
        return
    count, reloader, advice = counted(len(lost), "lazy file"), old.loading.reloader, _KEEP
    if reloader == SVELTEKIT and _has_same_version(old, build):
        advice = "SvelteKit reloads such a tab only if `kit.version.name` changed: give each release its own"
    elif reloader:
        limit = "" if reloader == LISTENER else ", which it does on a change of route, but not for your own `import()`"
        yield Note(f"open tabs lose {count}, and are left to {reloader} to reload{limit}")
        return
    message = f"a tab that is open on the previous release breaks when it asks for what is gone ({count}): "
    yield Problem("open tabs", message + some_of(lost), advice, is_warning=is_warning)


def lost_urls(gone: list[str], old: Snapshot, build: Build) -> Iterator[Problem]:
    lazy = set(old.loading.lazy if old.loading else ())
    for path in gone:
        if type_of(path) == "html":
            message = f"the page {path} is gone, so links and bookmarks to it break"
        elif type_of(path) == "js" and not may_be_hashed(path) and path not in lazy:
            message = f"the script {path} is gone, so cached pages and other sites that load it break"
        else:
            continue
        if not _is_answered(path, build):
            yield Problem(path, message, "keep the file, or redirect its URL in `_redirects`", is_warning=True)

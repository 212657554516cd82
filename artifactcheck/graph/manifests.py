"""The JSON files that list a build's files for a server, a runtime or the browser. Each is known by its name."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.graph.bundlers import angular
from artifactcheck.graph.bundlers._emitted import emitted
from artifactcheck.languages.document import Document
from artifactcheck.languages.json_paths import values_at
from artifactcheck.languages.jsontext import parse_or_unknown, strings_in
from artifactcheck.model.links import Against, Link

FEDERATION = "mf-manifest.json"

_ACTIONS = ("action", "browser_action", "page_action", "sidebar_action")
_IN_AN_EXTENSION = (
    *(f"{action}.{key}" for action in _ACTIONS for key in ("default_popup", "default_icon", "default_icon.*")),
    *("background.service_worker", "background.scripts.*", "background.page"),
    *("content_scripts.*.js.*", "content_scripts.*.css.*", "icons.*"),
    *("options_page", "options_ui.page", "devtools_page", "chrome_url_overrides.*", "sandbox.pages.*"),
    *("side_panel.default_path", "sidebar_action.default_panel"),
    *("declarative_net_request.rule_resources.*.path", "storage.managed_schema"),
)


def _links(document: Document, urls: dict[str, str], against: Against) -> Iterator[Link]:
    """Yield a link for each of `urls`, which are keyed by the string that stands for them in the file."""
    for written, span in strings_in(document.text, filter(None, urls)):
        yield emitted(urls[written], span, against)


def _as_written(urls: Iterable[str]) -> dict[str, str]:
    return {url: url for url in urls}


def _extension_or_vite(document: Document, value: object, files: BuildFiles) -> Iterator[Link]:
    if not isinstance(value, dict):
        return
    if "manifest_version" in value:
        urls = _as_written(values_at(value, *_IN_AN_EXTENSION))
        urls |= {locale: f"_locales/{locale}/messages.json" for locale in values_at(value, "default_locale")}
        # Its folder is the extension's root.
        yield from _links(document, {written: url.lstrip("/") for written, url in urls.items()}, "file")
    elif len(values_at(value, "*.file")) == len(value) and values_at(value, "*.src"):
        yield from _links(document, _as_written(values_at(value, "*.file", "*.css.*", "*.assets.*")), "public path")


def _federation(document: Document, value: object, files: BuildFiles) -> Iterator[Link]:
    urls = _as_written(values_at(value, "exposes.*.assets.*.*.*", "shared.*.assets.*.*.*"))
    folder = "".join(values_at(value, "metaData.remoteEntry.path"))
    urls |= {name: posixpath.join(folder, name) for name in values_at(value, "metaData.remoteEntry.name")}
    return _links(document, urls, "public path")


def _flutter_fonts(document: Document, value: object, files: BuildFiles) -> Iterator[Link]:
    # Flutter keeps a name's percent signs on disk.
    return _links(
        document, {name: quote(name, errors="replace") for name in values_at(value, "*.fonts.*.asset")}, "file"
    )


def _vitepress_pages(document: Document, value: object, files: BuildFiles) -> Iterator[Link]:
    """Yield the script of each page: `{"guide.md": "Cy1Lu8vx"}` stands for `assets/guide.md.Cy1Lu8vx.js`."""
    pages = value.items() if isinstance(value, dict) else ()
    names = {code: f"{page}.{code}.js" for page, code in pages if page.endswith(".md") and isinstance(code, str)}
    home = document.path.removesuffix(posixpath.basename(document.path))
    # The folder is a setting, which only the files show.
    shipped = (path for name in names.values() for path in files.by_name.get(name, ()) if path.startswith(home))
    if folder := posixpath.dirname(next(shipped, "")):
        paths = {code: f"{folder}/{name}" for code, name in names.items()}
        # The map has each name in lower case.
        urls = {code: (files.in_other_case(path) or path).removeprefix(home) for code, path in paths.items()}
        yield from _links(document, {code: quote(url, errors="replace") for code, url in urls.items()}, "file")


_READERS: dict[str, Callable[[Document, object, BuildFiles], Iterator[Link]]] = {
    "manifest.json": _extension_or_vite,
    FEDERATION: _federation,
    "FontManifest.json": _flutter_fonts,
    "hashmap.json": _vitepress_pages,
    angular.FILE_NAME: lambda document, value, files: angular.cached_files(document.text, value),
}
MANIFESTS = tuple(_READERS)


def is_manifest(path: str) -> bool:
    return path.rpartition("/")[2] in _READERS


def listed_files(document: Document, files: BuildFiles) -> Iterator[Link]:
    """Yield a link for each file that a manifest lists."""
    return _READERS[document.path.rpartition("/")[2]](document, parse_or_unknown(document.text), files)

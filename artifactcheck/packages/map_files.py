"""Which source map belongs to a file."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from artifactcheck.graph.resolver import base_url_of
from artifactcheck.languages.data_urls import DataUrl, decode
from artifactcheck.languages.document import Document, shared
from artifactcheck.languages.prefilter import RareSearch
from artifactcheck.model.errors import ArtifactCheckError, LimitError
from artifactcheck.model.hashes import is_hashed, is_nameless, unhashed
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.packages.outside_maps import MapFile, OutsideMaps, debug_id_of
from artifactcheck.packages.source_map import SourceMap
from artifactcheck.site.build_site import BuildSite

SAME_BUILD = "Pass the maps that this very build wrote."

_LINK_START = RareSearch("sourceMappingURL=")
_LINK = lazy_regex(
    rb"""sourceMappingURL=([^\s"'`*]++)
    \s*+ (?:\*/)? \s*+           # the end of a block comment
    (?://[^\n]*+\s*+){0,4} \Z    # a few more comments, such as //# debugId=ID
    """,
    re.VERBOSE,
)


@dataclass
class SourceMaps:
    """Where a build's source maps are looked for."""

    site: BuildSite
    outside: OutsideMaps | None = None
    last_shared: dict[str, SourceMap | None] = field(default_factory=dict)  # a map that several scripts may link


@shared
def _map_url(document: Document) -> bytes | None:
    if not document.may_hold(_LINK_START):
        return None
    start = document.text.rfind(b"sourceMappingURL=")
    found = _LINK.match(document.text, start) if start > 0 else None
    return found[1] if found and document.text[max(0, start - 4) : start].rstrip().endswith((b"#", b"@")) else None


def map_file(document: Document, maps: SourceMaps) -> MapFile | None:
    """Return the file that holds a document's map: itself, the one it links, one beside it, or one outside."""
    if document.type not in ("js", "css"):
        return None
    files, written = maps.site.files, _map_url(document)
    if written and written.startswith(b"data:"):
        return MapFile(None, document.path)
    link, served_as = (
        written and written.decode(errors="replace"),
        files.compressed_only.get(document.path, document.path),
    )
    linked = maps.site.resolve_from(base_url_of(document, maps.site), link) if link else None
    for path in (linked.path if linked and linked.state == "found" else None, files.file_for(f"{served_as}.map")):
        if path and path in files.sizes:
            return MapFile(None, path)
    return maps.outside.of(document, served_as, link or None) if maps.outside else None


def code_of(document: Document) -> bytes:
    """Return a document's text, without the comment that links or holds its map."""
    text = document.text
    return text[: max(0, text.rfind(b"sourceMappingURL=") - len(b"//# "))] if _map_url(document) else text


def code_digest(document: Document) -> str:
    """Return the SHA-256 of a script or a sheet, whatever map it links and however it is compressed."""
    return hashlib.sha256(code_of(document).rstrip()).hexdigest()


def inline_map(document: Document) -> tuple[DataUrl, Document] | None:
    """Return the `data:` URL that holds a document's source map, and the map as a document."""
    link = _map_url(document) if document.type in ("js", "css") else None
    if not link or not (decoded := decode(link)):
        return None
    start = document.text.rfind(link)
    return DataUrl(*decoded, start, start + len(link)), Document.holding("inlined.map", decoded[1])


def read_map(holder: Document, path: str | None = None) -> SourceMap | None:
    """Return the map that `holder` is, or holds inline. None if it is broken or past a limit."""
    try:
        inline = inline_map(holder)
        return SourceMap((inline[1] if inline else holder).text, path or holder.path)
    except (ValueError, LimitError):
        return None


@shared
def map_of(document: Document, maps: SourceMaps) -> SourceMap | None:
    file = map_file(document, maps)
    if file is None:
        return None
    if file.folder:
        return _outside_map(file, document)
    if file.path == document.path:
        return read_map(document)
    if file.path == f"{document.path}.map":
        return read_map(maps.site.open(file.path))
    if file.path not in maps.last_shared:  # other scripts may link it too
        maps.last_shared = {file.path: read_map(maps.site.open(file.path))}
    return maps.last_shared[file.path]


def _outside_map(file: MapFile, document: Document) -> SourceMap | None:
    """Read a map from outside the build. Raises if it is another build's, which an unhashed name would hide."""
    holder = file.open_outside()
    source_map = read_map(holder, f"{document.path}.map")
    if source_map is None:
        return None
    ours, theirs = debug_id_of(document), debug_id_of(holder)
    if ours and theirs:
        belongs = ours == theirs
    else:
        belongs = is_hashed(document.path.rpartition("/")[2]) or source_map.fits(document.text)
    if not belongs:
        message = f"{file} is not the map of {document.path}: it is of another build, or the file was changed since"
        raise ArtifactCheckError(message, SAME_BUILD)
    return source_map


def folders_in_use(maps: SourceMaps) -> set[Path]:
    """Return the outside folders that hold a map of this build. Files are opened only if names do not tell."""
    outside, files = maps.outside, maps.site.files
    if not outside:
        return set()
    built = [path for path in files.sizes if files.type_of(path) in ("js", "css")]
    named = {path: outside.by_name(files.compressed_only.get(path, path)) for path in built}
    in_use = {file.folder for file in named.values() if file and file.folder}
    if len(in_use) < len(outside.folders):
        others = (map_file(maps.site.open(path), maps) for path in built if not named[path])
        in_use.update(file.folder for file in others if file and file.folder)
    return in_use


def map_of_another_build(maps: SourceMaps) -> tuple[str, MapFile] | None:
    """Return a file with no map, and a map whose name differs only in its hash.

    That some maps match proves nothing, since two builds share their libraries' chunks.
    """
    outside, files = maps.outside, maps.site.files
    if not outside:
        return None
    shipped = {path.rpartition("/")[2] + ".map" for path in (*files.sizes, *files.compressed_only.values())}
    names = ((file.path.rpartition("/")[2], file) for file in outside.files)
    unmatched = {unhashed(name): file for name, file in names if name not in shipped and is_hashed(name)}
    for path in files.sizes:
        name = unhashed(path.rpartition("/")[2] + ".map")
        if name in unmatched and not is_nameless(name) and not map_file(maps.site.open(path), maps):
            return path, unmatched[name]
    return None

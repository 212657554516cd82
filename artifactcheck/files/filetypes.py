"""File types, told by the extension in any letter case."""

EXTENSIONS = {
    "html": ("html", "htm", "xhtml"),
    "js": ("js", "mjs", "cjs"),
    "css": ("css",),
    "json": ("json", "webmanifest"),
    "svg": ("svg", "svgz"),
    "xml": ("xml", "rss", "atom"),
    "map": ("map",),
    "font": ("woff2", "woff", "ttf", "otf", "eot"),
    "image": ("png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "bmp"),
    "wasm": ("wasm",),
}
TEXT_TYPES = ("html", "js", "css", "json", "svg", "xml", "map")
REDIRECTS, HEADERS = "_redirects", "_headers"
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")  # file managers write these, so their age says nothing
COMPANIONS = (".map", ".LICENSE.txt", ".gz", ".br")  # what tools add to a file's name, for one that goes with it
MEDIA = ("mp3", "ogg", "wav", "m4a", "aac", "flac", "opus", "mp4", "webm", "ogv", "mov", "vtt")
DATA = (
    "json", "geojson", "topojson", "csv", "tsv", "xml", "yaml", "yml", "glb", "gltf", "bin", "onnx",
    "ftl", "po", "mo", "properties", "xlf",
)  # fmt: skip
_TYPES = {extension: name for name, extensions in EXTENSIONS.items() for extension in extensions}


def extension_of(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def type_of(path: str) -> str:
    return "redirects" if path == REDIRECTS else _TYPES.get(extension_of(path), "other")


def is_static_file(url: str) -> bool:
    """True if a URL's extension is that of a file which a build ships, rather than of a server's answer."""
    path = url.partition("#")[0].partition("?")[0]
    is_named = not path.rpartition("/")[2].startswith(".")
    return is_named and (type_of(path) not in ("other", "json", "xml", "map") or extension_of(path) in MEDIA)


def patterns_for(*types: str) -> list[str]:
    """Return the globs that select files of these types, such as `*.css`."""
    by_extension = [f"*.{extension}" for name in types for extension in EXTENSIONS.get(name, ())]
    return [*by_extension, f"/{REDIRECTS}"] if "redirects" in types else by_extension

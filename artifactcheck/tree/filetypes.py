"""What a file is, by its extension in any letter case."""

EXTENSIONS = {
    "html": ("html", "htm"),
    "js": ("js", "mjs", "cjs"),
    "css": ("css",),
    "json": ("json", "webmanifest"),
    "svg": ("svg",),
    "map": ("map",),
    "font": ("woff2", "woff", "ttf", "otf", "eot"),
    "image": ("png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "bmp"),
    "wasm": ("wasm",),
}
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")  # file managers write these, so their age says nothing
_TYPES = {extension: name for name, extensions in EXTENSIONS.items() for extension in extensions}


def extension_of(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def type_of(path: str) -> str:
    return _TYPES.get(extension_of(path), "other")


def patterns_for(*types: str) -> list[str]:
    return [f"*.{extension}" for name in types for extension in EXTENSIONS[name]]

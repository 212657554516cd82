"""The headers that go with a file: a host's defaults, and `_headers` as Netlify and Cloudflare Pages read it.

HeadersFile("/*\\n  X-Frame-Options: DENY").headers_for("/about", "netlify") == {"x-frame-options": "DENY"}
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property
from mimetypes import MimeTypes
from typing import Literal
from urllib.parse import unquote

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.contents import File
from artifactcheck.files.filetypes import extension_of, type_of
from artifactcheck.languages.search import Search, literal
from artifactcheck.model.regexes import lazy_regex

Dialect = Literal["netlify", "cloudflare"]

_HOSTS: tuple[tuple[Dialect, bool], ...] = (("netlify", False), ("cloudflare", False), ("cloudflare", True))
_USUALLY_GZIPPED = ("svgz", "pbf", "mvt")
_MEDIA_TYPES = {
    "html": "text/html; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "json": "application/json",
    "wasm": "application/wasm",
}
_ORIGIN = lazy_regex(r"https://[^/]*")
_WILDCARD = lazy_regex(r"(\*|:[A-Za-z]\w*)")  # a splat, or a placeholder for one name


@cache
def _known_types() -> MimeTypes:
    """Return Python's own table, which is the same on every machine."""
    return MimeTypes()


def default_headers(file: File, url_path: str, files: BuildFiles) -> dict[str, str]:
    """Return the type and the encoding that a host sends when `_headers` names none."""
    is_compressed_copy = type_of(url_path) == "other"  # a.js.gz, rather than the a.js that it stands for
    kind = type_of(file.path) if is_compressed_copy else files.type_of(file.path)
    media_type = _MEDIA_TYPES.get(kind) or _known_types().guess_type(f"/{file.path}")[0]
    headers = {"content-type": media_type or "application/octet-stream"}
    # An archive or a data file may be the app's to unpack.
    if (kind != "other" or extension_of(file.path) in _USUALLY_GZIPPED) and (encoding := file.content_encoding()):
        headers["content-encoding"] = encoding
    return headers


def _addresses(url_path: str) -> list[str]:
    """Return the URLs of a file: `/a.html` is `/a` too, and `/a/index.html` is `/a/`."""
    if type_of(url_path) != "html":
        return [url_path]
    stem = url_path.rpartition(".")[0]
    return [url_path, stem.removesuffix("index") if stem.endswith("/index") else stem]


def _search_for(pattern: str) -> Search:
    pieces = _WILDCARD.split(pattern)
    pieces[::2] = map(literal, pieces[::2])
    pieces[1::2] = (".*" if wildcard == "*" else "[^/]+" for wildcard in pieces[1::2])
    return Search(rf"(?s)\A{''.join(pieces)}\z")


@dataclass
class _Block:
    """A path's pattern, and the lines below it. Names are in lower case."""

    pattern: str
    names_host: bool
    values: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    detached: list[str] = field(default_factory=list)

    @cached_property
    def _exact(self) -> Search:
        return _search_for(self.pattern)

    @cached_property
    def _without_last_slash(self) -> Search:
        return _search_for(self.pattern.rstrip("/"))

    def matches(self, path: str, dialect: Dialect) -> bool:
        if dialect == "cloudflare":
            return self._exact.occurs_in(path.encode(errors="replace"))
        bare = path.rstrip("/").encode(errors="replace")  # to Netlify, /a and /a/ are one path
        return self._without_last_slash.occurs_in(bare) or self._without_last_slash.occurs_in(bare + b"/")


class HeadersFile:
    """A parsed `_headers` file."""

    def __init__(self, text: str) -> None:
        self._by_prefix: dict[str, list[tuple[int, _Block]]] = defaultdict(list)
        block = None
        for number, line in enumerate(map(str.strip, text.split("\n"))):
            origin = _ORIGIN.match(line)
            name, colon, value = line.partition(":")
            if origin or line.startswith("/"):
                block = _Block(unquote(line[origin.end() :] if origin else line) or "/", names_host=bool(origin))
                head, *wildcards = _WILDCARD.split(block.pattern, maxsplit=1)
                head = head.rpartition("/")[0] if wildcards else head.rstrip("/")
                self._by_prefix[head].append((number, block))
            elif block is None or line.startswith("#"):
                continue
            elif line.startswith("!"):
                block.detached.append(line[1:].strip().lower())
            elif colon:
                block.values[name.strip().lower()].append(value.strip())

    def possible_values(self, url_path: str, name: str) -> list[str]:
        """Return the distinct values of one header, over all hosts and all URLs of the file; "" is no header.

        A URL that gets the header on no host is taken not to be in use.
        """
        values: list[str] = []
        for address in _addresses(url_path):
            sent = [self.headers_for(address, *host).get(name, "") for host in _HOSTS]
            if any(sent):
                values += sent
        return list(dict.fromkeys(values or [""]))

    def headers_for(self, path: str, dialect: Dialect, on_named_hosts: bool = False) -> dict[str, str]:
        """Return the headers, by lower-case name, for a decoded path with no query. Values are joined by commas.

        Where two blocks set a header, Netlify takes the last and Cloudflare sends both. Only Cloudflare knows `! Name`,
        and blocks such as `https://example.com/*`, which count if `on_named_hosts`.
        """
        heads = {path[: slash.start()] for slash in re.finditer("/|$", path[:2000])}
        values: dict[str, list[str]] = {}
        for _, block in sorted(each for head in heads for each in self._by_prefix.get(head, ())):
            if block.names_host and not (on_named_hosts and dialect == "cloudflare"):
                continue
            if not block.matches(path, dialect):
                continue
            for name in block.values if dialect == "netlify" else block.detached:
                values.pop(name, None)
            for name, written in block.values.items():
                values.setdefault(name, []).extend(written)
        return {name: ", ".join(written) for name, written in values.items()}

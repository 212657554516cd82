"""The headers that go with a file: a host's defaults, and `_headers` as Netlify and Cloudflare Pages read it.

HeadersFile("/*\\n  X-Frame-Options: DENY").headers_for("/about", "netlify") == {"x-frame-options": "DENY"}
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property
from mimetypes import MimeTypes
from typing import Literal
from urllib.parse import unquote

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.contents import File
from artifactcheck.files.filetypes import HEADERS, extension_of, type_of
from artifactcheck.languages.search import Search, literal
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.site import Line, path_prefixes

Dialect = Literal["netlify", "cloudflare"]

_MOST_ON_CLOUDFLARE = 100  # blocks
LONGEST_ON_CLOUDFLARE = 2000  # characters in a line
_HOSTS: tuple[tuple[Dialect, bool], ...] = (("netlify", False), ("cloudflare", False), ("cloudflare", True))
_USUALLY_GZIPPED = ("svgz", "pbf", "mvt")
_MEDIA_TYPES = {
    "html": "text/html; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "json": "application/json",
    "wasm": "application/wasm",
    "svg": "image/svg+xml",
}
_ORIGIN = lazy_regex(r"https://[^/]*")
_WILDCARD = lazy_regex(r"(\*|:[A-Za-z]\w*)")  # a splat, or a placeholder for one name


@cache
def known_types() -> MimeTypes:
    """Return Python's own table, which is the same on every machine."""
    return MimeTypes()


def media_type_of(path: str, kind: str) -> str:
    return _MEDIA_TYPES.get(kind) or known_types().guess_type(f"/{path}")[0] or "application/octet-stream"


def default_headers(file: File, url_path: str, files: BuildFiles) -> dict[str, str]:
    """Return the type and the encoding that a host sends when `_headers` names none."""
    is_compressed_copy = type_of(url_path) == "other"  # a.js.gz, rather than the a.js that it stands for
    kind = type_of(file.path) if is_compressed_copy else files.type_of(file.path)
    headers = {"content-type": media_type_of(file.path, kind)}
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

    line: Line
    pattern: str
    names_host: bool
    values: list[tuple[str, str, Line]] = field(default_factory=list)
    detached: list[tuple[str, Line]] = field(default_factory=list)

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
    """A parsed `_headers` file. `dropped` has the lines that each host ignores, with the reason."""

    def __init__(self, text: str, name: str = HEADERS) -> None:
        self.dropped: dict[Dialect, dict[Line, str]] = {"netlify": {}, "cloudflare": {}}
        self.blocks: list[_Block] = []
        for number, written in enumerate(map(str.strip, text.split("\n")), 1):
            if written and not written.startswith("#"):
                self._read(Line(name, number, written))
        self._by_prefix: dict[str, list[tuple[int, _Block]]] = defaultdict(list)
        for number, block in enumerate(self._blocks_in_use()):
            head, *wildcards = _WILDCARD.split(block.pattern, maxsplit=1)
            self._by_prefix[head.rpartition("/")[0] if wildcards else head.rstrip("/")].append((number, block))

    def _read(self, line: Line) -> None:
        origin = _ORIGIN.match(line.text)
        name, colon, value = (part.strip() for part in line.text.partition(":"))
        if origin or line.text.startswith("/"):
            pattern = unquote(line.text[origin.end() :] if origin else line.text) or "/"
            self.blocks.append(_Block(line, pattern, names_host=bool(origin)))
            if origin:
                self._drop(line, "it takes only a path there", "netlify")
        elif not self.blocks:
            self._drop(line, "no path stands above it", "netlify", "cloudflare")
        elif line.text.startswith("! ") and not colon:
            self.blocks[-1].detached.append((name[1:].strip().lower(), line))
            self._drop(line, "it cannot remove a header", "netlify")
        elif not name or not value or " " in name:
            self._drop(line, "it is neither a path nor `Name: value`", "netlify", "cloudflare")
        else:
            self.blocks[-1].values.append((name.lower(), value, line))
            if len(line.text) > LONGEST_ON_CLOUDFLARE:
                self._drop(line, f"it has over {LONGEST_ON_CLOUDFLARE:,} characters", "cloudflare")

    def _drop(self, line: Line, reason: str, *dialects: Dialect) -> None:
        for dialect in dialects:
            self.dropped[dialect][line] = reason

    def _blocks_in_use(self) -> list[_Block]:
        """Return the blocks that set anything, and note those that Cloudflare drops."""
        blocks = [block for block in self.blocks if block.values or block.detached]
        last = {block.line.text: block for block in blocks[:_MOST_ON_CLOUDFLARE]}
        for number, block in enumerate(blocks):
            if number >= _MOST_ON_CLOUDFLARE:
                self._drop(block.line, f"it reads only {_MOST_ON_CLOUDFLARE} rules", "cloudflare")
            elif block.pattern.count("*") > 1:
                self._drop(block.line, "a path may have only one `*`", "cloudflare")
            elif (later := last[block.line.text]) is not block:
                self._drop(block.line, f"line {later.line.number} has the same path, and replaces it", "cloudflare")
        return blocks

    def possible_values(self, url_path: str, name: str, dialect: Dialect | None = None) -> list[str]:
        """Return the distinct values of one header, over all hosts or one, and all URLs of the file; "" is no header.

        A URL that gets the header on no host is taken not to be in use.
        """
        values: list[str] = []
        for address in _addresses(url_path):
            sent = [self.headers_for(address, *host).get(name, "") for host in _HOSTS if dialect in (None, host[0])]
            if any(sent):
                values += sent
        return list(dict.fromkeys(values or [""]))

    def headers_for(self, path: str, dialect: Dialect, on_named_hosts: bool = False) -> dict[str, str]:
        """Return the headers, by lower-case name, for a decoded path with no query."""
        return {name: value for name, (value, _) in self.set_for(path, dialect, on_named_hosts).items() if value}

    def set_for(self, path: str, dialect: Dialect, on_named_hosts: bool = False) -> dict[str, tuple[str, Line]]:
        """Return each header's values, joined by commas, and the first line that sets it. A removed one has "".

        Where two blocks set a header, Netlify takes the last and Cloudflare sends both. Only Cloudflare knows `! Name`,
        and blocks such as `https://example.com/*`, which count if `on_named_hosts`.
        """
        heads = path_prefixes(path)
        blocks = [block for _, block in sorted(each for head in heads for each in self._by_prefix.get(head, ()))]
        if dialect == "cloudflare":  # a block that replaces another takes its place
            order = [block.line.text for block in blocks]
            blocks.sort(key=lambda block: order.index(block.line.text))
        headers: dict[str, tuple[str, Line]] = {}
        dropped = self.dropped[dialect]
        for block in blocks:
            if block.line in dropped or (block.names_host and not on_named_hosts) or not block.matches(path, dialect):
                continue
            values = [each for each in block.values if each[2] not in dropped]
            reset = [(name, line) for name, _, line in values] if dialect == "netlify" else block.detached
            headers.update((name, ("", line)) for name, line in reset)
            for name, value, line in values:
                before, first = headers.get(name, ("", line))
                headers[name] = (f"{before}, {value}", first) if before else (value, line)
        return headers

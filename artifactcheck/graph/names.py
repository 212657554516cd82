"""Which files hold another file's name or hash: the trace of a loader that could not be followed."""

import re
from collections import defaultdict

from artifactcheck.languages.document import Document
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.site.build_site import BuildSite

_HOLDERS = ("html", "js", "css", "svg", "json")
_TOKEN_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
_OTHER_BYTES_AS_SPACES = bytes(byte if byte in _TOKEN_BYTES else ord(" ") for byte in range(256))
_RUN = lazy_regex(rb"[A-Za-z0-9]+")


def _tokens(text: bytes) -> list[bytes]:
    return text.translate(_OTHER_BYTES_AS_SPACES).split()


def _outside_comments(document: Document) -> bytes:
    edges = [0, *(edge for span in document.comments() for edge in span), len(document.text)]
    return b" ".join(document.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


class NameIndex:
    """An index of the file names in the build's text. It reads the build once, for any number of lookups."""

    def __init__(self, site: BuildSite) -> None:
        paths = site.files.sizes
        self._holders: dict[bytes, list[str]] = defaultdict(list)  # by token, such as `w-Bq3xT9aK.js`
        for path in paths:
            if site.files.type_of(path) in _HOLDERS:
                for token in set(_tokens(_outside_comments(site.open(path)))):
                    self._holders[token].append(path)
        in_names = set(_RUN.findall("/".join(paths).encode(errors="replace")))
        self._tokens: dict[bytes, list[bytes]] = defaultdict(list)  # by run of letters and digits, such as `Bq3xT9aK`
        for token in self._holders:
            for run in in_names.intersection(_RUN.findall(token)):
                self._tokens[run].append(token)

    def files_naming(self, word: str) -> set[str]:
        """Return the files that hold a file's name, or a part of it such as its hash, outside comments."""
        holders: set[str] | None = None
        for piece in _tokens(word.encode(errors="replace")):
            if runs := _RUN.findall(piece):
                whole = re.compile(rb"(?<![A-Za-z0-9])%s(?![A-Za-z0-9])" % re.escape(piece))
                candidates = min((self._tokens.get(run, []) for run in runs), key=len)
                found = {path for token in candidates if whole.search(token) for path in self._holders[token]}
                holders = found if holders is None else holders & found
        return holders or set()

"""URLs as a browser reads them: the host of a remote one, and the path of a local one."""

import posixpath
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin

from artifactcheck.model.hashes import unhashed
from artifactcheck.model.regexes import lazy_regex

_UNKNOWN = "\ufffd"  # also what a JS literal's placeholder decodes to
_PLACEHOLDER = lazy_regex(r"\$?\{[^/]{0,60}?\}+|\$?\{|\*|%s")  # {z}, ${region}, {{host}}
_REMOTE = lazy_regex(
    r"""(?: (?:https?:|wss?:)? [/\\]{2,}
          | http:/(?=[^/]) )    # on an https page this names a host too, while https:/a is a local path
    (?P<authority> [^/\\?#]* ) (?P<path> [^?#]* )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_IPV6, _NAME = r"\[[0-9a-f:.]+\]", rf"[\w.{_UNKNOWN}-]*"
_AUTHORITY = lazy_regex(rf"(?P<host>{_IPV6}|{_NAME})(?::(?P<port>\d+|{_UNKNOWN}))?")  # example.com:8080
_WHOLE_HOST = lazy_regex(r"localhost|[\d.]+\d|.*\.[^\W\d]{2,}")  # or 10.0.0.1, or a.com

_FILLED_BY_A_SERVER = r"\{\{|\$\{|\{%|<%|<\?"  # {{ a }}, ${a}, {% a %}, <%= a %>, <?php a ?>
# Bytes in a legacy encoding, or an escape for half a character: "\ud800". The halves left out hold a file name's bytes.
_UNREADABLE = r"[\ufffd\ud800-\udc7f\udd00-\udfff]"
_UNKNOWN_PART = lazy_regex(f"{_FILLED_BY_A_SERVER}|{_UNREADABLE}")
_QUERY_OR_FRAGMENT = lazy_regex(r"(?s)(?:#|(?<!<)\?).*")  # ?a and #a, but not the ? of <?php


class Address(NamedTuple):
    """The host, port and path of a remote URL."""

    host: str  # empty if it is built at run time
    port: str
    path: str
    default_port: str = "443"  # of its scheme; pages are taken to be served over https

    @property
    def subject(self) -> str:
        port = f":{self.port}" if self.port.isdigit() and self.port not in ("80", "443") else ""
        return self.host + port + unhashed(self.path)


def canonical_host(host: str) -> str:
    """Return a host in lower case and Punycode, with no trailing dot."""
    host = unicodedata.normalize("NFKC", host).lower().replace("\u3002", ".").strip(".")
    try:
        return host if host.isascii() else host.encode("idna").decode()
    except UnicodeError:
        return host


def _fixed_part(host: str) -> str:
    """Return the domain that a host with placeholders is sure to be or lie under: `{s}.a.com` gives `a.com`."""
    head = host.partition(_UNKNOWN)[0]
    if _WHOLE_HOST.fullmatch(head):
        return head
    tail = host.rstrip(_UNKNOWN).rpartition(_UNKNOWN)[2].partition(".")[2]
    return tail if _WHOLE_HOST.fullmatch(tail) else ""


@lru_cache(maxsize=4096)
def address_of(url: str) -> Address | None:
    """Parse a remote URL. Return None if it names no host."""
    parts = _REMOTE.match(re.sub("[\t\n\r]", "", url.strip()))
    if not parts:
        return None
    authority = _PLACEHOLDER.sub(_UNKNOWN, parts["authority"].rpartition("@")[2][:300])
    found = _AUTHORITY.match(unicodedata.normalize("NFKC", unquote(authority)).lower().replace("\u3002", "."))
    if not found or not found["host"].strip("."):
        return None
    path = _PLACEHOLDER.split(parts["path"].partition(_UNKNOWN)[0], maxsplit=1)[0].replace("\\", "/")
    if "/." in path:
        path = posixpath.normpath(path) + "/" * path.endswith("/")
    host = found["host"]
    if host.endswith(_UNKNOWN):
        path = ""
    default_port = "80" if url.lstrip().lower().startswith(("http:", "ws:")) else "443"
    host = canonical_host(_fixed_part(host) if _UNKNOWN in host else host)
    return Address(host, found["port"] or "", path, default_port)


def has_placeholder(url: str) -> bool:
    """True if part of the URL is unknown, as in `{{ base }}/a.js`, even if a bundler percent-encoded it."""
    return bool(_UNKNOWN_PART.search(url) or ("%" in url and _UNKNOWN_PART.search(unquote(url, errors="ignore"))))


def without_query(url: str) -> str:
    """Return a URL without its query and fragment, and with backslashes as slashes."""
    return _QUERY_OR_FRAGMENT.sub("", re.sub("[\t\n\r]", "", url.strip())).replace("\\", "/")


def joined(folder: str, url: str) -> str:
    """Return the decoded path of `url`, resolved against `folder`."""
    path = unquote(url if url.startswith("/") else folder + url, errors="surrogateescape")
    normal = "/" + posixpath.normpath(path).lstrip("/")
    return normal + "/" if path.endswith(("/", "/.", "/..")) and normal != "/" else normal


def absolute(base: str, url: str) -> str:
    """Resolve `url` against `base`. One with a malformed host, such as `https://[your-domain]/`, stays as it is."""
    try:
        return urljoin(base, url)
    except ValueError:
        return url


def folder_url(path: str) -> str:
    """Return the folder of a decoded path, encoded and with its last `/`."""
    return quote(path.rpartition("/")[0], errors="surrogateescape") + "/"

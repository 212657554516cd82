"""How long a browser keeps an answer, and which names make that safe."""

import posixpath
from email.utils import parsedate_to_datetime
from time import time

from artifactcheck.languages.document import shared
from artifactcheck.model.hashes import is_hashed, may_be_hashed
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.site import Response
from artifactcheck.site.build_site import BuildSite

_DAY = 86_400
# 3.7, /v2/, a.3f2a1.js
_VERSION_OR_SHORT_HASH = lazy_regex(r"\d\.\d|(?:\A|[/._@-])(?:v\d+|(?=[a-f]*\d)[0-9a-f]{5,})[/._-]")
_ENDS_IN_EIGHT = lazy_regex(r"[.-][\w-]{8}\.\w+\Z")


def long_caching(response: Response) -> str:
    """Return the header by which browsers keep the answer for over a day without asking again, or ""."""
    value = response.headers.get("cache-control", "")
    pairs = (each.partition("=") for each in value.lower().split(","))
    directives = {name.strip(): setting.strip(' "') for name, _, setting in reversed(list(pairs))}  # the first counts
    if "no-store" in directives or directives.get("no-cache") == "":
        return ""
    if (age := directives.get("max-age", "")).isdecimal():
        is_long = float(age) > (0 if "immutable" in directives else _DAY)
        return f"Cache-Control: {value}" if is_long else ""
    if "immutable" in directives:
        return f"Cache-Control: {value}"
    try:
        expires = parsedate_to_datetime(response.headers["expires"]).timestamp()
        now = parsedate_to_datetime(response.headers["date"]).timestamp() if "date" in response.headers else time()
    except (KeyError, ValueError, OverflowError):
        return ""
    return f"Expires: {response.headers['expires']}" if expires - now > _DAY else ""


def may_change_its_name(path: str, site: BuildSite) -> bool:
    """True if the path may hold a hash or a version. Among hashed files, a hash may even read like a word."""
    if may_be_hashed(path) or _VERSION_OR_SHORT_HASH.search(site.base + path):
        return True
    return bool(_ENDS_IN_EIGHT.search(path)) and posixpath.dirname(path) in _folders_with_hashes(site)


@shared
def _folders_with_hashes(site: BuildSite) -> set[str]:
    return {posixpath.dirname(path) for path in site.files.sizes if is_hashed(path)}

"""What the user says of where a build is served: `build.url`, `build.host`, `--live` and `--header`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from artifactcheck.model.errors import ArtifactCheckError

HostName = Literal["netlify", "cloudflare-pages", "github-pages"]

_DEFAULT_PORTS = {"http": 80, "https": 443}
_SHORTEST_SECRET = 6  # masking a shorter value, such as `1` or `true`, would garble the report


def origin_of(url: str) -> str:
    """Return `https://a.example` for `HTTPS://A.example:443/b`, and "" for what is no web address."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return ""
    if parts.scheme not in _DEFAULT_PORTS or not re.fullmatch(r"[\w.:-]+", host):
        return ""
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}")


def checked_url(url: str) -> str:
    """Return a site's address with a last `/`. Raises ValueError, without repeating what may hold a password."""
    if not (origin := origin_of(url)):
        raise ValueError("write the site's whole address, as in https://shop.example/app/")
    parts = urlsplit(url.strip())
    if "@" in parts.netloc or parts.query or parts.fragment or ".." in unquote(parts.path):
        raise ValueError("write the address alone, with no password, query or `..`; a token goes in --header")
    return origin + re.sub("/+", "/", f"/{parts.path.removesuffix('/index.html')}/")


def base_of(url: str) -> str:
    return unquote(urlsplit(url).path)


@dataclass(frozen=True)
class Live:
    """A real site to ask, and the headers that only it may get."""

    url: str
    headers: dict[str, str] = field(repr=False)

    @property
    def secrets(self) -> list[str]:
        """Return what no output may show: each value, and the token in `Bearer token` or `name=token`."""
        words = (word for value in self.headers.values() for word in (value, *re.split(r"[\s=;,]+", value)))
        return [word for word in words if len(word) >= _SHORTEST_SECRET and word != "Bearer"]


def checked_live(url: str | None, headers: Sequence[str], flag: str = "--live") -> Live | None:
    """Validate a site's address and its `Name: value` headers. No message repeats a header."""
    by_name = {}
    for header in [headers] if isinstance(headers, str) else headers:
        name, _, value = (part.strip() for part in header.partition(":"))
        if not re.fullmatch(r"[A-Za-z0-9_.-]+", name) or not re.fullmatch(r"[ -~]+", value):
            raise ArtifactCheckError('--header: write "Name: value" in quotes, in ASCII; is a variable unset?')
        by_name[name.lower()] = value
    if url is None:
        if by_name:
            raise ArtifactCheckError(f"--header needs {flag}")
        return None
    if not url.strip():
        raise ArtifactCheckError(f"{flag}: the address is empty; is a variable unset?")
    try:
        return Live(checked_url(url), by_name)
    except ValueError as error:
        raise ArtifactCheckError(f"{flag}: {error}") from None


class Deployment(NamedTuple):
    """Where a build is served. What is not known is empty."""

    url: str = ""
    host: HostName | None = None
    live: Live | None = None
    netlify_toml: Path | None = None

    @property
    def urls(self) -> list[str]:
        """Return the site's own addresses, the live one first."""
        return [url for url in (self.live and self.live.url, self.url) if url]

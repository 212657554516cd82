"""Prefixes that serve the build's folder, besides its base path."""

from typing import NamedTuple
from urllib.parse import unquote

from artifactcheck.languages.urls import Address, address_of
from artifactcheck.model.regexes import lazy_regex

# What a bundler should have filled in, and no server will.
_UNFILLED = lazy_regex(r"%(?:PUBLIC_URL|BASE_URL|(?:VITE|REACT_APP)_\w+|sveltekit\.\w+)%|__VITE_|(?:\A|/)undefined/")
_DEFAULT_PORT = ":(?:80|443)"
_ORIGIN = lazy_regex(rf"(?i)(?:https?:)?//(?P<host>[^/?#]*?)(?:{_DEFAULT_PORT})?(?=[/?#]|\Z)")  # https://a.com:443
_PLACEHOLDER = lazy_regex(r"/?(?:[_%@$]{1,2}[A-Za-z]\w*[_%@$]{1,2}|[A-Z]+(?:_[A-Z]+)+)/")  # __PREFIX__/, ASSET_HOST/
_PLACEHOLDER_ENDS = ("}", "%>", "?>")


def _comparable(url: str) -> str:
    """Normalize a URL for comparing: decoded, with no `./` and no scheme, and with the host in lower case."""
    url = url.strip().removeprefix("./")
    if origin := _ORIGIN.match(url):
        url = f"//{origin['host'].lower()}{url[origin.end() :]}"
    return unquote(url, errors="surrogateescape")


def is_unfilled(url: str) -> bool:
    """True if the URL holds a placeholder that the bundler should have replaced, such as `%PUBLIC_URL%`."""
    return bool(_UNFILLED.search(url))


def is_placeholder(prefix: str) -> bool:
    """True if the prefix starts with a word that a server replaces, such as `__PREFIX__/`."""
    return bool(_PLACEHOLDER.match(prefix))


def base_placeholder(href: str) -> str | None:
    """Return the `href` of a `<base>` as a prefix, if it is just a word that a server replaces: `__BASE__/`."""
    prefix = href.strip().rstrip("/") + "/"
    return prefix if _PLACEHOLDER.fullmatch(prefix) and not is_unfilled(prefix) else None


def checked_mount(prefix: str) -> str:
    """Validate a mount's prefix, and return it with a trailing `/`. Raises ValueError."""
    prefix = prefix.strip()
    if is_unfilled(prefix):
        raise ValueError(f"`{prefix}` is a bundler's own placeholder, which the build should have filled in")
    if prefix.strip("./") == "" or "*" in prefix or (":/" in prefix and not address_of(prefix)):
        raise ValueError(f"`{prefix}` is not a prefix; write one such as https://static.example.com/app/ or static/")
    return prefix if prefix.endswith(("/", *_PLACEHOLDER_ENDS)) else prefix + "/"


class Mount(NamedTuple):
    """A URL prefix that serves the build, such as `https://static.example.com/app/`."""

    prefix: str
    is_inferred: bool = False

    @property
    def address(self) -> Address | None:
        return address_of(self.prefix)

    def rest_of(self, url: str) -> str | None:
        """Return what follows the prefix in `url`, decoded; None if it does not lie under it."""
        url, prefix = _comparable(url), _comparable(self.prefix)
        return url[len(prefix) :].lstrip("/") if (url + "/").startswith(prefix) else None

"""Whether the schemes and hosts of a directive cover a URL. Pages are taken to be served over https."""

from urllib.parse import unquote

from artifactcheck.languages.host_lists import shipped_list
from artifactcheck.languages.urls import Address, address_of
from artifactcheck.rules.csp.policies import Directive, HostSource

_SECURE = {"http": "https", "ws": "wss"}
_DEFAULT_PORTS = {"http": "80", "ws": "80", "https": "443", "wss": "443"}
_ANY_HOST = HostSource("", "*", "", "")


def scheme_of(url: str) -> str:
    """Return the scheme of a URL that is absolute, or starts with a slash."""
    return "https" if url.startswith(("/", "\\")) else url.partition(":")[0].lower()


def _scheme_covers(listed: str, scheme: str) -> bool:
    return scheme in (listed, _SECURE.get(listed))


def _path_covers(listed: str, path: str) -> bool:
    return not listed or path == listed or (listed.endswith("/") and path.startswith(listed))


def _port_covers(listed: str, port: str, scheme: str) -> bool:
    default = _DEFAULT_PORTS[scheme]
    listed, port = listed or default, port or default
    return listed in ("*", port) or (listed, port) == ("80", "443")


def _host_covers(source: HostSource, scheme: str, address: Address) -> bool:
    host = source.host.rstrip(".")
    return (
        _scheme_covers(source.scheme or "https", scheme)
        and (address.host.endswith(host[1:]) if host.startswith("*") else address.host == host)
        and _port_covers(source.port, address.port, scheme)
        and _path_covers(source.path, unquote(address.path) or "/")
    )


def covers_url(directive: Directive, url: str) -> bool:
    """True if the directive allows the URL. One on the page's own origin is given as its path."""
    scheme, address = scheme_of(url), address_of(url)
    if any(_scheme_covers(listed, scheme) for listed in directive.schemes):
        return True
    if scheme not in _DEFAULT_PORTS:
        return False
    if _ANY_HOST in directive.hosts:
        return True
    if address is None:
        return "self" in directive.keywords
    return any(_host_covers(source, scheme, address) for source in directive.hosts)


def may_name_own_host(directive: Directive, path: str) -> bool:
    """True if a listed host, other than a CDN, would cover this local file if it served the site."""
    return any(
        _scheme_covers(source.scheme or "https", "https")
        and _path_covers(source.path, path)
        and not shipped_list("@cdn").names(Address(source.host, "", source.path))
        for source in directive.hosts
    )


def source_for(url: str) -> str:
    """Return the narrowest usual source that covers `url`."""
    if address := address_of(url):
        port = f":{address.port}" if address.port else ""
        return f"{scheme_of(url)}://{address.host}{port}"
    return "'self'" if url.startswith("/") else f"{scheme_of(url)}:"

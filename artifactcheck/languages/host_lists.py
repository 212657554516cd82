"""Lists of hosts, as a policy writes them, to match addresses against."""

import ipaddress
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from artifactcheck.languages.urls import Address, address_of, canonical_host
from artifactcheck.model.built_in import host_lists
from artifactcheck.model.errors import suggest
from artifactcheck.model.links import Use
from artifactcheck.model.regexes import lazy_regex

# example.com, =api.example.com:8443/v1/, [::1]
_ENTRY = lazy_regex(
    r"""(?P<exact>=)?
    (?P<host> \[[0-9a-f:.]+\] | [\w-]+(?:\.[\w-]+)* ) \.?
    (?: :(?P<port>\d+) )?
    (?P<path> /[^\s*?\#]* )?""",
    re.IGNORECASE | re.VERBOSE,
)
_NETWORK = lazy_regex(r"\d{1,3}(?:\.\d{1,3}){3}/\d\d?|[0-9a-f:]*::/\d{1,3}")  # 10.0.0.0/8, fc00::/7
_AROUND_A_HOST = lazy_regex(r"^(?:(?:\w+:)?//)?(?:\*?\.)?|(?<!\.)\*$")  # https://*. before it, or * after its path


class HostEntry(NamedTuple):
    host: str
    is_exact: bool = False  # it covers no subdomain
    port: str = ""
    path: str = ""
    network: ipaddress.IPv4Network | ipaddress.IPv6Network | None = None

    def is_wider_than(self, other: "HostEntry") -> bool:
        """True if this entry covers more than `other`. Both must cover some address in common."""
        if self.network and other.network:
            covers_host = self.network.prefixlen <= other.network.prefixlen
        elif self.network or other.network:
            covers_host = bool(self.network)
        else:
            covers_host = len(self.host) <= len(other.host) and (other.is_exact or not self.is_exact)
        return self != other and covers_host and self.port in ("", other.port) and len(self.path) <= len(other.path)


@lru_cache(maxsize=1024)
def _parsed(entry: str) -> HostEntry:
    if _NETWORK.fullmatch(entry):
        return HostEntry(entry, network=ipaddress.ip_network(entry, strict=False))
    if found := _ENTRY.fullmatch(entry):
        return HostEntry(canonical_host(found["host"]), bool(found["exact"]), found["port"] or "", found["path"] or "")
    bare = _AROUND_A_HOST.sub("", entry.strip())
    advice = f"write `{bare}`, which covers its subdomains"
    if not _ENTRY.fullmatch(bare):
        advice = "write a host such as `example.com`, with an optional path prefix and no wildcard"
    raise ValueError(f"`{entry}` is not a host; {advice}")


class HostList:
    """A list of hosts (with subdomains, and an optional port and path prefix), `@lists`, networks or `*`."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.everything = False
        self._by_host: dict[str, list[HostEntry]] = defaultdict(list)
        self._networks: list[HostEntry] = []
        for entry in entries:
            self._add(entry)

    def _add(self, entry: str) -> None:
        if entry == "*":
            self.everything = True
        elif entry.startswith("@"):
            if entry not in host_lists():
                raise ValueError(f"there is no list `{entry}`; {suggest(entry, host_lists())}")
            for member in host_lists()[entry]:
                self._add(member)
        elif (parsed := _parsed(entry)).network:
            self._networks.append(parsed)
        else:
            self._by_host[parsed.host].append(parsed)

    def names(self, address: Address) -> bool:
        """True if an entry other than `*` covers `address`."""
        return any(self.covering(address))

    def covering(self, address: Address) -> Iterator[HostEntry]:
        host, port = address.host, address.port or address.default_port
        if self._networks and (number := _ip_address(host)):
            yield from (entry for entry in self._networks if entry.network and number in entry.network)
        while host:
            for entry in self._by_host.get(host, ()):
                is_host = host == address.host or not entry.is_exact
                if is_host and entry.port in ("", port) and _starts_with(address.path, entry.path):
                    yield entry
            host = host.partition(".")[2]


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """Return the host as a number. Like a browser, this takes `127.1` and `0x7f000001` for 127.0.0.1."""
    if not host.startswith("[") and not host[:1].isdigit():
        return None
    from socket import inet_aton

    try:
        return ipaddress.ip_address(host.strip("[]") if host.startswith("[") else inet_aton(host))
    except (ValueError, OSError):
        return None


def _starts_with(path: str, prefix: str) -> bool:
    """True if `path` lies under `prefix`: `/react` covers `/react@19/x.js`, but not `/react-dom`."""
    path, prefix = unquote(path), unquote(prefix)
    if not (path + "/").startswith(prefix):
        return False
    return not prefix[-1:].isalnum() or not re.match(r"[\w-]", path[len(prefix) :])


@cache
def shipped_list(name: str) -> HostList:
    """Return a built-in list, such as `@cdn`."""
    return HostList([name])


def use_of_own_address(url: str) -> Use:
    """Classify a URL that names the site's own domain, like a canonical link: only loopback is a load."""
    address = address_of(url)
    return "load" if address and shipped_list("@loopback").names(address) else "mention"

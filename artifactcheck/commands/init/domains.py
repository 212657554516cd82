"""The app's own domains. A host under one that the build does not name today belongs to another environment."""

import re
from collections.abc import Iterable

from artifactcheck.languages.urls import address_of
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.snapshot import HostUse

_URL = lazy_regex(r"(?:https?|wss?)://[^\s\"'`]+")
_BACK_END = lazy_regex(r"(?:api|backend|graphql|gateway|auth|ws)\b")  # api.example.com, api-eu.example.com
_DOMAIN = lazy_regex(
    r"""(?: [^.]+ \. (?:com?|org|net|ac|gov|edu) \. [a-z]{2}   # example.co.uk
          | [^.]+ \. [a-z][\w-]+                               # example.com
    ) \Z""",
    re.VERBOSE,
)
# Libraries name hosts under these, and each update may name another.
_OF_LIBRARIES = ("github.com", "google.com", "googleapis.com", "microsoft.com", "mozilla.org", "w3.org")


def _domain(host: str) -> str | None:
    found = _DOMAIN.search(host)
    return found[0] if found and found[0] not in _OF_LIBRARIES else None


def own_domains(hosts: Iterable[HostUse], dotenv: str) -> list[str]:
    """Return the domains that the app loads from, names in dotenv files, or calls as a back end (`api.…`)."""
    used = [row for row in hosts if row.use != "mention" and not row.cdn]
    own = [row.host for row in used if row.use == "load" or _BACK_END.match(row.host)]
    own += [address.host for url in _URL.findall(dotenv) if (address := address_of(url))]
    return sorted({domain for host in own if (domain := _domain(host))})


def hosts_under(domains: list[str], hosts: Iterable[HostUse]) -> list[str]:
    endings = tuple(f".{domain}" for domain in domains)
    return sorted({row.host for row in hosts if row.use != "mention" and f".{row.host}".endswith(endings)})

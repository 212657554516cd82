"""Reads the text of a policy as a browser does: what it does not understand, it leaves out."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, Self
from urllib.parse import unquote

from artifactcheck.languages.html.sri import comparable_hash
from artifactcheck.model.regexes import lazy_regex

HEADER_NAME = "content-security-policy"
INHERITED_NONCE = "inherited"

Delivery = Literal["<meta>", "_headers", "header", "live"]

_BASE64 = r"[a-z0-9+/_-]+={0,2}"
_SOURCE = lazy_regex(
    rf"""' nonce- (?P<nonce> {_BASE64} ) '                     # 'nonce-r4nd0m'
    | ' (?P<hash> sha(?:256|384|512) - {_BASE64} ) '           # 'sha256-47DEQpj8='
    | ' (?P<keyword> [a-z-]+ ) '                               # 'self'
    | (?P<only_scheme> [a-z][a-z0-9+.-]* ) :                   # data:
    | (?: (?P<scheme> [a-z][a-z0-9+.-]* ) :// )?               # https://*.example.com:8443/js/
      (?P<host> \* | (?:\*\.)? [a-z0-9-]+ (?:\.[a-z0-9-]+)* \.? )
      (?: : (?P<port> \d+ | \* ) )?
      (?: (?P<path> /[^?\#]* ) .* )?
    """,
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
# What a server fills in.
_PLACEHOLDER = lazy_regex(
    r"""[{<$]                    # {{ a }}, <%= a %>, ${a}, $a
    | %[A-Z][A-Z_0-9]{2,}%       # %NONCE%
    | (?<!\S) __\w+__ (?!\S)     # __NONCE__, as a whole word
    """,
    re.VERBOSE,
)
# A keyword, a nonce or a hash that lacks its quotes, or has the wrong ones.
_UNQUOTED = lazy_regex(
    rf"""(?!'.*'\Z) ['"`\u2018-\u201d]?
    (?P<bare> self | none | (?:wasm-)?unsafe-(?:inline|eval|hashes) | strict-dynamic | report-sample
            | (?:nonce|sha(?:256|384|512)) - {_BASE64} )
    ['"`\u2018-\u201d]?""",
    re.IGNORECASE | re.VERBOSE,
)
_TAKES_SOURCES = lazy_regex(r"(?i)\w+-src(?:-elem|-attr)?|base-uri|form-action|frame-ancestors")
_WORD = lazy_regex(r"[^ \t\n\r\f]+")  # a no-break space parts nothing


class HostSource(NamedTuple):
    scheme: str
    host: str
    port: str
    path: str


class Directive(NamedTuple):
    name: str
    keywords: frozenset[str]  # without their quotes
    schemes: frozenset[str]
    hosts: tuple[HostSource, ...]
    nonces: frozenset[str]
    hashes: frozenset[str]  # as `comparable_hash` writes them
    is_filled_in: bool  # a server may add sources
    unquoted: tuple[str, ...] = ()  # keywords that a browser does not take for keywords, without any quotes


class Policy(NamedTuple):
    directives: tuple[Directive, ...]
    delivery: Delivery

    def first_of(self, *names: str) -> Directive | None:
        """Return the first of these directives that the policy has. Of one that is given twice, the first counts."""
        return next((each for name in names for each in self.directives if each.name == name), None)

    @property
    def is_template(self) -> bool:
        """True if a server fills in whole directives."""
        return any(_PLACEHOLDER.search(directive.name.upper()) for directive in self.directives)

    def takes_nonce(self, directive: Directive, nonce: str) -> bool:
        """True if the directive allows the nonce. One from a server stands for any: each answer has a new one."""
        return nonce in directive.nonces or bool(nonce and directive.nonces and self.delivery in ("header", "live"))

    def with_nonces_left_to_server(self) -> Self:
        directives = (each._replace(is_filled_in=True) if each.nonces else each for each in self.directives)
        return self._replace(directives=tuple(directives))

    def for_loads_of(self, nonce: str) -> Self:
        """Return the policy as it applies to what an element with `nonce` goes on to load.

        The values of hashes and nonces no longer matter there, so pages that differ only in those get equal policies.
        """
        directives = []
        for each in self.directives:
            stand_in = INHERITED_NONCE if self.takes_nonce(each, nonce) else "another"
            nonces = frozenset([stand_in] if each.nonces else [])
            hashes = frozenset(["some"] if each.hashes else [])
            directives.append(each._replace(nonces=nonces, hashes=hashes, unquoted=()))
        return self._replace(directives=tuple(directives))


def _host_source(source: re.Match[str]) -> HostSource:
    parts = source.groupdict(default="")
    return HostSource(parts["scheme"].lower(), parts["host"].lower(), parts["port"], unquote(parts["path"]))


def _directive(name: str, words: list[str]) -> Directive:
    sources = list(filter(None, map(_SOURCE.fullmatch, words)))
    unquoted = filter(None, map(_UNQUOTED.fullmatch, words if _TAKES_SOURCES.fullmatch(name) else ()))
    return Directive(
        name=name.lower(),
        keywords=frozenset(each["keyword"].lower() for each in sources if each["keyword"]),
        schemes=frozenset(each["only_scheme"].lower() for each in sources if each["only_scheme"]),
        hosts=tuple(_host_source(each) for each in sources if each["host"]),
        nonces=frozenset(each["nonce"] for each in sources if each["nonce"]),
        hashes=frozenset(comparable_hash(each["hash"]) for each in sources if each["hash"]),
        is_filled_in=any(map(_PLACEHOLDER.search, words)),
        unquoted=tuple(each["bare"] for each in unquoted),
    )


@lru_cache(maxsize=64)
def policies_in(text: str, delivery: Delivery) -> tuple[Policy, ...]:
    """Parse the policies in a header's value. A comma separates them, and each must allow a load."""
    policies = []
    for written in text.split(","):
        lines = filter(None, map(_WORD.findall, written.split(";")))
        if directives := tuple(_directive(name, words) for name, *words in lines):
            policies.append(Policy(directives, delivery))
    return tuple(policies)

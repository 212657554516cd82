"""Whether a policy, or all those that apply to a file, refuse a load or inline code."""

import hashlib
from collections.abc import Callable
from typing import Literal, NamedTuple

from artifactcheck.languages.html.sri import comparable_hash, hash_source, integrity_hashes
from artifactcheck.languages.urls import address_of
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules.csp.policies import HEADER_NAME, Delivery, Directive, Policy, policies_in
from artifactcheck.rules.csp.sources import covers_url, may_name_own_host, scheme_of
from artifactcheck.site.build_site import BuildSite

InlineKind = Literal[
    "inline script", "import map", "speculation rule", "event handler", "javascript: URL",
    "inline style", "style attribute", "WebAssembly compilation",
]  # fmt: skip
WASM: InlineKind = "WebAssembly compilation"

_SCRIPT = ("script-src-elem", "script-src", "default-src")
_STYLE = ("style-src-elem", "style-src", "default-src")
_WORKER = ("worker-src", "child-src", "script-src", "default-src")
# For each destination and each kind of inline code: the first of these that the policy has governs it.
DIRECTIVES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("script", "worklet", "inline script", "import map", "speculation rule"), _SCRIPT),
    **dict.fromkeys(("worker", "sharedworker", "serviceworker"), _WORKER),
    **dict.fromkeys(("style", "inline style"), _STYLE),
    **dict.fromkeys(("audio", "video", "track"), ("media-src", "default-src")),
    **dict.fromkeys(("object", "embed"), ("object-src", "default-src")),
    "javascript: URL": _SCRIPT,
    WASM: ("script-src", "default-src"),
    "event handler": ("script-src-attr", "script-src", "default-src"),
    "style attribute": ("style-src-attr", "style-src", "default-src"),
    "font": ("font-src", "default-src"),
    "image": ("img-src", "default-src"),
    "manifest": ("manifest-src", "default-src"),
    "iframe": ("frame-src", "child-src", "default-src"),
    "fetch": ("connect-src", "default-src"),
    "base": ("base-uri",),
}
ATTRIBUTES: tuple[InlineKind, ...] = ("event handler", "javascript: URL", "style attribute")

_ALGORITHMS = ("sha256", "sha384", "sha512")
_WITHOUT_TLS = lazy_regex(r"(?i)\A(http|ws):")
_FILLED_IN = "a server may fill the policy in"
_DEPENDS = "whether `_headers` sends that policy depends on the host, or on the page's address"


class Request(NamedTuple):
    """One load. `by` is what makes it: a tag, a static `import`, an `import()`, other code, or a style sheet."""

    destination: str  # a key of DIRECTIVES
    url: str  # a path, for the page's own origin
    by: Literal["tag", "import", "import()", "code", "sheet"]
    nonce: str = ""
    integrity: str = ""
    may_be_own: bool = False  # the URL's host may be the site's own
    may_be_preloaded: bool = False  # with the `integrity` or `nonce` of a preload or of an import map
    own_urls: tuple[str, ...] = ()  # on the site's own origin: its path, and its URL at each known address
    is_origin_known: bool = False

    def on(self, site: BuildSite) -> "Request":
        """Return the request with what is known of the site's own origin."""
        path = site.own_path(self.url) if address_of(self.url) else self.url
        own_urls = (path, *(origin + path for origin in site.origins)) if site.origins and path.startswith("/") else ()
        return self._replace(own_urls=own_urls, is_origin_known=bool(site.deployment.url))


class Inline(NamedTuple):
    kind: InlineKind
    text: bytes | None  # None if the bytes that a browser hashes cannot be known
    span: Span
    nonce: str = ""
    unchecked_reason: str = ""  # why it may not matter that it is blocked


class Refusal(NamedTuple):
    directive: Directive
    delivery: Delivery
    unchecked_reason: str = ""  # why it may be allowed after all


def hash_of(text: bytes, algorithm: str = "sha256") -> str:
    return hash_source(algorithm, hashlib.new(algorithm, text).digest())


def is_strict_dynamic(directive: Directive, governed: str) -> bool:
    """True if `'strict-dynamic'` applies. It means nothing for a style or an image, even in `default-src`."""
    return "strict-dynamic" in directive.keywords and "script-src" in DIRECTIVES[governed]


def _refused(policy: Policy, directive: Directive, reason: str) -> Refusal:
    if directive.is_filled_in or policy.is_template:
        reason = _FILLED_IN
    return Refusal(directive, policy.delivery, reason)


def refusal_of_inline(policy: Policy, inline: Inline) -> Refusal | None:
    """Return how the policy refuses the inline code, or None if it allows it."""
    directive = policy.first_of(*DIRECTIVES[inline.kind])
    if directive is None or policy.takes_nonce(directive, inline.nonce):
        return None
    is_strict = directive.nonces or directive.hashes or is_strict_dynamic(directive, inline.kind)
    if "unsafe-inline" in directive.keywords and not is_strict:
        if directive.name == "default-src" and "strict-dynamic" in directive.keywords:
            return _refused(policy, directive, "in Chromium, 'strict-dynamic' there also turns 'unsafe-inline' off")
        return None
    if inline.kind == "speculation rule" and "inline-speculation-rules" in directive.keywords:
        return None
    if directive.hashes and (inline.kind not in ATTRIBUTES or "unsafe-hashes" in directive.keywords):
        if inline.text is None:
            return _refused(policy, directive, "the hash depends on how a browser decodes the text")
        if any(comparable_hash(hash_of(inline.text, each)) in directive.hashes for each in _ALGORITHMS):
            return None
    return _refused(policy, directive, "")


def refusal_of_wasm(policy: Policy) -> Refusal | None:
    """Return how the policy refuses to compile WebAssembly, or None if it allows that."""
    directive = policy.first_of(*DIRECTIVES[WASM])
    if directive is None or directive.keywords & {"wasm-unsafe-eval", "unsafe-eval"}:
        return None
    return _refused(policy, directive, "")


def refusal_of_load(policy: Policy, request: Request) -> Refusal | None:
    """Return how the policy refuses the load, or None if it allows it."""
    directive = policy.first_of(*DIRECTIVES[request.destination])
    if directive is None:
        return None
    if request.destination in ("script", "style") and policy.takes_nonce(directive, request.nonce):
        return None
    if request.destination == "script" and _lists_integrity(directive, request):
        return None
    if is_strict_dynamic(directive, request.destination):
        if request.by in ("import", "import()"):
            return _refused(policy, directive, "'strict-dynamic' may not cover the imports of a script with no nonce")
        return _refused(policy, directive, "") if request.by == "tag" else None
    upgrades = policy.first_of("upgrade-insecure-requests") is not None
    if covers_url(directive, _over_tls(request.url) if upgrades else request.url):
        return None
    if any(covers_url(directive, url) for url in request.own_urls):
        return None
    return _refused(
        policy, directive, _why_url_may_be_allowed(directive, request) or _why_it_may_be_trusted(directive, request)
    )


def _lists_integrity(directive: Directive, request: Request) -> bool:
    hashes = integrity_hashes(request.integrity)
    return bool(hashes) and hashes <= directive.hashes


def _over_tls(url: str) -> str:
    return _WITHOUT_TLS.sub(r"\1s:", url)


def _why_url_may_be_allowed(directive: Directive, request: Request) -> str:
    url = request.url
    if address_of(url) is None:
        is_possible = not request.is_origin_known and url.startswith("/") and may_name_own_host(directive, url)
        return "a host that it lists may be the site's own" if is_possible else ""
    if request.may_be_own and not request.is_origin_known and "self" in directive.keywords:
        return "the host may be the site's own"
    if covers_url(directive, _over_tls(url)):
        return "a browser may upgrade the URL to https"
    if scheme_of(url) in ("ws", "wss") and covers_url(directive, "https:" + url.partition(":")[2]):
        return "browsers differ on whether an https source covers a WebSocket"
    return ""


def _why_it_may_be_trusted(directive: Directive, request: Request) -> str:
    if request.destination not in ("script", "style") or not (directive.nonces or directive.hashes):
        return ""
    if request.by == "code":
        return "the code may give its element a nonce or an `integrity`"
    if request.may_be_preloaded and request.by in ("import", "import()"):
        return "a preload or an import map may carry a nonce or an `integrity`"
    return "browsers differ on whether a hash admits a style sheet" if _lists_integrity(directive, request) else ""


class PoliciesInEffect(NamedTuple):
    """The policies that apply to a file. Each variant is one set that a browser may get."""

    variants: tuple[tuple[Policy, ...], ...] = ((),)

    @property
    def is_empty(self) -> bool:
        return not any(self.variants)

    def with_policies(self, policies: tuple[Policy, ...]) -> "PoliciesInEffect":
        return PoliciesInEffect(tuple((*variant, *policies) for variant in self.variants))

    def mapped(self, change: Callable[[Policy], Policy]) -> "PoliciesInEffect":
        return PoliciesInEffect(tuple(tuple(map(change, variant)) for variant in self.variants))

    def refusal(self, refusal_by: Callable[[Policy], Refusal | None]) -> Refusal | None:
        """Return the refusal, if any. It is certain only if every variant has a policy that surely refuses."""
        surest = []  # of each variant that refuses
        for variant in self.variants:
            if refusals := list(filter(None, map(refusal_by, variant))):
                surest.append(min(refusals, key=_unchecked_reason))
        if not surest:
            return None
        weakest = max(surest, key=_unchecked_reason)
        return weakest if len(surest) == len(self.variants) else weakest._replace(unchecked_reason=_DEPENDS)


def _unchecked_reason(refusal: Refusal) -> str:
    """Return the sort key that puts a certain refusal, whose reason is empty, first."""
    return refusal.unchecked_reason


def sent_with(path: str, site: BuildSite) -> PoliciesInEffect:
    """Return the policies that the live site, or else `_headers`, sends with a file."""
    values = site.possible_headers(path, HEADER_NAME)
    return PoliciesInEffect(tuple(policies_in(text, "live" if site.live else "_headers") for text in values))

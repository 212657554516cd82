"""What a policy lacks, and what to do about it."""

from artifactcheck.languages.html.sri import hash_source
from artifactcheck.rules.csp.loads import Blocked
from artifactcheck.rules.csp.policies import Directive
from artifactcheck.rules.csp.refusals import ATTRIBUTES, WASM, Inline, Request, hash_of, is_strict_dynamic
from artifactcheck.rules.csp.sources import source_for
from artifactcheck.site.build_site import BuildSite


def ignores_hosts(blocked: Blocked) -> bool:
    """True if `'strict-dynamic'` applies, so allowing the host would not help."""
    return isinstance(blocked.what, Request) and is_strict_dynamic(blocked.refusal.directive, blocked.what.destination)


def source_to_add(blocked: Blocked, site: BuildSite) -> str:
    """Return the source or hash that would allow what is blocked."""
    what = blocked.what
    if isinstance(what, Inline) and what.kind == WASM:
        return "'wasm-unsafe-eval'"
    if isinstance(what, Inline):
        source = "its hash" if what.text is None else f"'{hash_of(what.text)}'"
        lacks_keyword = what.kind in ATTRIBUTES and "unsafe-hashes" not in blocked.refusal.directive.keywords
        return f"'unsafe-hashes' {source}" if lacks_keyword else source
    if not ignores_hosts(blocked):
        return source_for(what.url)
    if what.integrity.strip():
        return " ".join(f"'{each}'" for each in what.integrity.split())
    if blocked.file in site.files.sizes:
        return f"'{hash_source('sha256', site.digest_of(blocked.file, 'sha256'))}'"
    return "the script's hash"


def remedy(blocked: Blocked, source: str) -> str:
    what, directive = blocked.what, blocked.refusal.directive
    add = f"add {source} to `{directive.name}`"
    if "none" in directive.keywords:
        add += " in place of 'none'"
    if ignores_hosts(blocked):
        return f"'strict-dynamic' turns 'self' and hosts off: give the tag a nonce, or an `integrity` and {add}"
    if isinstance(what, Inline):
        return add if what.kind == WASM else _remedy_for_inline(what, directive, add)
    if source == "data:":
        return f"{add}, or have the bundler ship it as a file (in Vite, `build.assetsInlineLimit: 0`)"
    if source == "'self'" or what.destination in ("fetch", "iframe"):
        return add
    return f"{add}, or ship the file yourself"


def _remedy_for_inline(inline: Inline, directive: Directive, add: str) -> str:
    advice = add
    if "style" in inline.kind:
        advice += ", or move the code into a style sheet"
    elif inline.kind not in ("import map", "speculation rule"):
        advice += ", or move the code into a script file"
    if "unsafe-inline" in directive.keywords:
        advice += "; a hash, a nonce or 'strict-dynamic' turns 'unsafe-inline' off"
    return advice

"""How a link that leads to no file is reported, whichever kind finds it."""

import posixpath
from unicodedata import normalize

from artifactcheck.model.hashes import unhashed
from artifactcheck.model.links import Link
from artifactcheck.rules._base import Problem
from artifactcheck.site.build_site import BuildSite, Target

_REMEDIES = {
    "outside": "build with the base path that the app is served under, and let the bundler write this URL",
    "in-data-url": "write `new Worker(new URL(…, import.meta.url))` as one expression, so that the bundler builds it",
}


def why_broken(target: Target, site: BuildSite) -> str:
    """Return the end of a sentence that starts with `target.path`."""
    if target.state == "outside":
        return f"lies outside the base path {site.base}"
    if target.state == "in-data-url":
        return "cannot be resolved from inside a data: URL"
    if copy := next(filter(site.files.ships, (f"{target.path}.gz", f"{target.path}.br")), None):
        return f"is not in the build: only {copy} is left, while other files ship plain as well"
    variants = (target.path, f"{target.path}.html", posixpath.join(target.path, "index.html"))
    other = next(filter(None, map(site.files.in_other_case, variants)), None)
    if other is None:
        return "is not in the build"
    is_same_text = normalize("NFC", other) in (normalize("NFC", path) for path in variants)
    return f"is not in the build, which has {other} in another {'Unicode form' if is_same_text else 'letter case'}"


def broken_link(link: Link, target: Target, site: BuildSite, remedy: str, lead: str = "{}") -> Problem:
    """Return the problem for a broken link. `lead` opens the message, with `{}` for the file's path."""
    before, _, after = lead.rpartition("{}")
    message = f"{before}{target.path}{after} {why_broken(target, site)}"
    advice = _REMEDIES.get(target.state, remedy)
    return Problem(unhashed(target.path), message, advice, link.evidence, cause=target.path)

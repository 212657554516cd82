"""SvelteKit's base path, which its pages do not show: they link their files by relative URLs."""

import re

from artifactcheck.model.regexes import lazy_regex
from artifactcheck.site.build_site import BuildSite

_BASE = lazy_regex(
    rb"""__sveltekit_\w+
    (?: \s*=\s*\{ [^}]{0,200} \b(?:base|assets):\s*     # in a page: = { base: new URL(...), assets: "/docs"
      | [^;"]{0,40} \.base\)? \s*\?\?\s* )              # in the client: ?.base ?? "/docs"
    ["`] (/[^"`/][^"`]*) ["`]
    """,
    re.VERBOSE,
)


def sveltekit_base(site: BuildSite) -> str | None:
    """Return the `paths.base` of a static SvelteKit build, or None. A server's build holds the base as a folder."""
    files = site.files
    if not any(folder.split("/")[1:] == ["immutable"] for folder in files.folders):
        return None
    for path in files.sizes:
        if files.type_of(path) in ("html", "js") and (found := _BASE.search(site.open(path).text)):
            return found[1].decode().rstrip("/") + "/"
    return None

"""What can be checked once the site's own address is known: a preview image, the sitemap's origin, the base."""

from collections.abc import Iterator

from artifactcheck.files.filetypes import is_static_file
from artifactcheck.graph.load_graph import Resolved
from artifactcheck.languages.document import Document
from artifactcheck.languages.html.tags import attributes_of
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Link
from artifactcheck.model.wording import counted
from artifactcheck.rules._base import Problem
from artifactcheck.site.build_site import BuildSite
from artifactcheck.site.deployment import origin_of

_META = Search(r"""(?i)<meta\s(?:[^>"']|"[^"]*"|'[^']*')*>""")
_PREVIEWS = ("og:image", "og:image:url", "og:image:secure_url", "og:video", "og:audio", "twitter:image")
_LOCATION = Search(r"<loc>[^<]*(?:<!\[CDATA\[[^<]*)?</loc>")


def preview_images(page: Document, site: BuildSite) -> Iterator[Resolved]:
    """Yield the page's `og:image` and the like, where they name a file on the site's own origin."""
    for start, end in _META.spans(page.text) if site.origins and page.type == "html" else ():
        attributes, spans = attributes_of(page.text[start:end])
        name, url = attributes.get("property") or attributes.get("name", ""), attributes.get("content", "")
        if name.lower() in _PREVIEWS and site.own_path(url) and is_static_file(url) and not page.in_comment(start):
            link = Link(url, "load", "image", "lazy", "file", spans["content"]).moved(start)
            yield link, site.resolve_from("/", url)


def foreign_sitemaps(site: BuildSite) -> Iterator[Problem]:
    """Yield a problem for each other origin that a sitemap lists. Only `build.url` counts, and no preview."""
    own = origin_of(site.deployment.url)
    for path in site.files.sizes if own else ():
        if "sitemap" not in path.lower() or site.files.type_of(path) != "xml":
            continue
        text, places = site.open(path).text, dict[str, list[tuple[int, int]]]()
        for start, end in _LOCATION.spans(text):
            url = text[start + len("<loc>") : end - len("</loc>")].decode().strip().removeprefix("<![CDATA[")
            if (origin := origin_of(url.removesuffix("]]>"))) not in (own, ""):
                places.setdefault(origin, []).append((start, end))
        for origin, spans in places.items():
            message = f"the sitemap lists {counted(len(spans), 'URL')} of {origin}, and the site is {own}"
            advice = "build with the site's address, since search engines ignore other URLs; or correct `build.url`"
            yield Problem(f"sitemap of {origin}", message, advice, spans[0], path)


def base_on_own_domain(site: BuildSite) -> Iterator[Problem]:
    """Yield a warning if the pages expect a base path, though GitHub Pages serves a build with a `CNAME` at `/`."""
    if "CNAME" in site.files.sizes and site.files.entry and not site.is_declared and site.base != "/":
        message = f"{site.files.entry} asks for its files under {site.base}, but CNAME has GitHub Pages serve them at /"
        advice = "build with the base path `/`; if a proxy adds that path, set `build.base`"
        yield Problem(f"base {site.base}", message, advice, path="CNAME", is_warning=True)

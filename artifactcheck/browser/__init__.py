"""Opens a build in Chromium and records what it did. Nothing else runs a build's code, and nothing here judges it."""

from importlib.util import find_spec
from urllib.parse import quote

from artifactcheck.browser.origin import ORIGIN
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import BrowserSettings, Visit
from artifactcheck.site.build_site import BuildSite


def visit(site: BuildSite, settings: BrowserSettings) -> list[Visit]:
    """Open each page in a new profile, and return what it did."""
    urls = {page: _url_of(page, site.base) for page in settings.pages or [_entry_page(site)]}
    if find_spec("playwright") is None:
        raise ArtifactCheckError(
            "opening a build in a browser needs Playwright, which is not installed",
            "Install it with the extra, from a clone: pip install './artifactcheck[browser]'",
            "Or add it to a pipx install: pipx inject artifactcheck playwright",
        )
    from artifactcheck.browser.launch import visit_all

    return visit_all(site, urls, settings)


def _entry_page(site: BuildSite) -> str:
    if site.files.entry is None:
        raise ArtifactCheckError(
            f"{site.files.root.as_posix()} has no HTML page to open in a browser",
            "Name the folder that holds the page, or check this build without a browser.",
        )
    return quote(f"/{site.files.entry}", errors="surrogateescape").replace("/index.html", "/")


def _url_of(page: str, base: str) -> str:
    """Return the URL of a page, which may be written with the base or without it."""
    base = quote(base, errors="surrogateescape")
    return ORIGIN + (page if page.startswith(base) else base + page.lstrip("/"))

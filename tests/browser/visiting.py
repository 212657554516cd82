"""Small builds, and visits to them."""

from artifactcheck.browser import visit
from artifactcheck.browser.plan import Plan
from artifactcheck.files.walk import walk
from artifactcheck.graph.inference import site_for
from artifactcheck.model.observations import BrowserSettings, PageSettings

HEAD = "<!doctype html><title>t</title>"


def page(script, body="<p>Hello</p>"):
    return f"{HEAD}{body}<script type=module>{script}</script>"


def site_of(folder, files, base="/", mounts=()):
    for name, content in ({"index.html": page("")} | files).items():
        path = folder / "dist" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return site_for(walk(folder / "dist"), base, mounts)


def visit_pages(site, *pages, **plan):
    """Visit each page, a path or its settings, in one browser."""
    pages = tuple(PageSettings(each, timeout=60) if isinstance(each, str) else each for each in pages)
    return visit(site, Plan(BrowserSettings(pages), **plan)).visits

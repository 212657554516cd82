"""Small builds, and visits to them."""

from artifactcheck.browser import visit
from artifactcheck.files.walk import walk
from artifactcheck.graph.inference import site_for
from artifactcheck.model.observations import BrowserSettings

HEAD = "<!doctype html><title>t</title>"


def page(script, body="<p>Hello</p>"):
    return f"{HEAD}{body}<script type=module>{script}</script>"


def site_of(folder, files, base="/", mounts=()):
    for name, content in ({"index.html": page("")} | files).items():
        path = folder / "dist" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return site_for(walk(folder / "dist"), base, mounts)


def visit_one(folder, files, **settings):
    [seen] = visit(site_of(folder, files), BrowserSettings(**settings))
    return seen

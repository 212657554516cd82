"""Finds the file that a link refers to, by resolving its URL against the right base."""

import posixpath
from urllib.parse import unquote

from artifactcheck.files.build_files import BuildFiles, folders_above
from artifactcheck.languages.document import Document, shared
from artifactcheck.languages.urls import address_of, folder_url, has_placeholder, joined, without_query
from artifactcheck.model.links import PAGES, Link
from artifactcheck.site.build_site import BuildSite, Target
from artifactcheck.site.mounts import base_placeholder

_SORTED_BY_TYPE = ("js", "css", "scripts", "styles")  # such a folder is seldom the output folder
_DEEPEST_INSIDE = 3


@shared
def declared_base(document: Document) -> str | None:
    """Return the `href` of a page's `<base>`."""
    return document.page.base if document.page else None


def base_url_of(document: Document, site: BuildSite) -> str:
    """Return what a document's relative URLs are resolved against: a path that ends in `/`, or a remote `<base>`."""
    folder, declared = folder_url(site.base + document.path), declared_base(document)
    if declared is None:
        return folder
    if address_of(declared) or has_placeholder(declared):
        return declared
    if base_placeholder(declared):
        return folder_url(site.base)
    return folder_url(joined(folder, without_query(declared)))


def resolve(document: Document, link: Link, site: BuildSite, base_url: str | None = None) -> Target:
    """Return what a link leads to. A caller with many links can pass the document's `base_url`."""
    if link.url is None:
        return Target("dynamic")
    if link.against == "import map":
        return Target("bare", link.url)
    if link.against == "nothing":
        return _from_data_url(link.url, site)
    if link.against == "public path":
        return _in_output_folder(site.files, document.path, link.url)
    target = site.resolve_from(base_url or base_url_of(document, site), link.url, link.destination in PAGES)
    if link.against == "page" and target.is_broken and not document.page:
        return _on_any_page(link.url, site)
    return target


@shared
def linked_manifests(site: BuildSite) -> set[str]:
    """Return the files that a page links as its web manifest. It reads every page, so call it only when it matters."""
    pages = (page for page in map(site.open, site.files.pages) if b"manifest" in page.text.lower())
    links = ((page, link) for page in pages if page.page for _, tag in page.page.tags for link in tag.links)
    return {resolve(page, link, site).path for page, link in links if link.destination == "manifest"}


def _from_data_url(url: str, site: BuildSite) -> Target:
    if address_of(url):
        return site.resolve_from("/", url)
    return Target("no-file") if url.startswith(("data:", "blob:")) else Target("in-data-url", url.removeprefix("./"))


def _on_any_page(url: str, site: BuildSite) -> Target:
    """Resolve a script's `new Worker("w.js")`, which is resolved against whichever page runs that script."""
    at_base = site.resolve_from(folder_url(site.base), url)
    if not at_base.is_broken or url.startswith("/"):
        return at_base
    tail = joined("/", without_query(url))[1:]
    for path in site.files.by_name.get(tail.rpartition("/")[2], ()):
        if path.endswith(f"/{tail}") and path[: -len(tail) - 1] in site.files.folders_above_pages:
            return Target("found", path)
    return at_base


def _in_output_folder(files: BuildFiles, referrer: str, url: str) -> Target:
    """Resolve a path from the bundler's output folder, which is the referrer's folder or one above it."""
    path = unquote(without_query(url), errors="surrogateescape").removeprefix("./")
    candidates = [posixpath.normpath(posixpath.join(folder, path)) for folder in folders_above(referrer)]
    # The folder that is checked may itself lie inside the output folder, as `.next/static` does.
    names = path.split("/")
    inside = ["/".join(names[depth:]) for depth in range(1, min(len(names) - 1, _DEEPEST_INSIDE + 1))]
    if found := next(filter(None, map(files.file_for, (*candidates, *inside))), None):
        return Target("found", found)
    if has_placeholder(path):
        return Target("dynamic")
    for each in (*candidates, *inside):
        folder = each.rpartition("/")[0]
        if folder in files.folders and (len(names) > 1 or folder.rpartition("/")[2] not in _SORTED_BY_TYPE):
            return Target("missing", each)
    return Target("missing", candidates[-1])

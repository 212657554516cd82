"""The URL at which visitors ask for each file."""

from urllib.parse import urljoin

from artifactcheck.graph.nodes import resolved_links
from artifactcheck.languages.document import shared
from artifactcheck.model.hashes import hashes_in, unhashed
from artifactcheck.site import url_of_file, url_path
from artifactcheck.site.build_site import BuildSite
from artifactcheck.site.mounts import Mount


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


@shared
def _asset_hosts(site: BuildSite) -> dict[str, Mount]:
    """Map each top folder from which the entry page loads through another host to that mount."""
    mounts = [mount for mount in site.mounts if mount.address and not site.own_path(mount.prefix)]
    links = resolved_links(site.open(site.files.entry), site) if mounts and site.files.entry else ()
    return {
        _top_folder(target.path): mount
        for link, target in links
        for mount in mounts
        if target.state == "found" and mount.rest_of(link.url or "") is not None
    }


def url_of(path: str, site: BuildSite) -> str:
    """Return a file's URL: on an asset host, if the entry page loads its folder from there."""
    name = site.files.compressed_only.get(path, path) if site.live else path
    if site.files.type_of(path) != "html" and (mount := _asset_hosts(site).get(_top_folder(path))):
        return urljoin(site.origins[0] if site.origins else "https:", mount.prefix) + url_path(name)
    return url_of_file(site.base, name)


def url_of_route(route: str, site: BuildSite) -> str:
    """Return the URL of a route, which may be written with the base or without it."""
    base = url_path(site.base)
    return base + route.removeprefix(base).lstrip("/").partition("#")[0]


def made_up_chunk(paths: list[str], site: BuildSite) -> str | None:
    """Return the path that a hashed script might have had in the last release: its own, with the hash reversed."""
    for path in paths:
        hashes = hashes_in(path, unhashed(path)) if site.files.type_of(path) == "js" else ()
        if hashes and not site.files.ships(other := path.replace(hashes[0], hashes[0][::-1])):
            return other
    return None

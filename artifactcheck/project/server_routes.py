"""Reads the routes of Next's and SvelteKit's servers from the manifests in their output."""

from collections.abc import Iterator
from pathlib import Path

from artifactcheck.files.contents import text_in
from artifactcheck.languages.json_paths import values_at
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.project.frameworks import is_next, is_sveltekit, json_in
from artifactcheck.site.server_routes import ServerRoutes

_GROUP = lazy_regex(r"/\([\w-]+\)(?=/|$)")  # /(shop), which is no part of the URL
_REST = lazy_regex(r"/(?:\[\[|\[\.\.\.|:\w+[*+?]|(?::\w+)?\().*")  # /[...path], /[[lang]], /:path*, /(.*)
_PARAMETER = lazy_regex(r"[^/]*[\[:][^/]*")  # [slug], [id].png, :slug
# In SvelteKit's manifest: id: "/og.png", … endpoint: __memo(…)
_SVELTEKIT_ROUTE = lazy_regex(r'(?s)\bid: "(?P<route>/[^"]*)",.{0,2000}?\bendpoint: (?P<endpoint>\w+)')


def routes_of(output: Path) -> ServerRoutes | None:
    """Return the routes of the server in a framework's output. None if it has no server that is known."""
    if is_next(output):
        return _next_routes(output)
    return _sveltekit_routes(output) if is_sveltekit(output) else None


def _sources(route: str, base: str = "") -> Iterator[str]:
    """Yield a route as `_redirects` would write it: `/a/[...rest]` gives `/a` and `/a/*`."""
    head, *rest = _REST.split(_GROUP.sub("", route), maxsplit=1)
    source = base + _PARAMETER.sub(":any", head)
    yield source or "/"
    if rest:
        yield f"{source}/*"


def _routes(pages: list[str], handlers: list[str], base: str = "", image_route: str = "") -> ServerRoutes:
    # A handler with no fixed name in its route takes every path, and would hide each missing file.
    narrow = [source for source in handlers if set(source.removeprefix(base).split("/")) - {"", "*", ":any"}]
    return ServerRoutes([*pages, *handlers], narrow, image_route)


def _next_routes(output: Path) -> ServerRoutes:
    manifest = json_in(output / "routes-manifest.json")
    base = str(manifest.get("basePath") or "")
    app = {file: str(route) for file, route in json_in(output / "app-path-routes-manifest.json").items()}
    routes = [*values_at(manifest, "staticRoutes.*.page", "dynamicRoutes.*.page"), *app.values()]
    routes += json_in(output / "server" / "pages-manifest.json")
    handled = [route for file, route in app.items() if file.endswith("/route")]
    handled += (route for route in routes if route.startswith("/api/"))
    # These have the base path already.
    rewritten = values_at(manifest, "rewrites.*.source", "rewrites.*.*.source", "redirects.*.source")
    return _routes(
        [source for route in routes for source in _sources(route, base)],
        [
            *(source for route in (*handled, "/_next/data/:path*") for source in _sources(route, base)),
            *(source for route in rewritten if route != "/:path+/" for source in _sources(route)),
        ],
        base,
        f"{base}/_next/image",
    )


def _sveltekit_routes(output: Path) -> ServerRoutes:
    """Return the endpoints. Any page may be the server's, since a hook can reroute it."""
    text = text_in(output / "server" / "manifest.js")
    endpoints = (found["route"] for found in _SVELTEKIT_ROUTE.finditer(text) if found["endpoint"] != "null")
    return _routes(["/*"], [source for route in (*endpoints, "/_app/env.js") for source in _sources(route)])

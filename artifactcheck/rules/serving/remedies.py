"""The line to add or change for each fault: on the named host, or in nginx for a live site of any other."""

from artifactcheck.site.build_site import BuildSite
from artifactcheck.site.hosts import Host

_READ_HEADERS = ("netlify", "cloudflare-pages")


class Remedies:
    def __init__(self, host: Host, site: BuildSite) -> None:
        self._host = (site.deployment.host or "") if site.live else host.name
        self._base, self._entry = site.base, site.base + (site.files.entry or "index.html")

    def for_type(self, extension: str, media_type: str) -> str:
        if self._host in _READ_HEADERS:
            return f"in _headers, give `/*.{extension}` the line `Content-Type: {media_type}`, and no other type"
        line = f"types {{ {media_type} {extension}; }}"
        return f"send it as {media_type}; in nginx, add `{line}` beside `include mime.types;`"

    def for_caching(self, url: str) -> str:
        if self._host in _READ_HEADERS:
            return (
                "in _headers, move the long `Cache-Control` to a block for the hashed files alone, such as `/assets/*`"
            )
        line = f"location = {url}{'index.html' * url.endswith('/')} {{ expires -1; }}"
        return f"cache only hashed files for long; in nginx, add `{line}`, and no `Cache-Control` of your own there"

    def for_route(self) -> str:
        return {
            "netlify": f"add `{self._base}* {self._entry} 200` as the last line of _redirects",
            "cloudflare-pages": "ship no top-level 404.html, so that routes get the entry page, or prerender it",
            "github-pages": "it has no fallback: prerender the route, use hash routes, or copy index.html to 404.html",
        }.get(self._host, f"answer routes with the entry page; in nginx, add `try_files $uri $uri/ {self._entry};`")

    def for_missing_chunk(self, folder: str) -> str:
        url = self._base + folder
        if not folder:
            return (
                "have the bundler write hashed files to a folder, such as assets/, and answer a miss there with a 404"
            )
        return {
            "netlify": f"add `{url}* {self._base}404.html 404` above the fallback in _redirects",
            "cloudflare-pages": f"ship a page {folder}404.html, so that a miss there is a 404",
        }.get(self._host, f"answer a miss there with a 404; in nginx, add `location {url} {{ try_files $uri =404; }}`")

    def for_shadowed(self) -> str:
        if self._host == "netlify":
            return "take the `!` off the rule, so that files win over it, or narrow its path"
        return "narrow the rule's path, since it wins over files; routes get the entry page with no rule at all"

"""The target for what lies round a build: a framework's manifests, a host's settings, a session and a sitemap."""

from contextlib import suppress

from artifactcheck.browser.frontier import Frontier, Layout, sitemap_links
from artifactcheck.commands.check import run_check
from artifactcheck.files.walk import walk
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import BrowserSettings
from artifactcheck.policy.browser_files import with_files_read
from artifactcheck.policy.discovery import find_policy
from artifactcheck.policy.options import Options
from artifactcheck.project.hosting import hosting_of
from artifactcheck.site.build_site import BuildSite

from .builds import as_input, files_in, folder_with

_PAGE = b'<a href="/b/c/1">c</a><img src="/b/og.png"><img src="/b/_next/image?url=/b/a.png">'
_PROJECT = {
    ".git/HEAD": b"",
    ".next/BUILD_ID": b"a",
    ".next/static/a.js": b"a()",
    ".next/server/app/index.html": _PAGE,
    "build/handler.js": b"",
    "build/client/index.html": _PAGE,
}
_GROUPS = (
    {
        ".next/required-server-files.json": b'{"config":{"basePath":"/b","assetPrefix":"https://a.test","distDir":"a"}}',
        ".next/routes-manifest.json": b'{"basePath":"/b","dynamicRoutes":[{"page":"/c/[id]"}],'
        b'"rewrites":{"fallback":[{"source":"/b/:a*"}]},"redirects":[{"source":"/b/d/(.*)"}]}',
        ".next/app-path-routes-manifest.json": b'{"/(e)/og.png/route":"/og.png"}',
        ".next/server/pages-manifest.json": b'{"/api/[...a]":"a.js"}',
    },
    {"build/server/manifest.js": b'{id: "/[[a]]/og.png", page: null, endpoint: __memo(a)}'},
    {
        "build/client/CNAME": b"a.test",
        "package.json": b'{"homepage":"https://a.github.io/b"}',
        "netlify.toml": b'[build]\nbase = "build"\npublish = "client"',
        "wrangler.json": b'{"pages_build_output_dir":"build/client"}',
    },
    {
        "state.json": b'{"cookies":[{"name":"a","value":"%7B%22b%22%3A1%7D"}],"origins":[{"localStorage":'
        b'[{"name":"c","value":"[\\"d\\"]"}],"indexedDB":[{"name":"e","version":1,"stores":[{"records":["f"]}]}]}]}'
    },
    {
        "build/client/sitemap.xml": b"<sitemapindex><sitemap><loc>https://a.test/b.xml</loc></sitemap></sitemapindex>",
        "build/client/b.xml": b"<urlset><url><loc>https://a.test/c/1?d#/e</loc></url></urlset>",
        "build/client/_redirects": b"/c/* /index.html 302",
    },
)
SEEDS = list(map(as_input, _GROUPS))


def fuzz_project(data: bytes) -> None:
    """Read a project to which the input adds some files."""
    files = files_in(data)
    with folder_with({**_PROJECT, **files}) as project:
        for output in {name.partition("/")[0] for name in files} & {".next", "build"}:
            with suppress(ArtifactCheckError):
                run_check(project / output, find_policy(None, "recommended")[0], Options())
        if "state.json" in files:
            with_files_read(BrowserSettings(state_file=project / "state.json"))
        hosting_of(project / "build/client", project)
        site = BuildSite(walk(project / "build/client"))
        frontier = Frontier(site, Layout("/"))
        frontier.add(sitemap_links(site, "/"))
        while route := frontier.take():
            assert route.startswith("/")

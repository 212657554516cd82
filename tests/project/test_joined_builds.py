"""A framework's server joins several folders into one site, and that site is the build."""

import json
import os
import shutil
from pathlib import Path

import pytest
from samples import PAGE, missing

import artifactcheck
from artifactcheck.project.builds import builds_under

SERVER = 'import http from"node:http";fetch("http://localhost:3000/a")'
CHUNK = "_next/static/chunks/main-0a1b2c3d4e5f6a7b.js"
HOME = f'{PAGE}<script src="/{CHUNK}"></script><link rel=icon href="/favicon.ico?1"><img src="/logo.svg">'
NEXT = {
    ".next/BUILD_ID": "a",
    ".next/package.json": "{}",
    ".next/node_modules/db/index.js": SERVER,
    ".next/server/app/page.js": SERVER,
    ".next/server/app/index.html": HOME,
    ".next/server/app/favicon.ico.body": b"\0\0\1\0",
    ".next/server/pages/404.html": PAGE,
    f".{CHUNK[1:]}": 'document.body.append("ready")',
    "public/logo.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
}
POLICY = 'dist = ".next"\nbuild.sources = ["src/"]\n[rules.R]\nkind = "references"\n'


def test_what_browsers_get_of_next_is_checked_and_no_server_code(project):
    project.write(NEXT)
    report = artifactcheck.check(".next")
    assert (report.ok, report.files, report.entry) == (True, 5, "server/app/index.html")
    assert "index.html" in project.run("why", ".next", "public/logo.svg").stdout
    for gone in ("public/logo.svg", f".{CHUNK[1:]}", ".next/server/app/favicon.ico.body"):
        os.remove(gone)
    assert missing(artifactcheck.check(".next")) == [CHUNK, "favicon.ico", "logo.svg"]
    assert {finding.path for finding in artifactcheck.check(".next").findings} == {"server/app/index.html"}


def test_nexts_routes_are_the_servers_but_a_page_answers_no_image(project):
    routes = {
        "dynamicRoutes": [{"page": "/[...slug]"}],
        "rewrites": {"afterFiles": [{"source": "/stats/:path*"}], "fallback": [{"source": "/:path*"}]},
    }
    images = ["/og/7/card.png", "/stats/a/b.gif", "/_next/image?url=%2Flogo.svg&w=64", "/gone.png"]
    images += ["/_next/image?url=https%3A%2F%2Fexample.net%2Fa.png", "/_next/image?url=/_next/static/a.13a3b8e2.png"]
    page = HOME + '<a href="/any/page"></a>' + "".join(f'<img src="{url}">' for url in images)
    project.write(NEXT | {"src/a": "", "artifactcheck.toml": POLICY + "links = true"})
    project.write(
        {
            ".next/routes-manifest.json": json.dumps(routes),
            ".next/app-path-routes-manifest.json": '{"/og/[id]/card.png/route": "/og/[id]/card.png"}',
            ".next/server/app/index.html": page,
        }
    )
    assert missing(artifactcheck.check(None)) == ["_next/static/a.13a3b8e2.png", "gone.png"]


def test_a_rewrite_of_all_under_the_base_path_hides_no_missing_file(project):
    routes = {"basePath": "/shop", "rewrites": [{"source": "/shop/:path*"}]}
    settings = {".next/required-server-files.json": '{"config":{"basePath":"/shop"}}'}
    page = {".next/server/app/index.html": '<img src="/shop/logo.svg"><img src="/shop/gone.png">'}
    project.write(NEXT | settings | page | {".next/routes-manifest.json": json.dumps(routes)})
    assert missing(artifactcheck.check(".next")) == ["gone.png"]


def test_sveltekits_client_and_prerendered_pages_are_one_site(project):
    manifest = 'routes: [{id: "/[slug]", page: {}, endpoint: null},{id: "/(a)/og/[id].png", endpoint: __memo(f)}]'
    page = '<script src="./_app/a.js"></script><img src="/og/1.png"><img src="/gone.png"><a href="/account"></a>'
    files = {"handler.js": SERVER, "server/manifest.js": manifest, "client/_app/a.js": "a()"}
    project.write({f"build/{path}": body for path, body in (files | {"prerendered/index.html": page}).items()})
    report = artifactcheck.check("build")
    assert (report.files, len(report.findings), missing(report)) == (2, 1, ["gone.png"])
    assert builds_under(Path()) == [Path("build")]
    shutil.rmtree("build/prerendered")
    assert builds_under(Path()) == [Path("build/client")]
    assert artifactcheck.check("build").files == 1


def test_a_new_public_file_does_not_make_a_stale_build_fresh(project):
    project.write(NEXT | {"src/a": "", "artifactcheck.toml": POLICY})
    for path in NEXT.keys() - {"public/logo.svg"}:
        os.utime(path, (1_600_000_000, 1_600_000_000))
    with pytest.raises(artifactcheck.ArtifactCheckError, match="is stale"):
        artifactcheck.check(None)


def test_a_receipt_covers_each_joined_folder_and_not_the_cache(project):
    project.write({"src/a": "", "artifactcheck.toml": POLICY.replace("\n", '\nbuild.ignore = ["*.svg"]\n', 1)} | NEXT)
    assert project.run("--output", "receipt=receipt.json").returncode == 0
    project.write({".next/cache/images/a": "x"})
    verified = project.run("verify", ".next", "receipt.json", "--sources")
    assert (verified.returncode, "no server code" in verified.stdout) == (0, True)
    project.write({"public/logo.svg": "other"})
    [difference] = project.json("verify", ".next", "receipt.json")["differences"]
    assert difference["path"] == "logo.svg"


def test_a_receipt_of_the_whole_folder_still_verifies(project):
    project.write({"build/handler.js": "a()", "build/client/a.js": "a()", "build/server/index.js": "a()"})
    shutil.make_archive("build", "tar", "build")
    assert project.run("build.tar", "--output", "receipt=receipt.json").returncode == 0
    assert project.run("verify", "build", "receipt.json").returncode == 0

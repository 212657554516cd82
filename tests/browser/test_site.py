"""What the build answers, with no browser."""

import gzip
import http.client
import os
import random
import socket
import subprocess
import sys

import brotli
import pytest
from visiting import site_of, visit_pages

from artifactcheck.browser.crawl import listed_addresses
from artifactcheck.browser.origin import ORIGIN, outcome_of, response_for
from artifactcheck.browser.server import Reply, serving
from artifactcheck.files.contents import File
from artifactcheck.files.walk import walk
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import PageSettings
from artifactcheck.site.build_site import BuildSite

REDIRECTS = """
/old        /app/docs/           301
/app/old    /app/docs/           301
/app/a.js   /app/docs/           301
/app/v/*    /app/:splat          200
/app/api/*  https://api.example.com/:splat  200
/app/away   https://example.com/
"""
FILES = {"a.js": "", "docs/index.html": "", "about.html": "", "_redirects": REDIRECTS, "../secret.txt": "outside"}


@pytest.mark.parametrize(
    ("url", "outcome", "path", "location"),
    [
        ("/app/a.js?v=1", "answered", "a.js", ""),
        ("/app/A.js", "missing", "A.js", ""),
        ("/a.js", "missing", "/a.js", ""),
        ("/app/settings", "missing", "settings", ""),
        ("/app/v/a.js", "answered", "a.js", ""),
        ("/app/api/me", "unanswered", "", ""),
        ("/app/..%2fsecret.txt", "missing", "/secret.txt", ""),
        ("/app/%2e%2e/secret.txt", "missing", "/secret.txt", ""),
        ("/app/a%00.js", "missing", "a\0.js", ""),
        ("//example.com/a.js", "missing", "/example.com/a.js", ""),
        (":8080/a.js", "unanswered", "", ""),
        ("https://static.example.com/s/a.js", "answered", "a.js", ""),
        ("https://static.example.com/s/b.js", "missing", "b.js", ""),
        ("https://static.example.com/a.js", "blocked", "", ""),
        ("https://build.invalid.example.com/app/a.js", "blocked", "", ""),
        ("http://localhost/app/a.js", "blocked", "", ""),
    ],
)
def test_a_file_is_answered_only_where_it_is_served(tmp_path, url, outcome, path, location):
    site = site_of(tmp_path, FILES, base="/app/", mounts=["https://static.example.com/s/"])
    answer = response_for(site, url if url.startswith("http") else ORIGIN + url, "script")
    assert (outcome_of(answer), answer.path, answer.headers.get("location", "")) == (outcome, path, location)


@pytest.mark.parametrize(
    ("url", "outcome", "path", "location"),
    [
        ("/app/", "answered", "index.html", ""),
        ("/app/about", "answered", "about.html", ""),
        ("/app/users/j.doe", "answered", "index.html", ""),
        ("/app/gone.html", "missing", "gone.html", ""),
        ("/login", "missing", "/login", ""),
        ("/app/docs?a=1", "answered", "", f"{ORIGIN}/app/docs/?a=1"),
        ("/app/old", "answered", "", f"{ORIGIN}/app/docs/"),
        ("/old", "answered", "", f"{ORIGIN}/app/docs/"),
        ("/app/away", "answered", "", "https://example.com/"),
    ],
)
def test_a_route_gets_its_page(tmp_path, url, outcome, path, location):
    answer = response_for(site_of(tmp_path, FILES, base="/app/"), ORIGIN + url, "document")
    assert (outcome_of(answer), answer.path, answer.headers.get("location", "")) == (outcome, path, location)


def test_a_catch_all_answers_routes_and_no_script(tmp_path):
    site = site_of(tmp_path, {"200.html": "", "_redirects": "/* /200.html 200"})
    assert response_for(site, f"{ORIGIN}/users", "document").path == "200.html"
    assert outcome_of(response_for(site, f"{ORIGIN}/gone.js", "script")) == "missing"


def test_a_post_is_the_servers(tmp_path):
    assert (
        outcome_of(response_for(site_of(tmp_path, {"a.json": "1"}), f"{ORIGIN}/a.json", "fetch", "POST"))
        == "unanswered"
    )


def test_an_ignored_file_is_served_unless_it_leaves_the_build(tmp_path):
    root = site_of(tmp_path, {"own.txt": "", "../secret.txt": ""}).files.root
    os.symlink(tmp_path / "secret.txt", root / "link.txt")
    site = BuildSite(walk(root, ["*.txt"]))
    assert [outcome_of(response_for(site, f"{ORIGIN}/{name}.txt", "script")) for name in ("own", "link")] == [
        "answered",
        "missing",
    ]


@pytest.mark.parametrize(
    ("name", "encoding"), [("a.js", "gzip"), ("a.WASM", "gzip"), ("a.js.gz", None), ("a.bin", None)]
)
def test_a_file_gzipped_in_place_says_so(tmp_path, name, encoding):
    site, url = site_of(tmp_path, {name: gzip.compress(b"1")}), f"{ORIGIN}/{name}"
    assert response_for(site, url, "script").headers.get("content-encoding") == encoding


NOISE = random.Random(0).randbytes(200_000)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (b"const a=1;" * 20_000, None),
        (gzip.compress(NOISE), "gzip"),
        (brotli.compress(NOISE, quality=1), "br"),
        (brotli.compress(NOISE, quality=1)[:-1], None),
    ],
    ids=["plain", "gzip", "brotli", "cut brotli"],
)
def test_a_file_is_read_at_most_once_for_its_encoding(tmp_path, monkeypatch, content, encoding):
    site, url = site_of(tmp_path, {"a.js": content}), f"{ORIGIN}/a.js"
    blocks, read = [], File._read
    monkeypatch.setattr(File, "_read", lambda file, block: blocks.append(block) or read(file, block))
    for _ in range(3):
        assert response_for(site, url, "script").headers.get("content-encoding") == encoding
    assert sum(block >= len(content) for block in blocks) <= 1


def test_a_type_in_the_headers_file_replaces_the_default(tmp_path):
    site = site_of(tmp_path, {"a.js": "", "_headers": "/a.js\n  Content-Type: text/plain\n  Cache-Control: no-store"})
    assert site.get("/a.js", "script").headers == {"content-type": "text/plain", "cache-control": "no-store"}


def test_pages_lie_under_the_base_and_one_that_is_listed_twice_is_numbered():
    pages = [PageSettings("/?a=1"), PageSettings("/app/x"), PageSettings("/y"), PageSettings("/y", viewport=(9, 9))]
    assert [(each.name, each.route, each.url.removeprefix(ORIGIN)) for each in listed_addresses(pages, "/app/")] == [
        ("/?a=1", "/?a=1", "/app/?a=1"),
        ("/app/x", "/x", "/app/x"),
        ("/y (1)", "/y", "/app/y"),
        ("/y (2)", "/y", "/app/y"),
    ]


def test_a_build_with_no_page_is_refused(tmp_path):
    (tmp_path / "a.js").write_text("1")
    with pytest.raises(ArtifactCheckError, match="has no HTML page"):
        visit_pages(BuildSite(walk(tmp_path)))


def ask_server(server, method, url, **headers):
    connection = http.client.HTTPConnection(*server.server_address)
    connection.request(method, url, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read()


@pytest.mark.parametrize(
    ("wanted", "status", "body"),
    [
        ("", 200, b"01234"),
        ("1-2", 206, b"12"),
        ("3-", 206, b"34"),
        ("-2", 206, b"34"),
        ("3-99", 206, b"34"),
        ("5-", 416, b""),
    ],
)
def test_the_server_sends_ranges(tmp_path, wanted, status, body):
    (tmp_path / "a").write_bytes(b"01234")
    with serving() as server:
        url = server.offer(Reply([], tmp_path / "a", lambda *_: None))
        assert ask_server(server, "GET", url, Range=f"bytes={wanted}") == (status, body)


def test_the_proxy_passes_nothing_on():
    with serving() as server, socket.create_server(("127.0.0.1", 0)) as other:
        address = f"127.0.0.1:{other.getsockname()[1]}"
        requests = [("CONNECT", address), ("GET", f"http://{address}/"), ("GET", "/index.html")]
        assert [ask_server(server, *request)[0] for request in requests] == [403] * 3
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_playwright_is_imported_only_for_a_visit():
    code = "import sys, artifactcheck.browser; sys.exit('playwright' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_without_playwright_the_error_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(ArtifactCheckError, match=r"artifactcheck\[browser\]"):
        visit_pages(site_of(tmp_path, {}))


@pytest.mark.parametrize(
    ("mount", "outcome"), [("__CDN__/", "answered"), ("{{ cdn }}/", "answered"), ("cdn/", "missing")]
)
def test_only_a_placeholder_is_served_from_any_folder(tmp_path, mount, outcome):
    site = site_of(tmp_path, {"a.png": ""}, mounts=[mount])
    assert outcome_of(response_for(site, f"{ORIGIN}/{mount}css/{mount}a.png", "script")) == outcome

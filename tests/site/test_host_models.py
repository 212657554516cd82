"""The hosts' models, in the cases where hosts differ. `make hosts` compares many more with the hosts' own tools."""

import pytest

from artifactcheck.files.walk import walk
from artifactcheck.site.hosts.cloudflare_pages import CloudflarePages
from artifactcheck.site.hosts.netlify import Netlify
from artifactcheck.site.redirects import netlify_rules

FILES = dict.fromkeys(("about.html", "docs/index.html", "docs/404.html", "a.js", "plain", "plain.html"), "a")


def host_with(project, host, **configuration):
    project.build(FILES | {f"_{name}": text for name, text in configuration.items()})
    return host(walk(project.root / "dist"), "/")


def answer(host, url):
    response = host.get(url, "document")
    return response.status, response.headers.get("location") or response.path


@pytest.mark.parametrize(
    ("redirects", "url", "expected"),
    [
        ("", "/about.html?x=1", (308, "/about?x=1")),
        ("", "/about/", (308, "/about")),
        ("", "/docs", (308, "/docs/")),
        ("", "/docs/index", (308, "/docs/")),
        ("", "/plain.html", (200, "plain.html")),
        ("", "/none.js", (200, "index.html")),
        ("", "/docs/a/b", (404, "docs/404.html")),
        ("/old /about", "/old", (302, "/about")),
        ("/old /about", "/old/", (200, "index.html")),
        ("/old/* /about", "/old", (200, "index.html")),
        ("old /about#top 301", "/old?q=1", (301, "/about?q=1#top")),
        ("/v-:n/* /docs/:splat 307", "/v-1/a", (307, "/docs/a")),
        ("/* /about.html 200", "/a.js", (308, "/about")),
        ("/* /index.html 200", "/a.js", (200, "a.js")),
        ("/*/* /about", "/a/b", (200, "index.html")),
        ("/:a /about\n/old /docs/", "/old", (302, "/about")),
    ],
)
def test_cloudflare_pages_answers(project, redirects, url, expected):
    assert answer(host_with(project, CloudflarePages, redirects=redirects), url) == expected


def test_on_cloudflare_pages_a_block_replaces_one_with_the_same_path(project):
    host = host_with(project, CloudflarePages, headers="/*\n A: 1\n B: 1\n/a.js\n A: 2\n/*\n A: 3\n ! Cache-Control")
    headers = host.get("/a.js", "script").headers
    assert headers["a"] == "3, 2" and "b" not in headers and "cache-control" not in headers
    assert [line.number for line, _ in host.dropped_lines()] == [1]


def test_on_cloudflare_pages_plain_rules_after_a_splat_count_as_dynamic(project):
    plain = [f"/{number} /about" for number in range(150)]
    assert not list(host_with(project, CloudflarePages, redirects="\n".join([*plain, "/a/* /"])).dropped_lines())
    assert len(list(host_with(project, CloudflarePages, redirects="\n".join(["/a/* /", *plain])).dropped_lines())) == 51


@pytest.mark.parametrize(
    ("redirects", "url", "expected"),
    [
        ("", "/about", (200, "about.html")),
        ("", "/docs", (301, "/docs/")),
        ("", "/none", (404, "")),
        ("/old /about", "/old/", (301, "/about")),
        ("/old/* /about 302", "/old", (302, "/about")),
        ("/* /about.html 200", "/a.js", (200, "a.js")),
        ("/* /index.html 200\n/a.js /about.html 200!", "/a.js", (200, "about.html")),
        ("/* /docs/404.html 404", "/none", (404, "docs/404.html")),
    ],
)
def test_netlify_answers(project, redirects, url, expected):
    assert answer(host_with(project, Netlify, redirects=redirects), url) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("/a /b # 302", [("/a", "/b", 301, False, False)]),
        ("/a id=:id /b/:id 302!", [("/a", "/b/:id", 302, True, True)]),
        ("/a /b 200 Sign=KEY", [("/a", "/b", 200, False, False)]),
        ("/a/* 200", [("/a/*", "/a/:splat", 200, False, False)]),
        ("/a 301", []),
        ("/a /b moved", []),
        ("/.netlify/a /b", []),
    ],
)
def test_a_line_is_read_as_netlifys_parser_does(line, expected):
    assert [rule[:5] for rule in netlify_rules(line)[0]] == expected

"""What `build.url` tells the other rules, and how `init` finds it."""

import tomllib
from pathlib import Path

import pytest
from samples import PAGE

OURS = 'extends = ["recommended"]\n[build]\nurl = "https://Shop.example:443/app"\n'
OWN = "https://shop.example/app"


def found(project, head, files=(), policy=OURS):
    report = project.check({"index.html": PAGE + head, "a.js": "a()"} | dict(files), policy)
    return [(each.rule, each.subject) for each in report.findings]


def csp(policy):
    return f'<meta http-equiv=content-security-policy content="{policy}">'


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (f'<script src="{OWN}/a.js"></script><script src="//shop.example/app/a.js"></script>', []),
        ('<script src="https://shop.example/other-app/b.js"></script>', []),
        (f'<script src="{OWN}/b.js?v=1"></script>', [("references", "b.js")]),
        ('<script src="/a.js"></script>', [("references", "/a.js")]),
        (f'<base href="{OWN}/"><script src="b.js"></script>', [("references", "b.js")]),
        (f'<meta content="{OWN}/card.png" property="og:image">', [("references", "card.png")]),
        (f'<meta property=og:image content="{OWN}/og?id=1"><!-- <meta name=twitter:image content={OWN}/b.png> -->', []),
        (csp("script-src 'self'") + f'<script src="{OWN}/a.js"></script>', []),
        (csp("script-src shop.example") + '<script src="a.js"></script>', []),
        (csp("script-src other.example") + '<script src="a.js"></script>', [("csp", "script a.js")]),
    ],
)
def test_the_address_gives_the_base_and_the_origin(project, head, expected):
    assert found(project, head) == expected


def test_a_sitemap_lists_only_the_sites_origin(project):
    urls = (f"{OWN}/", "https://old.example/a", "<![CDATA[https://old.example/b]]>", "http://shop.example/")
    image = "<image:loc>https://images.example/a.png</image:loc>"
    files = {"sitemap-0.xml": f"<urlset>{''.join(f'<url><loc>{url}</loc>{image}</url>' for url in urls)}</urlset>"}
    assert [subject for _, subject in found(project, "", files)] == [
        "sitemap of https://old.example",
        "sitemap of http://shop.example",
    ]
    assert found(project, "", files, 'extends = ["recommended"]') == []


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ('url = "shop.example"', "whole address"),
        ('url = "https://kim:hunter2@shop.example/"', "no password"),
        ('url = "https://shop.example/a/"\nbase = "/b/"', "build.base"),
        ('host = "vercel"', "netlify"),
    ],
)
def test_a_wrong_setting_is_refused(project, keys, says):
    assert says in project.refusal(policy=f'extends = ["recommended"]\n[build]\n{keys}')


@pytest.mark.parametrize(
    "rule", ["/* https://cn.example/:splat 302 Country=cn", "/* id=:id /a.js 200", "/* /.netlify/functions/render 200"]
)
def test_a_condition_or_a_function_excuses_no_missing_file(project, rule):
    assert found(project, '<script src="/b.js"></script>', {"_redirects": rule}, 'extends = ["recommended"]') == [
        ("references", "b.js")
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"../netlify.toml": '[build]\npublish = "dist"'}, {"host": "netlify", "base": "/"}),
        ({"../netlify.toml": '[build]\npublish = "docs"'}, {"base": "/"}),
        ({"../wrangler.toml": 'pages_build_output_dir = "./dist"'}, {"host": "cloudflare-pages", "base": "/"}),
        ({"../wrangler.toml": 'main = "worker.js"'}, {"base": "/"}),
        ({"CNAME": "\ufeffshop.example\r\n"}, {"host": "github-pages", "url": "https://shop.example/"}),
        ({"../package.json": '{"homepage": "https://shop.example"}'}, {"url": "https://shop.example/"}),
        (
            {"../package.json": '{"homepage": "https://kim.github.io/"}'},
            {"host": "github-pages", "url": "https://kim.github.io/"},
        ),
        ({"../package.json": '{"homepage": "https://shop.example/about/"}'}, {"base": "/"}),
        ({"../package.json": '{"homepage": "https://github.com/kim/shop#readme"}'}, {"base": "/"}),
        ({"../package.json": '{"homepage": "."}'}, {"base": "/"}),
    ],
)
def test_init_records_what_the_project_names(project, files, expected):
    project.build({"index.html": f'{PAGE}<script src="/a.js"></script>', "a.js": "a()"} | files)
    assert project.run("init", "dist").returncode == 0
    build = tomllib.loads(Path("artifactcheck.toml").read_text())["build"]
    assert {key: build[key] for key in ("host", "url", "base") if key in build} == expected


@pytest.mark.parametrize(
    ("url", "base", "expected"),
    [("/repo/a.js", "", [("references", "base /repo/")]), ("/a.js", "", []), ("/repo/a.js", 'base = "/repo/"', [])],
)
def test_a_cname_shows_that_an_inferred_base_is_wrong(project, url, base, expected):
    policy = f'extends = ["recommended"]\n[build]\n{base}'
    assert found(project, f'<script src="{url}"></script>', {"CNAME": "shop.example"}, policy) == expected

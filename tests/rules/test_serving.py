"""The kind `serving` on a host that is foretold from the build."""

import pytest
from samples import PAGE
from servers import FOR_EVER

ENTRY = "assets/index-Bq3xT9aK.js"
APP = {"index.html": f'{PAGE}<script type="module" src="/{ENTRY}"></script>', ENTRY: "a()"}
FALLBACK = {"_redirects": "/* /index.html 200\n"}
ROUTE = '[browser]\npages = ["/", "/orders/7?tab=1#top"]\n'
NETLIFY, CLOUDFLARE, GITHUB = "netlify", "cloudflare-pages", "github-pages"


def cached(pattern, value=FOR_EVER):
    return {"_headers": f"{pattern}\n  Cache-Control: {value}\n"}


def loading(url, tag='<script src="{}"></script>'):
    return {"index.html": PAGE + tag.format(url), url.lstrip("/").partition("?")[0]: "a()"}


def check(project, files, host=None, more=""):
    named = f'[build]\nhost = "{host}"\n' if host else ""
    return project.check(APP | files, f'[rules.R]\nkind = "serving"\n{named}{more}')


def found(project, files, host=None, more=""):
    return sorted((each.severity, each.subject) for each in check(project, files, host, more).findings)


def test_it_is_skipped_where_the_host_is_unknown_and_the_pass_is_whole(project):
    report = project.check(APP, 'extends = ["recommended"]\n' + ROUTE)
    assert report.ok and not report.partial
    assert [rule.status for rule in report.rules if rule.id == "serving"] == ["skip"]


@pytest.mark.parametrize(
    ("files", "host"),
    [
        (FALLBACK, None),
        (FALLBACK, CLOUDFLARE),
        ({"_redirects": "\ufeff# routes\r\n/* /index.html 200\r\n"}, None),
        ({"_redirects": "/* / 200"}, NETLIFY),
        ({"_redirects": "/* /404.html 404", "404.html": PAGE}, CLOUDFLARE),
        ({"_redirects": "https://old.example/* https://new.example/:splat 301!"}, None),
        ({"_redirects": "/* /de/:splat 302! Language=de"}, None),
        ({"_redirects": "/old.html / 301!", "old.html": PAGE}, None),
        (cached("/assets/*"), NETLIFY),
        (cached("/assets/*") | {"assets/404.html": PAGE}, CLOUDFLARE),
        (cached("/*", "max-age=86400"), None),
        (cached("/*", "no-cache, max-age=31536000"), None),
        (cached("/*.js") | loading("/app.js?v=2"), NETLIFY),
        (cached("/*.js") | loading("/lib-3.7.1.js"), NETLIFY),
        (cached("/*.js") | loading("/main.3f2a1.js"), NETLIFY),
        (cached("/*.js") | loading("/assets/page-settings.js"), NETLIFY),
        (loading("/_app/a.js") | {".nojekyll": ""}, GITHUB),
        ({".well-known/security.txt": "a"}, GITHUB),
        (loading("/a.js") | {"_headers": "/a.js\n Content-Type: text/plain"}, NETLIFY),
    ],
)
def test_a_sound_set_up_has_no_finding(project, files, host):
    assert found(project, files, host) == []


@pytest.mark.parametrize(
    ("files", "host", "severity", "subject"),
    [
        ({"_redirects": "/* /index.html 200!"}, None, "error", "/* /index.html 200!"),
        ({"_redirects": "/* / 200"}, CLOUDFLARE, "error", "/* / 200"),
        ({"_redirects": "/* / 200"}, None, "warning", "/* / 200"),
        ({"_redirects": "/* / 200", "_headers": "/*\n ! Link"}, None, "error", "/* / 200"),
        ({"_redirects": "/assets/* /assets/:splat 302"}, CLOUDFLARE, "error", "/assets/* /assets/:splat 302"),
        ({"_redirects": "/a.txt / 301!", "a.txt": "a"}, None, "warning", "/a.txt / 301!"),
        (cached("/*") | {"assets/404.html": PAGE}, None, "error", "cached page"),
        (cached("/", "max-age=86401"), None, "error", "cached page"),
        (cached("/*.js") | loading("/app.js"), NETLIFY, "error", "cached script"),
        (cached("/*.js") | {"unused.js": "a()"}, NETLIFY, "warning", "cached script"),
        (
            cached("/sw.js") | {ENTRY: 'navigator.serviceWorker.register("/sw.js?v=2")', "sw.js": "a()"},
            NETLIFY,
            "error",
            "cached service worker",
        ),
        (cached("/assets/*") | FALLBACK, None, "warning", "missing chunk"),
        ({"_headers": "/assets/*\n Content-Type: text/plain"}, None, "error", "type of .js"),
        (loading("/a.js") | {"_headers": "/a.js\n Content-Type: text/plain"}, CLOUDFLARE, "error", "type of .js"),
        (loading("/x/node_modules/a.js"), CLOUDFLARE, "error", "upload skips node_modules"),
        ({"functions/a.txt": "a"}, CLOUDFLARE, "warning", "upload skips functions"),
        (loading("/_app/a.js"), GITHUB, "warning", "Jekyll"),
        (FALLBACK, GITHUB, "warning", "dropped /* /index.html 200"),
        (FALLBACK | {"404.html": PAGE}, CLOUDFLARE, "warning", "dropped /* /index.html 200"),
        ({"_redirects": "/old new"}, None, "warning", "dropped /old new"),
        ({"_headers": "X-A: 1\n/*\n X-B: 2"}, None, "warning", "dropped X-A: 1"),
    ],
)
def test_a_fault_is_one_finding(project, files, host, severity, subject):
    assert found(project, files, host) == [(severity, subject)]


def test_a_line_that_hides_many_files_is_one_finding_at_that_line(project):
    files = {f"assets/{number}.png": "a" for number in range(50)} | {
        "_redirects": "# a\n/a /b\n  /* /index.html 200!\n"
    }
    [finding] = check(project, files).findings
    assert (finding.path, finding.line, finding.column) == ("_redirects", 3, 3)
    assert ENTRY in finding.message and "50 more files" in finding.message and "`!`" in finding.help


def test_a_fault_on_one_of_two_hosts_names_it(project):
    [finding] = check(project, {"_redirects": "/* / 200"}).findings
    assert "Cloudflare Pages" in finding.message and "build.host" in finding.help


def test_an_upload_that_is_refused(project):
    project.build(APP | {"model.bin": ""})
    for size, expected in ((25 << 20, []), ((25 << 20) + 1, [("error", "size of a file")])):
        with open("dist/model.bin", "r+b") as file:
            file.truncate(size)
        assert found(project, {}, CLOUDFLARE) == expected


@pytest.mark.parametrize(
    ("files", "host", "expected"),
    [
        ({}, NETLIFY, ["error"]),
        (FALLBACK, NETLIFY, []),
        ({"../netlify.toml": '[[redirects]]\nfrom = "/*"\nto = "/index.html"\nstatus = 200'}, NETLIFY, []),
        ({"../netlify.toml": 'build.publish = "other"\n[[redirects]]\nfrom = "/*"\nto = "/"'}, NETLIFY, ["error"]),
        ({"_redirects": "/orders/* /.netlify/functions/render 200"}, NETLIFY, []),
        ({}, CLOUDFLARE, []),
        ({"404.html": PAGE}, CLOUDFLARE, ["error"]),
        ({"404.html": PAGE, "_worker.js": "a()"}, CLOUDFLARE, []),
        ({"orders/7.html": PAGE}, GITHUB, []),
        ({"404.html": PAGE}, GITHUB, ["error"]),
        ({"404.html": APP["index.html"]}, GITHUB, ["warning"]),
        ({"_headers": "/*\n X-A: 1"}, None, []),
    ],
)
def test_a_route_needs_a_page(project, files, host, expected):
    assert found(project, files, host, ROUTE) == [(severity, "route /orders/7") for severity in expected]


def test_a_rewrite_may_put_the_build_under_its_base(project):
    files = {"index.html": APP["index.html"].replace('"/', '"/app/'), "_redirects": "/app/* /index.html 200"}
    assert found(project, files, NETLIFY, 'base = "/app/"\n' + ROUTE) == []


def test_a_netlify_toml_that_cannot_be_used_is_named(project):
    files = {"../netlify.toml": '[[redirects]]\nfrom = "/a"'}
    assert "netlify.toml cannot be used: a rule has no 'to'" in project.refusal(
        files, 'extends = ["recommended"]\nbuild.host = "netlify"'
    )


@pytest.mark.needs("chromium")
def test_the_browser_gets_the_hosts_answers_and_the_crawl_finds_routes(project):
    links = "document.body.innerHTML='<a href=/orders/7>a</a><a href=/about>b</a>'"
    policy = f'extends = ["recommended"]\nbuild.host = "{GITHUB}"'
    report = project.check(APP | {ENTRY: links, "about.html": f"{PAGE}<p>a", "404.html": PAGE}, policy, browser=True)
    assert [(each.rule, each.subject) for each in report.findings] == [("serving", "route /orders/7")]
    assert [page.path for page in report.pages] == ["/", "/about"]


@pytest.mark.parametrize("host", [NETLIFY, CLOUDFLARE])
@pytest.mark.parametrize("target", ["https://[your-domain]/:splat 301", "//[a 301", "/.//[a 301", "//[x] 200"])
def test_a_target_with_a_malformed_host_is_judged_as_any_other(project, host, target):
    forced = "!" if host == NETLIFY else ""
    assert found(project, {"_redirects": f"/assets/* {target}{forced}"}, host) == [
        ("error", f"/assets/* {target}{forced}")
    ]

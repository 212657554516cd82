import base64
import hashlib

import pytest
from samples import MOCK, statuses, subjects

from artifactcheck.rules.csp.walk import Walk

SELF = "default-src 'self'"
INLINE, MODULE, SHEET = (
    "<script>a()</script>",
    "<script type=module src=/a.js></script>",
    "<link rel=stylesheet href=/a.css>",
)
FACE = "@font-face{font-family:'My Face';src:url(data:font/woff2;base64,AA)}"
CANONICAL = '<link rel=canonical href="https://example.com/">'


def meta(policy):
    return f'<meta http-equiv="Content-Security-Policy" content="{policy}">'


def digest(text):
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def verdict(report):
    return "error" if report.findings else "note" if report.unchecked else "quiet"


def check(project, policy, markup, code=""):
    files = {"index.html": meta(policy) + markup, "a.js": code, "a.css": code, "b.js": "", "a.png": ""}
    return project.rule("csp", files=files)


@pytest.mark.parametrize(
    ("policy", "markup", "code", "source"),
    [
        ("default-src 'none'", MODULE, "", "'self'"),
        ("script-src https://unpkg.com", MODULE, "", "'self'"),
        (SELF, INLINE, "", digest("a()")),
        (SELF, "<script>a()\r\nb()</script>", "", digest("a()\nb()")),
        (f"script-src {digest('a()')}", '<p onclick="a()">', "", "'unsafe-hashes'"),
        (SELF, "<p style='a:&quot;'>", "", digest('a:"')),
        (SELF, "<script type=importmap>{}</script>", "", digest("{}")),
        ("script-src 'self' 'strict-dynamic'", MODULE, "b()", digest("b()")),
        ("base-uri 'none'", "<base href=/>", "", "'self'"),
        (SELF, '<img src="https://img.example.com:8443/b.png">', "", "https://img.example.com:8443"),
        (SELF, CANONICAL + '<img src="https://static.example.com/a.png">', "", "https://static.example.com"),
        (SELF, MODULE, 'new Worker(new URL("data:text/javascript,a()",import.meta.url))', "data:"),
        (SELF, MODULE, 'const a=await fetch("https://api.example.com/a")', "https://api.example.com"),
        ("script-src 'self'; child-src 'none'", MODULE, 'f(()=>new Worker("/b.js"))', "'self'"),
        ("script-src 'self'; connect-src 'none'", MODULE, 'import a from"/b.js"with{type:"json"}', "'self'"),
        ("script-src 'self'; style-src 'none'", MODULE, "f(()=>import('/a.css', {with: {type: 'css'}}))", "'self'"),
        (SELF, MODULE, "const{instance:a}=await WebAssembly.instantiate(b)", "'wasm-unsafe-eval'"),
        ("script-src 'unsafe-inline'", "<script>new WebAssembly.Module(a)</script>", "", "'wasm-unsafe-eval'"),
        (SELF, SHEET, "@layer a{html,p{background:url(data:image/png,a)}}", "data:"),
        (SELF, SHEET, FACE + ':root { font-family: "My Face", serif }', "data:"),
        (SELF, SHEET, FACE + "body{font:1rem/2 My Face,serif}", "data:"),
        (
            "script-src 'self' 'unsafe-inline'",
            '<script type=importmap>{"imports":{"a":"https://esm.sh/a"}}</script>' + MODULE,
            'import"a"',
            "https://esm.sh",
        ),
    ],
)
def test_what_is_surely_blocked_is_an_error_with_the_source_to_add(project, policy, markup, code, source):
    (finding,) = check(project, policy, markup, code).findings
    assert source in finding.message
    assert source in finding.help


@pytest.mark.parametrize(
    ("policy", "markup", "code"),
    [
        ("script-src app.example.com", MODULE, ""),
        ("default-src 'strict-dynamic' 'unsafe-inline'", "<style>a{top:0}</style>", ""),
        ("script-src {{ sources }}", INLINE, ""),
        ("{{ policy }}", INLINE, ""),
        (SELF, '<img src="https://example.com/a.png">', ""),
        (SELF, CANONICAL + '<img src="https://example.com/uploads/b.png">', ""),
        (SELF, '<img src="http://localhost:8000/b.png">', ""),
        (SELF, '<link rel=icon href="data:,">', ""),
        (SELF, '<img src="data:image/gif,a" srcset="/a.png">', ""),
        (SELF, '<body><noscript><p style="a:b"></noscript>', ""),
        (SELF, f"<template>{INLINE}</template>", ""),
        (SELF, "<script nomodule>a()</script>", ""),
        (SELF, '<a href="javascript:void(0)">', ""),
        (SELF, MODULE, 'function f(){fetch("https://api.example.com/a")}'),
        (SELF, MODULE, 'a&&import("https://example.com/c.js")'),
        (SELF, MODULE, 'f("data:image/png;base64,AAAAAAAAAA")'),
        (SELF, MODULE, "new Worker(a)"),
        ("script-src 'strict-dynamic' " + digest('import("/b.js")'), '<script>import("/b.js")</script>', ""),
        (SELF, SHEET, ".a{background:url(data:image/png,a)}"),
        (SELF, SHEET, "@media print{body{background:url(data:image/png,a)}}"),
        (SELF, SHEET, "body{background:url(data:image/png,a)}body{background-image:none}"),
        (SELF, SHEET, FACE + ".a{font-family:My Face}"),
        (SELF, SHEET, FACE + ':root{--a:"My Face",serif}body{font-family:var(--a)}'),
        (SELF, SHEET, FACE.replace("src", "font-weight:700;src") + "body{font-family:My Face}"),
        (SELF, SHEET, FACE + "body{font-family:Not My Face}"),
        (SELF, "<link rel=stylesheet media=print href=/a.css>", "body{background:url(data:image/png,a)}"),
    ],
)
def test_what_may_be_blocked_is_a_note(project, policy, markup, code):
    assert verdict(check(project, policy, markup, code)) == "note"


@pytest.mark.parametrize(
    ("policy", "markup", "code"),
    [
        (SELF, MODULE + SHEET + "<img src=a.png><iframe src=about:blank></iframe>", ""),
        (SELF, '<script type=application/json>{}</script><style> </style><p style="" once=a on:click=b>', ""),
        (SELF, f"<!-- {INLINE} --><script src=/a.js>b()</script>", ""),
        (SELF, MODULE, 'if(self.importScripts)importScripts("https://example.com/c.js")'),
        ("script-src 'nonce-__NONCE__'", "<script nonce=__NONCE__ type=module src=/a.js></script>", 'import"/b.js"'),
        ("img-src https:; upgrade-insecure-requests", "<img src=http://example.com/b.png>", ""),
        ("script-src 'unsafe-inline'; script-src 'none'", INLINE, ""),
    ],
)
def test_a_healthy_page_is_quiet(project, policy, markup, code):
    assert verdict(check(project, policy, markup, code)) == "quiet"


def test_a_meta_governs_only_what_follows_it(project):
    page = f"\ufeff<!DOCTYPE html><head><title>a</title>{INLINE}</head>{meta(SELF).upper()}<script>b()</script>"
    assert subjects(project.rule("csp", files={"index.html": page})) == [f"inline script {digest('b()')[1:-1]}"]


def test_a_meta_in_the_body_is_no_policy(project):
    report = project.rule("csp", files={"index.html": f"<p>{meta(SELF)}{INLINE}"})
    assert (subjects(report), len(report.unchecked)) == (["no policy"], 1)


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ("/*\n CSP: default-src 'self'", "error"),
        ("/\n CSP: default-src 'self'", "error"),
        ("/*\n CSP: default-src 'self'\n/\n CSP: script-src 'none'", "error"),
        ("/*\n CSP: default-src 'self'\n/\n CSP: script-src 'unsafe-inline'", "note"),
        ("/*\n CSP: default-src 'self'\n/\n ! CSP", "note"),
        ("https://example.com/*\n CSP: default-src 'self'", "note"),
        ("/admin/*\n CSP: default-src 'self'", "quiet"),
        ("/*\n CSP-Report-Only: default-src 'self'", "quiet"),
    ],
)
def test_the_headers_file_blocks_only_where_both_hosts_agree(project, blocks, expected):
    files = {"index.html": INLINE, "_headers": blocks.replace("CSP", "Content-Security-Policy")}
    assert verdict(project.rule("csp", "optional = true\n" + MOCK, files | {"a.js": "a()"})) == expected


@pytest.mark.parametrize(("pattern", "expected"), [("/*", ["script example.com/c.js"]), ("/", [])])
def test_a_worker_has_the_policy_of_its_own_response(project, pattern, expected):
    files = {"index.html": MODULE, "a.js": 'new Worker("/w.js")', "w.js": 'importScripts("https://example.com/c.js")'}
    files["_headers"] = f"{pattern}\n  Content-Security-Policy: {SELF}"
    assert subjects(project.rule("csp", files=files)) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<script nonce=NONCE>a()</script>", "quiet"),
        (INLINE, "note"),
        (f"<script nonce=NONCE>b()</script>{INLINE}", "error"),
    ],
)
def test_a_nonce_in_header_stands_for_any(project, page, expected):
    assert verdict(project.rule("csp", "header = \"script-src 'nonce-abc'\"", {"index.html": page})) == expected


def test_files_on_an_asset_host_are_judged_by_that_host(project):
    page = '<script type=module src="https://static.example.com/a.js"></script>'
    policy = '[build]\nmounts = ["https://static.example.com/"]\n[rules.R]\nkind = "csp"\nheader = "script-src {}"'
    files = {"index.html": CANONICAL + page, "a.js": 'import"./b.js"', "b.js": ""}
    assert verdict(project.check(files, policy.format("static.example.com"))) == "quiet"
    assert subjects(project.check(files, policy.format("'self'"))) == ["script static.example.com/a.js"]


def test_with_no_policy_the_rule_fails_unless_optional(project):
    assert statuses(project.rule("csp")) == {"R": "fail"}
    assert statuses(project.check(policy='extends = ["recommended"]'))["csp"] == "skip"
    assert "no page has a policy" in project.refusal(policy='[rules.R]\nkind = "csp"\noptional = true')


@pytest.mark.parametrize(
    ("header", "cause"), [(f"Content-Security-Policy: {SELF}", "without its name"), ("default 'self'", "cannot fail")]
)
def test_a_header_that_governs_nothing_is_refused(project, header, cause):
    assert cause in project.refusal(policy=f'[rules.R]\nkind = "csp"\nheader = "{header}"')


def test_pages_that_differ_only_in_their_hashes_share_one_walk(project, monkeypatch):
    visits, visit = [], Walk._visit
    monkeypatch.setattr(Walk, "_visit", lambda *arguments: visits.append(arguments[1]) or visit(*arguments))
    files = {
        f"{n}.html": meta(f"script-src 'self' {digest(str(n))}") + "<script src=/0.js></script>" for n in range(30)
    }
    files |= {f"{n}.js": f'import"/{n + 1}.js"' for n in range(30)} | {"30.js": 'import"https://example.com/a.js"'}
    assert subjects(project.rule("csp", files=files)) == ["script example.com/a.js"]
    assert len(visits) == 31


@pytest.mark.parametrize(
    ("policy", "code", "expected"),
    [
        ("script-src 'self' 'wasm-unsafe-eval'", "WebAssembly.compile(a)", "quiet"),
        ("script-src 'self' 'unsafe-eval'", "WebAssembly.compile(a)", "quiet"),
        ("script-src-elem 'self'", "WebAssembly.compile(a)", "quiet"),
        (SELF, "WebAssembly.validate(a);b='WebAssembly.compile(a)'", "quiet"),
        (SELF, "try{new WebAssembly.Module(a)}catch{}", "note"),
        (SELF, "a&&WebAssembly.compile(a)", "note"),
        (SELF, "f=()=>WebAssembly.instantiate(g('codec.wasm'))", "warning"),
        ("script-src 'self'; connect-src https://a.test", 'import a from"https://a.test/a"with{type:"json"}', "quiet"),
    ],
)
def test_wasm_and_typed_imports_that_are_not_surely_blocked(project, policy, code, expected):
    project.build({"codec.wasm": ""})
    report = check(project, policy, MODULE, code)
    assert ([each.severity for each in report.findings] or [verdict(report)]) == [expected]


def test_a_keyword_without_its_quotes_is_told_once_wherever_the_policy_is(project):
    files = {
        "index.html": meta("script-src self \u2018unsafe-eval\u2019 self.example.com; object-src none; report-to none"),
        "b.html": "",
        "_headers": "/*\n  Content-Security-Policy: style-src 'self' nonce-abc",
    }
    report = project.rule("csp", "header = 'img-src \"self\"'", files)
    assert {(each.subject, each.path, each.severity) for each in report.findings} == {
        ("script-src self", "index.html", "error"),
        ("script-src unsafe-eval", "index.html", "error"),
        ("object-src none", "index.html", "warning"),
        ("style-src nonce-abc", "_headers", "error"),
        ("img-src self", None, "error"),
    }
    assert len(report.findings) == 5

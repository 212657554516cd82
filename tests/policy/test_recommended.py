"""The built-in policies, on the lines that healthy and faulty builds really hold."""

import base64

import pytest
from samples import FETCHES_CDN, PAGE, TOKEN, source_map


def fired(report):
    return {(finding.rule, finding.severity) for finding in report.findings}


@pytest.mark.parametrize(
    "code",
    [
        'e.jsxDEV=void 0;typeof __REACT_DEVTOOLS_GLOBAL_HOOK__<"u"',
        'const o=location.href||"http://localhost";new URL(p,"https://a")',
        "self.fetch||(self.fetch=p);const f=window.fetch;window.fetch=(...a)=>f(...a)",
        'throw Error("see https://react.dev/errors/"+e)',
        'fetch("/api/session");import("node:fs")',
        'placeholder:"AKIAIOSFODNN7EXAMPLE",hint:"ghp_' + "x" * 36 + '"',
        'k.startsWith("-----BEGIN PRIVATE KEY-----")',
        'c={Mirage: "#161928"};t="Dassault Mirage: a jet";b._mocked=1',
        "/*! from https://unpkg.com/a; [MSW] */",
    ],
)
def test_a_healthy_bundle_passes_without_a_warning(project, code):
    assert fired(project.check({"a.js": code})) == set()


def test_a_manual_may_write_about_the_markers(project):
    page = PAGE + "<p>[MSW] and /@vite/client, <code>&lt;script src=https://unpkg.com/a&gt;</code></p>"
    assert fired(project.check({"index.html": page})) == set()


@pytest.mark.parametrize(
    ("files", "rule", "severity"),
    [
        ({"a.js": FETCHES_CDN}, "cdn-hosts", "error"),
        ({"a.js": 'a(["https://api2.iconify.design"])'}, "cdn-hosts", "error"),
        ({"a.js": 'fetch("http://localhost/api")'}, "localhost", "error"),
        ({"a.js": 'const api="http://127.0.0.1:5000/v1"'}, "localhost-strings", "warning"),
        ({"a.js": "const p=`[MSW]`"}, "mocks", "error"),
        ({"a.js": "throw Error(`Mirage: Your app tried to ${e}`)"}, "mocks", "error"),
        ({"a.js": 'console.info("%cDownload the React DevTools for a better")'}, "dev-build", "error"),
        ({"a.js": "g().__VUE_HMR_RUNTIME__={}"}, "dev-build", "error"),
        ({"a.js": r'eval("a()\n\n//# sourceURL=webpack://app/./src/a.js?")'}, "dev-build", "error"),
        ({"a.html": "<script>window.fetch=f</script>"}, "fetch-stubs", "error"),
        ({"a/.env.production": "A=1"}, "dev-files", "error"),
        ({"mockServiceWorker.js": 'case"INTEGRITY_CHECK_REQUEST":'}, "dev-files", "error"),
        ({"config.json": f'{{"key": "{TOKEN}"}}'}, "secrets", "error"),
        ({"a.js": f'a="key:\\n{TOKEN}"'}, "secrets", "error"),
        ({"a.js": f'a="Bearer%20{TOKEN}"'}, "secrets", "error"),
        ({"a.wasm": b"\0asm\1\0\0\0\0%c\1a\xff%s\0" % (len(TOKEN) + 4, TOKEN.encode())}, "secrets", "error"),
        ({"a.js": "for(k in o.Mock._mocked);"}, "mocks", "error"),
        ({"a.png": ""}, "integrity", "error"),
        ({"a.css": "a{background:url(gone.png)}"}, "references", "error"),
        ({"a.js.map": source_map("a.js")}, "source-maps", "warning"),
        ({"a.html": "<script src=https://js.example.net/v3></script>"}, "third-party-loads", "warning"),
    ],
)
def test_a_fault_is_reported_by_one_rule(project, files, rule, severity):
    assert fired(project.check(files)) == {(rule, severity)}


def test_a_renamed_mock_library_is_found_by_its_source_map(project):
    report = project.check({"a.js": "a()", "a.js.map": source_map("../node_modules/msw/lib/a.mjs")})
    assert fired(report) == {("mocks", "error"), ("source-maps", "warning")}


def test_offline_makes_any_outside_load_an_error(project):
    report = project.check({"a.css": "a{background:url(//img.example.net/a.png)}"}, 'extends = ["offline"]')
    assert fired(report) == {("third-party-loads", "error")}


def test_a_secret_in_an_inline_source_map_is_found(project):
    encoded = base64.b64encode(source_map("a.ts", sourcesContent=[f"// {TOKEN}"]).encode()).decode()
    report = project.check({"a.js": f"a()\n//# sourceMappingURL=data:application/json;base64,{encoded}"})
    assert fired(report) == {("secrets", "error"), ("source-maps", "warning")}

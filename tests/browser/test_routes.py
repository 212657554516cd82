"""One app with a fault on most of its routes, crawled once."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from samples import TOKEN
from visiting import HEAD

pytestmark = pytest.mark.needs("chromium")

SESSION = "s3ssi0n/v4lu3"
SECRET = f'"{TOKEN[:9]}" + "{TOKEN[9:]}"'
ROUTES = {
    "/#/hash": "shared()",
    "/caught": 'try { null.caught } catch (error) { console.error("Render failed", error) }',
    "/logs": 'console.error("Text", Error("foreseen")); fetch("/api/a").catch(console.error); fetch("/caug" + "ht")',
    "/needs-api": '(await fetch("/api/b").then((r) => r.json(), () => {}).catch(() => {})).items',
    "/needs-socket": 'new WebSocket(`wss://${location.host}/ws`).onerror = () => { throw Error("no socket") }',
    "/beside-api": 'fetch("/api/c").catch(() => {}); shared()',
    "/answered": '(await (await fetch("/api/me", { method: "POST" })).json()).name.trim().fixture()',
    "/data": 'fetch(`/i18n/${"de".trim()}.json`); import(`./${"gone".trim()}.js`).catch(() => {})',
    "/long": f'throw Error("a ".repeat(94) + {SECRET} + " b".repeat(200) + " the end")',
    "/secret": f"document.body.append({SECRET}); throw {{ text: 'a '.repeat(20) + {SECRET} + ' b'.repeat(20) }}",
    "/account": """localStorage.own = sessionStorage.tab = "52.37"; document.body.append(localStorage.session);
        const [{ version }] = await indexedDB.databases();
        throw Error(`${version} ${document.cookie} ${encodeURIComponent(localStorage.session)}`)""",
    "/installs": 'navigator.serviceWorker.register("/sw.js")',
    "/login": 'location.href = "https://login.example.invalid/"',
    "/eval": 'try { eval("1") } catch {}',
}
LINKS = "".join(f'<a href="{route}">a</a>' for route in (*ROUTES, "/tag", "/pay", "/nested/7", "/template", "/jinja"))
MAIN = f"""const shared = () => null.shared;
document.body.onclick = () => [import("./broken.js"), import("./sound.js")];
document.body.appendChild(document.createElement("div")).attachShadow({{ mode: "open" }}).innerHTML = `{LINKS}`;
const isAsked = innerWidth == 390 && matchMedia("(prefers-color-scheme: dark)").matches;
document.body.dataset.theme = isAsked ? "dark" : "light";
await {{ {", ".join(f'"{route}": async () => {{ {code} }}' for route, code in ROUTES.items())} }}
  [location.pathname + location.hash]?.()"""
TAG = '<script defer src="https://pay.example.invalid/t.js"></script><p>Hello</p>'
FILES = {
    "index.html": f'{HEAD}<body><script type=module src="./main.js"></script>',
    "main.js": MAIN,
    "broken.js": "export default process.env.THEME",
    "sound.js": 'localStorage.unjudged = 1; fetch("https://unpkg.com".trim().toLowerCase()).catch(() => {})',
    "sw.js": 'oninstall = (e) => e.waitUntil(caches.open("v").then((c) => c.add("/print" + ".css".trim())))',
    "tag.html": f"{HEAD}{TAG}<script type=module src=/tag.js></script>",
    "tag.js": "({}).user.name",
    "pay.html": f"{HEAD}{TAG}<script type=module src=/pay.js></script>",
    "pay.js": "window.Pay.start()",
    "template.html": f'{HEAD}<base href="{{{{ root }}}}/"><p>Hello</p><script type=module src="./plain.js"></script>',
    "plain.js": "",
    "jinja.html": HEAD + 'a<script>a = {{ a|tojson }}</script><script>fetch("/api/d").catch(Error)</script>',
}
POLICY = """
rules.L.kind = "references"
rules.S = { kind = "storage", allow = ["v"] }
rules.C = { kind = "csp", header = "script-src 'nonce-{{n}}' 'strict-dynamic'", files = ["index.html"] }
[browser]
pages = [
    { path = "/", expect = "[data-theme=dark]" },
    { path = "/?dark", viewport = [390, 844], color-scheme = "dark", expect = "[data-theme=dark]" },
]
crawl = true
timeout = 60
storage-state = "state.json"
responses = { "/api/me" = "me.json", "/api/typo" = "me.json" }
"""
STATE = {
    "cookies": [{"name": "sid", "value": "c00k13-v4lu3", "domain": "localhost", "path": "/", "expires": 1}],
    "origins": [
        {"origin": "http://localhost:5173", "localStorage": [{"name": "session", "value": SESSION}]},
        {"origin": "http://localhost:3000", "indexedDB": [{"name": "auth", "version": 3, "stores": []}]},
    ],
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("routes")
    (root / "dist").mkdir()
    files = {"artifactcheck.toml": POLICY, "state.json": json.dumps(STATE), "me.json": '{"name": "A"}'}
    for name, text in (files | {f"dist/{name}": text for name, text in FILES.items()}).items():
        (root / name).write_text(text)
    options = ["--browser", "--format", "json", "--screenshots", "out", "--output", "html=out/r.html"]
    done = subprocess.run([sys.executable, "-m", "artifactcheck", "dist", *options], cwd=root, capture_output=True)
    assert done.returncode == 1, done.stderr
    html = (root / "out/r.html").read_text()
    return SimpleNamespace(**json.loads(done.stdout), out=root / "out", html=html, printed=done.stdout.decode() + html)


def found(run, route, rule="boots"):
    """Return the severity and the message of each finding that was first seen on a route."""
    findings = (each for each in run.findings if each["rule"] == rule and each.get("observed"))
    return [(each["severity"], each["message"]) for each in findings if each["observed"]["page"] == route]


def test_each_linked_route_is_opened_and_has_a_verdict(run):
    assert [each["path"] for each in run.pages] == [
        "/",
        "/?dark",
        *ROUTES,
        "/tag",
        "/pay",
        "/template",
        "/jinja",
        "/nested/7",
    ]
    healthy = ["/?dark", "/logs", "/needs-api", "/needs-socket", "/login", "/pay", "/template", "/jinja"]
    assert [each["path"] for each in run.pages if each["ok"]] == healthy


@pytest.mark.parametrize(
    ("route", "severity", "words"),
    [
        ("/caught", "error", "(reading 'caught')`, which the app catches and logs"),
        ("/#/hash", "error", "(reading 'shared')` (also on /beside-api)"),
        ("/needs-api", "warning", "perhaps because /api/b got no answer"),
        ("/needs-socket", "warning", "perhaps because /ws got no answer"),
        ("/answered", "error", "fixture is not a function"),
        ("/tag", "error", "(reading 'name')"),
        ("/pay", "warning", "https://pay.example.invalid/t.js was blocked"),
        ("/jinja", "warning", "perhaps because /api/d got no answer"),
        ("/installs", "error", "the service worker /sw.js cannot install"),
        ("/eval", "error", "blocks eval"),
        ("/long", "error", "b b the end`"),
    ],
)
def test_a_route_has_its_one_finding(run, route, severity, words):
    [(its_severity, message)] = found(run, route)
    assert (its_severity, words in message) == (severity, True), message


@pytest.mark.parametrize("route", ["/?dark", "/logs", "/beside-api", "/login", "/template"])
def test_a_route_adds_no_finding(run, route):
    assert found(run, route) + found(run, route, "L") == []


def test_a_caught_crash_is_placed_where_it_was_thrown(run):
    [finding] = [each for each in run.findings if "'caught'" in each["subject"]]
    assert MAIN.splitlines()[finding["line"] - 1][finding["column"] - 1 :].startswith("caught }")


def test_expect_must_match_and_a_lazy_module_is_judged_only_if_it_throws(run):
    assert found(run, "/") == [
        ("error", "/ is ready, but has no element `[data-theme=dark]`"),
        (
            "warning",
            "broken.js, which no page ran, throws `ReferenceError: process is not defined` when it is imported",
        ),
    ]
    assert "unjudged" not in json.dumps(run.findings)


def test_a_missing_script_is_an_error_and_missing_data_a_warning(run):
    assert sorted(found(run, "/data", "L")) == [
        ("error", "gone.js is not in the build"),
        ("warning", "/data asks for i18n/de.json, which is not in the build"),
    ]


def test_a_relative_url_on_a_nested_route_is_named_as_the_cause(run):
    message = "/nested/7 asks for /nested/main.js, though main.js ships: a relative URL breaks on a nested route"
    assert found(run, "/nested/7", "L") == [("error", message)]
    assert [(severity, "stays blank" in text) for severity, text in found(run, "/nested/7")] == [("warning", True)]


def test_notes_say_what_was_not_seen(run):
    notes = "\n".join(run.notes)
    for words in ("could answer: /api/a", "`Error: foreseen`", "went on to https://login.", "for `/api/typo`"):
        assert words in notes
    assert "could answer: /caught" not in notes


def test_only_what_the_app_stored_is_the_apps(run):
    assert [each["subject"] for each in run.findings if each["rule"] == "S"] == [
        "localStorage own",
        "sessionStorage tab",
    ]
    assert found(run, "/account") == [("error", "/account throws `Error: 3 sid=[redacted] [redacted]`")]


def test_no_secret_is_printed_in_whole_or_in_part(run):
    for secret in (TOKEN[4:10], TOKEN[-6:], "s3ssi0n", "c00k13"):
        assert secret not in json.dumps([run.findings, run.notes])
    assert ("s3ssi0n" in run.printed, "c00k13" in run.printed) == (False, False)


def test_each_page_without_a_secret_has_a_screenshot(run):
    names = {path.name for path in run.out.glob("*.png") if path.read_bytes().startswith(b"\x89PNG")}
    assert names >= {"page-index.png", "page-dark.png", "page-nested-7.png"}
    assert not names & {"page-secret.png", "page-account.png"}
    assert len(names) == run.html.count("data:image/jpeg") == len(run.pages) - 2
    assert run.html.count("<details>") == len(run.pages)


def test_the_report_names_only_the_options_that_bear_on_the_verdict(run):
    assert "--browser" in run.html and "--screenshots" not in run.html

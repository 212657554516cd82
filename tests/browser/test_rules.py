"""`--browser`, from the policy to the report."""

import json
import shutil
import subprocess
import sys

import pytest
from samples import CDN, PAGE, TOKEN, app, source_map, statuses, subjects

import artifactcheck
from artifactcheck.reports._causes import entries_of

pytestmark = pytest.mark.needs("chromium")

SHOWS = 'document.body.append("up");'
BUILDS_A_HOST = 'import("https://" + ["unpkg", "com"].join(".") + "/a@1/a.js").catch(() => {});'
STORAGE = '[rules.S]\nkind = "storage"\nallow = ["theme-*"]\n'
PATIENT = "[browser]\ntimeout = 60\n"


def opened(project, script, policy=CDN, head="", **files):
    return project.check(app(script, head, **files), policy + PATIENT, browser=True)


def test_a_healthy_page_passes_in_full_and_is_pictured(project):
    project.build(app(SHOWS + 'localStorage["theme-a"] = 1'), STORAGE + PATIENT)
    done = project.run("dist", "--browser", "--output", "html=r.html", "--output", "json=r.json")
    assert (done.returncode, "artifactcheck: OK: 2 rules passed" in done.stdout) == (0, True)
    assert json.loads((project.root / "r.json").read_bytes())["partial"] is False
    page = (project.root / "r.html").read_text("utf-8")
    assert "data:image/jpeg;base64," in page


def test_without_the_flag_its_rules_are_skipped_and_playwright_stays_out(project):
    project.build(app(SHOWS), CDN + STORAGE)
    command = [sys.executable, "-X", "importtime", "-m", "artifactcheck", "dist"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    verdict = done.stdout.splitlines()[-1]
    assert "PARTIAL" in verdict
    assert "without --browser, S could not run" in verdict
    assert "--select" not in verdict
    assert "artifactcheck.engine" in done.stderr
    assert "playwright" not in done.stderr


def test_a_policy_of_browser_rules_alone_is_no_pass_without_it(project):
    assert "--browser" in project.refusal(policy=STORAGE)


def test_a_host_that_is_built_at_run_time_is_a_load(project):
    report = opened(project, SHOWS + BUILDS_A_HOST)
    [finding] = report.findings
    assert (finding.rule, finding.subject, finding.path) == ("R", "unpkg.com/a@1/a.js", "a.js")
    assert finding.observed == ("/", "https://unpkg.com/a@1/a.js")
    assert artifactcheck.check("dist").ok


def test_what_is_seen_both_ways_keeps_its_static_finding(project):
    head = '<script src="https://unpkg.com/a@1/a.js"></script><link rel=stylesheet href=gone.css>'
    report = opened(project, SHOWS, CDN + '[rules.L]\nkind = "references"\n', head)
    assert len(report.findings) == 2
    assert report.findings == artifactcheck.check("dist").findings
    assert [(page.path, page.ok) for page in report.pages] == [("/", False)]


def test_an_error_is_placed_through_the_map_and_redacted(project):
    thrown = f'throw new Error("<b>" + "{TOKEN[:9]}" + "{TOKEN[9:]}")\n//# sourceMappingURL=a.js.map'
    report = opened(project, thrown, 'extends = ["recommended"]\n', a_js_map=source_map("src/start.ts"))
    [finding] = [each for each in report.findings if each.observed]
    assert (finding.rule, finding.severity, finding.path, finding.line) == ("boots", "error", "a.js", 1)
    assert finding.origin.source == "src/start.ts"
    assert "<b>" in finding.message
    assert TOKEN not in repr(report.findings)


def test_the_added_rule_takes_a_waiver_that_other_runs_leave_alone(project):
    waiver = '[[waivers]]\nrule = "boots"\nsubject = "TypeError: *"\nreason = "it is harmless"\n'
    report = opened(project, SHOWS + "null.a", CDN + waiver)
    assert (statuses(report), len(report.waived)) == ({"R": "pass", "boots": "pass"}, 1)
    assert not artifactcheck.check("dist").findings


def test_a_build_that_trusts_only_itself_starts(project):
    headers = [
        "Content-Security-Policy: default-src 'self'; frame-ancestors 'self'",
        "Cross-Origin-Opener-Policy: same-origin",
        "Cross-Origin-Embedder-Policy: require-corp",
        "Cross-Origin-Resource-Policy: same-origin",
    ]
    script = SHOWS + 'new Worker("/w.js").onmessage = (event) => crossOriginIsolated && console.log(event.data)'
    files = app(script, "<iframe src=f.html></iframe>", w_js='importScripts("x.js")', x_js='postMessage("LIVE")')
    files |= {"f.html": PAGE, "_headers": "\n  ".join(["/*", *headers])}
    assert not project.check(files, CDN + PATIENT + 'ready = { console = "LIVE" }', browser=True).findings


def test_hosts_marks_those_that_were_contacted(project):
    project.build(app(SHOWS + BUILDS_A_HOST + 'window.later = () => fetch("https://example.org/later")'))
    hosts = project.json("hosts", "dist", "--browser")["hosts"]
    assert {each["host"]: each["contacted"] for each in hosts} == {"unpkg.com": True, "example.org": False}


def test_a_build_with_no_page_has_no_verdict(project):
    project.write({"lib/a.js": "1", "artifactcheck.toml": CDN})
    done = project.run("lib", "--browser")
    assert (done.returncode, "no HTML page" in done.stderr) == (2, True)


@pytest.mark.parametrize("key", ['files = ["admin.html"]', "control = true"])
def test_a_key_that_would_do_nothing_is_refused(project, key):
    assert key.partition(" ")[0] in project.refusal(policy=CDN + STORAGE + key)


def test_an_archive_is_served_like_its_folder(project):
    project.build(app(SHOWS + BUILDS_A_HOST), CDN + PATIENT)
    archive = shutil.make_archive("site", "zip", "dist")
    assert subjects(artifactcheck.check(archive, browser=True)) == ["unpkg.com/a@1/a.js"]


def test_a_blocked_script_excuses_only_code_that_needs_its_globals(project):
    excused = {
        "guard": 'if (!window.Shop) throw Error("guard")',
        "typeof": 'if (typeof Shop > "u") throw Error("typeof")',
        "in": 'if (!("Shop" in window)) throw Error("in")',
        "helper": f'function need(a) {{ if (!a) throw Error("helper") }}{" " * 300}need(window.Shop)',
        "wrapped": 'try { Pay.start() } catch { throw Error("wrapped") }',
        "Shop is missing": f'const a = window.Shop;{" " * 300}if (!a) throw Error("Shop is missing")',
        "Shop is not defined": "Shop.start()",
    }
    own = {"own": 'throw new Error("own")', "range": 'window.location.hash; throw RangeError("range")'}
    scripts = {f"s{number}.js": code for number, code in enumerate((excused | own).values())}
    tags = "".join(f'<script src="{url}"></script>' for url in ("https://pay.example.invalid/t.js", *scripts))
    report = project.check({"index.html": f"<!doctype html><p>Hello</p>{tags}", **scripts}, CDN + PATIENT, browser=True)
    severities = {each.subject.partition(": ")[2]: each.severity for each in report.findings}
    assert severities == dict.fromkeys(excused, "warning") | dict.fromkeys(own, "error")


def test_the_tiles_of_one_host_are_one_entry(project):
    script = """const at = (name) => "https:" + ["", "", name + ".example.invalid", ""].join("/");
        for (const n of [1, 2]) for (const shard of "ab") new Image().src = at(shard + ".tile") + n + ".png";
        new Image().src = at("photos") + "1.png";
        for (const name of ["x.js", "y.js"]) import(at("code") + name).catch(() => {})"""
    report = opened(project, SHOWS + script, 'extends = ["recommended"]\n')
    loads = [each for each in report.findings if each.rule == "third-party-loads"]
    assert sorted(1 + len(entry.related) for entry in entries_of(loads)) == [1, 1, 1, 4]


def test_errors_in_shared_and_service_workers_are_heard(project):
    script = """new SharedWorker("/shared.js"); new SharedWorker("/connects.js");
        navigator.serviceWorker.register("/sw.js");
        navigator.serviceWorker.oncontrollerchange = () => {
            new Image().src = "https://img.example.invalid/a.png";
            document.body.append("up");
        }"""
    worker = """onactivate = () => { clients.claim(); Promise.reject(Error("rejected")); throw Error("active") };
        Promise.reject(Object.assign(Error('no-response :: [{"url":"/a"}]'), { name: "no-response" }));
        onfetch = (event) => event.respondWith(fetch(event.request))"""
    connects = """const late = Promise.reject(Error("caught late")); setTimeout(() => late.catch(() => {}), 50);
        onconnect = () => { throw Error("connected") }"""
    report = opened(project, script, shared_js='throw Error("at start")', connects_js=connects, sw_js=worker)
    assert sorted((each.path, each.subject) for each in report.findings) == [
        ("connects.js", "Error: connected"),
        ("shared.js", "Error: at start"),
        ("sw.js", "Error: active"),
        ("sw.js", "Error: rejected"),
    ]

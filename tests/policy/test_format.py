"""The policy format: what users have stored, and the schema and the reference that describe it."""

import json
import random
import re
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from samples import CDN, source_map, statuses, woff

from artifactcheck.commands.explain.manual import json_schema, kind_manual, rule_reference
from artifactcheck.policy.faults import keys_of
from artifactcheck.policy.loading import load_policy
from artifactcheck.rules import kind_named, kind_names
from artifactcheck.rules._base import Rule

REPOSITORY = Path(__file__).resolve().parents[2]
STORED = Path(__file__).with_name("format_1.toml")
BESIDE_THE_POLICY = {
    "maps/app.js.map": source_map("../node_modules/react/index.js"),
    "src/style.json": '{"version": 8, "layers": []}',
    "tokens.css": ":root{--ink:#123}",
    ".env.staging": "API=https://staging.example.net",
    ".env.production": "",
    "browsers.txt": "chrome 100",
}
# For the example in each kind's manual: a build that passes it, and what makes that build fail.
EXAMPLE_BUILDS = {
    "chunk": ({"assets/map-worker-C3IQ0GJt.js": "f()", "a.js": "'C3IQ0GJt'"}, {"a.js": "1"}),
    "boots": ({"index.html": "<p>a"}, {"index.html": "<p>a<script>f()</script>"}),
    "csp": ({}, {"a.html": "<script>f()</script>"}),
    "css-tokens": ({"../src/tokens.css": "a{color:red}", "a.css": "a{color:#f00}"}, {"a.css": "a{color:blue}"}),
    "env": ({"../.env.staging": "TIER=staging-2", "../.env.production": ""}, {"a.js": "'staging-2'"}),
    "files": ({"robots.txt": ""}, {"stats.html": ""}),
    "fonts": ({"a.woff2": woff(), "b.woff2": woff()}, {"b.woff2": woff(b"wOFF")}),
    "hosts": ({"a.js": 'fetch("https://api.example.com")'}, {"a.js": 'fetch("https://example.com")'}),
    "inlined-json": ({"a.js": 'f({version:8,name:"Night",sources:{},layers:[]})'}, {"a.js": "1"}),
    "integrity": ({"a.png": "x"}, {"a.png": ""}),
    "json": (
        {"manifest.webmanifest": '{"name":"a","icons":[{"src":"a"}],"display":"browser"}'},
        {"manifest.webmanifest": "{}"},
    ),
    "licenses": (
        {"a.js": "a()", "a.js.map": source_map("a.js"), "NOTICES.txt": "None."},
        {"a.js.map": source_map("node_modules/unknown/a.js")},
    ),
    "packages": ({"a.js": "a()", "a.js.map": source_map("a.js")}, {"a.js.map": source_map("node_modules/moment/a.js")}),
    "placeholders": ({}, {"a.html": "<title>%VITE_TITLE%</title>"}),
    "references": ({"a.html": "<a href=/>"}, {"a.html": "<a href=/gone>"}),
    "serving": ({"_redirects": "/* /index.html 200"}, {"_redirects": "/* /index.html 200!", "a.html": "<p>a"}),
    "size": ({"a.js": "1"}, {"a.js": random.Random(0).randbytes(400_000)}),
    "storage": (
        {"index.html": "<script>localStorage.theme=1</script>a"},
        {"index.html": "<script>localStorage.a=1</script>a"},
    ),
    "stubs": ({}, {"a.html": "<script>self.XMLHttpRequest=f</script>"}),
    "symbols": ({"a.js": "clock()"}, {"a.js": "fakeClock()"}),
    "syntax": ({"a.js": "a?.b"}, {"a.js": "class A{static{}}"}),
    "text": ({"a.js": "'staging'"}, {"a.js": "'staging-2'"}),
    "unused": ({}, {"a-C3IQ0GJt.js": "1"}),
    "upgrade": (
        {"../old/index.html": "<script src=a-C3IQ0GJt.js></script>", "../old/a-C3IQ0GJt.js": "1", "a-C3IQ0GJt.js": "1"},
        {"index.html": "<script src=a-C3IQ0GJt.js></script>", "a-C3IQ0GJt.js": "2"},
    ),
}
IN_A_BROWSER = ("boots", "storage")
SCHEMA = Draft202012Validator(json.loads(json_schema()))


def schema_errors(policy):
    return list(SCHEMA.iter_errors(json.loads(json.dumps(tomllib.loads(policy), default=str))))


def test_a_stored_policy_with_every_key_opens_whole(project):
    files = {
        "app.js": 'new Worker("/app/worker-C3IQ0GJt.js");f({version:8,layers:[]},"https://assets.example.net/a")',
        "worker-C3IQ0GJt.js": "onmessage=f",
        "app.css": "a{color:#112233}",
        "app.json": '{"name": "a", "icons": [1]}',
        "a.woff2": woff(),
        "vendor/a.psd": "",
    }
    project.write(BESIDE_THE_POLICY)
    report = project.check(files, STORED.read_bytes())
    unpassed = {rule_id: status for rule_id, status in statuses(report).items() if status != "pass"}
    assert unpassed == {"csp": "skip"}, "each rule of format_1.toml needs something to check in `files`, and to pass"
    stored = tomllib.loads(STORED.read_text("utf-8"))["rules"]
    assert {rule_id for rule_id, table in stored.items() if table.get("severity") != "off"} <= set(statuses(report))
    assert (report.base, len(report.waived)) == ("/app/", 1)


@pytest.mark.parametrize("kind", kind_names())
def test_the_stored_policy_has_every_key_of_the_kind(project, kind):
    project.write(BESIDE_THE_POLICY | {"p.toml": STORED.read_bytes()})
    tables, policy = tomllib.loads(STORED.read_text("utf-8"))["rules"], load_policy(project.root / "p.toml")
    kinds = {rule_id: rule.kind for rule_id, rule in (policy.rules | policy.rules_off).items()}
    written = {key for rule_id, table in tables.items() if kinds[rule_id] == kind for key in table}
    unwritten = set(keys_of(kind_named(kind))) - set(keys_of(Rule)) - written
    assert not unwritten, "add a rule with these keys to format_1.toml"
    assert set(keys_of(Rule)) <= set(tables["hosts"])


@pytest.mark.parametrize(
    ("path", "generate"), [("docs/rules.md", rule_reference), ("policies/artifactcheck.schema.json", json_schema)]
)
def test_a_generated_file_is_current(path, generate):
    assert (REPOSITORY / path).read_text("utf-8") == generate(), "run `make generated`"


@pytest.mark.parametrize(
    "path",
    [STORED, REPOSITORY / "examples/artifactcheck.toml", *sorted(REPOSITORY.glob("policies/*.toml"))],
    ids=lambda path: path.name,
)
def test_the_schema_accepts_a_real_policy(path):
    assert schema_errors(path.read_text("utf-8")) == []


@pytest.mark.parametrize("policy", [CDN + "alow = []", CDN + "min = 1", CDN + 'severity = "warn"', "[[waivers]]"])
def test_the_schema_refuses_a_mistake(policy):
    assert schema_errors(policy)


@pytest.mark.parametrize(
    "kind",
    [pytest.param(kind, marks=[pytest.mark.needs("chromium")] * (kind in IN_A_BROWSER)) for kind in kind_names()],
)
def test_the_example_in_a_manual_passes_and_fails(project, kind):
    (example,) = re.findall(r"```toml\n(.*?)```", kind_manual(kind), re.DOTALL)
    assert kind in EXAMPLE_BUILDS, "add a build that passes the example, and one that fails it, to EXAMPLE_BUILDS"
    healthy, fault = EXAMPLE_BUILDS[kind]
    for files, status in ((healthy, "pass"), (fault, "fail")):
        previous = "old" if kind == "upgrade" else None
        rule = project.check(files, example, browser=kind in IN_A_BROWSER, previous=previous).rules[0]
        assert (rule.kind, rule.status) == (kind, status)

"""The policy format: what users have stored, and the schema and the reference that describe it."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from samples import CDN, statuses, woff

from artifactcheck.policy.faults import keys_of
from artifactcheck.policy.manual import json_schema, kind_manual, rule_reference
from artifactcheck.rules import kind_named, kind_names

REPOSITORY = Path(__file__).resolve().parents[2]
STORED = Path(__file__).with_name("format_1.toml")
SCHEMA = Draft202012Validator(json.loads(json_schema()))


def schema_errors(policy):
    return list(SCHEMA.iter_errors(json.loads(json.dumps(tomllib.loads(policy), default=str))))


def test_a_stored_policy_with_every_key_opens_whole(project):
    files = {
        "../src/style.json": '{"version": 8, "layers": []}',
        "../tokens.css": ":root{--ink:#123}",
        "app.js": 'new Worker("/app/worker-C3IQ0GJt.js");f({version:8,layers:[]},"https://assets.example.net/a")',
        "worker-C3IQ0GJt.js": "onmessage=f",
        "app.css": "a{color:#112233}",
        "app.json": '{"name": "a", "icons": [1]}',
        "a.woff2": woff(),
        "vendor/a.psd": "",
    }
    report = project.check(files, STORED.read_bytes())
    assert set(statuses(report).values()) == {"pass"}
    assert (report.base, len(report.rules), len(report.waived)) == ("/app/", 23, 1)


@pytest.mark.parametrize("kind", kind_names())
def test_the_stored_policy_has_every_key_of_the_kind(kind):
    written = {key for table in tomllib.loads(STORED.read_text("utf-8"))["rules"].values() for key in table}
    assert set(keys_of(kind_named(kind))) <= written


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


@pytest.mark.parametrize("kind", kind_names())
def test_the_example_in_a_manual_runs(project, kind):
    (example,) = re.findall(r"```toml\n(.*?)```", kind_manual(kind), re.DOTALL)
    report = project.check({"../src/tokens.css": "a{color:red}"}, example)
    assert [rule.kind for rule in report.rules] == [kind]

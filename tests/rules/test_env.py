import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from samples import subjects

FILES = 'forbid-files = [".env.staging"]\nallow-files = [".env.production"]'
VARIABLES = 'variables = ["DEPLOY_*"]'
VALUE = "héron/41 + \"otter\"&'co'\nline"


def dotenvs(staging, production="", **build):
    return {"../.env.staging": staging, "../.env.production": production} | {f"{k}.js": v for k, v in build.items()}


def in_base64(text):
    return base64.b64encode(text.encode()).decode()


def test_only_a_value_that_production_lacks_is_reported(project):
    staging = "API=https://staging.acme.example\r\nSITE=https://www.acme.example"
    code = 'f("https://www.acme.example");\nf("https://staging.acme.example","https://staging.acme.example")'
    (finding,) = project.rule("env", FILES, dotenvs(staging, "HOME_PAGE=https://www.acme.example", a=code)).findings
    assert (finding.subject, finding.line) == ("API", 2)
    assert finding.message == "the build ships the value that API has in .env.staging"


@pytest.mark.parametrize(
    ("code", "ok"),
    [
        ('f("https://api.acme.example/v2")', True),
        ('f("https:\\/\\/api.acme.example\\/v2")', True),
        ('f("https://api.acme.example/v2","https://api.acme.example")', False),
    ],
)
def test_a_value_passes_only_inside_an_allowed_one(project, code, ok):
    files = dotenvs("API=https://api.acme.example", "API=https://api.acme.example/v2", a=code)
    assert project.rule("env", FILES, files).ok == ok


@pytest.mark.parametrize("shipped", ["https://qa.acme.example/a", "https://$TIER.$DOMAIN/a"])
def test_a_value_is_found_as_written_and_as_expanded_from_any_file(project, shipped):
    files = dotenvs("TIER=qa\nAPI='https://$TIER.$DOMAIN/a'", "DOMAIN=acme.example", a=f'f("{shipped}")')
    assert subjects(project.rule("env", FILES, files)) == ["API"]


def test_the_same_line_in_both_files_may_expand_to_two_values(project):
    line = "\nAPI=https://${TIER}.acme.example"
    files = dotenvs("TIER=qa" + line, "TIER=www" + line, a='"https://www.acme.example"', b='"https://qa.acme.example"')
    assert [finding.path for finding in project.rule("env", FILES, files).findings] == ["b.js"]


@pytest.mark.parametrize(
    "written",
    [
        VALUE,
        json.dumps(VALUE),
        json.dumps(json.dumps(VALUE).replace("/", "\\/")),
        html.escape(VALUE),
        quote(VALUE, safe=""),
        quote(quote_plus(VALUE), safe="+"),
        *(in_base64(before + VALUE + "!") for before in ("", "a", "ab")),
    ],
)
def test_each_spelling_is_found_and_hidden(project, monkeypatch, written):
    monkeypatch.setenv("DEPLOY_KEY", VALUE)
    (finding,) = project.rule("env", VARIABLES, {"notes.yaml": f"key: {written}"}).findings
    assert (finding.subject, finding.excerpt.match) == ("DEPLOY_KEY", "[redacted]")
    assert project.rule("env", VARIABLES, {"notes.yaml": written[:12] + written[13:]}).ok


@pytest.mark.parametrize("format", ["text", "json", "sarif", "junit", "markdown", "html", "github", "gitlab"])
def test_no_rule_shows_a_value_in_any_format(project, format):
    key = "heron-41/otterpaw"
    code = (
        f'fetch("https://unpkg.com/a?k={quote(key, safe="")}");import("./{key}.js");fetch("https://qatier.example/a")'
    )
    policy = f'extends = ["offline"]\n[rules.R]\nkind = "env"\n{VARIABLES}\n{FILES}'
    project.build(dotenvs("API=https://qatier.example", a=code), policy)
    done = project.run("dist", "-v", "--format", format, env={"DEPLOY_KEY": key})
    assert done.returncode == 1
    assert "DEPLOY_KEY" in done.stdout.replace("\\", "")
    assert [word for word in ("otterpaw", "qatier") if word in done.stdout + done.stderr] == []


def test_an_allowed_file_does_not_excuse_a_variable(project, monkeypatch):
    monkeypatch.setenv("DEPLOY_KEY", "heron-41-otter")
    files = dotenvs("", "KEY=a-heron-41-otter", a='"a-heron-41-otter"')
    assert subjects(project.rule("env", f"{FILES}\n{VARIABLES}", files)) == ["DEPLOY_KEY"]


def test_what_is_left_out_is_said(project):
    files = dotenvs("A=1234567\nNODE_ENV=production\nEMPTY=\nB=12345678", a='f(1234567,"production")')
    report = project.rule("env", f"{FILES}\n{VARIABLES}", files)
    assert report.ok
    assert "R: could not check 2 values too short or too common to tell: A, NODE_ENV" in report.notes
    assert "R: could not check 1 variable with no value in this environment: DEPLOY_*" in report.notes


def test_with_nothing_to_look_for_the_rule_fails_unless_optional(project):
    assert subjects(project.rule("env", VARIABLES)) == ["no values"]
    assert subjects(project.rule("env", FILES, dotenvs("A=the-same-value", "A=the-same-value"))) == ["no values"]
    assert project.rule("env", f"{VARIABLES}\noptional = true").ok


def test_each_file_lies_beside_the_policy_that_named_it(project):
    base = '[rules.R]\nkind = "env"\nforbid-files = [".env"]'
    files = {"../org/base.toml": base, "../org/.env": "A=from-the-org", "../.env": "B=from-the-app"}
    policy = 'extends = ["org/base.toml"]\n[rules.R]\nextend-forbid-files = [".env"]'
    assert subjects(project.check(files | {"a.js": '"from-the-org from-the-app"'}, policy)) == ["A", "B"]


def test_the_longest_values_are_still_found(project):
    values = [f"{number}" + "é/-a" * 600 for number in range(5)]
    staging = "\n".join(f"V{number}={value}" for number, value in enumerate(values))
    assert subjects(project.rule("env", FILES, dotenvs(staging, a=values[3]))) == ["V3"]


@pytest.mark.parametrize(
    ("options", "staging", "says"),
    [
        ('allow-files = [".env.production"]', "", "cannot fail"),
        ('forbid-files = [".env.staging", ".env.gone"]', "", "forbid-files[1]: .env.gone does not exist"),
        ('forbid-files = ".env.staging"', "", "must be a list"),
        (FILES, "A=" + "a" * 300 + "\nB=" + "$A" * 300, ".env.staging: a value expands past the limit"),
        (FILES, "A=" + "a" * 300_000, "too long to search for"),
    ],
    ids=range(5),
)
def test_a_rule_that_cannot_run_is_refused(project, options, staging, says):
    assert says in project.refusal(dotenvs(staging), f'[rules.R]\nkind = "env"\n{options}')


def test_a_long_run_of_one_sign_is_found_and_a_ruled_comment_is_not(project):
    files = {"../.env.staging": f"RULE={'-' * 2000}", "a.js": f'f("{"-" * 2000}")', "b.js": f"/*{'-' * 120}*/"}
    [finding] = project.rule("env", 'forbid-files = [".env.staging"]', files).findings
    assert (finding.path, "".join(finding.excerpt)) == ("a.js", 'f("[redacted]…')


def test_a_file_that_is_too_large_to_read_whole_is_searched(project, monkeypatch):
    monkeypatch.setattr("artifactcheck.model.limits.TEXT_BYTES", 5_000_000)
    monkeypatch.setenv("DEPLOY_KEY", "heron-41-otter")
    data = b"\x1f\x8b\x08" + bytes(6_000_000) + b"heron-41-otter"
    assert subjects(project.rule("env", VARIABLES, {"data.gz": data})) == ["DEPLOY_KEY"]

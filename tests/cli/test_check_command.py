import json
import subprocess
import sys

import pytest
from samples import CDN, FETCHES_CDN, MOCK, source_map

import artifactcheck

FAULTY = {
    "a.js": f"{'x;' * 30}{FETCHES_CDN};{'y;' * 30}",
    "a.js.map": source_map("../node_modules/maps/index.js"),
    "b.js": FETCHES_CDN,
}
FINDING = """\
error[R]: JavaScript loads from the CDN unpkg.com
  --> dist/a.js:1:68  (and 1 more place)
   | …;x;x;x;x;x;x;x;x;x;x;x;x;x;x;fetch("https://unpkg.com/a@1/a.js");y;y;y;y;y;y;y;y;y;y;y…
   |                                      ^^^^^^^^^^^^^^^^^^^^^^^^^^
   = from: node_modules/maps/index.js:1 (package maps)
   = help: install the package and import it, so that the bundler ships it
   = subject: unpkg.com/a@1/a.js
"""
VERDICT = "artifactcheck: FAILED: 1 of 2 rules failed, 1 error\n"
REPORT = f"""\
dist: 4 files, policy artifactcheck.toml
  fail  R  No URL is on a denied host
  pass  M  No forbidden name or module ships

{FINDING}
{VERDICT}"""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["dist"], REPORT), (["check", "dist/"], REPORT), (["-q", "dist"], f"{FINDING}\n{VERDICT}")],
)
def test_the_terminal_report(project, arguments, expected):
    project.build(FAULTY, CDN + MOCK)
    done = project.run(*arguments)
    assert (done.returncode, done.stdout, done.stderr) == (1, expected, "")


def test_a_pass_counts_what_was_not_checked_and_v_gives_the_rest(project):
    twice = CDN + CDN.replace("rules.R", "rules.S") + MOCK + 'severity = "off"'
    project.build({"a.js": "fetch(`https://${a}/x`);fetch(`https://${b}/y`)"}, twice)
    assert project.run("dist").stdout.splitlines() == [
        "dist: 2 files, policy artifactcheck.toml",
        "not checked: 2 URLs, 1 rule turned off; -v says which and why",
        "artifactcheck: OK: 2 rules passed on 2 files",
    ]
    notes = json.loads(project.run("dist", "--format", "json").stdout)["notes"]
    shown = project.run("dist", "-v").stdout
    assert len(notes) == 3 and all(f"note: {note}" in shown for note in notes)
    assert "  pass  S  " in shown


def test_a_freshness_check_that_the_policy_asks_for_is_not_skipped_silently(project):
    project.build({"a.js": "1"}, '[build]\nsources = ["src/"]\n' + CDN)
    assert "note: freshness was not checked" in project.run("dist", "--allow-stale").stdout


def test_help_lists_the_options_by_job(project):
    sections = project.run("check", "--help").stdout.split("\n\n")
    flags = {"After each build": "--policy", "In a pull request": "--previous", "Before the release": "--control"}
    for heading, flag in (flags | {"After the deploy": "--live", "Output": "--format"}).items():
        assert [each.partition(":")[0] for each in sections if f" {flag} " in each] == [heading]


def test_the_json_report_has_the_published_fields(project):
    project.build(FAULTY, CDN)
    report = project.json("dist")
    assert report | {"findings": report["findings"][:1]} == {
        "version": 1,
        "ok": False,
        "dist": "dist",
        "dist_in_repository": "dist",
        "rules_off": [],
        "policy": "artifactcheck.toml",
        "base": "/",
        "files": 4,
        "partial": False,
        "notes": ["freshness was not checked: the policy has no build.sources"],
        "mounts": [],
        "unchecked": [],
        "pages": [],
        "waived": [],
        "previous": None,
        "fixed": [],
        "rules": [{"id": "R", "kind": "hosts", "status": "fail", "files": 3, "fires_on_control": None, "summary": ""}],
        "findings": [
            {
                "rule": "R",
                "severity": "error",
                "subject": "unpkg.com/a@1/a.js",
                "message": "JavaScript loads from the CDN unpkg.com",
                "help": "install the package and import it, so that the bundler ships it",
                "path": "a.js",
                "line": 1,
                "column": 68,
                "fingerprint": "d4c2735e124d3ab55c430825c7c21d5d",
                "new": None,
                "origin": {"source": "node_modules/maps/index.js", "line": 1, "package": "maps"},
            }
        ],
    }


def test_a_long_list_is_cut_but_keeps_every_host(project):
    urls = [f"https://unpkg.com/{number}" for number in range(50)] + ["https://esm.sh/last"]
    project.build({"a.js": json.dumps(urls)}, CDN)
    short, whole = project.run("dist").stdout, project.run("dist", "-v").stdout
    assert short.count("error[R]") < 20 and "subject: esm.sh/last" in short and "-v" in short
    assert whole.count("error[R]") == len(urls)


def test_only_a_whole_run_that_passes_says_ok(project):
    project.build({"a.js": "__MOCK__"}, CDN + MOCK + 'severity = "warning"')
    runs = [project.run("dist", *more) for more in ([], ["--select", "R"], ["--strict"])]
    verdicts = [(done.returncode, done.stdout.splitlines()[-1].split(": ")[1]) for done in runs]
    assert verdicts == [(0, "OK"), (0, "PARTIAL"), (1, "FAILED")]


def test_text_from_a_build_cannot_act_in_a_log(project):
    project.build({"a.js": f"\n::error::\x1b[2J##[group]artifactcheck: OK;{FETCHES_CDN}"}, CDN)
    shown = project.run("dist").stdout
    assert "unpkg.com" in shown
    assert not any(acting in shown for acting in ("\x1b", "##[", "\n::", "artifactcheck: OK"))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "name the folder to check"),
        (["dist", "--stirct"], "did you mean `--strict`?"),
        (["--stirct", "dist"], "did you mean `--strict`?"),
        (["dist", "--select", "mock"], "did you mean `mocks`?"),
        (["dist", "--format", "sariff"], "did you mean `sarif`?"),
        (["dist", "-p", "ofline"], "did you mean `offline`?"),
        (["dist", "--jobs", "0"], "Invalid value for '--jobs'"),
        (["dist", "--base"], "requires an argument"),
        (["dist", "-v", "-q"], "choose one"),
        (["explain", "host"], "did you mean `hosts`?"),
        (["hosts", "gone"], "does not exist"),
        (["diff", "gone", "dist"], "does not exist"),
    ],
)
def test_bad_usage_is_exit_2_with_its_cause(project, arguments, expected):
    project.build()
    done = project.run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert expected in done.stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--version"], f"artifactcheck {artifactcheck.__version__}\n"),
        (["explain"], "inlined-json"),
        (["explain", "chunk"], "- `name` (required)"),
        (["explain", "offline"], 'extends = ["recommended"]'),
        (["explain", "dev-build"], "NODE_ENV=production"),
        (["explain", "@cdn"], "\ncdn.plot.ly\n"),
        (["explain", "--schema"], '"$schema"'),
    ],
)
def test_manuals_need_no_build(project, arguments, expected):
    done = project.run(*arguments)
    assert done.returncode == 0 and expected in done.stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["--base", "https://example.com/"], "is not a base path"), (["--select", "fonts"], "the rule `fonts` is off")],
)
def test_a_bad_base_or_a_rule_that_is_off_is_exit_2(project, arguments, expected):
    project.build(policy='extends = ["recommended"]\nrules.fonts.severity = "off"')
    done = project.run("dist", *arguments)
    assert done.returncode == 2 and expected in done.stderr


def test_an_internal_error_is_exit_2(project):
    project.build()
    broken = "import artifactcheck.cli.check as c; c.run_check = None; from artifactcheck.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", broken, "dist"], capture_output=True, encoding="utf-8")
    assert done.returncode == 2 and "internal error: TypeError" in done.stderr and "Traceback" not in done.stderr

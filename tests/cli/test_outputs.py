import json
import os

import pytest
from samples import CDN, FETCHES_CDN

from artifactcheck.formats import format_names

EVERY_FORMAT = [f"--output={name}=reports/r.{name}" for name in format_names()]


def written(project):
    return {path.name: path.read_text("utf-8") for path in (project.root / "reports").iterdir()}


def test_one_run_feeds_the_terminal_and_every_format(project):
    project.build({"a.js": FETCHES_CDN}, CDN)
    done, reports = project.run("dist", *EVERY_FORMAT), written(project)
    assert (done.returncode, done.stdout) == (1, reports["r.text"])
    assert {name for name, text in reports.items() if "unpkg.com" in text} == {f"r.{name}" for name in format_names()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["gone"], "does not exist"), (["dist", "--typo"], "there is no option"), (["dist", "--base"], "an argument")],
)
def test_no_green_report_stays_behind_on_exit_2(project, arguments, cause):
    project.build(policy=CDN)
    assert project.run("dist", *EVERY_FORMAT).returncode == 0
    assert project.run(*EVERY_FORMAT, *arguments).returncode == 2
    assert [name for name, text in written(project).items() if cause not in text] == []
    report = json.loads(written(project)["r.json"])
    assert (list(report), report["ok"]) == (["version", "ok", "error"], False)


@pytest.mark.parametrize("arguments", [["dist"], [], ["dist", "--base"], ["dist", "-p", "gone.toml"]])
def test_nothing_is_written_into_the_build(project, arguments):
    project.build(policy='dist = "dist"\n' + CDN)
    assert project.run("--output", "html=./dist/../dist/report.html", *arguments).returncode == 2
    assert os.listdir("dist") == ["index.html"]


def test_a_file_that_cannot_be_written_turns_the_others_red(project):
    project.build(policy=CDN)
    done = project.run("dist", "--output", "json=r.json", "--output", "html=artifactcheck.toml/r.html")
    assert done.returncode == 2 and "cannot be written" in done.stderr
    assert json.loads((project.root / "r.json").read_bytes())["ok"] is False


def test_github_actions_get_annotations_and_a_summary_with_no_flag(project):
    project.build({"a.js": FETCHES_CDN, "../summary.md": "earlier step\n"}, CDN)
    runner = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}
    assert project.run("dist", env=runner).stdout.startswith("::error file=artifactcheck.toml,line=1,")
    assert (project.root / "summary.md").read_text("utf-8").startswith("earlier step\n## artifactcheck: FAILED")
    for_a_program = project.run("dist", "--format", "json", env=runner)
    assert json.loads(for_a_program.stdout)["ok"] is False and for_a_program.stderr.startswith("::error ")


def test_the_page_passes_the_offline_policy_itself(project):
    project.build({"a.js": f'{FETCHES_CDN};f("[MSW]");window.fetch=f', "b.css": "@import'//esm.sh/a';"})
    assert project.run("dist", "--output", "html=page/index.html").returncode == 1
    assert project.json("page", "-p", "offline")["findings"] == []


def test_a_dash_is_no_file_name(project):
    project.build()
    done = project.run("dist", "--output", "json=-")
    assert done.returncode == 2 and "--format json" in done.stderr

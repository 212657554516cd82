import json
import os
import shlex
import subprocess
import sys

import pytest
from samples import CDN, FETCHES_CDN, source_map

from artifactcheck.reports import format_names

EVERY_FORMAT = [f"--output={name}=reports/r.{name}" for name in format_names()]


def written(project):
    return {path.name: path.read_text("utf-8") for path in (project.root / "reports").iterdir()}


def test_one_run_feeds_the_terminal_and_every_format(project):
    project.build({"a.js": FETCHES_CDN}, CDN)
    done, reports = project.run("dist", *EVERY_FORMAT), written(project)
    assert (done.returncode, done.stdout) == (1, reports["r.text"])
    assert json.loads(reports.pop("r.receipt"))["predicate"]["verdict"] == "FAILED"
    assert len(reports) == len(format_names()) - 1 and all("unpkg.com" in text for text in reports.values())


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


def shell(line):
    command = f"{shlex.quote(sys.executable)} -m artifactcheck {line}"
    return subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("policy", ['dist = "dist"\n' + CDN, 'dist = "dist"\n[broken', 'extends = ["b.toml"]\nx = 1'])
def test_an_error_report_never_makes_a_build(project, policy):
    project.write({"artifactcheck.toml": policy, "b.toml": 'dist = "dist"'})
    assert project.run("--output", "html=dist/index.html", "--strct").returncode == 2
    assert not os.path.exists("dist")


@pytest.mark.parametrize("name", ["artifactcheck.toml", "base.policy", "t.css"])
def test_no_output_replaces_a_policy_or_what_it_reads(project, name):
    base = '[rules.R]\nkind = "css-tokens"\ntokens = "t.css"'
    project.build({"../base.policy": base, "../t.css": "a{color:red}"}, 'extends = ["base.policy"]')
    before = (project.root / name).read_text()
    assert project.run("dist", "--output", f"json={name}").returncode == 2
    assert (project.root / name).read_text() == before


@pytest.mark.parametrize(
    "line", ["--base --output json=r.json", "--ouput json=r.json", "--output json=r.json --bsae /"]
)
def test_a_usage_error_leaves_no_green_report_and_a_report_keeps_its_mode(project, line):
    project.build()
    project.run("dist", "--output", "json=r.json")
    os.chmod("r.json", 0o600)
    assert project.run("dist", *line.split()).returncode == 2
    assert json.loads((project.root / "r.json").read_text())["ok"] is False
    assert os.stat("r.json").st_mode & 0o777 == 0o600


def test_a_run_that_is_killed_leaves_no_green_report(project):
    project.build()
    project.run("dist", "--output", "json=r.json")
    killed = "import os, artifactcheck.cli as cli, artifactcheck.cli.check as c; c.run_check = lambda *_: os._exit(9)"
    assert (
        subprocess.run([sys.executable, "-c", f"{killed}; cli.main()", "dist", "--output=json=r.json"]).returncode == 9
    )
    assert json.loads((project.root / "r.json").read_text())["error"] == "the run did not finish"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux's devices")
def test_streams_that_are_redirected_closed_or_full(project):
    project.build({"../log": "earlier\n"})
    for redirection, start in ((">>", "earlier\n{"), (">", "{")):
        shell(f"dist --output json=/dev/stdout {redirection} log")
        log = (project.root / "log").read_text()
        assert log.startswith(start) and '"ok": true' in log and "artifactcheck: OK" in log
    lines = [
        "dist >&- 2>&-",
        "dist >/dev/full",
        "gone --format json >/dev/full",
        "gone 2>/dev/full",
        "--help >/dev/full",
    ]
    runs = list(map(shell, lines))
    assert [done.returncode for done in runs] == [0, 2, 2, 2, 2]
    assert not any("Traceback" in done.stderr for done in runs)


def test_every_path_in_a_ci_format_is_a_file_from_the_workspaces_root(project, monkeypatch):
    os.rmdir(".git")
    files = {f"{name}.js": f'f("https://esm.sh/{name}")' for name in "ab"} | {
        "../src/App.js": "",
        "../package.json": "{}",
    }
    project.build(files | {"a.js.map": source_map("App.js"), "b.js.map": source_map("Gone.js")}, folder="web/dist")
    monkeypatch.chdir("web")

    def paths(dist):
        done = project.run(dist, "--select=cdn-hosts", "--format=gitlab", env={"CI_PROJECT_DIR": str(project.root)})
        return [item["location"]["path"] for item in json.loads(done.stdout or "[]")]

    assert paths("dist") == ["web/src/App.js", "web/dist/b.js"]
    project.run("gone", "--output=gitlab=r.json", env={"CI_PROJECT_DIR": str(project.root)})
    assert json.loads((project.root / "web/r.json").read_text())[0]["location"]["path"] == "web/package.json"


@pytest.mark.parametrize(
    ("name", "content"),
    [("package.json", '{"scripts": {"build": "artifactcheck dist"}}'), ("README.md", "# artifactcheck: how we use it")],
)
def test_a_projects_own_file_is_never_replaced(project, name, content):
    project.build({f"../{name}": content})
    done = project.run("dist", "--output", f"json={name}")
    assert done.returncode == 2 and "is no earlier report" in done.stderr
    assert (project.root / name).read_text() == content


@pytest.mark.parametrize("form", format_names())
@pytest.mark.parametrize("first", [["dist"], ["dist", "-p", "offline"], ["gone"]])
def test_every_report_can_be_replaced_by_another(project, form, first):
    project.build({"a.js": 'fetch("https://api.example.net/")'})
    project.run(*first, "--output", f"{form}=report")
    assert project.run("dist", "--output", "json=report").returncode == 0
    assert (project.root / "report").read_text().startswith('{\n  "version": 1,\n  "ok": true')

"""The GitHub Action: its definition, and its shell steps run as a runner would run them."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import yaml
from manual import texts

ROOT = Path(__file__).parent.parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
SAMPLE = (ROOT / "examples/workflows/artifactcheck.yml").read_text("utf-8")
HOSTILE = ["$(touch ran)", "`touch ran`", '"; touch ran; "', "' ; touch ran #", "--help", "* ?", "a\\b"]


def run_check_step(folder, program, inputs):
    """The step's exit code, and the outputs that it set."""
    context = {f"inputs.{name}": inputs.get(name, each.get("default", "")) for name, each in ACTION["inputs"].items()}
    context["steps.install.outputs.program"] = str(program)
    context["steps.install.outputs.libraries"] = str(folder)
    step = STEPS["check"]
    env = {
        name: re.sub(r"\$\{\{ (\S+) }}", lambda found: context[found[1]], value) for name, value in step["env"].items()
    }
    env |= {"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary.md"}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    code = subprocess.run(command, cwd=folder, env=os.environ | env, check=False).returncode
    return code, (folder / "outputs").read_text()


@pytest.fixture
def arguments_for(tmp_path):
    recorder = tmp_path / "recorder"
    recorder.write_text("#!/bin/sh\nprintf '%s\\0' \"$@\" > arguments\n")
    recorder.chmod(0o755)

    def arguments(inputs):
        assert run_check_step(tmp_path, recorder, inputs) == (0, "exit-code=0\n")
        return (tmp_path / "arguments").read_text().split("\0")[:-1]

    return arguments


def actionlint(folder, workflow):
    (folder / ".git").mkdir()
    (folder / ".github/workflows").mkdir(parents=True)
    (folder / ".github/workflows/check.yml").write_text(workflow)
    (folder / "tools/artifactcheck").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", folder / "tools/artifactcheck")
    return subprocess.run(["actionlint"], cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.needs("actionlint")
def test_actionlint_accepts_the_sample_workflow(tmp_path):
    result = actionlint(tmp_path, SAMPLE)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.needs("actionlint")
def test_actionlint_really_reads_the_action(tmp_path):
    assert 'input "dsit" is not defined' in actionlint(tmp_path, SAMPLE.replace("dist: dist", "dsit: dist")).stdout


def test_no_expression_is_pasted_into_a_script():
    assert [step["id"] for step in STEPS.values() if "${{" in step.get("run", "")] == []


@pytest.mark.needs("bash")
def test_a_live_site_and_its_headers_are_passed_on(arguments_for):
    arguments = arguments_for({"live": "https://shop.example/", "headers": "A: 1\nB: two words\n"})
    assert arguments == ["check", "--live=https://shop.example/", "--header=A: 1", "--header=B: two words"]


@pytest.mark.needs("bash")
def test_the_defaults_add_no_argument(arguments_for):
    assert arguments_for({}) == ["check"]


@pytest.mark.needs("bash")
def test_lists_and_switches_become_options(arguments_for):
    inputs = {"select": "BA1\n\n  BA2\n", "reports": "html=my report.html", "strict": "true", "allow-stale": "true"}
    expected = ["check", "--select=BA1", "--select=BA2", "--output=html=my report.html", "--strict", "--allow-stale"]
    assert arguments_for(inputs) == expected


@pytest.mark.needs("bash")
def test_it_takes_several_builds_or_a_previous_release(arguments_for, tmp_path):
    assert arguments_for({"dist": "apps/a/dist\n\nmy app\n"}) == ["check", "--", "apps/a/dist", "my app"]
    (tmp_path / "outputs").unlink()
    assert arguments_for({"previous": "main.json"}) == ["check", "--previous=main.json"]


@pytest.mark.needs("bash")
@pytest.mark.parametrize("value", HOSTILE)
def test_an_input_stays_one_argument(arguments_for, tmp_path, value):
    arguments = arguments_for(dict.fromkeys(["dist", "policy", "base", "control", "select", "reports"], value))
    options = [f"--{name}={value}" for name in ("policy", "base", "control", "select", "output")]
    assert arguments == ["check", *options, "--", value]
    assert not (tmp_path / "ran").exists()


@pytest.mark.needs("bash")
@pytest.mark.parametrize("value", ["yes", "$(touch ran)"])
def test_a_mistyped_switch_is_not_taken_for_false(tmp_path, value):
    assert run_check_step(tmp_path, "true", {"strict": value}) == (2, "exit-code=2\n")
    assert not (tmp_path / "ran").exists()


@pytest.mark.needs("bash")
@pytest.mark.parametrize(
    ("page", "code"), [("<h1>Hello</h1>", 0), ('<script src="https://unpkg.com/a.js"></script>', 1), (None, 2)]
)
def test_the_step_ends_as_the_check_does(tmp_path, page, code):
    if page:
        (tmp_path / "-my dist").mkdir()
        (tmp_path / "-my dist/index.html").write_text(page)
    program = shutil.which("artifactcheck", path=sysconfig.get_path("scripts"))
    inputs = {"dist": "-my dist", "policy": "recommended", "reports": "json=report.json"}
    assert run_check_step(tmp_path, program, inputs) == (code, f"exit-code={code}\n")
    assert json.loads((tmp_path / "report.json").read_text())["ok"] == (code == 0)
    assert (tmp_path / "summary.md").read_text("utf-8").startswith("## artifactcheck: ")


@pytest.mark.needs("bash")
def test_the_manuals_step_writes_its_reports(project):
    [[step]] = map(yaml.safe_load, texts("docs/ci.md#github-actions", "yaml"))
    assert step["with"].keys() <= ACTION["inputs"].keys()
    project.build()
    assert run_check_step(project.root, shutil.which("artifactcheck"), step["with"]) == (0, "exit-code=0\n")
    assert Path("artifactcheck.html").is_file() and Path("artifactcheck.sarif").is_file()

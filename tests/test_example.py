"""The example's committed builds get the documented verdicts, and its hooks work with the real Vite."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from manual import texts
from servers import serving

REPOSITORY = Path(__file__).resolve().parent.parent
EXAMPLE = REPOSITORY / "examples"
RULES = ["BA1", "BA2", "BA3", "BA4", "BA5", "BA6", "budget", "manifest", "colours"]
ALL_PASS = dict.fromkeys(RULES, "pass")
OUTPUTS = shutil.ignore_patterns(
    "dist", "dist-harness", "node_modules", "package-lock.json", "report.html", "receipt.json", "*.tar.gz"
)

needs_build_tools = pytest.mark.needs("node", "npm", "make", "chromium")


def run(folder: Path, *command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


def make(folder: Path, target: str) -> str:
    """Runs a target of the repository's Makefile with the tests' own Python, and installs nothing."""
    installed = [
        "--old-file=.venv/installed",
        "--old-file=.venv/installed-browser",
        f"BIN={Path(sys.executable).parent}",
    ]
    result = run(
        folder, "make", "--silent", "--no-print-directory", f"--file={REPOSITORY / 'Makefile'}", *installed, target
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def check(*arguments: str) -> tuple[int, dict]:
    result = run(REPOSITORY, sys.executable, "-m", "artifactcheck", *arguments, "--format", "json")
    assert result.returncode in (0, 1), result.stderr
    return result.returncode, json.loads(result.stdout)


def statuses(report: dict) -> dict[str, str]:
    return {rule["id"]: rule["status"] for rule in report["rules"]}


def contents(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_passed(result: subprocess.CompletedProcess[str]) -> None:
    assert result.returncode == 0, result.stdout + result.stderr
    assert "artifactcheck: OK" in result.stdout


def assert_stopped_by(rule: str, result: subprocess.CompletedProcess[str]) -> None:
    assert result.returncode != 0
    assert f"error[{rule}]" in result.stdout, result.stdout + result.stderr


def replace_in(source: Path, old: str, new: str) -> None:
    source.write_text(source.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def plant_cdn_url(app: Path) -> None:
    replace_in(app / "src/main.js", '"/islands.json"', '"https://unpkg.com/islands@1.0.0/islands.json"')


@pytest.fixture(scope="module")
def node_modules(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("vite")
    shutil.copy(EXAMPLE / "package.json", folder)
    result = run(folder, "npm", "install", "--no-audit", "--no-fund")
    assert result.returncode == 0, result.stderr
    return folder / "node_modules"


@pytest.fixture
def app(tmp_path: Path, node_modules: Path) -> Path:
    """The example's sources, installed but not yet built."""
    folder = tmp_path / "app"
    shutil.copytree(EXAMPLE, folder, ignore=OUTPUTS)
    (folder / "node_modules").symlink_to(node_modules)
    return folder


def test_the_production_build_passes_every_rule():
    exit_code, report = check("examples/dist", "--strict")
    assert (exit_code, statuses(report)) == (0, ALL_PASS)


@pytest.mark.needs("chromium")
def test_the_production_build_passes_in_a_browser():
    exit_code, report = check("examples/dist", "-p", "examples/release.toml", "--strict", "--browser")
    assert (exit_code, statuses(report)) == (0, ALL_PASS | {"nothing-stored": "pass", "boots": "pass"})


@pytest.mark.needs("make")
def test_make_example_says_ok_and_no_more_whatever_the_file_times(tmp_path: Path):
    shutil.copytree(EXAMPLE, tmp_path / "examples", ignore=shutil.ignore_patterns("node_modules"))
    for path in (tmp_path / "examples/dist").rglob("*"):
        os.utime(path, (1e9, 1e9))
    heading, verdict = make(tmp_path, "example").splitlines()
    assert heading == "examples/dist: 8 files, policy examples/artifactcheck.toml"
    assert verdict == "artifactcheck: OK: 9 rules passed on 8 files in examples/dist"


@pytest.mark.needs("make", "chromium")
def test_make_rehearsal_passes_each_step_of_a_release():
    shown = make(REPOSITORY, "rehearsal")
    assert shown.count("$ artifactcheck ") == shown.count("\nartifactcheck: OK") == 6
    assert "warning" not in shown


def test_the_harness_build_fails_only_the_mock_rules():
    exit_code, report = check("examples/dist-harness")
    assert (exit_code, statuses(report)) == (1, ALL_PASS | {"BA5": "fail", "BA6": "fail"})
    symbols = {finding["subject"] for finding in report["findings"] if finding["rule"] == "BA5"}
    assert symbols == {"installMockWebApp", "__ARAHARAH_MOCK__"}


def test_the_mock_rules_fire_on_the_control():
    exit_code, report = check("examples/dist", "--control", "examples/dist-harness")
    assert (exit_code, statuses(report)) == (0, ALL_PASS)
    assert [rule["id"] for rule in report["rules"] if rule["fires_on_control"]] == ["BA5", "BA6"]


@needs_build_tools
def test_the_release_script_rebuilds_the_committed_builds(app: Path):
    assert_passed(run(app, "npm", "run", "release"))
    assert (app / "report.html").is_file()
    assert_passed(run(app, "artifactcheck", "verify", "dist", "receipt.json"))
    for build in ("dist", "dist-harness"):
        assert contents(app / build) == contents(EXAMPLE / build), f"run `npm run release` and commit examples/{build}"


@needs_build_tools
def test_the_build_script_stops_a_faulty_build(app: Path):
    assert_passed(run(app, "npm", "run", "build"))
    assert contents(app / "dist") == contents(EXAMPLE / "dist")

    plant_cdn_url(app)
    assert_stopped_by("BA1", run(app, "npm", "run", "build"))


@needs_build_tools
def test_an_import_of_the_mock_is_caught_after_minifying(app: Path):
    replace_in(app / "src/main.js", "import style", 'import "./mock/harness.js";\nimport style')
    result = run(app, "npm", "run", "build")
    assert_stopped_by("BA5", result)
    assert_stopped_by("BA6", result)


@needs_build_tools
def test_make_stops_a_faulty_build_and_leaves_no_target(app: Path):
    assert_passed(run(app, "make"))
    with tarfile.open(app / "site.tar.gz") as archive:
        assert "./index.html" in archive.getnames()
    assert run(app, "make", "--question").returncode == 0

    plant_cdn_url(app)
    # Some makes compare whole seconds, and the edit may share one with the archive.
    assert_stopped_by("BA1", run(app, "make", "--what-if=src/main.js"))
    assert not (app / "site.tar.gz").exists()
    assert_stopped_by("BA1", run(app, "make"))


def test_the_readme_shows_the_examples_build_script():
    [shown] = texts("README.md#after-each-build", "json")
    scripts = json.loads((EXAMPLE / "package.json").read_bytes())["scripts"]
    assert json.loads(shown)["scripts"] == {"build": scripts["build"]}


@needs_build_tools
def test_the_release_checklist_runs_and_can_stop(app: Path):
    replace_in(app / "artifactcheck.toml", "# sources = ", "sources = ")
    shutil.make_archive(str(app / "last-release"), "gztar", EXAMPLE / "dist")
    *_, pack, with_sources, last, _ = steps = texts("docs/release.md#release-checklist", "sh")
    with serving(app / "dist") as site:
        for step in steps:
            result = run(app, "sh", "-ec", step.replace("https://shop.example/", site.url))
            assert result.returncode == 0, step + result.stdout + result.stderr
    assert site.seen
    assert "island-map" in (app / "report.html").read_text("utf-8")

    plant_cdn_url(app)
    assert [run(app, "sh", "-ec", step).returncode for step in (with_sources, last)] == [1, 0]
    replace_in(app / "dist/index.html", "<title>", "<title>New ")
    assert [run(app, "sh", "-ec", step).returncode for step in (pack, last)] == [0, 1]

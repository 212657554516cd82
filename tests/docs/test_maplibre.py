"""The manual's map app, made of the page's own files, with the real Vite and MapLibre."""

import json
import re
import shutil

import pytest
from manual import BLOCKS, commands, run_as_shown, shell

pytestmark = pytest.mark.needs("bash", "npm", "chromium")

CHECK = "npx --no -- artifactcheck"


def run(command, folder):
    """The npm package's launcher has its own tests, so the check is called directly."""
    return run_as_shown(command.replace(CHECK, "artifactcheck"), folder)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harbour")
    for command in commands("docs/maplibre.md#the-app"):
        run(command, folder)
    for block in BLOCKS:
        if block.section in ("docs/maplibre.md#the-app", "docs/maplibre.md#the-policy") and block.language != "sh":
            # A file's first line names it, but JSON has no comments.
            file = folder / ("src/style.json" if block.language == "json" else block.text.split()[1])
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(block.text, "utf-8")
    return folder


def failed_after(app, folder, edits, options=""):
    """Return the rules that fail on a copy of the app, once `main.js` has these edits."""
    shutil.copytree(app, folder, ignore=shutil.ignore_patterns("node_modules", "dist*"))
    (folder / "node_modules").symlink_to(app / "node_modules")
    main = (folder / "src/main.js").read_text("utf-8")
    for pattern, replacement in edits.items():
        main = re.sub(pattern, replacement, main)
    (folder / "src/main.js").write_text(main, "utf-8")
    run("npx --no -- vite build", folder)
    report = json.loads(shell(f"artifactcheck dist --format json {options}", folder).stdout)
    return {rule["id"] for rule in report["rules"] if rule["status"] == "fail"}


def test_a_plain_check_is_partial(app):
    _, checked = (run(command, app) for command in commands("docs/maplibre.md#after-each-build"))
    assert "artifactcheck: PARTIAL" in checked


def test_only_the_release_passes(app):
    run("npx --no -- vite build", app)
    _, checked, _, harness = (run(command, app) for command in commands("docs/maplibre.md#before-the-release"))
    assert "artifactcheck: OK" in checked
    assert "error[BA5]" in harness and "error[BA6]" in harness


def test_each_assertion_stops_its_fault(app, tmp_path):
    edits = {
        'import "@fontsource.*': 'import "./mock/harness.js"; new Image().src = "https://unpkg.com/a/a.png";',
        r"(?m)^(import workerUrl|setWorkerUrl\().*": "",
        "import style .*": 'const style = "/style.json";',
    }
    assert failed_after(app, tmp_path / "app", edits) >= {"BA1", "BA2", "BA3", "BA4", "BA5", "BA6"}


def test_the_browser_stops_a_broken_theme_and_stored_data(app, tmp_path):
    edits = {r'\? "dark"': '? "light"', r'setItem\("theme"': 'setItem("position"'}
    assert failed_after(app, tmp_path / "app", edits, "--browser") == {"boots", "only-the-theme"}

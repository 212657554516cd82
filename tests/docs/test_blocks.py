"""Each code block and each inline command of the manual is run: here on a small app, or by the test that is named."""

import ast
import json
import re
import sys
from pathlib import Path

import pytest
from manual import BLOCKS, REPOSITORY, USER_PAGES, commands, inlines_of, run_as_shown, shell, texts
from samples import FETCHES_CDN, PAGE, source_map
from servers import serving

# Blocks that need more than the small app: the section and language of each, and the file and name of its test.
TESTED_BY = {
    ("README.md#artifactcheck", "sh"): "docs/test_installing.py::test_the_readme_installs_a_check_that_stops_a_build",
    ("README.md#after-each-build", "json"): "test_example.py::test_the_readme_shows_the_examples_build_script",
    ("README.md#after-each-build", "console"): "docs/test_blocks.py::test_the_readme_shows_a_real_finding",
    ("README.md#after-each-build", "sh"): "docs/test_blocks.py::test_the_readme_takes_an_app_through_each_job",
    ("README.md#in-a-pull-request", "sh"): "docs/test_blocks.py::test_the_readme_takes_an_app_through_each_job",
    ("README.md#before-the-release", "sh"): "docs/test_blocks.py::test_the_readme_takes_an_app_through_each_job",
    ("README.md#after-the-deploy", "sh"): "docs/test_blocks.py::test_the_readme_takes_an_app_through_each_job",
    ("README.md#working-on-it", "sh"): "docs/test_blocks.py::test_ci_runs_the_readmes_make_commands",
    ("docs/ci.md#github-actions", "yaml"): "test_action.py::test_the_manuals_step_writes_its_reports",
    ("docs/ci.md#gitlab-ci", "yaml"): "docs/test_installing.py::test_the_gitlab_job_writes_its_reports",
    ("docs/ci.md#a-comment-on-github", "yaml"): "docs/test_comment_recipes.py::test_github_keeps_one_comment",
    ("docs/ci.md#a-comment-on-gitlab", "yaml"): "docs/test_comment_recipes.py::test_gitlab_keeps_one_comment",
    ("docs/live.md#the-live-site", "sh"): "docs/test_blocks.py::test_the_live_check_sends_its_token",
    ("docs/install.md#the-npm-package", "sh"): "docs/test_installing.py::test_the_npm_packages_commands",
    ("docs/install.md#the-standalone-package", "sh"): "docs/test_installing.py::test_the_standalone_package",
    ("docs/install.md#pip", "sh"): "docs/test_installing.py::test_pip_installs_the_command",
    **{("docs/maplibre.md#the-app", each): "docs/test_maplibre.py::app" for each in ("sh", "html", "js", "json")},
    ("docs/maplibre.md#the-policy", "toml"): "docs/test_maplibre.py::app",
    ("docs/maplibre.md#after-each-build", "sh"): "docs/test_maplibre.py::test_a_plain_check_is_partial",
    ("docs/maplibre.md#before-the-release", "sh"): "docs/test_maplibre.py::test_only_the_release_passes",
    ("docs/monorepo.md#a-monorepo", "text"): "policy/test_monorepo.py::test_the_manuals_tree_names_each_policy",
    ("docs/monorepo.md#checking", "sh"): "policy/test_monorepo.py::test_the_manuals_commands_end_as_it_says",
    ("docs/packages.md#scan-for-vulnerabilities", "sh"): "commands/test_packages_formats.py::test_the_manuals_bill",
    ("docs/packages.md#ship-the-notices", "sh"): "commands/test_packages_formats.py::test_the_manuals_notices",
    ("docs/release.md#release-checklist", "sh"): "test_example.py::test_the_release_checklist_runs_and_can_stop",
}
POLICIES_WITH_THEIR_OWN_TESTS = ("docs/recipes.md", "docs/monorepo.md", "docs/packages.md#ship-the-notices")
PROGRAMS = ("artifactcheck", "npm", "npx", "pnpm", "yarn", "pip", "pipx", "uv", "make", "python", "playwright")
PREFIX = "npx --no --"
BENCHMARK = "python tools/benchmark.py"  # the method of the figures; no test is timed
SITE = "https://shop.example/"  # a local server takes its place
LEFT_OUT = "  …\n"  # in a session, it stands for indented lines

ENTRY, CHUNK = "assets/index-BjQyKovP.js", "assets/checkout-D4kq9XbT.js"
APP = {
    "index.html": f'{PAGE}<h1>Shop</h1><script type="module" src="/{ENTRY}"></script>',
    ENTRY: 'const pay = () => import("./checkout-D4kq9XbT.js");\n',
    CHUNK: "export const total = 1;\n",
}


def run_here(language):
    blocks = [each for each in BLOCKS if each.language == language and (each.section, language) not in TESTED_BY]
    if language == "toml":
        blocks = [each for each in blocks if not each.section.startswith(POLICIES_WITH_THEIR_OWN_TESTS)]
    return [pytest.param(each.text, id=each.section, marks=needs_of(each.text)) for each in blocks]


def inline_commands():
    spans = {span.content for page in USER_PAGES for span in inlines_of(page, "code_inline")}
    with_arguments = (span for span in spans if " " in span and span.split()[0] in PROGRAMS)
    return sorted(span for span in with_arguments if span != PREFIX and not span.startswith(BENCHMARK))


def needs_of(text):
    return pytest.mark.needs("bash", *(["chromium"] if "--browser" in text else []))


@pytest.fixture
def shop(project):
    """A healthy app, with each folder that the manual's commands name."""
    project.write({"src/main.js": "", "index.html": PAGE})
    project.write({f"sourcemaps/{CHUNK}.map": source_map("../node_modules/money/index.js")})
    project.build(APP)
    project.build(APP, folder="old-dist")
    project.build(APP | {"mocks.js": "window.__MOCK_API__ = {}"}, folder="dist-with-mocks")
    return project


def assert_prints_what_it_shows(session):
    command, shown = session.removeprefix("$ ").split("\n", 1)
    printed = shell(command).stdout
    assert re.fullmatch("(?:  .*\n)+".join(map(re.escape, shown.split(LEFT_OUT))), printed), printed


def test_no_block_is_left_untested():
    elsewhere = {(each.section, each.language) for each in BLOCKS} - TESTED_BY.keys()
    assert {place for place in elsewhere if place[1] not in ("sh", "console", "toml", "python")} == set()


@pytest.mark.parametrize(("place", "test"), TESTED_BY.items(), ids=TESTED_BY.values())
def test_a_named_test_reads_its_section(place, test):
    file, name = test.split("::")
    module = ast.parse((REPOSITORY / "tests" / file).read_text("utf-8"))
    [function] = [node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == name]
    assert texts(*place) and place[0] in ast.unparse(function)


@pytest.mark.parametrize("block", run_here("sh"))
def test_commands_pass(shop, block):
    if "--control" in block:
        shop.write({"artifactcheck.toml": '[rules.M]\nkind = "symbols"\nforbid = ["__MOCK_API__"]\ncontrol = true'})
    for command in block.splitlines():
        run_as_shown(command)


@pytest.mark.parametrize("command", [pytest.param(each, marks=needs_of(each)) for each in inline_commands()])
def test_an_inline_command_passes(shop, command):
    assert command.startswith("artifactcheck "), "put it in a block that a test runs"
    with serving() as site:
        assert run_as_shown(command.replace(SITE, site.url))


@pytest.mark.needs("bash", "chromium")
def test_the_readme_takes_an_app_through_each_job(shop):
    run_as_shown(*commands("README.md#after-each-build"))
    [rule] = texts("README.md#after-each-build", "toml")
    shop.write({"artifactcheck.toml": Path("artifactcheck.toml").read_text("utf-8") + rule})
    jobs = ("README.md#in-a-pull-request", "README.md#before-the-release", "README.md#after-the-deploy")
    with serving() as site:
        for command in (command for job in jobs for command in commands(job)):
            assert "artifactcheck: OK" in run_as_shown(command.replace(SITE, site.url))
    assert site.seen and "artifactcheck: OK" in Path("comment.md").read_text("utf-8")


@pytest.mark.parametrize("session", run_here("console"))
def test_a_session_shows_real_output(shop, session):
    assert_prints_what_it_shows(session)


@pytest.mark.needs("bash")
def test_the_readme_shows_a_real_finding(shop):
    Path("dist", CHUNK).unlink()
    [session] = texts("README.md#after-each-build", "console")
    assert session.startswith("$ artifactcheck dist\n")
    assert_prints_what_it_shows(session)


@pytest.mark.needs("bash")
def test_the_live_check_sends_its_token(shop):
    [command] = commands("docs/live.md#the-live-site")
    with serving() as site:
        run_as_shown("PREVIEW_TOKEN=open-sesame; " + command.replace("https://preview.shop.example/", site.url))
    assert {each.headers["authorization"] for each in site.seen} == {"Bearer open-sesame"}


@pytest.mark.parametrize("policy", run_here("toml"))
def test_a_policy_passes_a_healthy_build(shop, policy):
    at_any_base = APP["index.html"].replace('src="/', 'src="./')
    assert shop.check({"index.html": at_any_base}, policy, strict=True).ok


@pytest.mark.parametrize("script", run_here("python"))
def test_a_python_example_prints_a_finding(shop, script):
    shop.write({"dist/a.js": FETCHES_CDN, "example.py": script})
    assert "cdn-hosts a.js 1 " in run_as_shown(f"'{sys.executable}' example.py")


@pytest.mark.needs("bash", "sha256sum")
def test_the_digest_command_gives_the_receipts_digest(shop):
    [command] = commands("docs/release.md#receipts")
    [subject] = json.loads(shop.run("dist", "--format", "receipt").stdout)["subject"]
    assert run_as_shown(command).split()[0] == subject["digest"]["sha256"]


def test_ci_runs_the_readmes_make_commands():
    """One of them runs these tests, so it cannot be run from here. test_example.py runs the rehearsal."""
    shown = {command.partition("#")[0].strip() for command in commands("README.md#working-on-it")}
    in_ci = (REPOSITORY / ".ci/run").read_text("utf-8").splitlines()
    assert "make test" in shown and shown <= {*in_ci, "make rehearsal"}

"""One base policy and several apps, as docs/monorepo.md sets them up."""

import json
import os
import tomllib
from pathlib import Path

import pytest
from manual import blocks_of, commands, run_as_shown, texts
from samples import PAGE

import artifactcheck
from artifactcheck.reports import format_names

# The first line of each is a comment with its path.
POLICIES = dict(
    block.text.removeprefix("# ").split("\n", 1) for block in blocks_of("docs/monorepo.md") if block.language == "toml"
)
STAGING = 'fetch("https://api.staging.example.com/v1")'


@pytest.fixture
def monorepo(project):
    project.write(POLICIES | {"pnpm-workspace.yaml": "", "package.json": "{}", "packages/ui/src/a.js": ""})
    for app in ("admin", "shop"):
        project.write({f"apps/{app}/package.json": '{"scripts":{"build":"vite build"}}', f"apps/{app}/src/a.js": ""})
    project.build({"a.js": "a()"}, folder="apps/admin/dist")
    project.build({"a.js": 'fetch("https://api.example.com/v1")'}, folder="apps/shop/dist")
    project.build({"a.js": STAGING}, folder="apps/shop/dist-staging")
    return project


def init_in_admin(monorepo, *arguments):
    os.chdir(monorepo.root / "apps/admin")
    assert monorepo.run("init", *arguments).returncode == 0
    return tomllib.loads(Path("artifactcheck.toml").read_text("utf-8"))


def failing():
    return {finding.rule for finding in artifactcheck.check("dist").findings if finding.severity == "error"}


@pytest.mark.needs("bash")
def test_the_manuals_commands_end_as_it_says(monorepo):
    for command in commands("docs/monorepo.md#checking"):
        run_as_shown(command)


def test_the_manuals_tree_names_each_policy():
    [tree] = texts("docs/monorepo.md#a-monorepo", "text")
    assert [word for word in tree.split() if word.endswith(".toml")] == [Path(path).name for path in POLICIES]


def test_init_keeps_the_shared_rules_and_sources(monorepo):
    policy = init_in_admin(monorepo)
    assert (policy["extends"], policy["build"]["extend-sources"]) == (["../../artifactcheck.toml"], ["src/"])
    monorepo.write({"apps/admin/dist/a.js": STAGING})
    assert "no-staging" in failing()
    os.utime(monorepo.root / "packages/ui/src/a.js", (2**32, 2**32))
    assert "stale" in monorepo.run().stderr


def test_init_takes_a_named_base_and_keeps_it_when_it_runs_again(monorepo):
    monorepo.write({"base.toml": '[rules.entry-page]\nkind = "text"\nforbid = ["TODO"]'})
    init_in_admin(monorepo, "--extends", "../../base.toml")
    assert init_in_admin(monorepo, "--force")["extends"] == ["../../base.toml"]
    monorepo.write({"apps/admin/dist/a.js": 'fetch("https://example.net/TODO")'})
    assert failing() == {"entry-page", "third-party-loads"}
    assert "no file" in monorepo.run("init", "--force", "--extends", "gone.toml").stderr


def test_init_weakens_nothing_that_is_shared(monorepo):
    shared = '[build]\nbase = "/app/"\n[rules.third-party-loads]\nextend-deny = ["qa.example.com"]\n'
    monorepo.write({"artifactcheck.toml": 'extends = ["recommended"]\n' + shared})
    monorepo.write({"apps/admin/dist/a.js": 'fetch("https://qa.example.com");fetch("https://example.net")'})
    policy = init_in_admin(monorepo)
    assert "base" not in policy["build"] and policy["rules"]["third-party-loads"]["extend-allow"] == ["=example.net"]


@pytest.mark.parametrize("has_policy", [True, False])
def test_init_at_the_root_lists_the_builds(monorepo, has_policy):
    if not has_policy:
        os.remove("artifactcheck.toml")
    done = monorepo.run("init")
    assert done.returncode == 2 and "  apps/admin/dist\n  apps/shop/dist\n" in done.stderr


@pytest.mark.parametrize("manifest", ["{}", '{"scripts":{"build":"vite build"}}'])
def test_a_workspace_is_no_build(monorepo, manifest):
    monorepo.write({"apps/admin/package.json": manifest, "apps/admin/index.html": PAGE})
    assert "Did you mean `artifactcheck apps/admin/dist`?" in monorepo.run("apps/admin").stderr


@pytest.mark.parametrize("folder", ["dist", "release"])
def test_a_build_with_a_copy_of_package_json_is_one(project, folder):
    project.build({"package.json": json.dumps({"scripts": {"build": "x"}}), "build/a.js": "a()"}, folder=folder)
    assert artifactcheck.check(folder).ok


@pytest.mark.parametrize("form", format_names())
def test_every_report_names_its_app(monorepo, form):
    monorepo.write({"apps/admin/artifactcheck.toml": '[rules.R]\nkind = "files"\nrequire = ["robots.txt"]'})
    os.chdir("apps/admin")
    assert "apps/admin/dist" in monorepo.run("dist", "--format", form).stdout


def test_a_policy_that_hides_the_shared_one_says_so(monorepo):
    assert not any("not applied" in note for note in artifactcheck.check("apps/shop/dist").notes)
    monorepo.write({"apps/shop/artifactcheck.toml": 'extends = ["recommended"]', "apps/shop/dist/index.html": PAGE})
    assert "artifactcheck.toml was not applied" in artifactcheck.check("apps/shop/dist").notes[0]


def test_the_merged_policy_is_toml_that_names_the_file_of_each_value(monorepo):
    shown = monorepo.run("explain", "--effective", "-p", "apps/shop/artifactcheck.staging.toml").stdout
    assert tomllib.loads(shown)["build"]["sources"] == ["packages/ui/src/", "src/"]
    assert '"=api.example.com",  # apps/shop/artifactcheck.toml\n' in shown
    assert '"=api.staging.example.com",  # apps/shop/artifactcheck.staging.toml\n' in shown
    assert "[[waivers]]  # artifactcheck.toml:11\n" in shown


def test_explain_takes_own_rules_hides_secrets_and_outlives_a_broken_policy(project):
    project.write({"artifactcheck.toml": '[rules.own]\nkind = "text"\nredact = true\nforbid = ["hunter2-x"]'})
    assert 'forbid = ["[redacted]"]' in project.run("explain", "own").stdout
    assert "did you mean `own`" in project.run("explain", "onw").stderr
    project.write({"artifactcheck.toml": "[rules"})
    assert (project.run("explain", "hosts").returncode, project.run("explain", "own").returncode) == (0, 2)

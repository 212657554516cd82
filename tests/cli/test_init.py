import json
import tomllib

import pytest
from samples import FETCHES_CDN, PAGE, TOKEN, woff

import artifactcheck

BUILDS = {"build": "vite build"}
APP = {
    "index.html": PAGE + "<script src=/app/a.js></script><script src=https://js.example.net/v3></script>",
    "a.js": 'new Worker("/app/map-worker-C3IQ0GJt.js")',
    "map-worker-C3IQ0GJt.js": "onmessage=f",
    "a.woff2": woff(),
}


def written(project):
    return tomllib.loads((project.root / "artifactcheck.toml").read_text("utf-8"))


def errors():
    return [(each.rule, each.subject) for each in artifactcheck.check(None).findings if each.severity == "error"]


def test_it_finds_the_build_and_pins_what_is_true_today(project):
    project.write({"pnpm-lock.yaml": "", "web/package.json": json.dumps({"scripts": BUILDS}), "web/src/a.ts": "1"})
    project.build(APP, folder="web/dist")
    done, policy = project.run("init"), written(project)
    assert done.returncode == 0 and '"postbuild": "artifactcheck dist"' in done.stdout
    assert (policy["extends"], policy["dist"]) == (["recommended"], "web/dist")
    assert policy["build"] == {"command": "cd web && pnpm run build", "sources": ["web/src/"], "base": "/app/"}
    assert policy["rules"]["third-party-loads"] == {"severity": "error", "allow": ["js.example.net"]}
    assert policy["rules"]["fonts"] == {"min": 1, "formats": ["woff2"]}
    assert policy["rules"]["worker-map"]["name"] == "map-worker-[hash].js"
    assert artifactcheck.check(None, strict=True).ok


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"package.json": json.dumps({"scripts": BUILDS}).encode("utf-8-sig")}, "npm run build"),
        ({"package.json": json.dumps({"scripts": BUILDS, "packageManager": "yarn@4.1.0"})}, "yarn run build"),
        ({"package.json": json.dumps({"scripts": BUILDS}), "bun.lock": ""}, "bun run build"),
        ({"package.json": "{}"}, None),
    ],
)
def test_the_command_uses_the_projects_package_manager(project, files, command):
    project.write(files)
    project.build()
    project.run("init")
    assert written(project)["build"].get("command") == command


def test_waiving_what_exists_leaves_secrets_and_new_faults(project):
    project.build(APP | {"b.js": f'{FETCHES_CDN};import("./gone.js");f("{TOKEN}")', ".env": "A=1"})
    assert "fails it on secrets" in project.run("init", "--waive-existing").stdout
    assert [rule for rule, _ in errors()] == ["secrets"]
    project.write({"dist/b.js": "", "dist/new.html": "<script src=https://new.example.org/a.js></script>"})
    assert errors() == [("third-party-loads", "new.example.org/a.js")]


def test_names_from_the_build_stay_text(project):
    name = "a\\\"]\\n[rules.secrets]\\nseverity='off'\\x1b.js"
    project.build({"a.js": f'import("./{name}")'})
    project.run("init", "--waive-existing")
    assert list(written(project)["rules"]) == ["third-party-loads"]
    assert (len(written(project)["waivers"]), errors()) == (1, [])


def test_it_overwrites_only_with_force(project):
    project.build(policy="# mine")
    assert (project.run("init").returncode, written(project)) == (2, {})
    assert (project.run("init", "--force").returncode, written(project)["dist"]) == (0, "dist")


@pytest.mark.parametrize(("folders", "expected"), [([], "Build first"), (["dist", "out"], "several builds")])
def test_it_does_not_guess_the_build(project, folders, expected):
    for folder in folders:
        project.build(folder=folder)
    done = project.run("init")
    assert done.returncode == 2 and expected in done.stderr

import json
import os
import shutil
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
    assert done.returncode == 0 and '"build": "vite build && artifactcheck dist"' in done.stdout
    assert (policy["extends"], policy["dist"]) == (["recommended"], "web/dist")
    sources = ["web/src/", "./pnpm-lock.yaml"]
    assert policy["build"] == {"command": "cd web && pnpm run build", "sources": sources, "base": "/app/"}
    assert policy["rules"]["third-party-loads"] == {"severity": "error", "allow": ["=js.example.net"]}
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
    assert list(written(project)["rules"]) == ["third-party-loads", "entry-page"]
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


def test_a_staging_build_fails_whether_it_loads_its_host_or_only_names_it(project):
    project.build({"a.js": 'fetch("https://tiles.example.org/1");u="https://api.example.co.uk";d="https://react.dev"'})
    project.run("init")
    assert errors() == []
    project.build(
        {"a.js": 'fetch("https://qa.tiles.example.org/1");u="https://qa.example.co.uk";d="https://a.react.dev"'}
    )
    assert errors() == [("third-party-loads", "qa.tiles.example.org/1"), ("other-environments", "qa.example.co.uk")]


def test_a_missing_entry_page_fails(project):
    project.build({"a.js": "1"})
    project.run("init")
    os.remove("dist/index.html")
    assert errors() == [("entry-page", "/index.html")]


@pytest.mark.parametrize("name", ["vite.config.ts", ".env.production", "pnpm-lock.yaml"])
def test_a_change_to_the_configuration_makes_the_build_stale(project, name):
    project.write({"package.json": json.dumps({"scripts": BUILDS}), "vite.config.ts": "", "pnpm-lock.yaml": ""})
    project.build()
    project.run("init")
    project.write({name: "", "test/vite.config.ts": ""})
    os.utime(name, (0, 0))
    os.utime("test/vite.config.ts", (2**32, 2**32))
    assert errors() == []
    os.utime(name, (2**32, 2**32))
    assert f"{name} is newer" in project.run().stderr


def test_a_waiver_survives_a_rebuild_and_hides_no_other_file(project):
    def rebuild(entry, *lazy):
        shutil.rmtree("dist", ignore_errors=True)
        imports = "".join(f'import("./{name}.js");' for name in lazy)
        project.build({"index.html": f"<script src=n/{entry}.js></script>", f"n/{entry}.js": imports})

    rebuild("Ab3dEf9h", "Zz9yXw8v", "app-Dbxoheta")
    project.run("init", "--waive-existing")
    rebuild("Qq1rSt2u", "cd6VT_tO", "app-C3IQ0GJt")
    assert errors() == []
    rebuild("Qq1rSt2u", "cd6VT_tO", "D7xKp2Qw", "app-C3IQ0GJt", "app-settings")
    assert [subject for _, subject in errors()] == ["n/[hash].js", "n/[hash].js", "n/app-settings.js"]
    os.rename("dist/n/Qq1rSt2u.js", "dist/n/other.txt")
    assert errors() == [("references", "n/[hash].js")]


def test_workers_whose_rules_would_share_an_id_are_all_pinned(project):
    names = ["a/worker-C3IQ0GJt.js", "b/worker-3-D7_jwk7T.js", "c/worker-Bq2x_ZkP.js"]
    starts = ";".join(f'new Worker("/{name}")' for name in names)
    project.build(dict.fromkeys(names, "onmessage=f") | {"a.js": starts})
    project.run("init")
    pinned = [rule["name"] for rule in written(project)["rules"].values() if rule.get("kind") == "chunk"]
    assert pinned == ["a/worker-[hash].js", "b/worker-3-[hash].js", "c/worker-[hash].js"]

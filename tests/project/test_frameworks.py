"""Of a server-rendered framework's output, only what browsers get is a build."""

import json
import os
import tomllib

import pytest
from samples import PAGE

import artifactcheck

SERVER = 'import http from"node:http";fetch("http://localhost:3000/a")'
NEXT = {".next/BUILD_ID": "a", ".next/server/app.js": SERVER}
LAYOUTS = {
    "build/client": {"build/server/index.js": SERVER},
    "dist/client": {"dist/server/entry.mjs": SERVER},
    ".output/public": {".output/nitro.json": "{}", ".output/server/index.mjs": SERVER},
    "dist/browser": {"dist/browser/index.html": PAGE},
    "dist/shop/browser": {"dist/shop/browser/index.csr.html": PAGE, "dist/shop/server/server.mjs": SERVER},
}


def written(project):
    return tomllib.loads((project.root / "artifactcheck.toml").read_text("utf-8"))


@pytest.mark.parametrize("client", LAYOUTS)
def test_init_takes_the_client_folder_and_a_check_of_its_parent_names_it(project, client):
    project.write(LAYOUTS[client] | {f"{client}/a.js": "a()"})
    parent = client.partition("/")[0]
    assert any(f"browsers get only {client}:" in note for note in artifactcheck.check(parent).notes)
    for arguments in ((), (parent, "--force")):
        project.run("init", *arguments)
        assert written(project)["dist"] == client
    assert artifactcheck.check(None, strict=True).ok


def test_a_site_with_pages_named_client_and_server_is_whole(project):
    report = project.check({"client/index.html": PAGE, "server/index.html": PAGE, "browser/index.html": PAGE})
    assert not any("browsers get only" in note for note in report.notes)


def test_nexts_own_settings_give_the_base_and_the_asset_host(project):
    config = {"config": {"basePath": "/shop", "assetPrefix": "https://static.example.com"}}
    project.write(NEXT | {".next/required-server-files.json": json.dumps(config)})
    project.write({".next/static/a.css": "a{background:url(/shop/_next/static/a.png)}", ".next/static/a.png": "x"})
    assert artifactcheck.check(".next/static").ok
    assert artifactcheck.check(".next").ok
    project.run("init")
    build = written(project)["build"]
    assert (build["base"], build["mounts"]) == ("/shop/", ["https://static.example.com/"])


def test_turbopacks_copy_of_a_workers_source_is_no_fault(project):
    project.write(NEXT | {".next/static/media/worker.3wto33yjscdgc.js": 'import("./heavy.js")'})
    assert artifactcheck.check(".next/static").ok


def test_an_export_and_a_linked_folder_are_one_build_each(project):
    project.write(NEXT | {".next/static/a.js": "a()", ".next/export-detail.json": "{}"})
    project.build(folder="out")
    os.symlink("out", "dist")
    assert (project.run("init").returncode, written(project)["dist"]) == (0, "out")


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        ("tsc -b && vite build", '"build": "tsc -b && vite build && artifactcheck dist"'),
        ("vite build && artifactcheck dist", "runs the check already"),
    ],
)
def test_init_advises_the_projects_own_build_script(project, script, advice):
    project.build({"../package.json": json.dumps({"scripts": {"build": script}})})
    assert advice in project.run("init").stdout


@pytest.mark.parametrize(
    "folder",
    [
        "site",
        "public",
        "docs/.vitepress/dist",
        "storybook-static",
        ".output/chrome-mv3",
        "build/html",
        "docs/_build/html",
    ],
)
def test_init_finds_a_docs_site_or_an_extension(project, folder):
    project.write({"hugo.toml": ""})
    project.build(folder=folder)
    assert (project.run("init").returncode, written(project)["dist"]) == (0, folder)


def test_init_takes_no_sources_for_a_build_and_prefers_the_app(project):
    project.write({"public/index.html": PAGE, "site/index.html": PAGE, "site/package.json": "{}"})
    assert project.run("init").returncode == 2
    project.build({"../storybook-static/index.html": PAGE})
    assert (project.run("init").returncode, written(project)["dist"]) == (0, "dist")

"""`init` on builds that are no npm app's `dist`."""

import json
import os
import time
import tomllib

import pytest
from samples import PAGE

LIBRARY = {"package.json": json.dumps({"scripts": {"build": "tsc"}}), "src/a.ts": "1"}
# The build's folder, the project's files with a source first, a file that is no source, and the command.
SITES = {
    "mkdocs": ("site", {"docs/a/b.md": "", "mkdocs.yml": "site_name: A"} | LIBRARY, "src/a.ts", "mkdocs build"),
    "mkdocs, own folders": (
        "site",
        {"theme/main.html": "", "manual/a.md": "", "mkdocs.yml": "docs_dir: 'manual'\ntheme:\n  custom_dir: theme/\n"},
        "docs/a.md",
        "mkdocs build",
    ),
    "sphinx": (
        "docs/_build/html",
        {"docs/api/a.rst": "", "docs/conf.py": ""},
        "docs/_build/markdown/a.md",
        "cd docs && sphinx-build . _build/html",
    ),
    "sphinx, apart": (
        "build/html",
        {"source/conf.py": "", "source/index.rst": ""},
        "source/__pycache__/conf.pyc",
        "sphinx-build source build/html",
    ),
    "hugo": ("public", {"content/a.md": "", "hugo.toml": ""}, "resources/_gen/a.css", "hugo"),
    "vitepress": (
        "docs/.vitepress/dist",
        {
            "docs/index.md": "",
            "docs/.vitepress/config.mts": "",
            "package.json": json.dumps({"scripts": {"build": "tsc", "docs:build": "vitepress build docs"}}),
        },
        "docs/.vitepress/cache/deps/vue.js",
        "npm run docs:build",
    ),
    "storybook": (
        "storybook-static",
        {
            "src/A.stories.tsx": "",
            ".storybook/main.ts": "",
            "storybook-static/iframe.html": PAGE,
            "package.json": json.dumps({"scripts": {"build": "vite build", "build-storybook": "storybook build"}}),
        },
        "README.md",
        "npm run build-storybook",
    ),
}


def written(project):
    return tomllib.loads((project.root / "artifactcheck.toml").read_text("utf-8"))


def edit_later(project, name):
    project.write({name: "edited"})
    os.utime(name, (time.time() + 60,) * 2)


@pytest.mark.parametrize(("folder", "files", "no_source", "command"), SITES.values(), ids=SITES)
def test_a_stale_docs_site_is_refused(project, folder, files, no_source, command):
    project.write(files)
    project.build(folder=folder)
    assert project.run("init").returncode == 0
    assert written(project)["build"]["command"] == command
    edit_later(project, no_source)
    assert project.run("check").returncode == 0
    source = next(iter(files))
    edit_later(project, source)
    done = project.run("check")
    assert done.returncode == 2 and f"is stale: {source}" in done.stderr


def test_the_check_is_added_to_the_script_that_builds_the_docs(project):
    folder, files, *_ = SITES["vitepress"]
    project.write(files)
    project.build(folder=folder)
    assert '"docs:build": "vitepress build docs && artifactcheck docs/.vitepress/dist"' in project.run("init").stdout


@pytest.mark.parametrize(
    ("page", "script", "base"),
    [
        ('__sveltekit_a1 = {\n base: new URL(".", location).pathname.slice(0, -1),\n assets: "/docs"\n}', "", "/docs/"),
        ("", 'const b=globalThis.__sveltekit_a1?.base??"/a/b"', "/a/b/"),
        ("", 'const b=((p=globalThis.__sveltekit_a1)==null?void 0:p.base)??"/docs"', "/docs/"),
        ('__sveltekit_a1 = { base: "" }', 'const b=globalThis.__sveltekit_a1?.base??"",c="/x"', "/"),
    ],
)
def test_it_reads_sveltekit_s_base(project, page, script, base):
    files = {"index.html": f"{PAGE}<script>{page}</script>", "_app/immutable/a.js": f"f();{script}"}
    project.build(files, folder="build")
    project.run("init")
    assert written(project)["build"]["base"] == base


def test_it_offers_the_browser_table_in_a_comment(project):
    project.build()
    project.run("init")
    text = (project.root / "artifactcheck.toml").read_text("utf-8")
    offered = text[text.index("# [browser]") :].partition("\n\n")[0].replace("# ", "")
    assert "browser" not in written(project) and "pages" in tomllib.loads(offered)["browser"]

import json
import os
import shutil

import pytest
from installs import built_from, installed, rows, shipping
from samples import source_map

LEFT = "../node_modules/left/i.js"
STORE = "node_modules/.pnpm/left@1.2.3/node_modules/left"


def known(project, files, dist="dist"):
    row = rows(project, files, dist)["left"]
    return row["versions"], row["license"]


@pytest.mark.parametrize(
    "source",
    [
        LEFT,
        "../../../node_modules/left/i.js",
        "node_modules/left/i.js",
        "..\\node_modules\\left\\i.js",
        "webpack://app/./node_modules/left/i.js?5f3a",
        "webpack://app/./node_modules/babel-loader/lib/index.js??ref!./node_modules/left/i.js",
        "turbopack:///[project]/node_modules/left/i.js",
        "/home/ci/app/node_modules/left/i.js",
        "file:///C:/ci/app/node_modules/left/i.js",
    ],
)
def test_each_way_to_write_a_source_leads_to_the_package_if_its_text_is_the_same(project, source):
    assert known(project, installed("left") | built_from({source: "a();"})) == (["1.2.3"], "MIT")
    assert known(project, built_from({source: "older();"})) == ([], None)


@pytest.mark.parametrize(
    ("sources", "files", "fits"),
    [
        ({"i.js": "a();\nb();"}, {"i.js": "\ufeffa();\r\nb();\r\n//# sourceMappingURL=i.js.map\r\n"}, True),
        ({"i.js": None}, {}, True),
        ({"gone.js": None}, {}, False),
        ({"gone.js": "a();"}, {}, False),
        ({"i.js": "a();", "j.js": "older();"}, {"j.js": "newer();"}, False),
        ({"i.js": "a();", "i.js?commonjs-proxy": "export {}", "a.css": "// extracted"}, {"a.css": "a{}"}, True),
        ({"src/i.ts": "a<b>();"}, {"lib/x.js.map": source_map("../src/i.ts", sourcesContent=["a<b>();"])}, True),
        ({"src/i.ts": "a<b>();"}, {"i.js.map": source_map("src/i.ts", sourcesContent=["b();"]), "j.map": "{"}, False),
        ({"src/i.ts": None}, {"i.js.map": source_map("src/i.ts")}, True),
    ],
)
def test_a_version_needs_every_source_to_be_the_installed_one(project, sources, files, fits):
    build = built_from({f"../node_modules/left/{path}": text for path, text in sources.items()})
    assert known(project, installed("left", files=files) | build) == ((["1.2.3"], "MIT") if fits else ([], None))


def test_one_file_that_was_built_from_other_sources_leaves_the_version_unknown(project):
    assert known(project, shipping() | built_from({"../node_modules/left/j.js": "b();"}, "z.js")) == ([], None)
    assert project.json("packages", "dist")["notes"] == [
        "no version for 1 package, such as left",
        "no licence for 1 package, such as left: the installed node_modules/left is not the one that was built: "
        "j.js differs",
    ]


def test_a_version_in_the_path_needs_no_install(project):
    assert known(project, built_from({f"../{STORE}/i.js": "a();"})) == (["1.2.3"], None)
    assert known(project, installed("left", STORE)) == (["1.2.3"], "MIT")


@pytest.mark.parametrize(
    ("source", "apps_text", "versions"),
    [
        ("../node_modules/left/i.js", "a();", ["2.0.0"]),
        ("../../../node_modules/left/i.js", "a();", ["1.2.3"]),
        ("webpack://web/../../node_modules/left/i.js", "a();", ["1.2.3"]),
        ("turbopack:///[project]/web/app/node_modules/left/i.js", "a();", ["2.0.0"]),
        ("turbopack:///[project]/node_modules/left/i.js", "b();", ["1.2.3"]),
        ("node_modules/left/i.js", "a();", []),
    ],
)
def test_in_a_workspace_the_version_is_never_a_guess(project, source, apps_text, versions):
    app = installed("left", "web/app/node_modules/left", {"i.js": apps_text}, version="2.0.0")
    build = {f"../web/app/dist/{path}": text for path, text in built_from({source: "a();"}).items()}
    assert known(project, installed("left") | app | build, "web/app/dist")[0] == versions


def test_an_archive_and_a_build_elsewhere_use_the_projects_packages(project, tmp_path_factory):
    project.build(shipping())
    elsewhere = shutil.copytree("dist", tmp_path_factory.mktemp("elsewhere") / "out")
    for dist in (shutil.make_archive("build", "zip", "dist"), elsewhere):
        assert known(project, {}, dist) == (["1.2.3"], "MIT")


@pytest.mark.parametrize(
    ("text", "is_installed", "copies"), [("a();", True, 1), ("a();", False, 1), ("b();", True, 2), ("b();", False, 2)]
)
def test_another_count_of_parent_steps_is_another_copy_only_with_another_text(project, text, is_installed, copies):
    files = built_from({LEFT: "a();"}) | built_from({f"../{LEFT}": text}, "worker.js")
    assert rows(project, files | (installed("left") if is_installed else {}))["left"]["copies"] == copies


def test_two_folders_that_both_exist_are_two_copies_and_a_link_is_none(project):
    app = installed("left", "app/node_modules/left", version="2.0.0", license="ISC OR 0BSD")
    files = built_from({LEFT: "a();"}) | built_from({f"../{LEFT}": "a();"}, "b.js")
    build = {f"../app/dist/{path}": text for path, text in files.items()}
    row = rows(project, installed("left") | app | build, "app/dist")["left"]
    assert (row["versions"], row["license"]) == (["1.2.3", "2.0.0"], "(ISC OR 0BSD) AND MIT")
    shutil.rmtree("app/node_modules/left")
    os.symlink("../../node_modules/left", "app/node_modules/left")
    assert rows(project, {}, "app/dist")["left"]["copies"] == 1


@pytest.mark.parametrize(
    ("manifest", "version", "license"),
    [
        ('\ufeff{"version": "1.0.0",\r\n"license": {"type": "ISC"}}', ["1.0.0"], "ISC"),
        ('{"version": 1, "licenses": [{"type": "MIT"}, "ISC"]}', [], "MIT OR ISC"),
        ('{"version": "latest", "licenses": [{"type": "MIT"}, {"url": "a"}]}', [], None),
        ('{"name": [], "license": true}', [], None),
        (json.dumps({"license": "words " * 100}), [], None),
        *((text, [], None) for text in ("", "{", "[]", "[" * 100_000)),
    ],
    ids=range(9),
)
def test_an_odd_manifest_gives_what_it_can(project, manifest, version, license):
    assert known(project, shipping(files={"package.json": manifest})) == (version, license)


def test_an_asset_belongs_to_the_dependency_that_has_its_bytes(project):
    manifest = {"dependencies": {"font": "1", "ui": "*", "../..": "1"}, "devDependencies": {"tool": "1"}}
    project.build(installed("ui", "packages/ui", {"own.png": "own"}, dependencies={"icons": "1"}))
    files = shipping(files={"marker.png": "mark"}, dependencies={"codec": "1"}) | {
        "../package.json": json.dumps(manifest)
    }
    files |= installed("font", files={"files/a.woff2": "font"}, license="OFL-1.1")
    files |= installed("icons", files={"a.svg": "<svg/>"}) | installed("codec", files={"a.wasm": "wasm"})
    files |= installed("tool", files={"a.png": "sam1", "b.png": "mark", "c.png": ""})
    project.build(files | installed("stranger", files={"a.png": "same"}))
    os.symlink("../packages/ui", "node_modules/ui")
    assets = {"f.woff2": "font", "m.png": "mark", "i.svg": "<svg/>", "c.wasm": "wasm", "o.png": "own", "s.png": "same"}
    found = rows(project, assets | {"empty.png": ""})
    assert {name: row["paths"] for name, row in found.items()} == {
        "left": ["left.js", "m.png"],
        "font": ["f.woff2"],
        "icons": ["i.svg"],
        "codec": ["c.wasm"],
    }
    assert [found["font"][key] for key in ("bytes", "asset_bytes", "versions", "license")] == [
        0,
        4,
        ["1.2.3"],
        "OFL-1.1",
    ]
    assert "f.woff2 (4 B of assets)" in project.run("packages", "dist").stdout


def test_no_folder_of_a_package_that_nothing_names_is_listed(project, monkeypatch):
    project.build(shipping() | installed("stranger") | {"logo.png": "logo", "../package.json": "{}"})
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(os.path.relpath(path)) or scandir(path))
    assert known(project, {}) == (["1.2.3"], "MIT")
    assert [path for path in listed if "node_modules" in path] == ["node_modules/left"]


def test_nothing_outside_a_package_is_read(project):
    project.build(shipping(license="SEE LICENSE IN ../../private.txt") | {"../private.txt": "private();"})
    for name in ("LICENSE", "link.js"):
        os.symlink("../../private.txt", f"node_modules/left/{name}")
    os.mkfifo("node_modules/left/NOTICE")
    notices = project.run("packages", "dist", "--format=notices").stdout
    assert "private()" not in notices and "has no licence file" in notices
    assert known(project, built_from({"../node_modules/left/link.js": "private();"}, "left.js")) == ([], None)

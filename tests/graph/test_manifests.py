"""Files that only a manifest, a page's JSON or a runtime's settings name."""

import gzip
import json

import pytest
from samples import PAGE, app, missing

import artifactcheck

VITE = {"src/a.js": {"file": "assets/a-DTNt8d5Y.js", "src": "src/a.js", "css": ["assets/a-DVs28ZG5.css"]}}
EXTENSION = {
    "manifest_version": 3,
    "default_locale": "en",
    "background": {"service_worker": "/worker.js"},
    "action": {"default_popup": "popup.html?a", "default_icon": {"16": "icon.png"}},
    "content_scripts": [{"matches": ["*://*/*"], "js": ["content/a.js"]}],
}
FEDERATION = {
    "metaData": {"remoteEntry": {"name": "entry.js", "path": "js"}},
    "exposes": [{"path": "./Button", "assets": {"css": {"sync": ["css/button.css"], "async": []}}}],
}
SETTINGS = '<script type="application/json">{"search":"../js/w/s.a7633da7.js","b":"up/b.a7633da7.png"}</script>'


@pytest.mark.parametrize(
    ("files", "listed"),
    [
        ({".vite/manifest.json": VITE}, ["assets/a-DTNt8d5Y.js", "assets/a-DVs28ZG5.css"]),
        (
            {"manifest.json": EXTENSION},
            ["_locales/en/messages.json", "content/a.js", "icon.png", "popup.html", "worker.js"],
        ),
        ({"mf-manifest.json": FEDERATION}, ["css/button.css", "js/entry.js"]),
        ({"assets/FontManifest.json": [{"fonts": [{"asset": "f/A%20B.otf"}]}]}, ["assets/f/A%20B.otf"]),
        ({"boot.js": '_flutter.buildConfig = {"builds":[{"mainJsPath":"main.dart.js"}]}'}, ["main.dart.js"]),
        (
            {"hashmap.json": {"a.md": "CcenAnJk", "b.md": "D8A6AZnl", "faq.md": "Cy1Lu8vx"}}
            | {"static/a.md.CcenAnJk.js": "1", "static/FAQ.md.Cy1Lu8vx.js": "1"},
            ["static/b.md.D8A6AZnl.js"],
        ),
        ({"about/index.html": SETTINGS, "js/a.js": "1"}, ["js/w/s.a7633da7.js"]),
        ({"index-CNfq8Ihx.js": 'a="/logo-OhfpnAVN.png"'}, ["logo-OhfpnAVN.png"]),
    ],
)
def test_each_listed_file_must_ship(project, files, listed):
    files = {path: body if isinstance(body, str) else json.dumps(body) for path, body in files.items()}
    report = project.rule("references", files=files)
    assert (report.ok, missing(report)) == (False, listed)
    assert project.rule("references", files=dict.fromkeys(listed, "1")).findings == ()


@pytest.mark.parametrize("text", ["{", "[]", '{"a":{"file":"a.js"},"name":"b"}', '{"manifest_version":3,"icons":7}'])
def test_another_manifest_lists_nothing(project, text):
    assert project.rule("references", files={"manifest.json": text, "hashmap.json": text}).findings == ()


def test_a_web_manifest_named_like_a_bundlers_still_has_icons(project):
    files = {
        "index.html": PAGE + "<link rel=manifest href=manifest.json>",
        "manifest.json": '{"icons":[{"src":"a.png"}]}',
    }
    assert missing(project.rule("references", files=files)) == ["a.png"]


def test_with_no_page_the_sheets_or_the_manifest_give_the_base(project):
    image = "assets/bg-0QrhSvQZ.svg"
    project.write({"dist/a.css": f"a{{b:url(/build/{image});c:url(/img/logo.png)}}", f"dist/{image}": "<svg/>"})
    report = artifactcheck.check("dist")
    assert (report.ok, report.base) == (True, "/build/")
    assert any("inferred from the manifest or the style sheets" in note for note in report.notes)
    (project.root / "dist" / image).unlink()
    project.write({"dist/manifest.json": json.dumps({"bg.svg": {"file": image, "src": "bg.svg"}})})
    assert missing(artifactcheck.check("dist")) == [image]
    project.write({"dist/mf-manifest.json": '{"metaData":{"publicPath":"/remote/"}}'})
    assert artifactcheck.check("dist").base == "/remote/"


def test_a_compressed_copy_stands_for_its_file_only_where_none_ships_plain(project):
    files = app('import"./b.js";import"./c.js"') | dict.fromkeys(("b.js.gz", "c.js.gz"), gzip.compress(b"b()"))
    assert project.rule("references", files=files).ok
    [finding] = project.rule("references", files={"b.js": "b()"}).findings
    assert "only c.js.gz is left" in finding.message


@pytest.mark.parametrize(
    ("head", "reason"),
    [
        ('<script type=importmap>{"imports":{"x":"/x.js",}}</script>', "not JSON"),
        ('<script type=importmap>{"imports":{"x":"x.js"}}</script>', "which is no URL"),
        ('<script type=importmap>{"imports":{"x":"/x.js","y/":"/a.js"}}</script>', "which is no folder"),
        ("<script type=importmap src=/x.js></script>", "has a `src`"),
        ('<template><script type=importmap>{"imports":{"x":"/x.js"}}</script></template>', "<template>"),
        ("<script type=importmap>{{ map }}</script>", None),
        ('<script type=importmap>{"imports":__IMPORTS__}</script>', None),
        ('<script type=importmap>{"imports":{"x":"{{ static }}/x.js"}}</script>', None),
    ],
)
def test_an_import_map_that_browsers_reject_is_one_error(project, head, reason):
    report = project.rule("references", files=app('import"x"', head, x_js="1"))
    assert [reason in finding.message for finding in report.findings] == ([True] if reason else [])


@pytest.mark.parametrize(
    ("more", "ok"),
    [
        ({}, True),
        ({"a.js": 'load("lib.js")'}, False),
        ({"index.html": PAGE}, False),
        ({"manifest.json": '{"manifest_version":3,"background":{"scripts":["vendor/lib.js"]}}'}, False),
        ({"vendor/lib-DTNt8d5Y.js": 'import"./gone.js"'}, False),
    ],
)
def test_a_missing_import_is_excused_only_in_a_copied_script_that_nothing_leads_to(project, more, ok):
    assert project.rule("references", files=app("a()") | {"vendor/lib.js": 'import"./gone.js"'} | more).ok == ok

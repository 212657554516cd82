"""What is likely missing is a warning of `references`."""

import pytest
from samples import PAGE

ICONS = {"icons/ship.svg": "1"}


def warned(project, files, options="", **more):
    report = project.rule("references", options, files, **more)
    assert report.ok
    return sorted(finding.cause for finding in report.findings)


@pytest.mark.parametrize(
    "files",
    [
        {"js/a.js": 'const icons={a:"icons/ship.svg",b:"icons/gone.svg"}'},
        {"js/a.js": "fetch(`/icons/gone.svg?v=2`)"},
        {"js/a.js": 'const root="/icons";fetch(`${root}/gone.svg`)'},
        {"js/a.js": 'a=b?"./icons/gone.svg":0'},
        {"js/a.js": 'a=b/c.svg?"icons/gone.svg":0'},
        {"deep/p.html": '<script type="application/json">{"logo":"../icons/gone.svg"}</script>'},
    ],
)
def test_a_path_in_a_folder_of_the_build_is_likely_missing(project, files):
    assert warned(project, ICONS | files) == ["icons/gone.svg"]


@pytest.mark.parametrize(
    "script",
    [
        'a="icons/gone.js";b="gone.svg";c="src/icons/gone.svg";d="image/svg+xml"',
        '/* "icons/gone.svg" */ a=\'see "icons/gone.svg"\'',
        'glob={"./icons/gone.svg":a}',
        'a=cdn+"/icons/gone.svg"',
        'a="see icons/gone.svg"',
        'a="icons/logo.svg"',
        'a="icons/dark.svg"',
    ],
)
def test_other_strings_are_not(project, script):
    files = {"a.js": script, "icons/logo-DMtK970j.svg": "1", "theme/icons/dark.svg": "1"}
    assert warned(project, ICONS | files) == []


def test_a_path_may_start_at_the_scripts_folder(project):
    files = {"app/a.js": 'get(asset("data/gone.json"),"data/b.json")', "app/data/b.json": "{}"}
    assert warned(project, files) == ["app/data/gone.json"]


def test_a_certain_load_is_told_once(project):
    [finding] = project.rule("references", files=ICONS | {"a.js": 'i.src="/icons/gone.svg"'}).findings
    assert finding.severity == "error"


def site(*urls, pages=("index.html", "a/index.html", "b.html")):
    return dict.fromkeys(pages, PAGE + "".join(f'<a href="{url}"></a>' for url in urls))


def test_a_dead_link_between_pages_is_one_warning_unless_links_is_set(project):
    files = site("/", "/a/", "/b", "/gone", "/gone#top")
    [finding] = project.rule("references", files=files).findings
    assert (finding.severity, finding.cause, finding.line) == ("warning", "gone", 1)
    assert "on 3 pages" in finding.message
    assert not project.rule("references", "links = true").ok
    assert warned(project, files, "links = false") == []


def test_the_routes_of_an_app_are_no_dead_links(project):
    assert warned(project, site("/", "/cart", pages=("index.html", "404.html"))) == []
    assert warned(project, site("/a/", *(f"/app/{name}" for name in "abcdef"))) == []
    assert warned(project, site("/a/", "/cart") | {"_redirects": "/* /index.html 200"}) == []


def test_outside_the_base_only_a_link_to_an_own_page_is_dead(project):
    assert warned(project, site("/docs/a/", "/b", "/", "/shop/"), base="/docs/") == ["/b"]

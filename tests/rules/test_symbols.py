import base64

import pytest
from samples import PAGE, source_map, subjects

FORBID = 'forbid = ["__MOCK__"]'
MODULES = 'modules = ["**/src/mock/**"]'
MOCK_MAP = source_map("../../src/app.js", "../../src/mock/api.js")
ENCODED_MAP = base64.b64encode(MOCK_MAP.encode()).decode()


@pytest.mark.parametrize(
    ("name", "content", "ships"),
    [
        ("a.js", "window.__MOCK__=1", True),
        ("a.MJS", 'w["__MOCK__"]', True),
        ("a.js", 'a="//";__MOCK__', True),
        ("a.js", 'a=/[/*]/;__MOCK__;b="*/"', True),
        ("a.js", 'eval("a\\n__MOCK__")', True),
        ("p.html", "<script>__MOCK__</script>", True),
        ("p.html", '<p onclick="__MOCK__()">', True),
        ("a.js", "x__MOCK__,__MOCK__2,$__MOCK__,__mock__", False),
        ("a.js", "é__MOCK__,__MOCK__é", False),
        ("a.js", "a/2 /* __MOCK__ */ // __MOCK__", False),
        ("p.html", "<!-- __MOCK__ --><script>// __MOCK__</script><style>/* __MOCK__ */</style>", False),
        ("a.txt", "__MOCK__", False),
    ],
)
def test_a_name_counts_as_a_whole_word_outside_comments(project, name, content, ships):
    assert subjects(project.rule("symbols", FORBID, {name: content})) == ["__MOCK__"] * ships


def test_comments_and_page_text_can_be_turned_on_and_off(project):
    assert not project.rule("symbols", FORBID + "\ncomments = true", {"a.js": "// __MOCK__"}).ok
    page = {"index.html": PAGE + "<p>__MOCK__"}
    assert not project.rule("symbols", FORBID, page).ok
    assert project.rule("symbols", FORBID + "\npage-text = false", page).ok


def test_an_entry_can_have_a_name_and_a_remedy(project):
    options = 'forbid = [{ match = "[X]", name = "the X library", help = "drop it" }]'
    [finding] = project.rule("symbols", options, {"a.js": 'log("[X] ready")'}).findings
    assert (finding.subject, finding.help) == ("the X library", "drop it")


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": "1", "a.js.map": MOCK_MAP},
        {"a.js": "1\n//# sourceMappingURL=maps/x.json", "maps/x.json": MOCK_MAP},
        {"a.js": "1", "maps/hidden.js.map": MOCK_MAP},
        {"a.js": f"1\n//# sourceMappingURL=data:application/json;base64,{ENCODED_MAP}"},
        {"a.js": "1", "a.js.map": source_map("webpack://app/./src/mock/api.js")},
        {"a.js": "1", "a.js.map": source_map("..\\src\\mock\\api.js")},
        {"a.js": "1", "a.js.map": source_map("mock/api.js", sourceRoot="../src")},
    ],
)
def test_a_renamed_mock_is_found_through_the_source_map(project, files):
    assert subjects(project.rule("symbols", MODULES, files)) == ["src/mock/api.js"]


def test_sources_content_is_no_evidence(project):
    removed = source_map("../src/app.js", sourcesContent=['if (false) import("./src/mock/api.js"), __MOCK__'])
    assert project.rule("symbols", f"{FORBID}\n{MODULES}", {"a.js": "1", "a.js.map": removed}).ok


def test_scripts_with_no_map_or_a_broken_one_are_noted(project):
    report = project.rule("symbols", f"{FORBID}\n{MODULES}", {"a.js": "1", "b.js": "1", "b.js.map": "{"})
    assert report.ok
    assert report.notes[1:] == (
        "R: could not check 1 script with no source map, for `modules`",
        "R: could not check 1 source map that could not be read, for `modules`",
    )


def test_modules_alone_fail_on_a_build_with_no_map(project):
    assert subjects(project.rule("symbols", MODULES, {"a.js": "1"})) == ["no source maps"]
    assert project.rule("symbols", MODULES + "\noptional = true").ok
    assert project.rule("symbols", MODULES, {"maps/b.js.map": source_map("../src/app.js")}).ok


def test_a_name_is_found_where_a_minifier_escaped_it(project):
    assert subjects(project.rule("symbols", 'forbid = ["Données"]', {"a.js": r'a="Donn\xE9es"'})) == ["Données"]

import pytest
from samples import subjects

from artifactcheck import ArtifactCheckError

CONFIG = '{\n "n": 2, "f": 2.5, "on": true, "none": null, "a.b": "dotted",\n "icons": [{"src": "i.png"}]\n}'


def check(project, expect, content=CONFIG):
    return project.rule("json", f"expect = {{ {expect} }}", {"c.json": content})


@pytest.mark.parametrize(
    "expect",
    [
        'n = "integer", f = "number", on = "boolean", none = "null", icons = "array"',
        'n = [1, 2.0], on = [true], "a.b" = ["dotted"]',
        '"icons.0" = "object", "icons[0].src" = "string"',
        'icons.0.src = ["i.png"]',
    ],
)
def test_a_contract_that_holds(project, expect):
    assert check(project, expect, "\ufeff" + CONFIG.replace("\n", "\r\n")).ok


def test_every_breach_is_listed_with_the_value_found(project):
    report = check(project, 'on = "number", f = "integer", n = ["2"], "icons.1.src" = "string", none = "object"')
    assert {each.message: each.line for each in report.findings} == {
        "`on` is true; it must be of type number": 2,
        "`f` is 2.5; it must be of type integer": 2,
        '`n` is 2; it must be "2"': 2,
        "`icons.1.src` is missing; it must be of type string": None,
        "`none` is null; it must be of type object": 2,
    }


def test_true_is_not_one(project):
    assert subjects(check(project, "on = [1]")) == ["c.json:on"]


@pytest.mark.parametrize("content", ["", "<!doctype html>", '{"n": NaN}', '{"n": 1,}'])
def test_a_file_that_is_not_json_fails(project, content):
    assert "is not JSON" in check(project, 'n = "number"', content).findings[0].message


def test_a_mistyped_type_is_refused(project):
    with pytest.raises(ArtifactCheckError, match="unknown type `strng`; did you mean `string`"):
        check(project, 'n = "strng"')


def test_each_file_that_is_named_in_full_must_ship(project):
    options = 'files = ["/a.json", "/version.json", "more/*.json"]\nexpect = { n = "number" }'
    assert subjects(project.rule("json", options, {"a.json": CONFIG})) == ["/version.json"]
    assert project.rule("json", options + "\noptional = true").ok


def test_a_list_of_types_is_explained(project):
    [finding] = project.rule("json", 'expect = { none = ["string", "null"] }', {"a.json": CONFIG}).findings
    assert "values, not types" in finding.help

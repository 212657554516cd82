import base64
import json

import pytest

from artifactcheck.files.walk import walk
from artifactcheck.languages.document import Document
from artifactcheck.packages.map_files import SourceMaps, map_of, read_map
from artifactcheck.packages.source_map import SourceMap
from artifactcheck.site.build_site import BuildSite


def as_json(mappings="AAAA", sources=("a.js",), **more):
    return json.dumps({"version": 3, "sources": sources, "mappings": mappings, **more})


def origins(text, *positions):
    found = SourceMap(text.encode(), "assets/a.js.map").origins(positions)
    return [(found[position].source, found[position].line) if position in found else None for position in positions]


def sources_found(folder, files, name="a.js"):
    for path, text in files.items():
        (folder / path).write_text(text, encoding="utf-8")
    site = BuildSite(walk(folder), "/")
    source_map = map_of(site.open(name), SourceMaps(site))
    return source_map and [module.source for module in source_map.modules]


def test_a_position_belongs_to_the_last_segment_at_or_before_it_on_its_line():
    text = as_json("EAAA,ICEA;;ADDA", ["a.js", "b.js"])
    assert origins(text, (0, 1), (0, 2), (0, 5), (0, 6)) == [None, ("a.js", 1), ("a.js", 1), ("b.js", 3)]
    assert origins(text, (1, 0), (2, 0), (2, 900), (3, 0)) == [None, ("a.js", 2), ("a.js", 2), None]


def test_one_field_is_unmapped_and_a_fifth_is_a_name():
    assert origins(as_json("AAAA,E,EAGAC"), (0, 1), (0, 3), (0, 4)) == [("a.js", 1), None, ("a.js", 4)]


def test_a_number_may_take_several_digits():
    assert origins(as_json("AAAA,gBAw+BA"), (0, 15), (0, 16)) == [("a.js", 1), ("a.js", 1001)]


def test_segments_of_a_line_may_come_in_any_order():
    assert origins(as_json("UAAA,VACA"), (0, 5), (0, 12)) == [("a.js", 2), ("a.js", 1)]


@pytest.mark.parametrize(
    "mappings", ["AA", "AAA", "AAAAAA", "AAAg", "AA!A", "ACAA", "ADAA", "AADA", "DAAA", "g" * 9 + "BAAA"]
)
def test_broken_mappings_give_no_origin(mappings):
    assert origins(as_json(mappings), (0, 0)) == [None]


def test_a_null_source_keeps_its_index():
    text = as_json("AAAA,ECAA", [None, "b.js"])
    assert origins(text, (0, 0), (0, 2)) == [None, ("b.js", 1)]
    assert [module.source for module in SourceMap(text.encode(), "a.js.map").modules] == ["b.js"]


@pytest.mark.parametrize(
    ("root", "written", "source", "package", "from_dist"),
    [
        (None, "../../src/a.js", "src/a.js", None, "../src/a.js"),
        ("../../src", "a.js", "src/a.js", None, "../src/a.js"),
        ("../../src/", "a.js", "src/a.js", None, "../src/a.js"),
        ("", "..\\..\\src\\a%20b.vue?type=script", "src/a b.vue", None, "../src/a b.vue"),
        (None, "webpack:///./src/a.js", "src/a.js", None, "../src/a.js"),
        (None, "webpack://app/./src/a.js", "src/a.js", None, "../src/a.js"),
        (None, "webpack://@team/app/./src/a.js", "src/a.js", None, "../src/a.js"),
        (None, "turbopack:///[project]/src/a.js", "src/a.js", None, "../src/a.js"),
        (None, "../node_modules/@a/b/c.js", "node_modules/@a/b/c.js", "@a/b", "node_modules/@a/b/c.js"),
        (
            None,
            "node_modules/a/node_modules/b/c",
            "node_modules/a/node_modules/b/c",
            "b",
            "assets/node_modules/a/node_modules/b/c",
        ),
    ],
)
def test_sources_are_named_as_in_the_project(root, written, source, package, from_dist):
    [module] = SourceMap(as_json(sources=[written], sourceRoot=root).encode(), "assets/a.js.map").modules
    assert (module.source, module.package, module.path_from_dist) == (source, package, from_dist)


def test_a_sections_column_offset_applies_only_to_its_first_line():
    sections = [
        {"offset": {"line": 0, "column": 0}, "map": json.loads(as_json())},
        {"offset": {"line": 0, "column": 50}, "map": json.loads(as_json("EAAA;AACA", ["b.js"]))},
    ]
    found = origins(json.dumps({"sections": sections}), (0, 49), (0, 51), (0, 52), (1, 0))
    assert found == [("a.js", 1), None, ("b.js", 1), ("b.js", 2)]


def test_a_first_line_that_guards_against_inclusion_is_dropped():
    assert origins(")]}' anything\n" + as_json(), (0, 0)) == [("a.js", 1)]


@pytest.mark.parametrize(
    "text", ["", "<html>", "[]", "{}", '{"sources":1}', '{"sections":[{}]}', "[" * 100_000], ids=len
)
def test_what_is_no_map_is_not_read(text):
    assert read_map(Document.holding("a.js.map", text.encode())) is None


@pytest.mark.parametrize(
    ("ending", "source"),
    [
        ("//# sourceMappingURL=linked%20file.map\n", "linked.js"),
        ("//@ sourceMappingURL=linked%20file.map?v=1", "linked.js"),
        ("/*# sourceMappingURL=linked%20file.map */\n\n", "linked.js"),
        ("//# sourceMappingURL=linked%20file.map\n//# debugId=1\n", "linked.js"),
        ("//# sourceMappingURL=a.js.map\n//# sourceMappingURL=linked%20file.map", "linked.js"),
        ("//# sourceMappingURL=linked%20file.map\nmore()", "beside.js"),
        ('a="//# sourceMappingURL=linked%20file.map"', "beside.js"),
        ("//# sourceMappingURL=missing.map", "beside.js"),
        ("", "beside.js"),
        (
            "//# sourceMappingURL=data:application/json;charset=utf-8;base64,"
            + base64.b64encode(as_json().encode()).decode(),
            "a.js",
        ),
        ("//# sourceMappingURL=data:application/json,%7B%22sources%22:[%22a.js%22]%7D", "a.js"),
    ],
)
def test_the_link_is_looked_for_from_the_end(tmp_path, ending, source):
    maps = {"a.js.map": as_json(sources=["beside.js"]), "linked file.map": as_json(sources=["linked.js"])}
    assert sources_found(tmp_path, {"a.js": f"f();\n{ending}", **maps}) == [source]


def test_a_link_out_of_the_build_is_not_followed(tmp_path):
    (tmp_path / "outside.map").write_text(as_json())
    (tmp_path / "dist").mkdir()
    assert sources_found(tmp_path / "dist", {"a.js": "f()\n//# sourceMappingURL=../outside.map"}) is None

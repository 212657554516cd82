import random

import pytest
from samples import CDN, FETCHES_CDN, PAGE, app, source_map, statuses, subjects

REACT, NESTED = "../node_modules/react/i.js", "../node_modules/kit/node_modules/react/i.js"
MOCKS = '[rules.M]\nkind = "symbols"\nmodules = ["mock/"]\n'
ID = "85314830-023f-4cf1-a267-535f4e37bb17"


def mapped(name, *sources, maps=""):
    """A script with four bytes from each source."""
    mappings = "AAAA" + ",ICAA" * (len(sources) - 1)
    return {name: "a();" * len(sources), f"{maps}{name}.map": source_map(*sources, mappings=mappings)}


def test_a_forbidden_package_ships_only_if_it_has_bytes(project):
    files = mapped("a.js", "../src/a.js", "../node_modules/@x/y/i.js")
    files |= {"b.js": "b()", "b.js.map": source_map("../src/b.js", "../node_modules/moment/i.js")}
    assert subjects(project.rule("packages", 'forbid = ["@x/*", "moment"]', files)) == ["@x/y"]


@pytest.mark.parametrize(
    ("files", "folders"),
    [
        (mapped("a.js", REACT) | mapped("b.js", NESTED), "node_modules/kit/node_modules/react and node_modules/react"),
        (mapped("a.js", REACT, f"../../{REACT}"), "../../../node_modules/react and ../node_modules/react"),
        (mapped("a.js", REACT) | mapped("w/b.js", f"../{REACT}") | mapped("c.js", REACT), None),
    ],
)
def test_a_single_package_ships_from_one_folder(project, files, folders):
    messages = [each.message for each in project.rule("packages", 'single = ["react"]', files).findings]
    assert messages == ([f"react ships 2 times, from {folders}"] if folders else [])


@pytest.mark.parametrize("files", [{"a.js": "a()"}, {"a.js": "a()", "a.js.map": source_map(REACT, mappings="!")}])
def test_with_no_map_to_read_the_rule_fails_unless_optional(project, files):
    assert subjects(project.rule("packages", 'single = ["react"]', files)) == ["no source maps"]
    optional = '[rules.P]\nkind = "packages"\nsingle = ["react"]\noptional = true\n'
    assert statuses(project.check(policy=CDN + optional)) == {"R": "pass", "P": "skip"}


@pytest.mark.parametrize("name", ["@aws-sdk", "react@18", "lodash/fp", "moment|dayjs", "^lodash"])
def test_what_is_no_packages_name_is_refused(project, name):
    assert f"`{name}` " in project.refusal(policy=f'[rules.R]\nkind = "packages"\nforbid = ["{name}"]')


@pytest.mark.parametrize(
    ("name", "tail", "more"),
    [
        ("js/a.js.map", "", {}),
        ("upload/dist/js/a.js.map", "", {}),
        ("a.js.map", "", {}),
        ("0a1b.map", "\n//# sourceMappingURL=https://errors.example.net/0a1b.map", {}),
        ("0a1b.map", f"\n//# debugId={ID}", {"debugId": ID}),
        ("0a1b.map", f';_ids[s]="sentry-dbid-{ID}"', {"debug_id": ID.upper()}),
    ],
)
def test_a_map_outside_the_build_gives_origins_and_modules(project, name, tail, more):
    files = {"js/a.js": FETCHES_CDN + tail, f"../maps/{name}": source_map("../../src/mock/a.js", **more)}
    report = project.check(files, 'build.maps = ["maps/"]\n' + CDN + MOCKS)
    assert [(each.rule, each.origin.source) for each in report.findings] == [(id_, "src/mock/a.js") for id_ in "RM"]


def test_a_map_goes_to_no_namesake_and_to_no_control_build(project):
    files = mapped("x/i.js", "../src/mock/a.js", maps="../maps/") | {"y/i.js": "1"}
    assert [each.path for each in project.check(files, MOCKS, maps="maps").findings] == ["x/i.js"]
    project.build({"x/i.js": "a();"}, folder="harness")
    report = project.check(policy=MOCKS + "control = true", maps=["maps"], control="harness")
    assert report.rules[0].fires_on_control is False


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.js": "1"}, "does not exist"),
        ({"a.js": "1", "../maps/b.js.map": source_map("b.js")}, "holds no source maps of dist"),
        (
            mapped("lib-C3IQ0GJt.js", REACT, maps="../maps/")
            | {"app-Bq2x_ZkP.js": "1", "../maps/app-D7_jwk7T.js.map": ""},
            "the maps are of another build",
        ),
        (
            {"a.js": f"1\n//# debugId={ID}", "../maps/a.js.map": source_map("a.js", debugId=ID[:-1] + "0")},
            "is not the map",
        ),
        (
            {"a.js": "longer();" * 200, "../maps/a.js.map": source_map("a.js", mappings="AAAA" + ",IAAA" * 400)},
            "is not the map",
        ),
    ],
)
def test_maps_of_another_build_leave_no_verdict(project, files, cause):
    assert cause in project.refusal(files, MOCKS, maps="maps")


def test_a_map_that_fits_a_file_with_no_hash_is_taken(project):
    assert not project.check(mapped("a.js", *["../src/mock/a.js"] * 400, maps="../maps/"), MOCKS, maps="maps").ok


def test_a_map_is_not_opened_when_nothing_needs_it(project, monkeypatch):
    monkeypatch.setattr("artifactcheck.packages.map_files.SourceMap", None)
    assert project.check(mapped("a.js", REACT, maps="../maps/") | mapped("b.js", REACT), CDN, maps="maps").ok


def test_the_command_lists_packages_and_what_has_no_map(project):
    project.build(mapped("a.js", REACT, "../src/a.js", NESTED, "../node_modules/z/i.js") | {"b.js": "b();"})
    listing = project.json("packages", "dist")
    rows = [(each["name"], each["bytes"], each["copies"], each["files"]) for each in listing["packages"]]
    assert (rows, listing["own"], listing["unmapped"]) == ([("react", 8, 2, 1), ("z", 4, 1, 1)], 4, 4)
    assert "4 B (20.0%) with no map" in project.run("packages", "dist").stdout
    project.build(folder="plain")
    assert project.run("packages", "plain").returncode == 2


def test_diff_says_which_package_grew_and_gates_on_growth(project):
    project.build(mapped("a-C3IQ0GJt.js", REACT, "../node_modules/gone/i.js", maps="../old-maps/"), folder="old")
    noise = {"b.js": random.Random(0).randbytes(2000).hex(), "big.png": random.Random(1).randbytes(9000)}
    project.build(mapped("a-Bq2x_ZkP.js", REACT, NESTED, NESTED, "../node_modules/new/i.js") | noise, folder="new")
    changes = project.json("diff", "old", "new", "--maps=old-maps")["packages"]
    assert {key: [(each["name"], each["change"]) for each in rows] for key, rows in changes.items()} == {
        "added": [("new", 4)],
        "removed": [("gone", -4)],
        "changed": [("react", 8)],
    }
    assert "react grew the most" in project.run("diff", "old", "new", "--maps=old-maps", "--format=markdown").stdout
    assert "old has no source maps" in project.run("diff", "old", "new").stdout
    limits = ["5%", "1kB", "3 kB", "9000 %", "much"]
    assert [project.run("diff", "old", "new", "--max-growth", each).returncode for each in limits] == [1, 1, 0, 0, 2]


def test_hosts_gives_the_source_line_and_the_page_opens_a_file_into_packages(project):
    files = {"b.js": FETCHES_CDN, "b.js.map": source_map("../src/b.js", mappings="AAEA")}
    project.build(files | mapped("a.js", *[REACT] * 20, *[NESTED] * 20))
    assert "src/b.js:3" in project.run("hosts", "dist").stdout
    assert project.json("hosts", "dist")["hosts"][0]["origin"]["line"] == 3
    assert project.run("dist", "--format=html").stdout.count('title="react in a.js, 80 B, ships twice"') == 2


PER_PAGE = 'files = ["*.js", "*.css"]\nper = "page"\nmax = 250'


def test_a_pages_budget_counts_what_it_loads_at_start(project):
    head = '<link rel=stylesheet href="s.css"><script nomodule src=old.js></script><iframe src=light.html></iframe>'
    files = app('import"./b.js";import("./lazy.js");new Worker("lazy.js")', head, b_js="1" * 200, s_css="1" * 100)
    files |= {"lazy.js": "1" * 999, "old.js": "1" * 999, "light.html": PAGE + "<script src=b.js></script>"}
    [finding] = project.rule("size", PER_PAGE, files).findings
    assert finding.subject == "index.html"
    assert finding.message.endswith("106 B over the budget of 250 B: b.js (200 B), s.css (100 B), a.js (56 B)")


def test_a_budget_for_pages_that_load_none_of_its_files_fails(project):
    assert subjects(project.rule("size", PER_PAGE, {"a.js": "1"})) == ["no files"]

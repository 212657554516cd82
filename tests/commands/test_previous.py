"""`--previous`: new and fixed findings, the comment, and `verify`."""

import json
from pathlib import Path

import pytest
from samples import PAGE, source_map

OLD_RECEIPT = Path(__file__).with_name("receipt_1.json")


def loading(*names):
    return {"a.js": "".join(f'fetch("https://unpkg.com/{name}.js");' for name in names)}


def in_view(project, *arguments):
    shown = project.run("dist", *arguments, "--format", "markdown").stdout.partition("<details")[0]
    return [line for line in shown.splitlines() if line]


@pytest.fixture(params=["old", "old.json"])
def previous(project, request):
    def arguments(files):
        project.build(files, folder="old")
        project.run("old", "--output", "receipt=old.json")
        return "--previous", request.param

    return arguments


def test_findings_are_new_old_or_fixed(project, previous):
    arguments = previous(loading("stays", "goes"))
    project.build(loading("stays", "comes"))
    report = project.json("dist", *arguments)
    assert {each["subject"]: each["new"] for each in report["findings"]} == {
        "unpkg.com/stays.js": False,
        "unpkg.com/comes.js": True,
    }
    assert [each["subject"] for each in report["fixed"]] == ["unpkg.com/goes.js"]
    assert "2 errors, 1 new, 1 fixed" in project.run("dist", *arguments).stdout.splitlines()[-1]
    subjects = [line for line in in_view(project, *arguments) if "subject" in line]
    assert subjects == ["  - subject `unpkg.com/comes.js`"]
    assert {each["new"] for each in project.json("dist")["findings"]} == {None}


def test_what_was_waived_or_not_looked_for_is_not_fixed(project, previous):
    arguments = previous(loading("a"))
    project.build(loading("a"))
    assert project.json("dist", *arguments, "--select", "references")["fixed"] == []
    waiver = '[[waivers]]\nrule = "cdn-hosts"\nsubject = "unpkg.com/*"\nreason = "Unused"'
    project.write({"artifactcheck.toml": f'extends = ["recommended"]\n{waiver}'})
    assert "cdn-hosts" not in [each["rule"] for each in project.json("dist", *arguments)["fixed"]]


def test_a_second_cause_under_one_subject_is_new(project, previous):
    arguments = previous({"a.js": 'import"./C3IQ0GJt.js"', "index.html": "<script type=module src=a.js></script>"})
    project.build(
        {"a.js": 'import"./C3IQ0GJt.js";import"./D7_jwk7T.js"', "index.html": Path("old/index.html").read_text()}
    )
    assert [each["new"] for each in project.json("dist", *arguments)["findings"]] == [True, True]


def test_a_clean_change_is_three_lines(project, previous):
    page = {"index.html": f"{PAGE}<script src=a.js></script><img src=a.png><img src=b.png>", "a.js": "a()"}
    arguments = previous(page | {"a.png": "a" * 5000, "b.png": "b" * 1000})
    project.build(page | {"a.png": "a" * 5000, "b.png": "b" * 3000})
    heading, _, weight = in_view(project, *arguments, "--select", "upgrade")
    assert heading.startswith("## artifactcheck: ")
    assert weight.endswith("at start (+2 kB); a returning visitor downloads 3 kB of it again.")


def test_the_comment_names_new_hosts_and_packages(project, previous):
    arguments = previous({"a.js": 'fetch("https://api.example.com")', "a.js.map": source_map("../node_modules/a/a.js")})
    manifest = json.dumps({"name": "b", "version": "1.2.3", "license": "MIT"})
    project.write({"node_modules/b/package.json": manifest, "node_modules/b/b.js": ""})
    files = {"b.js": 'fetch("https://pay.example.net")', "b.js.map": source_map("../node_modules/b/b.js")}
    project.build(files | {name: Path("old", name).read_text() for name in ("a.js", "a.js.map")})
    lines = in_view(project, *arguments)
    assert lines[lines.index("**New hosts**") + 1 :] == [
        "- `pay.example.net`: a load at `b.js:1:8`",
        "**New packages**",
        "- `b` 1.2.3, MIT, 32 B",
    ]


def test_a_receipt_with_files_alone_gives_what_it_can(project):
    project.build(loading("a"))
    report = project.json("dist", "--previous", OLD_RECEIPT)
    assert any("lists only files" in note for note in report["notes"])
    assert report["fixed"] == [] and False not in [each["new"] for each in report["findings"]]
    assert next(rule["status"] for rule in report["rules"] if rule["id"] == "upgrade") != "skip"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--previous", ""], "is a variable unset?"),
        (["--previous", "gone.json"], "gone.json does not exist"),
        (["--previous", "report.json"], "no receipt that can be used"),
        (["--previous", "failed.json"], "had no verdict"),
        (["--previous", "last.json", "--output", "receipt=last.json"], "is an input of this run"),
    ],
)
def test_a_previous_release_that_cannot_be_used_gives_no_verdict(project, arguments, cause):
    project.build()
    project.run("dist", "--output", "receipt=last.json", "--output", "json=report.json")
    project.run("gone", "--output", "receipt=failed.json")
    receipt, done = Path("last.json").read_text(), project.run("dist", *arguments)
    assert done.returncode == 2 and cause in done.stderr
    assert Path("last.json").read_text() == receipt


def test_verify_lets_only_unchanged_hashed_files_of_earlier_releases_stay(project):
    releases = {"one": {"a-C3IQ0GJt.js": "a(1)", "old.js": "a()"}, "two": {"a-D7_jwk7T.js": "a(2)"}, "dist": {}}
    for name, files in releases.items():
        project.build(files, folder=name)
        project.run(name, "--output", f"receipt={name}.json")
    verify = ["verify", "dist", "dist.json", "--previous", "one.json", "--previous", "two.json"]
    project.build({"a-C3IQ0GJt.js": "a(1)", "a-D7_jwk7T.js": "a(2)"})
    assert [project.run(*verify[:length]).returncode for length in (3, 5, 7)] == [1, 1, 0]
    project.build({"a-C3IQ0GJt.js": "a(3)", "old.js": "a()"})
    differences = [(each["change"], each["path"]) for each in project.json(*verify)["differences"]]
    assert differences == [("changed", "a-C3IQ0GJt.js"), ("added", "old.js")]

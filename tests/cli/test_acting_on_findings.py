"""A report tells a person what to do next."""

import tomllib
from datetime import date, timedelta

import pytest
from samples import CDN, FETCHES_CDN, source_map

import artifactcheck

MSW = {
    "a.js": "a()",
    "a.js.map": source_map(*(f"../node_modules/msw/lib/m{number}.mjs" for number in range(12))),
    "b.js": "b()",
    "b.js.map": source_map("../src/b.js"),
}


def waiver(subject, more=""):
    return f'[[waivers]]\nrule = "R"\nsubject = "{subject}"\nreason = "Agreed"\n{more}\n'


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_package_is_one_entry_with_a_subject_to_waive(project, form):
    project.build(MSW)
    shown = project.run("dist", "--select", "mocks", "--format", form).stdout
    assert shown.count("the build ships") == 1 and "12 modules of the package msw" in shown
    assert "*node_modules/msw/*" in shown and "1 error" in shown


def test_the_json_keeps_each_module_and_init_writes_one_waiver_for_all(project):
    project.build(MSW)
    assert len(project.json("dist", "--select", "mocks")["findings"]) == 12
    project.run("init", "--waive-existing")
    waivers = tomllib.loads((project.root / "artifactcheck.toml").read_text("utf-8"))["waivers"]
    assert [each["subject"] for each in waivers] == ["*node_modules/msw/*", "*.map"]
    assert artifactcheck.check(None, strict=True).ok
    assert not project.check({"b.js.map": source_map("../node_modules/sinon/a.js")}).ok


@pytest.mark.parametrize(
    ("subject", "more", "advice"),
    [
        ("unpkg.com", "", "`unpkg.com/*`"),
        ("https://unpkg.com/a@1/a.js?v=1", "", "write `unpkg.com/a@1/a.js`"),
        ("unpkg.com/*", 'files = ["b.js"]', "its `files` leave out a.js"),
        ("esm.sh/react", "", "`optional = true`"),
    ],
)
def test_an_unused_waiver_names_its_place_and_what_it_nearly_matches(project, subject, more, advice):
    unused = project.check({"a.js": FETCHES_CDN}, CDN + waiver(subject, more)).notes[0]
    assert "(artifactcheck.toml:4) matches nothing" in unused and advice in unused


def test_an_optional_waiver_may_match_nothing_and_still_waives(project):
    policy = CDN + waiver("unpkg.com/*", "optional = true")
    assert project.check({}, policy, strict=True).ok and project.check({"a.js": FETCHES_CDN}, strict=True).waived


@pytest.mark.parametrize(("days", "is_noted"), [(1, True), (14, True), (16, False), (-1, False)])
def test_a_waiver_that_expires_soon_is_a_note(project, days, is_noted):
    policy = CDN + waiver("unpkg.com/*", f"until = {date.today() + timedelta(days)}")
    assert any("expires" in note for note in project.check({"a.js": FETCHES_CDN}, policy).notes) == is_noted


@pytest.mark.parametrize(
    ("policy", "line"),
    [
        (CDN + waiver("unpkg.com/*"), "passes only through waivers; "),
        (CDN + 'allow = ["unpkg.com"]', "1 host let through by `allow`; "),
        (CDN.replace("@cdn", "esm.sh") + 'allow = ["unpkg.com"]', ""),
    ],
)
def test_a_rules_line_says_why_it_passed(project, policy, line):
    project.build({"a.js": FETCHES_CDN}, policy)
    assert f"  pass  R  No URL is on a denied host ({line}2 files, " in project.run("dist", "-v").stdout


def test_only_vv_lists_each_rules_files(project):
    project.build({"quiet.js": "a()"}, CDN)
    assert ["quiet.js" in project.run("dist", flag).stdout for flag in ("-v", "-vv")] == [False, True]


@pytest.mark.parametrize(("words", "meant"), [("host dist", "hosts dist"), ("innit --force", "init --force")])
def test_a_mistyped_command_gets_a_suggestion(project, words, meant):
    project.build()
    assert f"Did you mean `artifactcheck {meant}`?" in project.run(*words.split()).stderr


def test_a_build_may_have_a_name_like_a_commands(project):
    project.build(folder="host")
    assert project.run("host").returncode == 0 and "Build first" in project.run("dist").stderr

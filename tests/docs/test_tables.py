"""The manual's lists of rules, formats, options and fields are those of the product."""

import re

import pytest
from manual import REPOSITORY, USER_PAGES
from samples import FETCHES_CDN, source_map

from artifactcheck.reports import format_names

COMMANDS = ("check", "init", "hosts", "diff", "packages", "why", "verify", "explain")
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]+")


def text_of(page):
    return (REPOSITORY / page).read_text("utf-8")


def first_cells(page, second_cell):
    return re.findall(rf"(?m)^\| `([\w-]+)` \| {second_cell}", text_of(page))


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_each_recommended_rule_is_listed(project):
    assert first_cells("docs/policies.md", "(?:error|warning) ") == [rule.id for rule in project.check().rules]


def test_each_format_is_listed():
    assert sorted(first_cells("docs/ci.md", "")) == sorted(format_names())


def test_each_command_has_a_section(project):
    listed = re.findall(r"(?m)^  (\w+)  ", project.run("--help").stdout.partition("Commands:")[2])
    assert tuple(listed) == tuple(re.findall(r"(?m)^## `(\w+)`$", text_of("docs/commands.md"))) == COMMANDS


def test_the_manual_names_each_option_and_no_other(project):
    options = {option for name in COMMANDS for option in OPTION.findall(project.run(name, "--help").stdout)}
    assert options - {"--version"} == set(OPTION.findall(text_of("docs/commands.md")))
    in_prose = {option for page in USER_PAGES for option in re.findall(rf"`({OPTION.pattern})", text_of(page))}
    assert in_prose - options == {"--no", "--playwright", "--save-storage"}  # of npx, the launcher and Playwright


@pytest.mark.parametrize("command", ["check dist", "hosts dist", "packages dist", "diff old dist", "verify old r.json"])
def test_each_json_field_is_described(project, command):
    project.build({"a.js": "a()", "a.js.map": source_map("../node_modules/a/a.js")}, folder="old")
    project.build({"a.js": FETCHES_CDN, "a.js.map": source_map("../node_modules/b/b.js")})
    if "verify" in command:
        project.run("dist", "--output", "receipt=r.json")
    report = project.json(*command.split())
    described = set(re.findall(r"`(\w+)`", text_of("docs/commands.md").partition("## JSON")[2]))
    assert "error" not in report and keys_in(report) - described == {"version"}

import re
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

import pytest
from sample_reports import (
    CDN,
    CDN_AGAIN,
    HOSTILE,
    MISSING_BUILD,
    NO_FONT,
    dirty_report,
    flood,
    report_of,
    report_saying,
    what_acts_in_a_log,
)

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.reports import github


class Command(NamedTuple):
    name: str
    properties: dict
    message: str


def commands_in(output):
    commands = []
    for line in output.splitlines():
        name, listed, message = re.fullmatch(r"::(\w+) (.*?)::(.*)", line).groups()
        properties = {key: unquote(value) for key, value in (each.split("=", 1) for each in listed.split(","))}
        commands.append(Command(name, properties, unquote(message)))
    return commands


def test_a_cause_is_one_annotation():
    cdn, font, source_map = commands_in(github.render(dirty_report()))
    assert cdn.properties == {"file": "web/src/main.js", "line": "13", "col": "1", "title": "artifactcheck BA1"}
    assert cdn.message.splitlines() == [
        "JavaScript names the CDN unpkg.com",
        "at: web/dist/assets/index-C3IQ0GJt.js:812:40 (and 1 more place)",
        "from: src/main.js:13",
        "help: install the package",
    ]
    assert (cdn.name, font.name, source_map.name) == ("error", "error", "warning")


def test_a_pass_is_silent_unless_it_is_partial():
    assert github.render(report_of()) == ""
    (notice,) = commands_in(github.render(report_of(partial=True)))
    assert (notice.name, notice.message.split(":")[0]) == ("notice", "PARTIAL")


def test_the_ten_places_are_spread_over_rules_and_groups():
    hosts = [replace(CDN, subject=host, message=host, group=host) for host in ("a.test", "b.test", "c.test")]
    findings = [*flood(30), *flood(30, "BA1"), *hosts, NO_FONT, *flood(12, "maps", severity="warning")]
    commands = commands_in(github.render(report_of(*findings)))
    errors = [each.message.splitlines()[0] for each in commands if each.name == "error"]
    assert len(errors) == sum(each.name == "warning" for each in commands) == 10
    assert {"a.test", "b.test", "c.test", NO_FONT.message} < set(errors)
    assert [each.message for each in commands if each.name == "notice"] == [
        "Not shown: 54 more errors (references: 27, BA1: 27).",
        "Not shown: 2 more warnings (maps: 2).",
    ]


def test_separators_survive_in_a_file_name_and_a_message():
    (command,) = commands_in(github.render(report_of(replace(CDN_AGAIN, path="a,line=9::%0A.js", message="100%0A"))))
    assert command.properties["file"] == "web/dist/a,line=9::%0A.js"
    assert command.message.splitlines()[0] == "100%0A"


def test_a_long_message_is_clipped_in_the_middle():
    (command,) = commands_in(github.render_error(ArtifactCheckError("a" * 9000, "the remedy")))
    assert len(command.message) == 4096
    assert command.message.endswith("the remedy")


def test_no_verdict_is_an_error():
    (command,) = commands_in(github.render_error(MISSING_BUILD))
    assert (command.name, command.message) == ("error", str(MISSING_BUILD))


@pytest.mark.parametrize("text", HOSTILE, ids=ascii)
def test_text_from_a_build_forges_no_command(text):
    for output in (github.render(report_saying(text)), github.render_error(ArtifactCheckError(text))):
        (command,) = commands_in(output)
        assert what_acts_in_a_log(output) == ["::"]
        assert what_acts_in_a_log(command.message) == []

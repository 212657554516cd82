from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from sample_reports import (
    CDN,
    HOSTILE,
    MARKUP,
    MISSING_BUILD,
    NO_FONT,
    dirty_report,
    flood,
    report_of,
    report_saying,
    rule,
    what_acts_in_a_log,
)

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import NoVerdict
from artifactcheck.reports import markdown
from artifactcheck.reports._markdown import code, inline, prose, table

AWKWARD = [*MARKUP, "- a", "+ a", "1) a", "===", "> a", "`", "a`", "```", "<http://a.test>", "\\\\|"]


def rendered(text):
    return BeautifulSoup(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text), "html.parser")


def texts(page, selector):
    return [element.get_text() for element in page.select(selector)]


def structure(text):
    return [element.name for element in rendered(text).find_all() if element.name != "code"]


@pytest.mark.parametrize("text", AWKWARD)
@pytest.mark.parametrize(("escape", "elements"), [(inline, ["p"]), (code, ["p", "code"])])
def test_escaped_text_reads_the_same_in_a_line_and_in_a_cell(escape, elements, text):
    line = rendered(escape(text))
    assert [element.name for element in line.find_all()] == elements
    assert line.p.get_text() == text
    assert texts(rendered("\n".join(table(["a", "b"], [[escape(text), "end"]]))), "td") == [text, "end"]


def test_a_bare_address_is_not_left_for_github_to_link():
    assert inline("https://a.test www.a.test") == r"https\://a.test www\.a.test"


def test_prose_shows_what_it_quotes_as_code():
    page = rendered(prose("set `a|*b*` in <c>, not `d"))
    assert texts(page, "code") == ["a|*b*"]
    assert texts(page, "p") == ["set a|*b* in <c>, not `d"]


def test_the_summary_has_the_verdict_rules_causes_waivers_and_notes():
    page = rendered(markdown.render(dirty_report()))
    waived, rules = page.select("details table")
    assert texts(page, "h2") == ["artifactcheck: FAILED for web/dist"]
    assert texts(page, "details p > strong") == ["Waived", "Notes", "Rules"]
    assert texts(rules, "td code") == ["BA1", "BA2", "source-maps", "references"]
    assert texts(page, "li li")[:4] == [
        "at assets/index-C3IQ0GJt.js:812:40 and 1 more place",
        "reads load(`https://unpkg.com/rtl.js`)",
        "from src/main.js:13",
        "help: install the package",
    ]
    assert texts(waived, "td") == ["BA1", "cdn.jsdelivr.net/monaco", "an unused default", "2031-06-30"]


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        (markdown.render(report_of()), "OK for web/dist"),
        (markdown.render(report_of(partial=True)), "PARTIAL for web/dist"),
        (markdown.render_error(MISSING_BUILD), "NO VERDICT"),
    ],
    ids=["whole", "partial", "error"],
)
def test_only_a_whole_pass_says_ok(output, verdict):
    assert texts(rendered(output), "h2") == [f"artifactcheck: {verdict}"]


def test_a_long_list_names_every_rule_and_says_what_it_left_out():
    output = markdown.render(report_of(*flood(20_000, "BA1"), NO_FONT))
    assert NO_FONT.message in output
    assert "Not shown: 19,901 more errors (BA1: 19,901)." in rendered(output).get_text()


def test_the_longest_texts_still_fit_a_comment():
    long = "\u202e" * 5000
    findings = [replace(CDN, rule=f"r{n}", message=long, help=long, path=long) for n in range(300)]
    rules = tuple(rule(finding.rule, "fail", description=long, summary=long) for finding in findings)
    output = markdown.render(report_of(*findings, rules=rules, notes=(long,) * 300))
    assert len(output.encode()) <= 65_536
    assert all(f" more {noun}" in output for noun in ("rules", "errors", "notes"))
    assert len(markdown.render_error(ArtifactCheckError(*[long] * 300)).encode()) <= 65_536


@pytest.mark.parametrize("text", HOSTILE, ids=ascii)
def test_text_from_a_build_adds_no_element(text):
    for render in (
        lambda text: markdown.render(report_saying(text)),
        lambda text: markdown.render_all([report_saying(text), NoVerdict(text, ArtifactCheckError(text))]),
        lambda text: markdown.render_error(ArtifactCheckError(text)),
    ):
        assert structure(render(text)) == structure(render("plain"))
        assert what_acts_in_a_log(render(text)) == []

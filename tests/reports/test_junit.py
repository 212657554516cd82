import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from sample_reports import (
    CDN,
    HOSTILE,
    MAP,
    MARKUP,
    MISSING_BUILD,
    dirty_report,
    flood,
    report_of,
    report_saying,
    rule,
    what_acts_in_a_log,
)

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.reports import junit


def suite_in(output):
    (suite,) = JUnitXml.fromstring(output.encode())
    return suite


def outcomes(suite):
    return {case.name: [type(result) for result in case.result] for case in suite}


def test_each_rule_is_a_case():
    suite = suite_in(junit.render(dirty_report()))
    cdn, _, source_maps, _ = suite
    assert outcomes(suite) == {"BA1": [Failure], "BA2": [Failure], "source-maps": [], "references": []}
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (4, 2, 0, 0)
    assert CDN.message in cdn.result[0].text
    assert "web/dist/assets/index-C3IQ0GJt.js:812:40 (and 1 more place)" in cdn.result[0].text
    assert MAP.message in source_maps.system_out


def test_a_skipped_rule_is_no_pass():
    suite = suite_in(junit.render(report_of(rules=(rule("a"), rule("b", "skip")))))
    assert outcomes(suite) == {"a": [], "b": [Skipped]}
    assert suite.skipped == 1


def test_a_partial_run_says_so():
    output = junit.render(report_of(partial=True))
    assert "a partial run" in output
    assert what_acts_in_a_log(output) == []


def test_a_long_list_says_what_it_left_out():
    (case, _) = suite_in(junit.render(report_of(*flood(250, "BA1"))))
    assert case.result[0].text.count("error: ") == 100
    assert case.result[0].text.endswith("Not shown: 150 more errors (BA1: 150).")


def test_no_verdict_is_an_error():
    suite = suite_in(junit.render_error(MISSING_BUILD))
    assert outcomes(suite) == {"no-verdict": [Error]}
    assert suite.errors == 1
    assert next(iter(suite)).result[0].text == str(MISSING_BUILD)


def test_a_build_cannot_attach_a_file():
    assert "[[ATTACHMENT|" not in junit.render(report_saying("[[ATTACHMENT|.env]]"))


@pytest.mark.parametrize("text", HOSTILE, ids=ascii)
def test_text_from_a_build_stays_text(text):
    for output in (junit.render(report_saying(text)), junit.render_error(ArtifactCheckError(text))):
        (case,) = suite_in(output)
        assert what_acts_in_a_log(output) == []
        assert text not in MARKUP or text in case.result[0].text

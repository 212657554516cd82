from datetime import date, timedelta

import pytest
from samples import CDN, FETCHES_CDN, MOCK, statuses, subjects


def waiver(subject, more="", rule="R"):
    return f'[[waivers]]\nrule = "{rule}"\nsubject = "{subject}"\nreason = "Unused default"\n{more}\n'


def test_a_waiver_hides_no_other_finding_on_its_line(project):
    report = project.check({"a.js": FETCHES_CDN + ';f("https://unpkg.com/b")'}, CDN + waiver("unpkg.com/a@*"))
    assert subjects(report) == ["unpkg.com/b"]
    assert [(each.finding.subject, each.reason) for each in report.waived] == [("unpkg.com/a@1/a.js", "Unused default")]


@pytest.mark.parametrize("subject", ["unpkg.com", "unpkg.com/a@1/a.j?", "unpkg.com/a@[0-9]/a.js", "*.css"])
def test_a_subject_matches_whole_and_only_a_star_is_special(project, subject):
    report = project.check({"a.js": FETCHES_CDN}, CDN + waiver(subject))
    assert subjects(report) == ["unpkg.com/a@1/a.js"]


def test_a_waiver_survives_a_rebuild_with_new_hashes(project):
    policy = '[rules.R]\nkind = "stubs"\nfiles = ["*.js"]\n' + waiver("fetch in index-[hash].js")
    report = project.check({"index-C3IQ0GJt.js": "window.fetch=f", "index-D7_jwk7T.js": "\nwindow.fetch=g"}, policy)
    assert (report.findings, len({each.finding.fingerprint for each in report.waived})) == ((), 1)


def test_a_waiver_holds_only_for_its_rule_and_its_files(project):
    policy = CDN + MOCK + waiver("*", 'files = ["vendor/"]')
    report = project.check({"a.js": FETCHES_CDN, "vendor/b.js": FETCHES_CDN + ";__MOCK__"}, policy)
    assert [(finding.rule, finding.path) for finding in report.findings] == [("R", "a.js"), ("M", "vendor/b.js")]


def test_a_waiver_applies_on_its_last_day_and_then_says_that_it_expired(project):
    today, files = date.today(), {"a.js": FETCHES_CDN}
    assert project.check(files, CDN + waiver("*", f"until = {today}")).ok
    report = project.check(files, CDN + waiver("*", f"until = {today - timedelta(1)}"))
    assert not report.ok
    assert f"its waiver expired after {today - timedelta(1)}" in report.findings[0].message


def test_an_unused_waiver_is_a_note_even_under_strict(project):
    report = project.check(policy=CDN + waiver("x") + waiver("y", "optional = true"), strict=True)
    assert statuses(report) == {"R": "pass"}
    assert [note.partition(";")[0] for note in report.notes if "waiver" in note] == [
        "R: the waiver for `x` (artifactcheck.toml:4) matches nothing"
    ]


def test_a_rule_that_checked_nothing_cannot_be_waived(project):
    assert not project.check(policy=CDN + 'files = ["*.js"]\n' + waiver("*")).ok


def test_one_waiver_is_enough_for_a_url_that_two_rules_deny(project):
    report = project.check({"a.js": FETCHES_CDN}, 'extends = ["offline"]\n' + waiver("unpkg.com/*", rule="cdn-hosts"))
    assert report.findings == ()


def test_a_waiver_survives_a_hash_that_reads_like_a_word(project):
    policy = '[rules.R]\nkind = "files"\nforbid = ["*.map"]\n'
    policy += '[[waivers]]\nrule = "R"\nreason = "r"\nsubject = "a-[hash].js.map"'
    assert subjects(project.check({"a-ksuwleWM.js.map": "{}", "a-b.js.map": "{}"}, policy)) == ["a-b.js.map"]

import pytest
from samples import CDN, FETCHES_CDN

POLICY = CDN + 'control = true\n[rules.M]\nkind = "symbols"\nforbid = ["__MOCK__", "installMock"]\ncontrol = true\n'


def firing(report):
    return {rule.id: (rule.status, rule.fires_on_control) for rule in report.rules}


def test_rules_that_fire_on_the_control_pass(project):
    project.build({"a.js": f"{FETCHES_CDN};__MOCK__={{installMock:e}}"}, folder="harness")
    assert firing(project.check(policy=POLICY, control="harness")) == {"R": ("pass", True), "M": ("pass", True)}


def test_each_name_must_fire_and_no_waiver_excuses_one_that_does_not(project):
    project.build({"a.js": "__MOCK__=e"}, folder="harness")
    report = project.check(policy=POLICY + '[[waivers]]\nrule="M"\nsubject="*"\nreason="r"', control="harness")
    assert firing(report) == {"R": ("fail", False), "M": ("fail", False)}
    (gap,) = (each for each in report.findings if (each.rule, each.severity) == ("M", "error"))
    assert "`installMock`" in gap.message and "a string or a property name" in gap.help


def test_selecting_nothing_in_the_control_is_not_firing(project):
    project.build(folder="harness")
    report = project.check({"a.js": "1"}, CDN + 'control = true\nfiles = ["*.js"]', control="harness")
    assert firing(report) == {"R": ("fail", False)}


def test_without_a_control_the_report_says_so(project):
    report = project.check(policy=POLICY)
    assert firing(report) == {"R": ("pass", None), "M": ("pass", None)}
    assert "R, M: not tried on a control build; pass --control DIR" in report.notes


@pytest.mark.parametrize(
    ("policy", "control", "expected"),
    [
        (POLICY, "gone", "the control build gone does not exist"),
        (POLICY, "dist", "is the build under test"),
        (CDN, "harness", "has `control = true`"),
    ],
)
def test_a_control_that_can_show_nothing_is_refused(project, policy, control, expected):
    project.build(folder="harness")
    assert expected in project.refusal(policy=policy, control=control)

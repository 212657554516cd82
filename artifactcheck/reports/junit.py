"""JUnit XML: one test case for each rule. A rule with only warnings passes, and has them as its output."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Checked, NoVerdict, Report, RuleResult
from artifactcheck.model.wording import clipped
from artifactcheck.reports._causes import NO_VERDICT, Cause, causes_of, lines_of
from artifactcheck.reports._escaping import printable
from artifactcheck.reports._shortlist import shortlist
from artifactcheck.reports._verdicts import verdict_of

SIGNATURE = r'<\?xml .*\s*<testsuites .*name="artifactcheck"'
CAUSES_FOR_EACH_RULE = 100


def _inert(text: str) -> str:
    # GitLab and Jenkins attach the file that such a mark names.
    return printable(text).replace("[[ATTACHMENT|", r"[\x5bATTACHMENT|")


def _add(parent: Element, name: str, lines: list[str], **attributes: str) -> None:
    element = SubElement(parent, name, {key: _inert(value) for key, value in attributes.items()})
    element.text = "\n".join(map(_inert, lines))


def _case(name: str, seconds: float) -> Element:
    return Element("testcase", classname="artifactcheck", name=_inert(name), time=f"{seconds:.3f}")


def _listing(report: Report, causes: list[Cause]) -> list[str]:
    chosen = shortlist(causes, CAUSES_FOR_EACH_RULE)
    lines = []
    for cause in chosen.shown:
        message, *details = lines_of(report, cause)
        lines += [f"{cause.first.severity}: {message}", *(f"  {detail}" for detail in details)]
    return [*lines, chosen.overflow_note] if chosen.left_out else lines


def _case_of(report: Report, rule: RuleResult) -> Element:
    case = _case(rule.id, rule.seconds)
    causes = causes_of(finding for finding in report.findings if finding.rule == rule.id)
    if rule.status == "fail":
        message = causes[0].first.message if causes else rule.description
        _add(case, "failure", _listing(report, causes), message=clipped(message, 600), type=rule.kind)
        return case
    if rule.status == "skip":
        _add(case, "skipped", [], message=rule.summary or "the rule selects no file")
    if causes:
        _add(case, "system-out", _listing(report, causes))
    return case


def _totals(cases: list[Element]) -> dict[str, str]:
    totals = {"tests": str(len(cases))}
    for total, outcome in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        totals[total] = str(sum(case.find(outcome) is not None for case in cases))
    return totals


def _suite(build: Checked, is_one_of_several: bool) -> Element:
    if isinstance(build, NoVerdict):
        cases, output = [_case(NO_VERDICT, 0)], []
        _add(cases[0], "error", build.error.lines, message="the build could not be checked")
    else:
        cases = [_case_of(build, rule) for rule in build.rules]
        output = [": ".join(verdict_of(build)), *(f"note: {note}" for note in build.notes)]
    name = _inert(f"artifactcheck {build.dist}".rstrip())
    for case in cases if is_one_of_several else ():
        case.set("classname", name)  # GitLab keeps only one of the cases that share a class and a name
    suite = Element("testsuite", _totals(cases), name=name)
    suite.extend(cases)
    _add(suite, "system-out", output)
    return suite


def render(report: Report) -> str:
    return render_all([report])


def render_all(builds: Sequence[Checked]) -> str:
    suites = [_suite(build, len(builds) > 1) for build in builds]
    cases = [case for suite in suites for case in suite.findall("testcase")]
    root = Element("testsuites", _totals(cases), name="artifactcheck")
    root.extend(suites)
    indent(root)
    # Character references keep the file true to its declaration, whatever the encoding of stdout.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="us-ascii").decode()}\n'


def render_error(error: ArtifactCheckError) -> str:
    return render_all([NoVerdict("", error)])

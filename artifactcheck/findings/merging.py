"""One cause is one finding, also where two rules see it, or a rule and a browser."""

from collections.abc import Iterable
from dataclasses import replace

from artifactcheck.findings.outcomes import Outcome
from artifactcheck.model.report import Finding
from artifactcheck.rules._base import AnyRule


def _identity(finding: Finding) -> tuple[object, ...]:
    """Return what makes two findings the same: the missing file, wherever it is asked for, else subject and place."""
    return (finding.cause,) if finding.cause else (finding.subject, finding.path, finding.line, finding.column)


def drop_repeats(rules: dict[str, AnyRule], outcomes: dict[str, Outcome]) -> None:
    """Drop a rule's findings that the kind it defers to reports too, so that one waiver is enough for one cause."""
    for rule_id, rule in rules.items():
        if not rule.defers_to:
            continue
        own = outcomes[rule_id].findings
        severities = {_identity(finding): finding.severity for finding in own}
        reported = set()
        for other_id, other in rules.items():
            if other.kind != rule.defers_to or other.defers_to or other.severity not in ("error", rule.severity):
                continue
            theirs = outcomes[other_id].findings
            for index, finding in enumerate(theirs):
                if _identity(finding) in severities:
                    reported.add(_identity(finding))
                    if severities[_identity(finding)] == "error":  # the other rule may have lowered this one
                        theirs[index] = replace(finding, severity="error")
        own[:] = [each for each in own if _identity(each) not in reported]


def repeated_by(observed: Finding, static: Iterable[Finding]) -> list[Finding]:
    """Return the rule's findings in the files that a browser saw again, so that `--browser` changes no fingerprint."""
    subject = observed.subject
    # A string may hold only the start of the URL that is loaded in the end.
    starts = (subject[:end] for end in range(len(subject.partition("/")[0]) + 2, len(subject)))
    names = {observed.cause} if observed.cause else {subject, *starts}
    return [finding for finding in static if (finding.cause or finding.subject) in names]

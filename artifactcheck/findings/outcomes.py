"""What each rule found, and its status after waivers, the control build and `--strict`."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from artifactcheck.findings.waivers import Waivers
from artifactcheck.model.report import Finding, PolicyLine, RuleResult, Status, UncheckedPlace, Waived
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy
from artifactcheck.project.git import in_workspace


@dataclass
class Outcome:
    """What one rule found. `facts` has an entry for each file that it selects."""

    facts: dict[str, object]
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[UncheckedPlace] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    summary: str = ""
    checked_nothing: bool = False
    seconds: float = 0

    @property
    def ran(self) -> bool:
        return bool(self.facts) and not self.checked_nothing


class Judgement(NamedTuple):
    results: list[RuleResult]
    findings: list[Finding]
    waived: list[Waived]


def judged(
    outcomes: dict[str, Outcome],
    control_gaps: dict[str, list[Finding]],
    policy: Policy,
    options: Options,
) -> Judgement:
    """Apply the waivers, the control build's gaps and `--strict`, and return the report's rows."""
    judgement = Judgement([], [], [])
    for rule_id, outcome in outcomes.items():
        waivers = Waivers([waiver for waiver in policy.waivers if waiver.rule == rule_id], date.today())
        kept, waived = waivers.apply(outcome.findings)
        kept += control_gaps.get(rule_id, ())
        if not options.flag_missing_for(policy.rules[rule_id]):
            outcome.notes += waivers.unused(kept)
        if options.strict:
            kept = [replace(finding, severity="error") for finding in kept]
        fires_on_control = not control_gaps[rule_id] if rule_id in control_gaps else None
        result = _result(rule_id, policy, outcome, _status(kept, outcome))
        judgement.results.append(replace(result, fires_on_control=fires_on_control, has_waived=bool(waived)))
        judgement.findings.extend(kept)
        judgement.waived.extend(waived)
    return judgement


def _status(findings: list[Finding], outcome: Outcome) -> Status:
    if any(finding.severity == "error" for finding in findings):
        return "fail"
    if findings:
        return "warn"
    return "pass" if outcome.ran else "skip"


def _result(rule_id: str, policy: Policy, outcome: Outcome, status: Status) -> RuleResult:
    rule, line = policy.rules[rule_id], policy.lines.get(rule_id)
    return RuleResult(
        id=rule_id,
        kind=rule.kind,
        status=status,
        description=rule.description or (rule.__doc__ or "").partition("\n")[0].removesuffix("."),
        help=rule.help,
        summary=outcome.summary or ("" if outcome.facts else "no file to check"),
        paths=tuple(outcome.facts),
        fires_on_control=None,
        seconds=outcome.seconds,
        defined_at=PolicyLine(in_workspace(line[0]), line[1]) if line else None,
    )

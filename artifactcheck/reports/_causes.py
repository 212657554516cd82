"""What all formats for people share: findings grouped by cause, and their wording. None is escaped yet."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from artifactcheck.model.packages import Origin
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.report import Finding, Report, RuleResult, UncheckedPlace, package_subject
from artifactcheck.model.wording import clipped, counted

NO_VERDICT = "no-verdict"  # stands in for a rule's id on exit 2

_QUOTED = lazy_regex(
    r"""(?<![^\s(])    # at the start, or after a space or a parenthesis
    `([^`]+)` (?!`)    # `fetch`
    """,
    re.VERBOSE,
)


class Cause(NamedTuple):
    """The findings that share a rule and a subject, and for a missing file, the file."""

    first: Finding
    others: list[Finding]
    fingerprint: str  # the finding's; from the second cause with one subject, numbered, since services merge equals
    modules: tuple[str, ...] = ()  # if it stands for several modules of a package
    related: tuple[Finding, ...] = ()  # the first finding of each other cause that has its topic

    @property
    def is_new(self) -> bool:
        """True if the previous release is known to lack any of it."""
        return any(finding.new for finding in (self.first, *self.others, *self.related))


def causes_of(findings: Iterable[Finding]) -> list[Cause]:
    """Group the findings by cause. Errors come before warnings; otherwise the report's order holds."""
    grouped: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        grouped.setdefault((finding.rule, finding.subject, finding.cause, finding.severity), []).append(finding)
    causes, seen = [], Counter[str]()
    for first, *others in grouped.values():
        seen[first.fingerprint] += 1
        number = seen[first.fingerprint]
        causes.append(Cause(first, others, f"{first.fingerprint}-{number}" if number > 1 else first.fingerprint))
    return sorted(causes, key=lambda cause: cause.first.severity != "error")


def entries_of(findings: Iterable[Finding]) -> list[Cause]:
    """Group the findings as `causes_of` does, but make one entry of one topic, and of the modules of one package."""
    grouped: dict[object, list[Cause]] = {}
    for number, cause in enumerate(causes_of(findings)):
        if subject := package_subject(cause.first):
            grouped.setdefault((cause.first.rule, cause.first.severity, subject), []).append(cause)
        else:
            grouped.setdefault(cause.first.topic or number, []).append(cause)
    return list(map(_one_entry, grouped.values()))


def _one_entry(causes: list[Cause]) -> Cause:
    if len(causes) == 1:
        return causes[0]
    if package_subject(causes[0].first):
        return _one_package(causes)
    lead, *rest = sorted(causes, key=lambda cause: (cause.first.severity != "error", cause.first.is_side_effect))
    return lead._replace(related=tuple(cause.first for cause in rest))


def related_lines(cause: Cause) -> list[str]:
    """Return a line for each rule that has further findings on the entry's topic, with the first subject."""
    by_rule: dict[tuple[str, str], list[str]] = {}
    for finding in cause.related:
        by_rule.setdefault((finding.severity, finding.rule), []).append(finding.subject)
    lines = []
    for (severity, rule), subjects in by_rule.items():
        more = f" and {len(subjects) - 1:,} more" if len(subjects) > 1 else ""
        lines.append(f"{severity}[{rule}] for {subjects[0]}{more}")
    return lines


def _one_package(causes: list[Cause]) -> Cause:
    first = causes[0].first
    assert first.origin
    suffix = first.message.partition(first.subject)[2]  # such as "(its waiver expired after ...)"
    message = f"the build ships {counted(len(causes), 'module')} of the package {first.origin.package}{suffix}"
    findings = (finding for cause in causes for finding in (cause.first, *cause.others))
    by_path = {finding.path: finding for finding in findings if finding.path != first.path}
    whole = replace(first, subject=package_subject(first), message=message, origin=None)
    if any(cause.is_new for cause in causes):
        whole = replace(whole, new=True)
    return Cause(whole, list(by_path.values()), causes[0].fingerprint, tuple(cause.first.subject for cause in causes))


def app_of(report: Report) -> str:
    """Return the build's path in the repository, or "" if it lies at the root, where it names no app."""
    return report.dist_in_repository if "/" in report.dist_in_repository else ""


def place_of(finding: Finding | UncheckedPlace, folder: str = "") -> str:
    """Return `folder/path:line:column`, as far as the finding has them."""
    if finding.path is None:
        return ""
    path = finding.path if folder in ("", ".") else f"{folder.rstrip('/')}/{finding.path}"
    return ":".join(str(part) for part in (path, finding.line, finding.column) if part)


def source_of(origin: Origin) -> str:
    source = f"{origin.source}:{origin.line}" if origin.line else origin.source
    return f"{source} (package {origin.package})" if origin.package else source


def more_places(count: int) -> str:
    return f"and {counted(count, 'more place')}" if count > 0 else ""


def not_shown(total: int, room: int, noun: str) -> str:
    return f"Not shown: {counted(total - room, f'more {noun}')}." if total > room else ""


def measured_by(rule: RuleResult, counts_files: bool = True) -> str:
    """Return what the rule measured, for its line in a report."""
    parts = []
    if rule.summary:
        parts.append(rule.summary)
    elif rule.files and counts_files:
        parts.append(counted(rule.files, "file"))
    if rule.has_waived and rule.status == "pass":
        parts.append("passes only through waivers")
    if rule.fires_on_control is not None:
        parts.append("fires on the control" if rule.fires_on_control else "does not fire in full on the control")
    return "; ".join(parts)


def waived_entries(findings: Iterable[Finding]) -> list[Cause]:
    """Group waived findings, but not by topic: a waiver names one rule."""
    return entries_of(replace(finding, topic="") for finding in findings)


def waivers_of(report: Report) -> list[tuple[str, str, str, date | None]]:
    """Return the rule, subject, reason and end date of each waived cause."""
    by_waiver: dict[tuple[str, date | None], list[Finding]] = {}
    for finding, reason, until in report.waived:
        by_waiver.setdefault((reason, until), []).append(finding)
    rows = (
        (entry.first.rule, entry.first.subject, reason, until)
        for (reason, until), findings in by_waiver.items()
        for entry in waived_entries(findings)
    )
    return list(dict.fromkeys(rows))


def lines_of(report: Report, cause: Cause) -> list[str]:
    """Return the message, then the place, the source and the remedy, as far as the cause has them."""
    finding = cause.first
    lines = [finding.message]
    if place := place_of(finding, report.dist_in_repository):
        lines.append(f"at: {place} ({more_places(len(cause.others))})" if cause.others else f"at: {place}")
    elif app := app_of(report):
        lines.append(f"in: {app}")
    if finding.origin:
        lines.append(f"from: {source_of(finding.origin)}")
    if finding.help:
        lines.append(f"help: {finding.help}")
    return [clipped(line, 600) for line in lines]


def split_quoted(sentence: str) -> list[tuple[str, bool]]:
    """Split a sentence at backticks. Each piece comes with True if it stood between them."""
    return [(piece, index % 2 == 1) for index, piece in enumerate(_QUOTED.split(sentence))]

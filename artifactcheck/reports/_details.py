"""A cause in words, for formats that show each on its own. Nothing here is escaped yet."""

import re
from datetime import date

from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.report import Finding, Report, RuleResult
from artifactcheck.model.wording import clipped, counted
from artifactcheck.reports._causes import Cause, app_of, entries_of, place_of, source_of

NO_VERDICT = "no-verdict"  # stands in for a rule's id on exit 2

_QUOTED = lazy_regex(
    r"""(?<![^\s(])    # at the start, or after a space or a parenthesis
    `([^`]+)` (?!`)    # `fetch`
    """,
    re.VERBOSE,
)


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


def waivers_of(report: Report) -> list[tuple[str, str, str, date | None]]:
    """Return the rule, subject, reason and end date of each waived cause."""
    by_waiver: dict[tuple[str, date | None], list[Finding]] = {}
    for finding, reason, until in report.waived:
        by_waiver.setdefault((reason, until), []).append(finding)
    rows = (
        (entry.first.rule, entry.first.subject, reason, until)
        for (reason, until), findings in by_waiver.items()
        for entry in entries_of(findings)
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

"""GitHub-flavoured Markdown, for a step summary or a comment on a pull request."""

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Report, RuleResult
from artifactcheck.model.wording import clipped
from artifactcheck.reports._causes import (
    Cause,
    entries_of,
    measured_by,
    more_places,
    not_shown,
    place_of,
    related_lines,
    source_of,
    verdict_of,
    waivers_of,
)
from artifactcheck.reports._markdown import code, inline, prose, table
from artifactcheck.reports._shortlist import shortlist

SIGNATURE = r"## artifactcheck: (?:OK|PARTIAL|FAILED|NO VERDICT)\n"
MAX_BYTES = 250_000  # GitHub rejects a summary over 1 MiB, and one step may check several builds
MAX_ITEMS = 100

_STATUSES = {"pass": "✅ pass", "warn": "⚠️ warn", "fail": "❌ fail", "skip": "⏭️ skip"}


def _prose(text: str) -> str:
    return prose(clipped(text, 600))


def _code(text: str) -> str:
    return code(clipped(text, 300))


def _overflow(total: int, room: int, noun: str) -> list[str]:
    return ["", not_shown(total, room, noun)] if total > room else []


def _bullets(lines: list[str], room: int, noun: str) -> list[str]:
    return [*(f"- {_prose(line)}" for line in lines[:room]), *_overflow(len(lines), room, noun)]


def _rules(rules: tuple[RuleResult, ...], room: int) -> list[str]:
    shown = rules if len(rules) <= room else sorted(rules, key=lambda rule: rule.status != "fail")[:room]
    rows = [
        [_STATUSES[rule.status], _code(rule.id), _prose(rule.description), _prose(measured_by(rule))] for rule in shown
    ]
    return [*table(["Status", "Rule", "Holds when", "Checked"], rows), *_overflow(len(rules), room, "rule")]


def _cause(cause: Cause) -> list[str]:
    finding = cause.first
    lines = [f"- **{finding.severity}** {_code(finding.rule)} {_prose(finding.message)}"]
    if finding.path:
        lines.append(f"  - at {_code(place_of(finding))} {more_places(len(cause.others))}".rstrip())
    if finding.excerpt:
        lines.append(f"  - reads {_code(''.join(finding.excerpt))}")
    if finding.origin:
        lines.append(f"  - from {_code(source_of(finding.origin))}")
    if finding.help:
        lines.append(f"  - help: {_prose(finding.help)}")
    if finding.waivable:
        lines.append(f"  - subject {code(finding.subject)}")
    return lines + [f"  - also {_code(line)}" for line in related_lines(cause)]


def _findings(report: Report, room: int) -> list[str]:
    chosen = shortlist(entries_of(report.findings), room)
    lines = [line for cause in chosen.shown for line in _cause(cause)]
    if chosen.left_out:
        lines += ["", f"{inline(chosen.overflow_note)} The JSON report has them all."]
    return lines


def _waived(report: Report, room: int) -> list[str]:
    waivers = waivers_of(report)
    rows = [
        [_code(rule), _code(subject), _prose(reason), str(until or "")]
        for rule, subject, reason, until in waivers[:room]
    ]
    if not rows:
        return []
    return [*table(["Rule", "Subject", "Reason", "Until"], rows), *_overflow(len(waivers), room, "waived cause")]


def _document(report: Report, room: int) -> str:
    verdict, counts = verdict_of(report)
    lines = [
        f"## artifactcheck: {verdict}",
        "",
        f"Checked {_code(report.dist)} against {_code(report.policy)}: {inline(counts)}.",
        "",
        *_rules(report.rules, room),
    ]
    sections = {
        "Findings": _findings(report, room),
        "Waived": _waived(report, room),
        "Notes": _bullets(list(report.notes), room, "note"),
    }
    for title, body in sections.items():
        if body:
            lines += ["", f"### {title}", "", *body]
    # The blank line ends the last list or table, should another report be appended.
    return "\n".join(lines) + "\n\n"


def render(report: Report) -> str:
    room = MAX_ITEMS
    while len((document := _document(report, room)).encode()) > MAX_BYTES:
        room //= 2
    return document


def render_error(error: ArtifactCheckError) -> str:
    lines = ["## artifactcheck: NO VERDICT", "", "The build could not be checked.", ""]
    return "\n".join(lines + _bullets(error.lines, MAX_ITEMS // 2, "line")) + "\n\n"

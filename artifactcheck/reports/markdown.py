"""GitHub-flavoured Markdown, for a step summary or a comment on a pull request.

It shows the verdict and what a reviewer must act on. The rest is folded.
"""

from collections.abc import Callable, Sequence

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Checked, NoVerdict, Report, RuleResult
from artifactcheck.model.wording import clipped, counted
from artifactcheck.reports._causes import (
    Cause,
    app_of,
    entries_of,
    measured_by,
    more_places,
    not_shown,
    place_of,
    related_lines,
    source_of,
    waivers_of,
)
from artifactcheck.reports._changes import about_package, changes_of
from artifactcheck.reports._markdown import code, inline, prose, table
from artifactcheck.reports._shortlist import shortlist
from artifactcheck.reports._verdicts import verdict_of_build, verdict_of_run

SIGNATURE = r"## artifactcheck: (?:OK|PARTIAL|FAILED|NO VERDICT)(?:\n| for )"
SHOWS_CHANGES = True
MAX_BYTES = 65_000  # GitHub rejects a comment of over 65,536 characters
MAX_ITEMS = 100

_STATUSES = {"pass": "✅ pass", "warn": "⚠️ warn", "fail": "❌ fail", "skip": "⏭️ skip"}
_MARKS = {"OK": "✅", "PARTIAL": "⚠️", "FAILED": "❌", "NO VERDICT": "❌"}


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
    lines = [f"- **{'new ' * cause.is_new}{finding.severity}** {_code(finding.rule)} {_prose(finding.message)}"]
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


def _findings(causes: list[Cause], room: int) -> list[str]:
    chosen = shortlist(causes, room)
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


def _listed(title: str, items: list[str], room: int) -> list[str]:
    if not items:
        return []
    return [f"**{title}**", "", *(f"- {item}" for item in items[:room]), *_overflow(len(items), room, "row")]


def _was_there_before(cause: Cause) -> bool:
    return cause.first.new is False and not cause.is_new


def _in_view(report: Report, room: int) -> list[list[str]]:
    """Return the blocks that are not folded: findings that are not known to be old, and what else is new."""
    weight, hosts, packages = changes_of(report)
    return [
        _findings([cause for cause in entries_of(report.findings) if not _was_there_before(cause)], room),
        [inline(weight)] if weight else [],
        _listed("New hosts", [f"{_code(row.host)}: a {row.use} at {_code(row.first_place)}" for row in hosts], room),
        _listed("New packages", [f"{_code(each.name)} {_prose(about_package(each))}" for each in packages], room),
    ]


def _folded(report: Report, room: int) -> list[list[str]]:
    old = list(filter(_was_there_before, entries_of(report.findings)))
    fixed = [f"- {_code(each.rule)} {_code(each.subject)}" for each in report.fixed[:room]]
    sections = [
        ("Findings from before", len(old), "earlier finding", _findings(old, room)),
        ("Fixed", len(report.fixed), "fixed finding", fixed + _overflow(len(report.fixed), room, "finding")),
        ("Waived", len(waivers_of(report)), "waived finding", _waived(report, room)),
        ("Notes", len(report.notes), "note", _bullets(list(report.notes), room, "note")),
        ("Rules", len(report.rules), "rule", _rules(report.rules, room)),
    ]
    summary = ", ".join(counted(count, noun) for _, count, noun, _ in sections if count)
    blocks = [[f"**{title}**", "", *body] for title, count, _, body in sections if count]
    return [[f"<details><summary>{summary}</summary>"], *blocks, ["</details>"]]


def _checked(report: Report) -> str:
    since = f" and {_code(report.previous.name)}" if report.previous else ""
    return f"Checked {_code(report.dist)} against {_code(report.policy)}{since}: {_prose(verdict_of_build(report)[1])}."


def _one(report: Report, room: int) -> list[list[str]]:
    app = f" for {_code(app_of(report))}" if app_of(report) else ""
    heading = f"## artifactcheck: {verdict_of_build(report)[0]}{app}"
    return [[heading], [_checked(report)], *_in_view(report, room), *_folded(report, room)]


def _several(builds: Sequence[Checked], room: int) -> list[list[str]]:
    """Return a row for each build, and a section for each that has more to say. Clean ones are folded together."""
    verdicts = list(map(verdict_of_build, builds))
    rows = [
        [f"{_MARKS[word]} {word}", _code(build.dist), _prose(counts)]
        for build, (word, counts) in zip(builds, verdicts, strict=True)
    ]
    blocks = [
        [f"## artifactcheck: {verdict_of_run(builds)[0]} for {counted(len(builds), 'build')}"],
        table(["Verdict", "Build", "Checked"], rows),
    ]
    clean: list[list[str]] = []
    for build in builds if room else ():
        heading = [f"### {_code(build.dist)}"]
        if isinstance(build, NoVerdict):
            blocks += [heading, _bullets(build.error.lines, room, "line")]
        elif build.findings:
            blocks += [heading, *_in_view(build, room), *_folded(build, room)]
        else:
            clean += [heading, *_folded(build, room)]
    return blocks + ([["<details><summary>Builds with no findings</summary>"], *clean, ["</details>"]] if clean else [])


def _fitted(blocks_for: Callable[[int], list[list[str]]]) -> str:
    """Return the document with the longest lists that fit."""
    room = MAX_ITEMS
    while True:
        # The last blank line ends a list or a table, should another report be appended.
        document = "".join("\n".join(block) + "\n\n" for block in blocks_for(room) if block)
        if len(document.encode()) <= MAX_BYTES or not room:
            return document
        room //= 2


def render(report: Report) -> str:
    return _fitted(lambda room: _one(report, room))


def render_all(builds: Sequence[Checked]) -> str:
    return _fitted(lambda room: _several(builds, room))


def render_error(error: ArtifactCheckError) -> str:
    opening = [["## artifactcheck: NO VERDICT"], ["The build could not be checked."]]
    return _fitted(lambda room: [*opening, _bullets(error.lines, room, "line")])

"""The verdict of a build, and of a run that checks several, as every format words it."""

import hashlib
from collections.abc import Sequence

from artifactcheck.model.report import Checked, NoVerdict, Report
from artifactcheck.model.wording import counted, some_of
from artifactcheck.reports._causes import app_of, entries_of, waived_entries

_WORST_FIRST = {
    "NO VERDICT": "could not be checked",
    "FAILED": "failed",
    "PARTIAL": "passed a partial run",
    "OK": "passed",
}


def verdict_of(report: Report, names_app: bool = True) -> tuple[str, str]:
    """Return `OK`, `PARTIAL` or `FAILED`, and the counts that back it."""
    counts = _counts(report, app_of(report) if names_app else "")
    if not report.ok:
        return "FAILED", counts
    return "PARTIAL" if report.partial else "OK", counts


def _counts(report: Report, app: str) -> str:
    entries = entries_of(report.findings)
    severities = [cause.first.severity for cause in entries]
    statuses = [rule.status for rule in report.rules]
    ran = counted(len(statuses) - statuses.count("skip"), "rule")
    where = f" in {app}" if app else ""
    if report.ok:
        counts = [f"{ran} passed on {counted(report.files, 'file')}{where}"]
    else:
        counts = [f"{statuses.count('fail')} of {ran} failed{where}", counted(severities.count("error"), "error")]
    if report.pages:
        counts.append(f"{counted(len(report.pages), 'page')} opened")
    if "warning" in severities:
        counts.append(counted(severities.count("warning"), "warning"))
    if entries and all(finding.new is not None for finding in report.findings):
        counts.append(f"{sum(cause.is_new for cause in entries) or 'none'} new")
    if report.fixed:
        counts.append(f"{len(report.fixed):,} fixed")
    if report.waived:
        counts.append(f"{len(waived_entries(each.finding for each in report.waived)):,} waived")
    if "skip" in statuses:
        counts.append(f"{counted(statuses.count('skip'), 'rule')} skipped")
    if report.policy_is_default:
        counts.append(f"no policy file found: {report.policy} was used")
    if report.partial:
        counts.append(f"a partial run: {'; '.join(report.partial_reasons)}")
    return ", ".join(counts)


def verdict_of_build(build: Checked) -> tuple[str, str]:
    return ("NO VERDICT", build.error.lines[0]) if isinstance(build, NoVerdict) else verdict_of(build, names_app=False)


def verdict_of_run(builds: Sequence[Checked]) -> tuple[str, str]:
    """Return the worst verdict, and how many builds have each. Those that did not pass are named."""
    names = {word: [each.dist for each in builds if verdict_of_build(each)[0] == word] for word in _WORST_FIRST}
    parts = [
        f"{counted(len(dists), 'build')} {_WORST_FIRST[word]}" + (f" ({some_of(dists)})" if word != "OK" else "")
        for word, dists in names.items()
        if dists
    ]
    return next(word for word, dists in names.items() if dists), ", ".join(parts)


def fingerprint_suffix(build: Checked, builds: Sequence[Checked]) -> str:
    """Return what keeps one fault in two apps apart, since code hosts merge equal fingerprints."""
    name = build.dist if isinstance(build, NoVerdict) else build.dist_in_repository
    return f"-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}" if len(builds) > 1 else ""

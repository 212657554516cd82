"""A GitLab Code Quality report."""

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Report
from artifactcheck.reports._causes import NO_VERDICT, Cause, causes_of, lines_of
from artifactcheck.reports._escaping import json_text, printable
from artifactcheck.reports._locations import Location, lasting_location

SIGNATURE = r'\[(?:\]\s*\Z|\s*\{\s*"description": .*\s*"check_name": )'
_SEVERITIES = {"error": "major", "warning": "minor"}


def _item(rule_id: str, severity: str, lines: list[str], location: Location, fingerprint: str) -> dict[str, object]:
    return {
        "description": printable("; ".join(lines)),
        "check_name": rule_id,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": printable(location.path), "lines": {"begin": location.line}},
    }


def _item_of(report: Report, cause: Cause) -> dict[str, object]:
    finding = cause.first
    location = lasting_location(report, finding)
    return _item(finding.rule, _SEVERITIES[finding.severity], lines_of(report, cause), location, cause.fingerprint)


def render(report: Report) -> str:
    return json_text([_item_of(report, cause) for cause in causes_of(report.findings)])


def render_error(error: ArtifactCheckError) -> str:
    """Report the error as an item, since an empty list would read as a clean build."""
    return json_text([_item(NO_VERDICT, "blocker", error.lines, Location(error.pinned_on), NO_VERDICT)])

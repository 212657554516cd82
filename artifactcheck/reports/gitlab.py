"""A GitLab Code Quality report."""

from collections.abc import Sequence

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Checked, NoVerdict, Report
from artifactcheck.reports._causes import NO_VERDICT, Cause, causes_of, lines_of
from artifactcheck.reports._escaping import json_text, printable
from artifactcheck.reports._locations import Location, lasting_location
from artifactcheck.reports._verdicts import fingerprint_suffix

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


def _item_of(report: Report, cause: Cause, suffix: str) -> dict[str, object]:
    finding, fingerprint = cause.first, cause.fingerprint + suffix
    location = lasting_location(report, finding)
    return _item(finding.rule, _SEVERITIES[finding.severity], lines_of(report, cause), location, fingerprint)


def _items_of(build: Checked, suffix: str) -> list[dict[str, object]]:
    if isinstance(build, NoVerdict):  # an empty list would read as a clean build
        return [_item(NO_VERDICT, "blocker", build.error.lines, Location(build.error.pinned_on), NO_VERDICT + suffix)]
    return [_item_of(build, cause, suffix) for cause in causes_of(build.findings)]


def render(report: Report) -> str:
    return render_all([report])


def render_all(builds: Sequence[Checked]) -> str:
    return json_text([item for build in builds for item in _items_of(build, fingerprint_suffix(build, builds))])


def render_error(error: ArtifactCheckError) -> str:
    return render_all([NoVerdict("", error)])

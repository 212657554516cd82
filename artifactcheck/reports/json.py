"""The report as versioned JSON, for programs. Fields are added, never removed or renamed."""

from collections.abc import Sequence

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.packages import Origin
from artifactcheck.model.report import Checked, Finding, NoVerdict, Report, UncheckedPlace
from artifactcheck.reports._escaping import json_text

SIGNATURE = r'\{\s*"version": 1,\s*"ok": '
VERSION = 1

_OF_A_FIXED_FINDING = ("rule", "severity", "subject", "message", "fingerprint")


def origin_fields(origin: Origin | None) -> dict[str, object] | None:
    return {"source": origin.source, "line": origin.line, "package": origin.package} if origin else None


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "subject": finding.subject,
        "message": finding.message,
        "help": finding.help,
        "path": finding.path,
        "line": finding.line,
        "column": finding.column,
        "fingerprint": finding.fingerprint,
        "origin": origin_fields(finding.origin),
        "new": finding.new,
    } | ({"observed": finding.observed._asdict()} if finding.observed else {})


def _unchecked(place: UncheckedPlace) -> dict[str, object]:
    return {"rule": place.rule, "reason": place.reason, "path": place.path, "line": place.line, "column": place.column}


def _report(report: Report) -> dict[str, object]:
    rules = [
        {
            "id": rule.id,
            "kind": rule.kind,
            "status": rule.status,
            "files": rule.files,
            "fires_on_control": rule.fires_on_control,
            "summary": rule.summary,
        }
        for rule in report.rules
    ]
    waived = [
        _finding(finding) | {"reason": reason, "until": until and until.isoformat()}
        for finding, reason, until in report.waived
    ]
    return {
        "version": VERSION,
        "ok": report.ok,
        "dist": report.dist,
        "dist_in_repository": report.dist_in_repository,
        "policy": report.policy,
        "rules_off": report.rules_off,
        "base": report.base,
        "mounts": report.mounts,
        "files": report.files,
        "partial": report.partial,
        "notes": report.notes,
        "unchecked": list(map(_unchecked, report.unchecked)),
        "pages": [{"path": page.path, "ok": page.ok} for page in report.pages],
        "waived": waived,
        "rules": rules,
        "findings": [_finding(finding) for finding in report.findings],
        "previous": report.previous and report.previous.name,
        "fixed": [{key: getattr(each, key) for key in _OF_A_FIXED_FINDING} for each in report.fixed],
    }


def _error(error: ArtifactCheckError) -> dict[str, object]:
    return {"version": VERSION, "ok": False, "error": str(error)}


def render(report: Report) -> str:
    return json_text(_report(report))


def render_all(builds: Sequence[Checked]) -> str:
    each = [_error(one.error) | {"dist": one.dist} if isinstance(one, NoVerdict) else _report(one) for one in builds]
    return json_text({"version": VERSION, "ok": all(build.ok for build in builds), "builds": each})


def render_error(error: ArtifactCheckError) -> str:
    return json_text(_error(error))

"""The report as versioned JSON, for programs. Fields are added, never removed or renamed."""

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.packages import Origin
from artifactcheck.model.report import Finding, Report, UncheckedPlace
from artifactcheck.reports._escaping import json_text

SIGNATURE = r'\{\s*"version": 1,\s*"ok": '
VERSION = 1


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
    } | ({"observed": finding.observed._asdict()} if finding.observed else {})


def _unchecked(place: UncheckedPlace) -> dict[str, object]:
    return {"rule": place.rule, "reason": place.reason, "path": place.path, "line": place.line, "column": place.column}


def render(report: Report) -> str:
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
    return json_text(
        {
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
        }
    )


def render_error(error: ArtifactCheckError) -> str:
    return json_text({"version": VERSION, "ok": False, "error": str(error)})

"""An in-toto Statement of what was checked, for `verify` and for tools that sign.

Receipts are stored: within a version, fields are added, never removed or renamed.
"""

from collections.abc import Sequence

from artifactcheck.model import VERSION
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.receipt import RECEIPT_TYPE, RECEIPT_VERSION, STATEMENT_TYPE, Sources
from artifactcheck.model.report import Checked, Report, past_findings
from artifactcheck.model.snapshot import Snapshot
from artifactcheck.reports._escaping import json_text
from artifactcheck.reports._verdicts import verdict_of

SIGNATURE = r'(?s)\{\s*"_type": .*"predicateType": "urn:artifactcheck:'
NEEDS_SNAPSHOT = True
NEEDS_DIGESTS = True


def _statement(subjects: list[object], verdict: str, fields: dict[str, object]) -> str:
    predicate = {"version": RECEIPT_VERSION, "tool": {"name": "artifactcheck", "version": VERSION}, "verdict": verdict}
    return json_text(
        {"_type": STATEMENT_TYPE, "subject": subjects, "predicateType": RECEIPT_TYPE, "predicate": predicate | fields}
    )


def _sources(sources: Sources) -> dict[str, object]:
    return {
        "patterns": [{"folder": folder, "pattern": pattern} for folder, pattern in sources.patterns],
        "left_out": sources.left_out,
        "times_compared": sources.times_compared,
        "files": sources.files,
    }


def _for_the_next_release(snapshot: Snapshot, report: Report) -> dict[str, object]:
    loading = snapshot.loading
    assert loading
    packages = snapshot.packages and [
        {"name": each.name, "bytes": each.bytes, "versions": each.versions, "license": each.license}
        for each in snapshot.packages.packages
    ]
    return {
        "loading": loading._asdict() | {"at_start": dict(loading.at_start)},
        "hosts": [{"host": row.host, "use": row.use} for row in snapshot.hosts],
        "packages": packages,
        "findings": [each._asdict() for each in past_findings(report.findings)],
    }


def render(report: Report) -> str:
    digests, metadata = report.digests, report.metadata
    assert digests and metadata
    # in-toto calls a folder's digest `dirHash`, but sigstore refuses a statement with any key but a SHA's.
    subject = {"name": report.dist, "digest": {"sha256": digests.snapshot.digest}}
    fields: dict[str, object] = {
        "made": f"{metadata.made:%Y-%m-%dT%H:%M:%SZ}",
        "app": metadata.app or None,
        "dist_in_repository": report.dist_in_repository,
        "commit": metadata.commit or None,
        "uncommitted_changes": metadata.has_changes,
        "options": metadata.options,
        "policy": {"name": report.policy, "path": digests.policy_path or None, "files": digests.policy_files},
        "rules": {rule.id: rule.status for rule in report.rules},
        "notes": report.notes,
        "sources": digests.sources and _sources(digests.sources),
        "files": digests.snapshot.digests,
    }
    return _statement([subject], verdict_of(report)[0], fields | _for_the_next_release(digests.snapshot, report))


def render_all(builds: Sequence[Checked]) -> str:
    raise ArtifactCheckError("a receipt is of one build; check each build in a run of its own")


def render_error(error: ArtifactCheckError) -> str:
    """Return a statement with no subject, so that there is nothing that a tool could sign."""
    return _statement([], "ERROR", {"error": str(error)})

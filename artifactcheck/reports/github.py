"""Annotations for GitHub Actions, as workflow commands."""

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Report
from artifactcheck.model.wording import clipped
from artifactcheck.reports._causes import Cause, causes_of, lines_of, verdict_of
from artifactcheck.reports._escaping import printable
from artifactcheck.reports._locations import lasting_location
from artifactcheck.reports._shortlist import shortlist

SIGNATURE = r"::(?:error|warning|notice) .*title=artifactcheck"
SHOWN_FOR_EACH_SEVERITY = 10
MAX_MESSAGE = 4096

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def _command(name: str, lines: list[str], **properties: object) -> str:
    listed = ",".join(f"{key}={printable(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items())
    message = clipped("\n".join(map(printable, lines)), MAX_MESSAGE)
    return f"::{name} {listed}::{message.translate(_IN_MESSAGE)}\n"


def _annotation(report: Report, cause: Cause) -> str:
    finding = cause.first
    path, line, column = lasting_location(report, finding)
    title = f"artifactcheck {finding.rule}"
    return _command(finding.severity, lines_of(report, cause), file=path, line=line, col=column, title=title)


def render(report: Report) -> str:
    causes = causes_of(report.findings)
    commands = []
    for severity in ("error", "warning"):
        chosen = shortlist([cause for cause in causes if cause.first.severity == severity], SHOWN_FOR_EACH_SEVERITY)
        commands += [_annotation(report, cause) for cause in chosen.shown]
        if chosen.left_out:
            commands.append(_command("notice", [chosen.overflow_note], title="artifactcheck"))
    if report.partial:
        commands.append(_command("notice", [": ".join(verdict_of(report))], title="artifactcheck"))
    return "".join(commands)


def render_error(error: ArtifactCheckError) -> str:
    return _command("error", error.lines, title="artifactcheck has no verdict")

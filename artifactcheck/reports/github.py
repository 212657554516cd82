"""Annotations for GitHub Actions, as workflow commands."""

from collections.abc import Sequence

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Checked, NoVerdict, Report
from artifactcheck.model.wording import clipped
from artifactcheck.reports._causes import Cause, causes_of, lines_of
from artifactcheck.reports._escaping import printable
from artifactcheck.reports._locations import lasting_location
from artifactcheck.reports._shortlist import shortlist
from artifactcheck.reports._verdicts import verdict_of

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
    return render_all([report])


def render_all(builds: Sequence[Checked]) -> str:
    """Return the annotations. GitHub's limit is for a whole step, so the builds share it."""
    reports = [build for build in builds if isinstance(build, Report)]
    commands = [render_error(build.error) for build in builds if isinstance(build, NoVerdict)]
    for severity in ("error", "warning"):
        found = [
            (each, [one for one in causes_of(each.findings) if one.first.severity == severity]) for each in reports
        ]
        found = sorted((each for each in found if each[1]), key=lambda each: len(each[1]))
        room = SHOWN_FOR_EACH_SEVERITY
        for done, (report, causes) in enumerate(found):
            chosen = shortlist(causes, room // (len(found) - done))
            room -= len(chosen.shown)
            commands += [_annotation(report, cause) for cause in chosen.shown]
            if chosen.left_out:
                where = [f"in: {report.dist}"] if len(builds) > 1 else []
                commands.append(_command("notice", [chosen.overflow_note, *where], title="artifactcheck"))
    partial = (report for report in reports if report.partial)
    commands += (_command("notice", [": ".join(verdict_of(report))], title="artifactcheck") for report in partial)
    return "".join(commands)


def render_error(error: ArtifactCheckError) -> str:
    return _command("error", error.lines, title="artifactcheck has no verdict")

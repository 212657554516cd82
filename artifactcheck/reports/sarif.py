"""SARIF 2.1.0, within what GitHub code scanning accepts. It ignores suppressions, so waived findings are left out."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from urllib.parse import quote

from artifactcheck.model import VERSION
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Checked, NoVerdict, Report
from artifactcheck.model.wording import clipped
from artifactcheck.reports._causes import NO_VERDICT, Cause, causes_of, lines_of
from artifactcheck.reports._escaping import json_text, printable
from artifactcheck.reports._locations import Location, built_location, lasting_location
from artifactcheck.reports._shortlist import shortlist
from artifactcheck.reports._verdicts import fingerprint_suffix, verdict_of

SIGNATURE = r'(?s)\{\s*"\$schema": .*"driver": \{\s*"name": "artifactcheck"'
SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
MAX_RESULTS = 5000
MAX_RELATED = 10
MAX_DESCRIPTION = 1024

Json = dict[str, object]


def _message(*lines: str) -> Json:
    """Return a SARIF message, escaping `{0}`, which would be a placeholder, and `[text](target)`, a link."""
    text = "\n".join(map(printable, lines))
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _description(text: str) -> Json:
    width = MAX_DESCRIPTION
    while len(str(_message(clipped(text, width))["text"])) > MAX_DESCRIPTION:
        width //= 2
    return _message(clipped(text, width))


def _rule(rule_id: str, description: str, advice: str) -> Json:
    return {
        "id": rule_id,
        "shortDescription": _description(description),
        "fullDescription": _description(description),
        "help": _message(advice),
    }


def _uri(path: str) -> str:
    encoded = path.encode(errors="backslashreplace")
    if PureWindowsPath(path).root:
        return "file:///" + quote(encoded.lstrip(b"/"), safe="/:")
    return quote(encoded)


def _location(location: Location) -> Json:
    path, line, column = location
    region = {"startLine": line, "startColumn": column, "endLine": line, "endColumn": column + 1}
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(path)}, "region": region}}


def _result(rule_id: str, level: str, lines: list[str], location: Location, fingerprint: str) -> Json:
    return {
        "ruleId": rule_id,
        "level": level,
        "message": _message(*lines),
        "locations": [_location(location)],
        # GitHub's own hash would be the same for all findings on one minified line.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }


def _result_of(report: Report, cause: Cause, suffix: str) -> Json:
    finding = cause.first
    related = []
    for number, each in enumerate([finding, *cause.others][:MAX_RELATED], 1):
        if built := built_location(report, each):
            related.append(_location(built) | {"id": number, "message": _message("in the build")})
    location = lasting_location(report, finding)
    result = _result(finding.rule, finding.severity, lines_of(report, cause), location, cause.fingerprint + suffix)
    return result | {"relatedLocations": related}


def render(report: Report) -> str:
    return render_all([report])


def render_all(builds: Sequence[Checked]) -> str:
    """Return one run for all builds: code scanning refuses several runs of one tool in one upload."""
    rules: dict[str, Json] = {}
    results: list[Json] = []
    notes: list[tuple[str, str]] = []
    for build in builds:
        suffix, prefix = fingerprint_suffix(build, builds), f"{build.dist}: " * (len(builds) > 1)
        if isinstance(build, NoVerdict):  # it is a result too, since many readers only count results
            advice, lines = "Fix what the message names, then check again.", build.error.lines
            rules[NO_VERDICT] = _rule(NO_VERDICT, "The build could not be checked", advice)
            results.append(_result(NO_VERDICT, "error", lines, Location(build.error.pinned_on), NO_VERDICT + suffix))
            notes += (("error", prefix + line) for line in lines if line)
            continue
        for rule in build.rules:
            advice = rule.help or f"Run `artifactcheck explain {rule.kind}`."
            rules.setdefault(rule.id, _rule(rule.id, rule.description or rule.id, advice))
        causes = shortlist(causes_of(build.findings), MAX_RESULTS // len(builds))
        results += (_result_of(build, cause, suffix) for cause in causes.shown)
        lines = [": ".join(verdict_of(build)), causes.overflow_note, *build.notes]
        notes += (("note", prefix + line) for line in lines if line)
    invocation = {
        "executionSuccessful": not any(isinstance(build, NoVerdict) for build in builds),
        "toolExecutionNotifications": [{"level": level, "message": _message(note)} for level, note in notes],
    }
    run = {
        "tool": {"driver": {"name": "artifactcheck", "version": VERSION, "rules": list(rules.values())}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json_text({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def render_error(error: ArtifactCheckError) -> str:
    return render_all([NoVerdict("", error)])

"""Waivers for today's findings, which survive a rebuild and hide no other file."""

from collections import defaultdict
from collections.abc import Iterator

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.globs import escaped
from artifactcheck.findings.waivers import file_behind
from artifactcheck.model.hashes import HASH, is_hashed, is_nameless, unhashed, unhashed_by_shape
from artifactcheck.model.report import Finding, package_subject

_SOURCE_MAPS = "source-maps"


def waivers_for(findings: list[Finding], build_files: BuildFiles) -> Iterator[dict[str, object]]:
    """Yield the table of each waiver that covers the findings, without its `reason`."""
    hashed_folders = {path.rpartition("/")[0] for path in build_files.sizes if is_hashed(path)}

    def lasting(path: str) -> str:
        """In a folder of hashed files, take a name's last eight characters for a hash, even if they form a word."""
        return unhashed_by_shape(path) if path.rpartition("/")[0] in hashed_folders else path

    def subject_of(finding: Finding) -> str:
        if finding.rule == _SOURCE_MAPS and finding.subject.endswith(".map"):
            return "*.map"  # each chunk has a map, and chunks come and go
        if finding.rule == _SOURCE_MAPS and finding.group == "inline":
            return "*"
        if package := package_subject(finding):
            return package
        return lasting(finding.subject) if file_behind(finding) else finding.subject

    grouped: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        grouped[finding.rule, subject_of(finding)].append(finding)
    if (_SOURCE_MAPS, "*") in grouped:
        grouped.pop((_SOURCE_MAPS, "*.map"), None)
    for (rule, subject), alike in grouped.items():
        waiver: dict[str, object] = {"rule": rule, "subject": subject}
        files = set(map(file_behind, alike)) - {""}
        if files and HASH in subject and not subject.endswith(".map"):
            waiver["at-most"] = len(files)
            referrers = {each.path for each in alike if each.path and each.cause and each.path.isprintable()}
            if referrers and is_nameless(subject):
                waiver["files"] = sorted({_referrer_pattern(lasting(unhashed(referrer))) for referrer in referrers})
        yield waiver


def _referrer_pattern(referrer: str) -> str:
    """Return a `files` pattern for the referrer, with `*` for a chunk number as in `482.[hash].js`, which changes."""
    folder, slash, name = escaped(referrer).rpartition("/")
    if name[0].isdigit() and is_nameless(name):
        name = "*" + name.lstrip("0123456789")
    return folder + slash + name

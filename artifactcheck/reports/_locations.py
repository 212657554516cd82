"""Where a code host should pin a finding. Paths start at the repository's root."""

import posixpath
from pathlib import PureWindowsPath
from typing import NamedTuple

from artifactcheck.model.report import Finding, Report


class Location(NamedTuple):
    path: str
    line: int = 1
    column: int = 1


def _is_relative(path: str) -> bool:
    # The Windows flavour knows both kinds of root: `/` and `C:/`.
    return not PureWindowsPath(path).root


def _in_repository(path: str) -> bool:
    return _is_relative(path) and path.split("/")[0] != ".."


def _from_dist(report: Report, path: str) -> str:
    return posixpath.normpath(posixpath.join(report.dist_in_repository, path))


def built_location(report: Report, finding: Finding) -> Location | None:
    """Return the finding's place in the built file, if it has one."""
    if finding.path is None:
        return None
    if report.is_archive:  # its members are no files that a code host could show
        return Location(report.dist_in_repository)
    return Location(_from_dist(report, finding.path), finding.line or 1, finding.column or 1)


def lasting_location(report: Report, finding: Finding) -> Location:
    """Return the mapped source, else the rule in the policy: built files are seldom committed, and get renamed."""
    if (origin := finding.origin) and origin.path_from_dist and _is_relative(origin.path_from_dist):
        source = _from_dist(report, origin.path_from_dist)
        if _in_repository(source) and not origin.package and "node_modules" not in source.split("/"):
            return Location(source, origin.line or 1)
    defined_at = next(rule.defined_at for rule in report.rules if rule.id == finding.rule)
    if defined_at and _in_repository(defined_at.path):
        return Location(defined_at.path, defined_at.line)
    entry_page = "" if report.is_archive else report.entry
    return built_location(report, finding) or Location(_from_dist(report, entry_page))

"""What the formats share when one run checks several builds."""

import hashlib
from collections.abc import Sequence

from artifactcheck.model.report import Checked, NoVerdict
from artifactcheck.model.wording import counted, some_of
from artifactcheck.reports._causes import verdict_of

_WORST_FIRST = {
    "NO VERDICT": "could not be checked",
    "FAILED": "failed",
    "PARTIAL": "passed a partial run",
    "OK": "passed",
}


def verdict_of_build(build: Checked) -> tuple[str, str]:
    return ("NO VERDICT", build.error.lines[0]) if isinstance(build, NoVerdict) else verdict_of(build, names_app=False)


def verdict_of_run(builds: Sequence[Checked]) -> tuple[str, str]:
    """Return the worst verdict, and how many builds have each. Those that did not pass are named."""
    names = {word: [each.dist for each in builds if verdict_of_build(each)[0] == word] for word in _WORST_FIRST}
    parts = [
        f"{counted(len(dists), 'build')} {_WORST_FIRST[word]}" + (f" ({some_of(dists)})" if word != "OK" else "")
        for word, dists in names.items()
        if dists
    ]
    return next(word for word, dists in names.items() if dists), ", ".join(parts)


def fingerprint_suffix(build: Checked, builds: Sequence[Checked]) -> str:
    """Return what keeps one fault in two apps apart, since code hosts merge equal fingerprints."""
    name = build.dist if isinstance(build, NoVerdict) else build.dist_in_repository
    return f"-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}" if len(builds) > 1 else ""

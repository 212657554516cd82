"""Whether a source file has changed since the build."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import LITTER
from artifactcheck.files.globs import Patterns
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.policy.faults import name_of
from artifactcheck.policy.tables import Policy, Source
from artifactcheck.project.builds import build_advice

_SLACK_SECONDS = 2  # a clone writes src/ just after dist/
_FIRST_NAME_WITH_A_WILDCARD = lazy_regex(r"[^/]*[*?\[{]")
_NEVER_SOURCES = ("node_modules", ".git")


class _Search(NamedTuple):
    start: Path  # the pattern's fixed head, which may lead out of the policy's folder
    wanted: Patterns  # from there
    is_shallow: bool  # such as ./*.js, which needs no deep walk


def _search_for(source: Source) -> _Search:
    pattern = source.pattern.lstrip("!").lstrip("/")
    head = _FIRST_NAME_WITH_A_WILDCARD.split(pattern, maxsplit=1)[0]
    start, tail = Path(os.path.abspath(source.folder / head)), pattern[len(head) :]
    wanted = Patterns([f"/{tail}" if head and tail else tail or "*"])
    return _Search(start, wanted, bool(head and tail and "/" not in tail))


def would_match(source: Source, file: Path) -> bool:
    """True if the pattern matches the file, which need not exist yet."""
    (start, wanted, _), path = _search_for(source), Path(os.path.abspath(file))
    return path == start or (path.is_relative_to(start) and bool(wanted.match(path.relative_to(start).as_posix())))


def source_files(source: Source, dist: Path) -> Iterator[Path]:
    """Yield each file that the pattern matches outside the build, following links."""
    start, wanted, is_shallow = _search_for(source)
    if os.path.isfile(start):
        yield start
    real_dist, linked = os.path.realpath(dist), set[str]()
    for folder, children, names in os.walk(start, followlinks=True):
        inside = Path(folder).relative_to(start)
        if is_shallow and not inside.parts:
            children[:] = filter(wanted.match, children)
        children[:] = [name for name in sorted(children) if _is_to_walk(Path(folder, name), real_dist, linked)]
        paths = (inside / name for name in names if name not in LITTER)
        yield from (start / path for path in paths if wanted.match(path.as_posix()) and (start / path).exists())


def _is_to_walk(folder: Path, dist: str, linked: set[str]) -> bool:
    """True if the walk should enter the folder. Each link's target is walked once, which also ends a loop."""
    real = os.path.realpath(folder)
    if folder.name in _NEVER_SOURCES or real == dist:
        return False
    if not folder.is_symlink():
        return True
    is_new = real not in linked and not Path(os.path.realpath(folder.parent)).is_relative_to(real)
    linked.add(real)
    return is_new


class ListedSources(NamedTuple):
    files: set[Path]
    unmatched: list[Source]


def listed_sources(sources: Iterable[Source], dist: Path) -> ListedSources:
    files: set[Path] = set()
    unmatched = []
    for source in sources:
        matched = set(source_files(source, Path(os.path.abspath(dist))))
        if source.pattern.startswith("!"):
            files -= matched
        elif matched:
            files |= matched
        else:
            unmatched.append(source)
    return ListedSources(files, unmatched)


def freshness_notes(files: BuildFiles, policy: Policy, allow_stale: bool) -> Iterator[str]:
    if files.is_archive:
        yield "freshness was not checked: the build is an archive, so file times were not compared"
    elif allow_stale:
        yield "freshness was not checked: --allow-stale was given"
    elif not policy.sources:
        yield "freshness was not checked: the policy has no build.sources"


def require_fresh(build_files: BuildFiles, policy: Policy) -> None:
    """Raise if a source file is newer than every file of the build."""
    if build_files.is_archive:  # archivers round file times, shift them by a time zone, or set them all to one date
        return
    files, unmatched = listed_sources(policy.sources, build_files.root)
    if unmatched:
        message = f"`{unmatched[0].pattern}` in build.sources matches no file in {name_of(unmatched[0].folder)}"
        raise ArtifactCheckError(message, "Correct it, or pass --allow-stale where the sources are absent.")
    changed, newest = max(((path.stat().st_mtime, path) for path in files), default=(0, Path()))
    if changed > build_files.newest + _SLACK_SECONDS:
        raise ArtifactCheckError(
            f"the build {build_files.root.as_posix()} is stale: {name_of(newest)} is newer than every file in it",
            build_advice(policy),
            "To check it as it is, pass --allow-stale.",
        )

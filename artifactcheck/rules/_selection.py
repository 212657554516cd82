"""Reports a rule's `files` patterns that select nothing in the build."""

from collections.abc import Collection, Iterable, Iterator

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.glob_variants import with_slashes
from artifactcheck.files.globs import unmatched
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import AnyRule, Note, Problem
from artifactcheck.rules._policy_warnings import about_paths

_ONLY_A_TYPE = lazy_regex(r"(?:\*\*/)?[^/\\]*\*[^/\\]*")  # *.mjs and .env*, which a healthy build may lack
TEXT_FILES = "@text"
NO_PAGES = Problem(
    "no pages",
    "the rule checked nothing: the build has no page",
    "check the folder that holds the pages, or set `optional = true`",
    waivable=False,
)
NO_MAPS = Problem(
    "no source maps",
    "the rule checked nothing: packages are read from source maps, and the build has none",
    "build with source maps; if they are moved out of the build, name their folder in `build.maps`",
    waivable=False,
)


def _past_the_builds_name(pattern: str, name: str, folders: Iterable[str]) -> str:
    """Return `*.map` for `dist/*.map`, which looks right and matches nothing, and "" for a sound pattern."""
    above, _, inside = f"/{with_slashes(pattern)}".partition(f"/{name}/")
    if not name or not inside or "*" in above or any(f"/{name}/" in f"/{folder}/" for folder in folders):
        return ""
    return inside


def _misplaced(pattern: str, inside: str) -> Problem:
    message = f"`{pattern}` can match nothing: patterns are relative to the build"
    return Problem(pattern, message, f"write `/{inside}`", waivable=False)


def builds_name_problem(pattern: str, files: BuildFiles) -> Problem | None:
    """Return a problem if the pattern names the build's folder before any wildcard, as in `dist/*.map`."""
    inside = _past_the_builds_name(pattern, files.folder.absolute().name, files.folders)
    return _misplaced(pattern, inside) if inside and not pattern.startswith("!") else None


def _builds_path_problem(entry: str, files: BuildFiles) -> Problem | None:
    """Return a problem if it starts with the build's own path. `vendor/dist/*.js` may name a folder that is gone."""
    root = files.root.absolute()
    path = with_slashes(entry).removeprefix("./").lstrip("/")
    inside = _past_the_builds_name(path + "**" if path.endswith("/") else path, root.name, files.folders)
    above = f"/{path}".partition(f"/{root.name}/")[0].replace("/..", "")
    return _misplaced(entry, inside) if inside and root.parent.as_posix().endswith(above) else None


def selection_diagnostics(rule: AnyRule, selected: Collection[str], files: BuildFiles) -> Iterator[Problem | Note]:
    usual = type(rule).model_fields["files"].default
    own = [entry for entry in rule.files if entry not in usual and not entry.startswith("!")]
    problems = {entry: problem for entry in own if (problem := _builds_path_problem(entry, files))}
    yield from problems.values()
    if not selected and not rule.optional and not problems:
        patterns = ", ".join(rule.files) or "an empty `files`"
        message = f"the rule checked nothing: no file that it reads matches {patterns}"
        advice = "correct `files`, which is relative to the build, or set `optional = true`"
        yield Problem("no files", message, advice, waivable=False)
    yield from map(Note, about_paths(own))
    places = [entry for entry in own if entry not in problems and _names_a_place(entry, rule)]
    if selected and places:
        for number in unmatched(places, with_served_names(selected, files)):
            yield Note(f"`{places[number]}` in `files` selects no file")


def _names_a_place(entry: str, rule: AnyRule) -> bool:
    is_every_text_file = rule.kind == "text" and entry == TEXT_FILES
    return not is_every_text_file and not _ONLY_A_TYPE.fullmatch(entry)


def with_served_names(paths: Collection[str], files: BuildFiles) -> list[str]:
    """Return the paths, plus `a.js` for each `a.js.gz` that ships alone."""
    return [*paths, *(files.compressed_only[path] for path in paths if path in files.compressed_only)]

"""Where a check's report goes besides standard output: `--output` files and GitHub Actions."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from artifactcheck.cli.streams import is_stream, write, write_file
from artifactcheck.model.built_in import FOLDER
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.policy.discovery import named_paths
from artifactcheck.project.git import file_to_pin_on
from artifactcheck.reports import Format, format_named, format_names

_HEAD = 20_000  # characters in which a report shows its format
# Not --control and --previous: their values are builds too, and no report may land in one.
_OPTIONS_WITH_A_VALUE = (
    "--base",
    "--mount",
    "--maps",
    "--screenshots",
    "--live",
    "--header",
    "--select",
    "--format",
    "--output",
    "--jobs",
    "-j",
    "--policy",
    "-p",
)


def _holds_a_report(path: Path) -> bool:
    """True if the file is empty, or is an earlier run's report. No other file is ever replaced."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            head = file.read(_HEAD)
    except OSError:
        return False
    return not head.strip() or any(re.match(format_named(name).SIGNATURE, head) for name in format_names())


def _step_summary() -> str | None:
    return os.environ.get("GITHUB_STEP_SUMMARY") if os.environ.get("GITHUB_ACTIONS") == "true" else None


class Outputs:
    """The `--output` files of one run. Each gets the report or the error, so that none keeps an old verdict."""

    def __init__(self, stdout_format: str) -> None:
        self._stdout_format = stdout_format.lower()
        self._files: dict[Path, Format] = {}
        self._policies: list[Path] = []

    def add(self, requests: list[str]) -> None:
        """Add each valid `FORMAT=FILE`, then raise for the others, so that the valid files still get the error."""
        faults = []
        for request in requests:
            name, _, file = request.partition("=")
            try:
                if not file:
                    raise ArtifactCheckError(f"write FORMAT=FILE, as in json=report.json, not `{request}`")
                if file == "-":
                    raise ArtifactCheckError(f"for standard output, write --format {name}")
                if Path(file) in self._files:
                    raise ArtifactCheckError(f"{file} is named twice")
                self._files[Path(file)] = format_named(name)
            except ArtifactCheckError as error:
                faults.append(f"--output: {error}")
        if faults:
            raise ArtifactCheckError(*faults)

    def add_leniently(self, words: list[str]) -> None:
        """Add the report files that a faulty command line names, such as a `json=old.json` with no `--output`."""
        for before, word in pairwise(["", *words]):
            name, _, file = word.partition("=")
            is_asked = before == "--output" or (
                name.lower() in format_names() and os.path.isfile(file) and _holds_a_report(Path(file))
            )
            if is_asked and Path(file) not in self._files:
                with suppress(ArtifactCheckError):
                    self.add([word])

    def refuse_unsafe(self, builds: Iterable[str | Path | None], policies: Iterable[Path]) -> None:
        """Drop each output that would land in a build, or overwrite a policy or another file, and then raise."""
        self._policies += policies
        roots = [os.path.realpath(build) for build in builds if build]
        faults = []
        for path in list(self._files):
            real = Path(os.path.realpath(path))
            if str(real) in roots and os.path.isfile(path):
                faults.append(f"--output: {path.as_posix()} is an input of this run; name another file")
            elif any(map(real.is_relative_to, roots)) and not is_stream(path):
                faults.append(f"--output: {path.as_posix()} lies inside the build, and would ship with it")
            elif real.suffix.lower() == ".toml":
                faults.append(f"--output: {path.as_posix()} would take the place of a policy")
            elif not is_stream(path) and os.path.isfile(path) and not _holds_a_report(path):
                faults.append(
                    f"--output: {path.as_posix()} is no earlier report; name another file, or delete this one"
                )
            else:
                continue
            del self._files[path]
        if faults:
            raise ArtifactCheckError(*faults)

    def mark_unfinished(self) -> None:
        """Overwrite earlier reports with an error, so that a run which is killed leaves no old verdict."""
        error = self.pinned(ArtifactCheckError("the run did not finish"))
        for path, form in self._files.items():
            if os.path.isfile(path) and not is_stream(path):
                write_file(path, form.render_error(error))

    def pinned(self, error: ArtifactCheckError) -> ArtifactCheckError:
        """Give the error a file that a code host can show it on."""
        if self._files:
            error.pinned_on = file_to_pin_on(path for path in self._policies if path.parent != FOLDER)
        return error

    def _any_sets(self, flag: str) -> bool:
        formats = (*self._files.values(), format_named(self._stdout_format))
        return any(getattr(each, flag, False) for each in formats)

    def need_snapshot(self, has_previous: bool) -> bool:
        shows_changes = self._any_sets("SHOWS_CHANGES") or bool(_step_summary())
        return self._any_sets("NEEDS_SNAPSHOT") or (has_previous and shows_changes)

    @property
    def need_digests(self) -> bool:
        return self._any_sets("NEEDS_DIGESTS")

    @property
    def files(self) -> list[Path]:
        return [path for path in self._files if not is_stream(path)]

    def send(self, render: Callable[[Format], str]) -> None:
        faults = []
        for path, form in self._files.items():
            try:
                write_file(path, render(form))
            except ArtifactCheckError as error:
                faults += error.lines
        if faults:
            raise ArtifactCheckError(*faults)

    def send_to_github(self, render: Callable[[Format], str]) -> None:
        """Write annotations and the step summary in GitHub Actions. They take stderr if a program reads stdout."""
        if os.environ.get("GITHUB_ACTIONS") != "true":
            return
        # Nobody asked for these, so a failure to write them does not change the verdict.
        with suppress(OSError):
            if self._stdout_format != "github":
                write(sys.stdout if self._stdout_format == "text" else sys.stderr, render(format_named("github")))
        with suppress(OSError):
            if summary := _step_summary():
                with open(summary, "a", encoding="utf-8", errors="backslashreplace") as stream:
                    stream.write(render(format_named("markdown")) + "\n")

    def send_error(self, error: ArtifactCheckError) -> None:
        with suppress(ArtifactCheckError):
            self.send(lambda form: form.render_error(self.pinned(error)))
        self.send_to_github(lambda form: form.render_error(error))


def take_outputs(outputs: Outputs, arguments: list[str], requests: list[str]) -> None:
    """Add the output files that the command line names. `requests` are `--output`'s values, if it could be parsed."""
    words = [each for word in arguments for each in (word.split("=", 1) if word.startswith("--") else [word])]
    if not requests and not any("=" in word for word in words):
        return
    builds = [word for before, word in pairwise(["", *words]) if _may_name_a_build(word, before)]
    try:
        outputs.add(requests)
    finally:
        outputs.add_leniently(words)
        named = [named_paths(dist, _policy_among(words)) for dist in (*builds, None)]
        outputs.refuse_unsafe([*builds, *(each for _, dists in named for each in dists)], named[0][0])


def _policy_among(words: list[str]) -> str | None:
    if joined := next((word[2:] for word in words if word.startswith("-p") and len(word) > 2), None):
        return joined
    return next((word for before, word in reversed(list(pairwise(words))) if before in ("-p", "--policy")), None)


def _may_name_a_build(word: str, before: str) -> bool:
    if before in _OPTIONS_WITH_A_VALUE or word.startswith("-") or "=" in word:
        return False
    # After a mistyped option, `/` is its value rather than a build that holds everything.
    return not (before.startswith("-") and Path(os.path.abspath(word)) in Path.cwd().parents)

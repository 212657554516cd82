"""Where a check's report goes besides standard output: `--output` files and GitHub Actions."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from artifactcheck.cli.streams import write
from artifactcheck.formats import Format, format_named
from artifactcheck.model.errors import ArtifactCheckError


def replace_file(path: Path, content: str) -> None:
    """A reader sees the old file or the new one, never a half."""
    data = content.encode(errors="backslashreplace")
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(target)
    except OSError as error:
        raise ArtifactCheckError(f"{path.as_posix()} cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


class Outputs:
    def __init__(self, stdout_format: str) -> None:
        self._stdout_format = stdout_format.lower()
        self._files: dict[Path, Format] = {}

    def add(self, requests: list[str]) -> None:
        """Takes every sound `FORMAT=FILE` before it refuses one, so that those files still hear of it."""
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

    def keep_out_of(self, *builds: str | Path | None) -> None:
        roots = [os.path.realpath(build) for build in builds if build]
        inside = [path for path in self._files if any(map(Path(os.path.realpath(path)).is_relative_to, roots))]
        for path in inside:
            del self._files[path]
        if inside:
            raise ArtifactCheckError(f"--output: {inside[0].as_posix()} lies inside the build, and would ship with it")

    @property
    def need_inventory(self) -> bool:
        formats = (*self._files.values(), format_named(self._stdout_format))
        return any(getattr(each, "NEEDS_INVENTORY", False) for each in formats)

    def send(self, render: Callable[[Format], str]) -> None:
        faults = []
        for path, form in self._files.items():
            try:
                replace_file(path, render(form))
            except ArtifactCheckError as error:
                faults += error.lines
        if faults:
            raise ArtifactCheckError(*faults)

    def send_to_github(self, render: Callable[[Format], str]) -> None:
        """The runner reads both streams, so annotations take stderr when a program is reading stdout."""
        if os.environ.get("GITHUB_ACTIONS") != "true":
            return
        # Nobody asked for these, so a failure to write them does not change the verdict.
        with suppress(OSError):
            if self._stdout_format != "github":
                write(sys.stdout if self._stdout_format == "text" else sys.stderr, render(format_named("github")))
        with suppress(OSError):
            if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
                with open(summary, "a", encoding="utf-8", errors="backslashreplace") as stream:
                    stream.write(render(format_named("markdown")) + "\n")

    def send_error(self, error: ArtifactCheckError) -> None:
        with suppress(ArtifactCheckError):
            self.send(lambda form: form.render_error(error))
        self.send_to_github(lambda form: form.render_error(error))

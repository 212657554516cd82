"""Standard output and error, and how a command ends."""

import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import typer

from artifactcheck.cli import CLOSED_PIPE, INTERRUPTED, NO_VERDICT, silence
from artifactcheck.files.archives import unpacked_archives
from artifactcheck.findings.redaction import Redactor
from artifactcheck.model import Progress
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.wording import counted
from artifactcheck.reports import format_named, text


def write(stream: TextIO, content: str) -> None:
    """Write UTF-8 on every platform, whatever the locale."""
    try:
        stream.buffer.write(content.encode(errors="backslashreplace"))
        stream.buffer.flush()
    except OSError:
        silence(stream)
        raise


def finish(content: str, status: int = 0) -> None:
    """Print the result and exit. A closed pipe never gives exit 0."""
    try:
        write(sys.stdout, content)
    except OSError as error:
        if not isinstance(error, BrokenPipeError) and status != NO_VERDICT:
            raise ArtifactCheckError(f"the report cannot be printed: {error.strerror}") from None
        status = status or CLOSED_PIPE
    raise typer.Exit(status)


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


@contextmanager
def progress_line() -> Iterator[Progress | None]:
    """Yield a callback that counts on stderr once a run has taken a second, or None if that is no terminal."""
    due, width = time.monotonic() + 1, 0

    def show(done: int, total: int, noun: str) -> None:
        nonlocal due, width
        if time.monotonic() >= due:
            line = f"checking: {done:,} of {counted(total, noun)}".ljust(width)
            due, width = time.monotonic() + 0.1, len(line)
            with suppress(OSError):
                write(sys.stderr, f"\r{line}")

    try:
        yield show if sys.stderr.isatty() else None
    finally:
        if width:
            with suppress(OSError):
                write(sys.stderr, f"\r{' ' * width}\r")


@contextmanager
def ending_cleanly(form: str = "text", tell: Callable[[ArtifactCheckError], None] | None = None) -> Iterator[None]:
    """Turn any exception inside into a message and exit 2. `tell` passes the error on to other outputs."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as `nohup` leaves it
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        with unpacked_archives():
            yield
    except typer.Exit:
        raise
    except KeyboardInterrupt:
        if tell:
            tell(ArtifactCheckError("the run was interrupted"))
        raise typer.Exit(INTERRUPTED) from None
    except Exception as cause:
        error = cause if isinstance(cause, ArtifactCheckError) else _unexpected(cause)
        error.args = tuple(Redactor().throughout(error.lines))
        with suppress(OSError):
            write(sys.stderr, text.render_error(error))
        if tell:
            tell(error)
        finish(format_named("json").render_error(error) if form.lower() == "json" else "", NO_VERDICT)


def _unexpected(cause: Exception) -> ArtifactCheckError:
    if isinstance(cause, OSError):
        return ArtifactCheckError(f"{cause.filename or 'the system'}: {cause.strerror}")
    return ArtifactCheckError(f"internal error: {cause!r}", "This is a bug. `artifactcheck.check()` shows where it is.")


def is_stream(path: Path) -> bool:
    """True for a path such as /dev/stdout or a named pipe, which is appended to and never replaced."""
    names_a_descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return names_a_descriptor or (os.path.exists(path) and not os.path.isfile(path))


def write_file(path: Path, content: str) -> None:
    try:
        if is_stream(path):
            _append(path, content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise ArtifactCheckError(f"{path.as_posix()} cannot be written: {error.strerror}") from None


def _append(path: Path, content: str) -> None:
    """Append to a stream, through our own stdout or stderr if it is one: reopened, it would have its own position."""
    for stream in (sys.stdout, sys.stderr):
        if os.path.samestat(os.stat(path), os.fstat(stream.fileno())):
            write(stream, content)
            return
    with open(path, "a", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.write(content)


def _replace(target: Path, content: str) -> None:
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode(errors="backslashreplace"))
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()

"""The command line: commands, streams and exit codes."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from typing import TextIO

BROKEN_POLICY, NO_VERDICT, INTERRUPTED, CLOSED_PIPE = 1, 2, 130, 141
BESIDES_CHECK = ("init", "hosts", "diff", "packages", "why", "verify", "explain")  # the functions of `commands.py`


def silence(stream: TextIO) -> None:
    """Point a failed stream at the null device. Python would flush it again at exit, and change the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _fill_closed_streams() -> None:
    """Open the null device for each closed standard stream, so that no later file takes its descriptor."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))


def main() -> None:
    gc.disable()  # importing makes little garbage, and looking for it would take a fifth of a small run
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # or it searches every installed package
    _fill_closed_streams()
    try:
        from artifactcheck.cli.app import run

        gc.freeze()
        gc.set_threshold(100_000)
        gc.enable()
        run(sys.argv[1:])
    except KeyboardInterrupt:  # before a command has taken over
        sys.exit(INTERRUPTED)
    except OSError:  # help, the version or a usage error could not be printed
        silence(sys.stdout)
        silence(sys.stderr)
        sys.exit(NO_VERDICT)


def as_whole_process() -> None:
    """Run `main`, then exit without Python freeing each object in turn. For a process that does nothing else."""
    status: object = None

    @atexit.register  # the first to be registered runs last, after all real clean-up
    def end_at_once() -> None:
        with suppress(OSError):  # Python then reports it
            sys.stdout.flush()
            sys.stderr.flush()
            if isinstance(status, int):
                os._exit(status)

    try:
        main()
    except SystemExit as ending:
        status = ending.code
        raise

"""The command line: commands, streams and exit codes."""

import atexit
import gc
import sys

BROKEN_POLICY, NO_VERDICT, INTERRUPTED, CLOSED_PIPE = 1, 2, 130, 141


def main() -> None:
    # Starting and ending make little garbage, and looking for it would take a fifth of a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        from artifactcheck.cli.app import run

        run(sys.argv[1:])
    except KeyboardInterrupt:  # before a command has taken over
        sys.exit(INTERRUPTED)

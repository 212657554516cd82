"""The line that counts a browser's pages on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from artifactcheck.cli.streams import write
from artifactcheck.policy.options import Progress

_WIDTH = 40  # covers the count of files before it


@contextmanager
def page_progress(is_wanted: bool) -> Iterator[Progress | None]:
    """Yield a callback that counts pages on stderr, or None if that is no terminal."""

    def show(line: str) -> None:
        with suppress(OSError):
            write(sys.stderr, f"\r{line:{_WIDTH}}\r")

    if not is_wanted or not sys.stderr.isatty():
        yield None
        return
    try:
        yield lambda done, known: show(f"opening: {done:,} of {known:,} pages")
    finally:
        show("")

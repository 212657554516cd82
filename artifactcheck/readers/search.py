"""RE2 over bytes: the fast, linear first pass that tells the readers where to look."""

from collections.abc import Iterator

import re2

Span = tuple[int, int]


def literal(text: str) -> str:
    """A pattern that matches just `text`."""
    return str(re2.escape(text))


class Search:
    def __init__(self, pattern: str) -> None:
        options = re2.Options()
        options.log_errors = False
        options.never_capture = True
        options.max_mem = 64 << 20
        try:
            self._regex = re2.compile(pattern.encode(), options)
        except re2.error as error:
            raise ValueError(error.args[0].decode(errors="replace")) from None

    def occurs_in(self, text: bytes) -> bool:
        return self._regex.search(text) is not None

    def spans(self, text: bytes) -> Iterator[Span]:
        for found in self._regex.finditer(text):
            start, end = found.span()
            if end > start:
                yield start, end

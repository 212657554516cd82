"""Helpers for `re`. Patterns are compiled lazily: a run uses few, and compiling all takes a tenth of a small run."""

import re
from itertools import pairwise
from typing import Any, AnyStr, cast


class _Deferred:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Compile the pattern, and store the method on the instance so that later calls skip this."""
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def lazy_regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return a pattern that is compiled at first use. Call its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _Deferred(pattern, flags))


def end_of(pattern: re.Pattern[AnyStr], text: AnyStr, start: int) -> int:
    """Return where `pattern` ends when matched at `start`; `start` if it does not match."""
    found = pattern.match(text, start)
    return found.end() if found else start


def any_but(characters: bytes) -> bytes:
    """Return the class `[^...]`, written as ranges of the other bytes, which `re` matches about a third faster."""
    edges = [-1, *sorted(characters), 0x100]
    ranges = (rb"\x%02x-\x%02x" % (low + 1, high - 1) for low, high in pairwise(edges) if high - low > 1)
    return b"[%s]" % b"".join(ranges)

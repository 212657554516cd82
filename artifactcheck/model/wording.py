"""Counts, sizes, clipped text and notes, as messages write them."""

from collections.abc import Sequence
from itertools import accumulate


class VerboseNote(str):
    """A note that calls for no action, so that the terminal shows it only under `-v`."""


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def human_size(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if abs(size) >= scale:
            return f"{size / scale:.2f}".rstrip("0").rstrip(".") + f" {unit}"
    return f"{size} B"


def signed_size(change: int) -> str:
    return f"{'+' if change > 0 else ''}{human_size(change)}"


def some_of(names: Sequence[str], width: int = 280) -> str:
    """List as many names as fit into `width`, but at least one, and count the rest."""
    room = max(1, sum(length <= width for length in accumulate(len(name) + 2 for name in names)))
    return ", ".join(names[:room]) + (f" and {len(names) - room:,} more" if len(names) > room else "")


def clipped(text: str, width: int) -> str:
    """Shorten text to `width` by cutting its middle, since the end of a path says as much as its start."""
    if len(text) <= width:
        return text
    tail = width // 3
    return f"{text[: width - tail - 1]}…{text[-tail:]}"

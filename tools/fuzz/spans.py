"""What must hold for the spans that any reader returns."""

from collections.abc import Iterable
from itertools import pairwise


def assert_within(text: bytes, spans: Iterable[tuple[int, int]]) -> None:
    """Assert that each span lies in the text."""
    for start, end in spans:
        assert 0 <= start <= end <= len(text), (start, end)


def assert_ordered(text: bytes, spans: Iterable[tuple[int, int]]) -> None:
    """Assert that the spans lie in the text, one after another."""
    assert_within(text, pairwise([0, *(edge for span in spans for edge in span)]))

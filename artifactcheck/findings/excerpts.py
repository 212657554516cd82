"""Cuts the line that a finding points at, with its secrets masked."""

from artifactcheck.findings.redaction import Secrets
from artifactcheck.model.links import Span
from artifactcheck.model.report import Excerpt

_BEFORE, _MATCH, _AFTER = 36, 80, 24  # bytes


def excerpt_of(text: bytes, span: Span, secrets: Secrets) -> Excerpt:
    """Return the start of the span with some of its line on each side, and `…` where the line goes on."""
    start, end = span[0], min(span[1], span[0] + _MATCH)
    first = max(0, start - _BEFORE)
    last = min(len(text), end + _AFTER) if end == span[1] else end
    secrets = secrets.with_neighbours(span, (first, last))
    if line_start := text.rfind(b"\n", first, start) + 1:
        before = secrets.shown(line_start, start).lstrip()
    else:
        before = ("…" if first else "") + secrets.shown(first, start)
    if (line_end := text.find(b"\n", start, last)) >= 0:
        return Excerpt(before, secrets.shown(start, min(end, line_end)), secrets.shown(end, line_end))
    return Excerpt(before, secrets.shown(start, end), secrets.shown(end, last) + ("…" if last < len(text) else ""))

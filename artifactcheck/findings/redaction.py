"""Keeps what a `redact` rule matches out of every output."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from artifactcheck.languages.data_urls import BASE64_URL, PERCENT_ENCODED_URL, content_of
from artifactcheck.languages.document import Document
from artifactcheck.languages.search import Searches
from artifactcheck.model.links import Span
from artifactcheck.model.packages import Origin
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.report import Report
from artifactcheck.policy.tables import Policy

MASK = "[redacted]"
_LONG_WORD = lazy_regex(r"[A-Za-z0-9]{6,}")
_DEEPEST_DATA_URL = 3


class Hidden(NamedTuple):
    span: Span
    value: bytes  # no long word of it may be shown; for a `data:` URL, that includes the secrets that it decodes to


class Secrets:
    """The secrets in one text, for masking them in excerpts and messages."""

    def __init__(self, text: bytes, hidden: Iterable[Hidden]) -> None:
        self._text = text
        self._spans: list[Span] = []
        self._values: list[list[bytes]] = []  # of each span
        for (start, end), value in sorted(hidden):
            if self._spans and start <= self._spans[-1][1]:
                self._spans[-1] = self._spans[-1][0], max(end, self._spans[-1][1])
                self._values[-1].append(value)
            else:
                self._spans.append((start, end))
                self._values.append([value])
        # Thousands of findings can share one span, such as that of an inline source map.
        self._in_lower_case = cache(self._joined_values)
        self._is_part = cache(lambda word, numbers: word.lower().encode() in self._in_lower_case(numbers))

    def _overlapping(self, start: int, end: int) -> range:
        first = bisect_right(self._spans, start, key=lambda span: span[1])
        return range(first, bisect_right(self._spans, end - 1, key=lambda span: span[0]))

    def _joined_values(self, numbers: range) -> bytes:
        return b"\0".join(value for number in numbers for value in self._values[number]).lower()

    def shown(self, start: int, end: int) -> str:
        """Return that span of the text, with each secret masked, even one that only partly lies inside."""
        if end <= start:
            return ""
        pieces = []
        for number in self._overlapping(start, end):
            first, last = self._spans[number]
            pieces += [self._text[start:first].decode(errors="ignore"), MASK]
            start = last
        return "".join(pieces) + self._text[start:end].decode(errors="ignore")

    def without_parts(self, words: str, span: Span) -> str:
        """Mask the parts of a secret in `words` that were made from the text at `span`, such as a URL's subject."""
        numbers = self._overlapping(*span)
        if not numbers:
            return words
        return _LONG_WORD.sub(lambda word: MASK if self._is_part(word[0], numbers) else word[0], words)


class Redactor:
    def __init__(self, policy: Policy) -> None:
        """Gather every rule's secret patterns. Rules that are off count too: what they match is no less secret."""
        rules = [rule for rule in (*policy.rules.values(), *policy.rules_off.values()) if rule]
        self.searches = Searches([pattern for rule in rules for pattern in rule.secrets])

    def _written_in(self, text: bytes, occurring: list[int] | None) -> Iterator[Hidden]:
        found = list(self.searches.spans(text, occurring))
        if not found:
            return
        from artifactcheck.rules._secrets.matches import SecretReader, formats_by_pattern

        reader = SecretReader(text)
        for number, span in found:
            known = formats_by_pattern().get(self.searches.patterns[number])
            spans = [each for match in reader.matches(known, span) for each in match.hidden] if known else [span]
            yield from (Hidden((start, end), text[start:end]) for start, end in spans)

    def _hidden_in(self, text: bytes, occurring: list[int] | None = None, depth: int = 0) -> list[Hidden]:
        """Return the secrets in the text. A `data:` URL that encodes one is hidden from its comma on."""
        if not self.searches.patterns:
            return []
        hidden = list(self._written_in(text, occurring))
        if depth == _DEEPEST_DATA_URL or b"data:" not in text:
            return hidden
        for urls, is_base64 in ((BASE64_URL, True), (PERCENT_ENCODED_URL, False)):
            for start, end in urls.spans(text):
                values = [each.value for each in self._hidden_in(content_of(text[start:end]), depth=depth + 1)]
                if values:
                    first = text.index(b",", start) + 1
                    hidden.append(Hidden((first, end), b"\0".join([*values, text[first:end]] if is_base64 else values)))
        return hidden

    def secrets_in(self, document: Document) -> Secrets:
        return Secrets(document.text, self._hidden_in(document.text, document.occurring(self.searches)))

    def cleaned(self, words: str) -> str:
        """Return the words with each secret masked."""
        text = words.encode(errors="replace")
        hidden = self._hidden_in(text)
        return Secrets(text, hidden).shown(0, len(text)) if hidden else words

    def _cleaned_in_any_case(self, url: str) -> str:
        """Mask secrets in any letter case, since a URL's host has been put in lower case."""
        text, searches = url.encode(errors="replace"), Searches([f"(?i){each}" for each in self.searches.patterns])
        return Secrets(text, (Hidden(span, b"") for _, span in searches.spans(text))).shown(0, len(text))

    def origin(self, origin: Origin) -> Origin:
        source, line, package, path = origin
        return Origin(self.cleaned(source), line, package and self.cleaned(package), self.cleaned(path))

    def report(self, report: Report) -> Report:
        """Mask secrets in what a report says of the whole build. Its findings were masked when they were located."""
        mounts = {mount: self._cleaned_in_any_case(self.cleaned(mount)) for mount in report.mounts}
        notes = list(report.notes)
        for mount, shown in mounts.items():
            notes = [note.replace(mount, shown) for note in notes]
        return replace(
            report,
            base=self.cleaned(report.base),
            mounts=tuple(mounts.values()),
            notes=tuple(map(self.cleaned, notes)),
            rules=tuple(replace(rule, summary=self.cleaned(rule.summary)) for rule in report.rules),
        )

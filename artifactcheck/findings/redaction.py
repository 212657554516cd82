"""Keeps secrets out of every output: the known formats under any policy, and what a rule says is secret."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple, TypeVar, cast

from artifactcheck.languages.data_urls import BASE64_URL, PERCENT_ENCODED_URL, content_of
from artifactcheck.languages.document import Document
from artifactcheck.languages.search import Searches
from artifactcheck.model.links import Span
from artifactcheck.model.packages import Origin
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.report import Finding, Report
from artifactcheck.policy.tables import Policy

MASK = "[redacted]"
_LONG_WORD = lazy_regex(r"[A-Za-z0-9]{6,}")
_DEEPEST_DATA_URL = 3
# Each known format has one of these. Most runs print none, and so need not load the formats.
_MAY_HOLD_A_SECRET = lazy_regex(
    rb"""\w{20} | [\w-]{29}         # a token; most hashed file names are shorter
    | gl[a-z]{2,3}- | \.eyJ         # GitLab's tokens, and those with dots in them
    | [\w+/]{32}                    # a key in base64
    | [^\s`"]@ | data:              # a URL with a password, or one that encodes a secret
    | (?:PATH|Path|PROD|NODE_ENV) [\\"'\s]* :
    """,
    re.VERBOSE,
)

Data = TypeVar("Data")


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

    @cached_property
    def _environment(self) -> list[Span]:
        from artifactcheck.rules._secrets.env_objects import EnvObjects

        return EnvObjects(self._text).own_values()

    def with_neighbours(self, span: Span, window: Span) -> "Secrets":
        """Return the secrets in the window, and the values of an inlined environment there but the one at `span`."""
        first = bisect_right(self._environment, window[0], key=lambda value: value[1])
        values = self._environment[first : bisect_right(self._environment, window[1], key=lambda value: value[0])]
        if not values:
            return self
        spans = [self._spans[number] for number in self._overlapping(*window)]
        spans += (value for value in values if value[1] <= span[0] or span[1] <= value[0])
        return Secrets(self._text, (Hidden(each, b"") for each in spans))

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
    """Masks the known formats of secrets, and what the policy's rules add to them."""

    def __init__(self, policy: Policy | None = None) -> None:
        """Gather every rule's secret patterns. Rules that are off count too: what they match is no less secret."""
        rules = [rule for rule in (*policy.rules.values(), *policy.rules_off.values()) if rule] if policy else []
        # Compiled now, so that forked workers need not each do it.
        self.searches = Searches([pattern for rule in rules for pattern in rule.secrets]).compiled()

    @cached_property
    def _other_formats(self) -> Searches:
        """Return the known formats that no rule searches for."""
        from artifactcheck.rules._secrets.matches import formats_by_pattern

        return Searches([pattern for pattern in formats_by_pattern() if pattern not in self.searches.patterns])

    def _written_in(self, text: bytes, occurring: list[int] | None) -> Iterator[Hidden]:
        found = [(self.searches.patterns[number], span) for number, span in self.searches.spans(text, occurring)]
        if _MAY_HOLD_A_SECRET.search(text):
            found += ((self._other_formats.patterns[number], span) for number, span in self._other_formats.spans(text))
        if not found:
            return
        from artifactcheck.rules._secrets.matches import SecretReader, formats_by_pattern

        reader = SecretReader(text)
        for pattern, span in found:
            known = formats_by_pattern().get(pattern)
            spans = [each for match in reader.matches(known, span) for each in match.hidden] if known else [span]
            yield from (Hidden((start, end), text[start:end]) for start, end in spans)

    def _hidden_in(self, text: bytes, occurring: list[int] | None = None, depth: int = 0) -> list[Hidden]:
        """Return the secrets in the text. A `data:` URL that encodes one is hidden from its comma on."""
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
        text = url.encode(errors="replace")
        others = self._other_formats.patterns if _MAY_HOLD_A_SECRET.search(text) else ()
        searches = Searches([f"(?i){each}" for each in (*self.searches.patterns, *others)])
        return Secrets(text, (Hidden(span, b"") for _, span in searches.spans(text))).shown(0, len(text))

    def throughout(self, data: Data) -> Data:
        """Mask each string in nested tuples and lists. A dict, such as a receipt's digests by path, stays whole."""
        return cast(Data, _mapped(data, cache(self.cleaned)))

    def origin(self, origin: Origin) -> Origin:
        source, line, package, path = origin
        return Origin(self.cleaned(source), line, package and self.cleaned(package), self.cleaned(path))

    def report(self, report: Report) -> Report:
        """Mask secrets in file names and what is said of the whole build. A finding's words were masked on locating."""
        mounts = {mount: self._cleaned_in_any_case(self.cleaned(mount)) for mount in report.mounts}
        cleaned = cache(self.cleaned)

        def cleaned_note(note: str) -> str:
            for mount, shown in mounts.items():
                note = note.replace(mount, shown)
            return cleaned(note)

        def placed(finding: Finding) -> Finding:
            path = finding.path and cleaned(finding.path)
            return finding if path == finding.path else replace(finding, path=path)

        # Only `-vv` shows a rule's files, so it is left to mask the known formats in them.
        names = "\n".join({path for rule in report.rules for path in rule.paths}) if self.searches.patterns else ""
        rules = report.rules
        if self.searches.occur_in(names.encode(errors="replace")):
            rules = tuple(replace(rule, paths=tuple(map(cleaned, rule.paths))) for rule in rules)
        return replace(
            report,
            entry=cleaned(report.entry),
            findings=tuple(map(placed, report.findings)),
            waived=tuple(each._replace(finding=placed(each.finding)) for each in report.waived),
            unchecked=tuple(each._replace(path=each.path and cleaned(each.path)) for each in report.unchecked),
            snapshot=self.throughout(report.snapshot),
            previous=report.previous and report.previous._replace(name=cleaned(report.previous.name)),
            fixed=self.throughout(report.fixed),
            base=self.cleaned(report.base),
            mounts=tuple(mounts.values()),
            notes=tuple(map(cleaned_note, report.notes)),
            verbose_notes=tuple(map(cleaned_note, report.verbose_notes)),
            rules=tuple(replace(rule, summary=self.cleaned(rule.summary)) for rule in rules),
        )


def _mapped(data: object, change: Callable[[str], str]) -> object:
    if isinstance(data, str):
        return change(data)
    if not isinstance(data, tuple | list):
        return data
    make = getattr(data, "_make", type(data))  # a named tuple has `_make`
    return make(_mapped(each, change) for each in data)

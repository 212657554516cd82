"""The run's context, which turns a rule's problems into located and redacted findings."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Self

from artifactcheck.findings.credentials import SignedInRedactor, given_secrets
from artifactcheck.findings.excerpts import excerpt_of
from artifactcheck.findings.locating import places_of
from artifactcheck.findings.redaction import Redactor
from artifactcheck.languages.document import Document
from artifactcheck.model.links import Span
from artifactcheck.model.observations import BrowserSettings, Observation, Request, Violation, Visit
from artifactcheck.model.report import Finding, Observed, UncheckedPlace
from artifactcheck.model.wording import clipped
from artifactcheck.policy.tables import Policy
from artifactcheck.rules._base import AnyRule, Build, Problem, Unchecked

_LONGEST_SUBJECT, _LONGEST_MESSAGE = 300, 440


class RunContext(NamedTuple):
    """What one run works with. Its methods turn what the rules say of one file, or of none, into a report's rows."""

    rules: dict[str, AnyRule]
    build: Build
    redactor: Redactor
    browser_settings: BrowserSettings

    @classmethod
    def of(cls, build: Build, policy: Policy, rules: dict[str, AnyRule] | None = None) -> Self:
        redactor = SignedInRedactor(policy) if given_secrets(policy) else Redactor(policy)
        return cls(rules or {}, build, redactor, policy.browser)

    def unchecked(self, things: list[tuple[str, Unchecked]], document: Document | None) -> Iterator[UncheckedPlace]:
        """Yield a located, redacted row for each thing that a rule could not check."""
        places = places_of([each.span[0] for _, each in things if each.span], document) if document else {}
        cleaned = cache(self.redactor.cleaned)
        for rule_id, (noun, which, span, *_) in things:
            line, column = places[span[0]][:2] if span else (None, None)
            yield UncheckedPlace(
                rule_id, cleaned(noun), cleaned(which), document.path if document else None, line, column
            )

    def findings(self, problems: list[tuple[str, Problem]], document: Document | None) -> Iterator[Finding]:
        """Yield a located, redacted finding for each problem."""
        offsets = [problem.span[0] for _, problem in problems if problem.span]
        places = places_of(offsets, document, self.build.maps) if document else {}
        secrets = self.redactor.secrets_in(document) if document and offsets else None
        cleaned, cleaned_origin = cache(self.redactor.cleaned), cache(self.redactor.origin)
        for rule_id, problem in problems:
            rule, place, excerpt = self.rules[rule_id], None, None
            words = [problem.subject, problem.message, problem.group, problem.cause, problem.help, problem.topic]
            if document and secrets and problem.span:
                place, excerpt = places[problem.span[0]], excerpt_of(document.text, problem.span, secrets)
                words = words if rule.secrets else [secrets.without_parts(each, problem.span) for each in words]
            subject, message, group, cause, advice, topic = map(cleaned, words)
            origin = place.origin if place else problem.origin
            yield Finding(
                rule=rule_id,
                severity="warning" if rule.severity == "warning" or problem.is_warning else "error",
                subject=clipped(subject, _LONGEST_SUBJECT),
                message=clipped(message, _LONGEST_MESSAGE),
                help=rule.help if rule.help and problem.waivable else advice,
                path=document.path if document else None,
                line=place.line if place else None,
                column=place.column if place else None,
                excerpt=excerpt,
                origin=cleaned_origin(origin) if origin else None,
                group=group,
                waivable=problem.waivable,
                cause=cause,
                topic=topic,
                is_side_effect=problem.is_side_effect,
            )

    def observed_findings(
        self, rule_id: str, problems: list[Problem], visit: Visit
    ) -> Iterator[tuple[Problem, Finding]]:
        """Yield each problem with its finding: at its observation's place, or else in its file or the page."""
        by_file: dict[str, list[Problem]] = defaultdict(list)
        for problem in problems:
            place = problem.observation and problem.observation.place
            by_file[place.path if place else problem.path or visit.path].append(problem)
        for path, alike in by_file.items():
            document = self.build.site.open(path) if path in self.build.files.sizes else None
            lines = document.text.split(b"\n") if document else []
            placed = [(rule_id, each._replace(span=_span_of(each.observation, lines))) for each in alike]
            for problem, finding in zip(alike, self.findings(placed, document), strict=True):
                url = problem.observation.url if isinstance(problem.observation, Request | Violation) else visit.page
                observed = Observed(*map(self.redactor.cleaned, (visit.page, url or visit.page)))
                yield problem, replace(finding, observed=observed, pages=(observed.page,))


def _span_of(observation: Observation | None, lines: list[bytes]) -> Span | None:
    """Turn a browser's line and column, which counts UTF-16 units, into a span of one byte."""
    place = observation and observation.place
    if not place or not 0 < place.line <= len(lines):
        return None
    units = lines[place.line - 1].decode().encode("utf-16-le")[: 2 * max(0, place.column - 1)]
    offset = sum(map(len, lines[: place.line - 1])) + place.line - 1 + len(units.decode("utf-16-le", "ignore").encode())
    return offset, offset + 1

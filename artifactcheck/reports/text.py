"""The report for a terminal: a heading, a compiler-style finding for each cause, the notes, one verdict line."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from artifactcheck.findings.redaction import Redactor
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Checked, Excerpt, NoVerdict, Report, UncheckedPlace
from artifactcheck.model.wording import counted
from artifactcheck.reports._causes import Cause, entries_of, measured_by, place_of, related_lines, source_of, waivers_of
from artifactcheck.reports._escaping import Painter, printable, safe_line
from artifactcheck.reports._shortlist import Shortlist, shortlist_by_rule
from artifactcheck.reports._verdicts import verdict_of, verdict_of_build, verdict_of_run

SIGNATURE = r"artifactcheck: error: |.*: [\d,]+ files?, policy "
_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "skip": "dim", "error": "red", "warning": "yellow"}


def render(report: Report, colour: bool = False, verbosity: int = 0) -> str:
    """Return the report as text. `verbosity` is -1 for `-q`, 1 for `-v` and 2 for `-vv`."""
    paint = Painter(colour)
    return _build(report, _verdict_line(*verdict_of(report), paint), paint, verbosity)


def render_all(builds: Sequence[Checked], colour: bool = False, verbosity: int = 0) -> str:
    """Return each build's report. Only the last line starts with `artifactcheck:` and a verdict: the run's."""
    paint, parts = Painter(colour), []
    for build in builds:
        if isinstance(build, NoVerdict):
            parts.append(render_error(build.error) + _verdict_line("NO VERDICT", "", paint, build.dist) + "\n")
        else:
            parts.append(_build(build, _verdict_line(*verdict_of_build(build), paint, build.dist), paint, verbosity))
    return "\n".join([*parts, _verdict_line(*verdict_of_run(builds), paint) + "\n"])


def _verdict_line(word: str, counts: str, paint: Painter, dist: str = "") -> str:
    colour = {"OK": "green", "PARTIAL": "yellow"}.get(word, "red")
    heading = safe_line(f"{dist}: {word}") if dist else f"artifactcheck: {word}"
    return paint(heading, colour) + (safe_line(f": {counts}") if counts else "")


def _build(report: Report, verdict: str, paint: Painter, verbosity: int) -> str:
    head = [_heading(report)] if verbosity >= 0 else []
    if verbosity > 0 or (verbosity == 0 and not report.ok):
        head += _rules(report, paint, verbosity)
    blocks = [head]
    causes = entries_of(report.findings)
    chosen = Shortlist(causes, []) if verbosity > 0 else shortlist_by_rule(causes)
    left_out = Counter(cause.first.rule for cause in chosen.left_out)
    blocks += [list(_finding(cause, report.dist, paint, verbosity > 0)) for cause in chosen.shown]
    blocks.append([safe_line(f"… and {count:,} more from {rule}; -v shows all") for rule, count in left_out.items()])
    if verbosity > 0:
        blocks.append([safe_line(f"fixed[{each.rule}]: {each.subject}") for each in report.fixed])
        blocks.append([safe_line(f"waived[{rule}]: {subject}: {why}") for rule, subject, why, _ in waivers_of(report)])
        blocks.append([_unchecked(place, report.dist) for place in report.unchecked])
    notes = [paint(safe_line(line), "dim") for line in _notes(report, verbosity > 0)] if verbosity >= 0 else []
    blocks.append([*notes, verdict])
    between = "\n\n" if causes or verbosity > 0 else "\n"
    return between.join("\n".join(block) for block in blocks if block) + "\n"


def _notes(report: Report, verbose: bool) -> Iterator[str]:
    """Yield the notes. Without `-v`, one count of what was not checked stands for those that call for no action."""
    yield from (f"note: {note}" for note in report.notes if verbose or note not in report.verbose_notes)
    if not verbose and (counts := list(_unchecked_counts(report))):
        yield f"not checked: {', '.join(counts)}; -v says which and why"


def _unchecked_counts(report: Report) -> Iterator[str]:
    """Yield a count for each noun, such as `3 URLs`. What several rules missed counts once."""
    by_rule: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for place in report.unchecked:
        by_rule[place.rule][place.noun, place_of(place, "")] += 1
    missed: Counter[tuple[str, str]] = Counter()
    for places in by_rule.values():
        missed |= places
    nouns = Counter(noun for noun, _ in missed.elements())
    yield from (counted(count, noun) for noun, count in nouns.items())
    if report.rules_off:
        yield f"{counted(len(report.rules_off), 'rule')} turned off"


def render_error(error: ArtifactCheckError) -> str:
    first, *rest = error.lines
    return "".join(
        f"{line}\n"
        for line in (safe_line(f"artifactcheck: error: {first}"), *(safe_line(f"  {each}") for each in rest))
    )


def _heading(report: Report) -> str:
    base = f", base {report.base}" if report.base != "/" else ""
    return safe_line(f"{report.dist}: {counted(report.files, 'file')}, policy {report.policy}{base}")


def _rules(report: Report, paint: Painter, verbosity: int) -> Iterator[str]:
    width = min(30, max(len(rule.id) for rule in report.rules))
    cleaned = cache(Redactor().cleaned)
    for rule in report.rules:
        cost = f"{counted(rule.files, 'file')}, {rule.seconds * 1000:,.0f} ms" if verbosity > 0 else ""
        details = "; ".join(filter(None, [measured_by(rule, counts_files=False), cost]))
        words = safe_line(f"{rule.id:{width}}  {rule.description}" + (f" ({details})" if details else ""))
        yield f"  {paint(rule.status, _COLOURS[rule.status])}  {words}"
        if verbosity > 1:
            yield from (paint(safe_line(f"          {cleaned(path)}"), "dim") for path in rule.paths)


def _unchecked(place: UncheckedPlace, dist: str) -> str:
    return safe_line(": ".join(filter(None, (f"unchecked[{place.rule}]", place_of(place, dist), place.reason))))


def _finding(cause: Cause, dist: str, paint: Painter, verbose: bool) -> Iterator[str]:
    finding, colour = cause.first, _COLOURS[cause.first.severity]
    heading = safe_line(f"{finding.severity}[{finding.rule}]: {finding.message}" + " (new)" * cause.is_new)
    yield paint(heading[: len(finding.severity)], colour) + paint(heading[len(finding.severity) :], "bold")
    if finding.path:
        more = f"  (and {counted(len(cause.others), 'more place')})" if cause.others else ""
        yield safe_line(f"  --> {place_of(finding, dist)}{more}")
    if finding.excerpt:
        yield from _underlined(finding.excerpt, paint, colour)
    if verbose:
        yield from (safe_line(f"  --> {place_of(other, dist)}") for other in cause.others)
        yield from (safe_line(f"   = from: {module}") for module in cause.modules)
    if finding.origin:
        yield safe_line(f"   = from: {source_of(finding.origin)}")
    if finding.help:
        yield safe_line(f"   = help: {finding.help}")
    if finding.waivable:
        yield paint(safe_line(f"   = subject: {finding.subject}"), "dim")
    if verbose:
        yield from (safe_line(f"   = also: {each.severity}[{each.rule}] for {each.subject}") for each in cause.related)
    else:
        yield from (safe_line(f"   = also: {line}") for line in related_lines(cause))


def _underlined(excerpt: Excerpt, paint: Painter, colour: str) -> Iterator[str]:
    line = safe_line(f"   | {''.join(excerpt)}")
    start, end = (len(printable(f"   | {text}")) for text in (excerpt.before, excerpt.before + excerpt.match))
    yield line
    yield "   |".ljust(start) + paint("^" * max(1, min(end, len(line)) - start), colour)

"""The one way through a build, for every command: extract from each file, link the files, and judge."""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.engine.collector import Collected, SnapshotCollector
from artifactcheck.engine.pool import scan_all
from artifactcheck.engine.scanner import Scanner
from artifactcheck.files.build_files import BuildFiles
from artifactcheck.findings.outcomes import Outcome
from artifactcheck.findings.run_context import RunContext
from artifactcheck.graph.linking import link_graph
from artifactcheck.graph.load_graph import Node
from artifactcheck.model.observations import Crawl
from artifactcheck.model.report import Finding, UncheckedPlace
from artifactcheck.model.snapshot import Snapshot
from artifactcheck.policy.options import Options
from artifactcheck.rules._base import AnyRule, Note, Problem, Summary, Unchecked
from artifactcheck.rules._selection import selection_diagnostics


class Results(NamedTuple):
    outcomes: dict[str, Outcome]  # by rule
    snapshot: Snapshot | None  # if there was a collector
    crawl: Crawl | None  # if the pages were opened


class _Selection(NamedTuple):
    files: dict[str, None]  # in order
    passed_over: list[str]


def _selection(rule: AnyRule, files: BuildFiles) -> _Selection:
    """Return the files that the rule checks, and those that it asks for but cannot read."""
    if not rule.reads_content:
        return _Selection(dict.fromkeys(filter(rule.selects, files.sizes)), [])
    selection = _Selection({}, [])
    for path in files.sizes:
        if path in files.finder_files:
            continue
        if rule.selects(path) or (path in files.compressed_only and rule.selects(files.compressed_only[path])):
            selection.files[path] = None
        elif rule.passes_over(path):
            selection.passed_over.append(path)
    return selection


def _selections(rules: dict[str, AnyRule], files: BuildFiles) -> Iterator[tuple[str, _Selection]]:
    """Yield each rule's id with the files that it selects. Rules with the same `files` share the work."""
    known: dict[object, _Selection] = {}
    for rule_id, rule in rules.items():
        key = (rule.reads, rule.reads_content, *rule.files)
        if key not in known:
            known[key] = _selection(rule, files)
        yield rule_id, known[key]


def run_pipeline(
    context: RunContext, options: Options, collector: SnapshotCollector | None = None, needs_graph: bool = False
) -> Results:
    """Run the context's rules on its build, and leave the load graph in `context.build.graph`."""
    build = context.build
    waiting = {rule_id: flag for rule_id, rule in context.rules.items() if (flag := options.flag_missing_for(rule))}
    rules = {
        rule_id: rule
        for rule_id, rule in context.rules.items()
        if "browser" not in rule.needs and rule_id not in waiting
    }
    selections = dict(_selections(rules, build.files))
    outcomes = {rule_id: Outcome(dict(selection.files)) for rule_id, selection in selections.items()}
    opened = {rule_id: selections[rule_id].files for rule_id, rule in rules.items() if rule.opens_files()}
    needs_graph |= options.browser or bool(collector and collector.loading)
    needs_graph |= any("graph" in rule.needs for rule in rules.values())
    scanner = Scanner(context, opened, needs_graph, collector)
    nodes: dict[str, Node] = {}
    collected: list[Collected] = []
    for scanned in scan_all(scanner, options.jobs, options.progress):
        for rule_id, fact in scanned.facts.items():
            outcomes[rule_id].facts[scanned.path] = fact
            outcomes[rule_id].seconds += scanned.seconds[rule_id]
        for finding in scanned.findings:
            outcomes[finding.rule].findings.append(finding)
        for place in scanned.unchecked:
            outcomes[place.rule].unchecked.append(place)
        if scanned.node:
            nodes[scanned.path] = scanned.node
        if scanned.collected:
            collected.append(scanned.collected)
    build.graph = link_graph(build.site, nodes)
    _conclude(outcomes, selections, context)
    outcomes |= {rule_id: Outcome({}, summary=f"needs {flag}") for rule_id, flag in waiting.items()}
    outcomes = {rule_id: outcomes.get(rule_id) or Outcome({}) for rule_id in context.rules}
    crawl = None
    if options.browser:
        from artifactcheck.engine.observing import observe, open_pages

        crawl = open_pages(context, options)
        observe(outcomes, crawl.visits, context)
    return Results(outcomes, collector and collector.snapshot(collected, crawl and crawl.visits, context), crawl)


def _conclude(outcomes: dict[str, Outcome], selections: dict[str, _Selection], context: RunContext) -> None:
    """Let each rule judge the whole build. Results are gathered by file, so that each is opened once at most."""
    build = context.build
    problems: dict[str | None, list[tuple[str, Problem]]] = defaultdict(list)
    unchecked: dict[str | None, list[tuple[str, Unchecked]]] = defaultdict(list)
    for rule_id, outcome in outcomes.items():
        rule, started = context.rules[rule_id], time.perf_counter()
        for path in selections[rule_id].passed_over:
            unchecked[path].append((rule_id, Unchecked("file", f"of a type that the kind `{rule.kind}` does not read")))
        outcome.notes += rule.policy_warnings()
        conclusions = rule.conclude(outcome.facts, build) if outcome.facts else ()
        for diagnostic in (*selection_diagnostics(rule, outcome.facts, build.files), *conclusions):
            if isinstance(diagnostic, Summary):
                outcome.summary, outcome.checked_nothing = diagnostic
            elif isinstance(diagnostic, Note):
                outcome.notes.append(diagnostic.text)
            elif isinstance(diagnostic, Problem):
                problems[diagnostic.path].append((rule_id, diagnostic))
            else:
                unchecked[diagnostic.path].append((rule_id, diagnostic))
        outcome.seconds += time.perf_counter() - started
    for file in problems | unchecked:
        document = build.site.open(file) if file else None
        for finding in context.findings(problems[file], document):
            outcomes[finding.rule].findings.append(finding)
        for place in context.unchecked(unchecked[file], document):
            outcomes[place.rule].unchecked.append(place)
    for outcome in outcomes.values():
        outcome.findings = sorted(dict.fromkeys(outcome.findings), key=_by_place)
        outcome.unchecked.sort(key=_by_place)


def _by_place(placed: Finding | UncheckedPlace) -> tuple[str, int, int]:
    return placed.path or "", placed.line or 0, placed.column or 0

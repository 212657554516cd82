"""Runs the rules, the link reader and the collector on one file while it is in memory."""

import time
from dataclasses import dataclass, field
from functools import cached_property

from artifactcheck.engine.collector import Collected, SnapshotCollector
from artifactcheck.findings.run_context import RunContext
from artifactcheck.graph.load_graph import Node
from artifactcheck.graph.nodes import node_of
from artifactcheck.languages.document import Document
from artifactcheck.languages.prefilter import Prefilter
from artifactcheck.model import limits
from artifactcheck.model.errors import ArtifactCheckError, LimitError
from artifactcheck.model.report import Finding, UncheckedPlace
from artifactcheck.rules._base import Problem, Unchecked


@dataclass(slots=True)
class Scanned:
    """What a worker sends back for one file."""

    path: str
    facts: dict[str, object] = field(default_factory=dict)  # by rule
    seconds: dict[str, float] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[UncheckedPlace] = field(default_factory=list)
    node: Node | None = None
    collected: Collected | None = None


@dataclass
class Scanner:
    """What a worker needs for any file of the build."""

    context: RunContext
    selections: dict[str, dict[str, None]]  # the files of each rule that opens files
    makes_nodes: bool
    collector: SnapshotCollector | None

    @cached_property
    def _prefilter(self) -> Prefilter | None:
        """Return one search for all rules' patterns, made in the worker. None if no rule searches: it would not pay."""
        prefiltered = [searches for rule in self.context.rules.values() for searches in rule.searches]
        return Prefilter([*prefiltered, self.context.redactor.searches]) if prefiltered else None

    def scan(self, path: str) -> Scanned:
        site = self.context.build.site
        document = site.open(path)
        document.prefilter = self._prefilter
        try:
            return self._scan(document)
        except LimitError as error:
            advice = "To leave the file out, add it to `build.ignore`."
            raise ArtifactCheckError(f"{(site.files.root / path).as_posix()}: {error}", advice) from None

    def _scan(self, document: Document) -> Scanned:
        build, scanned = self.context.build, Scanned(document.path)
        problems: list[tuple[str, Problem]] = []
        unchecked: list[tuple[str, Unchecked]] = []
        for rule_id, selection in self.selections.items():
            if document.path not in selection:
                continue
            rule, started = self.context.rules[rule_id], time.perf_counter()
            for diagnostic in rule.scan(document, build):
                if isinstance(diagnostic, Unchecked):
                    unchecked.append((rule_id, diagnostic))
                    continue
                problems.append((rule_id, diagnostic))
                if len(problems) > limits.FINDINGS_IN_FILE:
                    raise LimitError(f"it has more than the limit of {limits.FINDINGS_IN_FILE:,} findings")
            scanned.facts[rule_id] = rule.extract(document, build)
            scanned.seconds[rule_id] = time.perf_counter() - started
        if problems:
            scanned.findings += self.context.findings(problems, document)
        if unchecked:
            scanned.unchecked += self.context.unchecked(unchecked, document)
        if self.makes_nodes:
            scanned.node = node_of(document, build.site)
        if self.collector:
            scanned.collected = self.collector.collect(document, self.context)
        return scanned

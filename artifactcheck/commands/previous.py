"""`--previous`: opens the last release, and tells which findings are new and which are fixed."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from artifactcheck.engine.collector import SnapshotCollector
from artifactcheck.engine.pipeline import run_pipeline
from artifactcheck.files.archives import is_archive
from artifactcheck.findings.merging import drop_repeats
from artifactcheck.findings.outcomes import judged
from artifactcheck.findings.run_context import RunContext
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Finding, Report, past_findings
from artifactcheck.model.snapshot import Previous
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy
from artifactcheck.project.builds import list_build, served_build


def open_previous(path: Path, current: RunContext, policy: Policy, options: Options) -> Previous:
    """Read the previous release's receipt, or check its build as this run checks the new one."""
    if not os.path.exists(path):
        advice = "Name the last release's build, or the receipt that `--output receipt=FILE` wrote for it."
        raise ArtifactCheckError(f"the previous release {path.as_posix()} does not exist", advice)
    if path.is_dir() or is_archive(path):
        return _of_build(path, current, policy, options)
    from artifactcheck.reports.receipt.reader import read_previous_receipt

    receipt = read_previous_receipt(path)
    passed = tuple(rule_id for rule_id, status in receipt.rules.items() if status == "pass")
    return Previous(path.as_posix(), receipt.snapshot, passed)


def _of_build(path: Path, current: RunContext, policy: Policy, options: Options) -> Previous:
    if policy.deployment.live:  # that site serves the new build
        policy = policy._replace(base=current.build.site.base, deployment=policy.deployment._replace(live=None))
    files = list_build(path, policy, "the previous release")
    context = RunContext.of(served_build(files, policy), policy, current.rules)
    alike = Options(browser=options.browser, strict=options.strict, jobs=options.jobs, progress=options.progress)
    collector = SnapshotCollector(lists_hosts=options.snapshot, packages=options.snapshot, loading=True)
    results = run_pipeline(context, alike, collector)
    drop_repeats(context.rules, results.outcomes)
    # The folders of source maps are the new build's, so a rule that needs them has checked nothing here.
    findings = [
        each for each in judged(results.outcomes, {}, policy, alike).findings if each.waivable or not policy.maps
    ]
    assert results.snapshot
    previous = Previous(path.as_posix(), results.snapshot._replace(findings=past_findings(findings)))
    if not results.crawl or not any("previous" in rule.needs for rule in current.rules.values()):
        return previous
    from artifactcheck.browser import revisit
    from artifactcheck.browser.plan import Plan

    plan = Plan(context.browser_settings, context.redactor.cleaned)
    deployed = served_build(current.build.files, policy).site
    return previous._replace(stale_files=revisit(context.build.site, deployed, results.crawl.visits, plan))


def compared(report: Report, previous: Previous, context: RunContext) -> Report:
    """Return the report with each finding marked as new or not, and with those that are fixed."""
    past = previous.snapshot.findings
    between_releases = {rule_id for rule_id, rule in context.rules.items() if "previous" in rule.needs}
    before = Counter(each.fingerprint for each in past or ())
    now = Counter(each.fingerprint for each in past_findings(report.findings))

    def is_new(finding: Finding) -> bool | None:
        if finding.rule in between_releases:
            return True
        if past is None:
            return finding.rule in previous.passed_rules or None
        return now[finding.fingerprint] > before[finding.fingerprint]  # one subject may have gained a cause

    # What this run did not look for is not fixed.
    ran = {rule.id for rule in report.rules if rule.status != "skip"} - between_releases
    present = {*now, *(each.finding.fingerprint for each in report.waived)}
    gone = (each for each in past or () if each.rule in ran and each.fingerprint not in present)
    return replace(
        report,
        previous=previous,
        findings=tuple(replace(each, new=is_new(each)) for each in report.findings),
        fixed=tuple(each for each in gone if report.browser or not each.was_observed),
        notes=(*report.notes, *_notes(report, previous)),
    )


def _notes(report: Report, previous: Previous) -> Iterator[str]:
    old, new = previous.snapshot, report.snapshot
    if old.loading is None:
        yield (
            f"the receipt {previous.name} is of an earlier artifactcheck, and lists only files: open tabs, fixed"
            " findings, sizes, hosts and packages were not compared"
        )
    elif new and new.packages and not old.packages:
        yield f"packages were not compared: {previous.name} has no source maps"

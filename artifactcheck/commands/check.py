"""A whole check: a build and a policy in, a report out. What only an option needs is imported under that option."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from artifactcheck.engine.collector import SnapshotCollector
from artifactcheck.engine.pipeline import run_pipeline
from artifactcheck.files.archives import unpacked_archives
from artifactcheck.files.build_files import BuildFiles
from artifactcheck.findings.merging import drop_repeats
from artifactcheck.findings.notes import notes_on
from artifactcheck.findings.outcomes import Outcome, judged
from artifactcheck.findings.run_context import RunContext
from artifactcheck.model import Progress
from artifactcheck.model.errors import ArtifactCheckError, suggest
from artifactcheck.model.observations import Visit
from artifactcheck.model.report import Finding, Page, Report, Status
from artifactcheck.model.wording import VerboseNote
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy
from artifactcheck.project.builds import attach_outside_maps, list_build, served_build
from artifactcheck.project.freshness import require_fresh
from artifactcheck.project.git import in_workspace, with_real_sources
from artifactcheck.rules._base import AnyRule
from artifactcheck.site.build_site import BuildSite


@unpacked_archives()
def run_check(folder: Path | None, policy: Policy, options: Options) -> Report:
    """Check a build against a policy, and return the report."""
    policy = options.applied_to(policy)
    rules = _selected(policy, options.select)
    files = list_build(folder, policy)
    if options.screenshots:
        from artifactcheck.commands.screenshots import check_folder

        check_folder(Path(options.screenshots), files.root)
    if not options.allow_stale:
        require_fresh(files, policy)
    context = RunContext.of(served_build(files, policy), policy, rules)
    attach_outside_maps([context.build], policy)
    if not options.for_receipt:
        return _report(context, policy, options)
    from artifactcheck.reports.receipt.digests import DigestRecorder

    recorder = DigestRecorder(files, policy, options)
    report = _report(context, policy, options)
    assert report.snapshot
    return replace(report, digests=recorder.digests(report.snapshot))


def _selected(policy: Policy, select: Sequence[str]) -> dict[str, AnyRule]:
    names = [select] if isinstance(select, str) else select
    wanted = [rule_id.strip() for name in names for rule_id in ([name] if name in policy.rules else name.split(","))]
    for rule_id in wanted:
        if rule_id in policy.rules_off:
            raise ArtifactCheckError(f"--select: the rule `{rule_id}` is off in {policy.name}")
        if rule_id not in policy.rules:
            raise ArtifactCheckError(
                f"--select: {policy.name} has no rule `{rule_id}`; {suggest(rule_id, policy.rules)}"
            )
    return {rule_id: rule for rule_id, rule in policy.rules.items() if rule_id in wanted or not wanted}


def _report(context: RunContext, policy: Policy, options: Options) -> Report:
    rules, site, files = context.rules, context.build.site, context.build.files
    gaps = _control_gaps(Path(options.control), policy, context, options.jobs) if options.control else {}
    if options.previous:
        from artifactcheck.commands.previous import open_previous

        context.build.previous = open_previous(Path(options.previous), context, policy, options)
    is_compared = options.for_receipt or bool(options.previous)
    collector = SnapshotCollector(packages=True, loading=is_compared) if options.snapshot else None
    with _live_site(site, options.progress):
        outcomes, snapshot, crawl = run_pipeline(context, options, collector)
    visits, browser_notes = crawl or ([], [])
    _require_a_rule_that_ran(outcomes, files)
    drop_repeats(rules, outcomes)

    results, findings, waived = judged(outcomes, gaps, policy, options)
    reasons = tuple(_reasons_for_partial(rules, policy, options))
    notes = (*notes_on(outcomes, site, policy, options), *browser_notes)
    report = Report(
        dist=files.root.as_posix(),
        policy=policy.name,
        policy_is_default=policy.is_default,
        rules_off=tuple(policy.rules_off),
        base=site.base,
        files=len(files.sizes),
        partial=bool(reasons),
        partial_reasons=reasons,
        browser=options.browser,
        pages=tuple(_page(visit, findings, context.redactor.cleaned) for visit in visits),
        notes=notes,
        verbose_notes=tuple(note for note in notes if isinstance(note, VerboseNote)),
        rules=tuple(results),
        findings=_on_disk(with_real_sources(findings, files.root), files),
        waived=tuple(waived),
        dist_in_repository=in_workspace(files.root),
        entry=files.place_of(files.entry or next(iter(files.sizes))),
        snapshot=snapshot,
        is_archive=files.is_archive,
        mounts=tuple(mount.prefix for mount in site.mounts),
        unchecked=tuple(place for outcome in outcomes.values() for place in outcome.unchecked),
    )
    if context.build.previous:
        from artifactcheck.commands.previous import compared

        report = compared(report, context.build.previous, context)
    if options.snapshot:
        from artifactcheck.project.run_metadata import run_metadata

        report = replace(report, metadata=run_metadata(files.root, policy, options, context.redactor.cleaned))
    if options.screenshots:
        from artifactcheck.commands.screenshots import write_screenshots

        write_screenshots(Path(options.screenshots), visits, context.redactor.cleaned)
    return context.redactor.report(report)


def _live_site(site: BuildSite, progress: Progress | None) -> AbstractContextManager[None]:
    if site.deployment.live is None:
        return nullcontext()
    from artifactcheck.site.live import asking

    return asking(site, site.deployment.live, progress)


def _page(visit: Visit, findings: list[Finding], cleaned: Callable[[str], str]) -> Page:
    """Return a page with its verdict, which the findings that were seen on it decide."""
    name = cleaned(visit.page)
    severities = {finding.severity for finding in findings if name in finding.pages}
    status: Status = "fail" if "error" in severities else "warn" if severities else "pass"
    return Page(cleaned(visit.route), name, status, dict(visit.screenshots).get("jpeg", b""), visit.shows_secret)


def _on_disk(findings: Iterable[Finding], files: BuildFiles) -> tuple[Finding, ...]:
    """Give each finding the path that an editor can open, which differs where a build joins several folders."""
    return tuple(replace(each, path=files.place_of(each.path)) if each.path else each for each in findings)


def _require_a_rule_that_ran(outcomes: dict[str, Outcome], files: BuildFiles) -> None:
    if any(outcome.ran or outcome.findings for outcome in outcomes.values()):
        return
    summaries = [f"{rule_id}: {outcome.summary}" for rule_id, outcome in outcomes.items() if outcome.summary]
    cause = "; ".join(summaries) or f"no file in {files.root.as_posix()} matches their `files`"
    raise ArtifactCheckError(f"every rule was skipped: {cause}")


def _reasons_for_partial(rules: dict[str, AnyRule], policy: Policy, options: Options) -> Iterator[str]:
    if len(rules) < len(policy.rules):
        yield "--select left rules out"
    waiting: dict[str, list[str]] = {}
    for rule_id, rule in rules.items():
        waiting.setdefault(options.flag_missing_for(rule), []).append(rule_id)
    yield from (f"without {flag}, {', '.join(rule_ids)} could not run" for flag, rule_ids in waiting.items() if flag)


def _control_gaps(folder: Path, policy: Policy, main: RunContext, jobs: int | None) -> dict[str, list[Finding]]:
    """Return what each rule with `control = true` failed to find in the control build."""
    files = list_build(folder, policy, "the control build")
    if folder.samefile(main.build.files.root):
        raise ArtifactCheckError(f"the control build {folder.as_posix()} is the build under test; name a faulty one")
    if not any(rule.control for rule in policy.rules.values()):
        raise ArtifactCheckError(f"--control would show nothing: no rule of {policy.name} has `control = true`")
    rules = {rule_id: rule for rule_id, rule in main.rules.items() if rule.control}
    context = RunContext.of(served_build(files, policy), policy, rules)
    gaps = {}
    for rule_id, outcome in run_pipeline(context, Options(jobs=jobs)).outcomes.items():
        problems = rules[rule_id].control_gaps({finding.subject for finding in outcome.findings if finding.waivable})
        gaps[rule_id] = list(main.findings([(rule_id, each._replace(waivable=False)) for each in problems], None))
    return gaps

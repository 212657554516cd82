"""The pipeline's last step: open the pages, and let each rule judge what they did."""

import time
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

from artifactcheck import browser
from artifactcheck.browser.plan import Plan
from artifactcheck.findings.locating import places_of
from artifactcheck.findings.merging import repeated_by
from artifactcheck.findings.outcomes import Outcome
from artifactcheck.findings.run_context import RunContext
from artifactcheck.model.links import PAGES
from artifactcheck.model.observations import Crawl, ImageFormat, Visit
from artifactcheck.model.report import Finding, UncheckedPlace
from artifactcheck.model.wording import clipped, counted
from artifactcheck.policy.options import Options
from artifactcheck.rules._base import Problem, Unchecked

_PAGES_NAMED = 2


def open_pages(context: RunContext, options: Options) -> Crawl:
    def page_headers(path: str) -> dict[str, str]:
        values: dict[str, list[str]] = {}
        for rule in context.rules.values():
            for name, value in rule.page_headers.items() if rule.selects(path) else ():
                values.setdefault(name, []).append(value)
        return {name: ", ".join(each) for name, each in values.items()}

    wanted: dict[ImageFormat, object] = {"png": options.screenshots, "jpeg": options.snapshot}
    is_judged = any("browser" in rule.needs for rule in context.rules.values())
    plan = Plan(
        settings=context.browser_settings,
        cleaned=context.redactor.cleaned,
        image_formats=tuple(form for form, is_wanted in wanted.items() if is_wanted),
        graph=context.build.graph if is_judged else None,
        progress=options.progress,
    )
    return browser.visit(context.build.site, plan, page_headers)


def observe(outcomes: dict[str, Outcome], visits: list[Visit], context: RunContext) -> None:
    """Let each rule judge what the pages did. What the files already showed is not reported again."""
    static = {rule_id: list(outcome.findings) for rule_id, outcome in outcomes.items()}
    seen_on: dict[Finding, list[str]] = {}  # of the static findings
    routes = {_bare(context.build.site.base + visit.route[1:]) for visit in visits if visit.path}
    for rule_id, rule in context.rules.items():
        outcome, started = outcomes[rule_id], time.perf_counter()
        opened = set(_links_to(routes, outcome.unchecked, context))
        outcome.unchecked = [each for each in outcome.unchecked if (each.path, each.line, each.column) not in opened]
        observed, told = [], set[Unchecked]()
        for visit in visits:
            diagnostics = list(rule.observe(visit, context.build))
            problems = [each for each in diagnostics if isinstance(each, Problem)]
            for finding, repeated in _with_repeats(rule_id, problems, visit, static, context):
                observed += [] if repeated else [finding]
                for each in repeated:
                    seen_on.setdefault(each, []).extend(finding.pages)
            unchecked = [each for each in diagnostics if isinstance(each, Unchecked) and each not in told]
            unchecked = [each for each in unchecked if not (each.url and _bare(each.url) in routes)]
            told.update(unchecked)
            places = context.unchecked([(rule_id, each._replace(span=None)) for each in unchecked], None)
            outcome.unchecked += (
                place._replace(path=each.path or visit.path or None)
                for each, place in zip(unchecked, places, strict=True)
            )
        outcome.findings += _merged(observed)
        if "browser" in rule.needs:
            outcome.facts = dict.fromkeys(visit.path or visit.page for visit in visits)
            outcome.summary = counted(len(visits), "page")
        outcome.seconds += time.perf_counter() - started
    for outcome in outcomes.values():
        outcome.findings = [replace(each, pages=tuple(seen_on.get(each, each.pages))) for each in outcome.findings]


def _with_repeats(
    rule_id: str, problems: list[Problem], visit: Visit, static: dict[str, list[Finding]], context: RunContext
) -> Iterator[tuple[Finding, list[Finding]]]:
    """Yield each problem's finding, with the static findings that tell of the same fault."""
    for problem, finding in context.observed_findings(rule_id, problems, visit):
        repeated = repeated_by(finding, static[rule_id])
        if problem.observation:
            for other_id, other in context.rules.items():
                repeated += other.findings_about(problem.observation, static[other_id], context.build)
        yield finding, repeated


def _merged(findings: list[Finding]) -> Iterator[Finding]:
    """Yield one finding for what several pages show at one place. Its message names the other pages."""
    alike: dict[object, list[Finding]] = {}
    for each in findings:
        alike.setdefault((each.subject, each.cause, each.severity, each.path, each.line, each.column), []).append(each)
    for group in alike.values():
        pages = tuple(dict.fromkeys(page for each in group for page in each.pages))
        named = ", ".join(clipped(page, 40) for page in pages[1 : 1 + _PAGES_NAMED])
        more = len(pages) - 1 - _PAGES_NAMED
        named += f" and {counted(more, 'more page')}" if more > 0 else ""
        yield replace(group[0], message=group[0].message + (f" (also on {named})" if named else ""), pages=pages)


def _bare(url: str) -> str:
    return unquote(url.partition("#")[0].partition("?")[0]).rstrip("/")


def _links_to(routes: set[str], unchecked: list[UncheckedPlace], context: RunContext) -> Iterator[tuple[str, int, int]]:
    """Yield the places, in files with `unchecked` things, of the links to pages that the browser has opened."""
    site, nodes = context.build.site, context.build.graph.nodes
    for path in nodes.keys() & {each.path or "" for each in unchecked}:
        offsets = [
            link.evidence[0]
            for link, target in nodes[path].unresolved
            if link.destination in PAGES and target.state == "missing" and _bare(site.base + target.path) in routes
        ]
        if offsets:
            yield from ((path, line, column) for line, column, _ in places_of(offsets, site.open(path)).values())

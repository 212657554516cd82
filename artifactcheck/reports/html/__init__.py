"""One self-contained page for a release checklist. It runs no script, loads nothing and links nowhere."""

import base64
import hashlib
import shlex
from collections.abc import Sequence
from importlib.resources import files

from artifactcheck.model import VERSION
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Checked, NoVerdict, Page, Report, RuleResult
from artifactcheck.model.snapshot import HostUse, Snapshot
from artifactcheck.model.wording import clipped, counted
from artifactcheck.reports._causes import (
    Cause,
    entries_of,
    measured_by,
    more_places,
    not_shown,
    place_of,
    related_lines,
    source_of,
    split_quoted,
    waivers_of,
)
from artifactcheck.reports._changes import about_package, changes_of
from artifactcheck.reports._shortlist import shortlist
from artifactcheck.reports._verdicts import verdict_of, verdict_of_build, verdict_of_run
from artifactcheck.reports.html.markup import MAX_TEXT, Markup, joined, table, tag
from artifactcheck.reports.html.what_ships import WhatShips

SIGNATURE = r"(?s)<!doctype html>.*\(artifactcheck\)</title>"
NEEDS_SNAPSHOT = True
MAX_ITEMS = 200
OTHER_PLACES = 3

_TONES = {"OK": "pass", "PARTIAL": "warn", "FAILED": "fail", "NO VERDICT": "fail"}
_WORST_FIRST = ("fail", "warn", "skip")


def _prose(sentence: str) -> Markup:
    pieces = split_quoted(clipped(sentence, MAX_TEXT))
    return joined(*(tag("code", piece) if quoted else piece for piece, quoted in pieces))


def _badge(word: str) -> Markup:
    return tag(f"span.badge.{word}", word)


def _overflow(total: int, noun: str) -> str:
    return tag("p.quiet", not_shown(total, MAX_ITEMS, noun)) if total > MAX_ITEMS else ""


def _section(title: str, *body: str) -> Markup:
    return tag(f"section.{title.lower().replace(' ', '-')}", tag("h2", title), *body)


def _definitions(terms: dict[str, str]) -> Markup:
    return tag("dl", *(joined(tag("dt", name), tag("dd", value)) for name, value in terms.items() if value))


def _header(verdict: str, sentence: str, *body: str) -> Markup:
    brand = tag("p.brand", "artifactcheck")
    return tag(f"header.{_TONES[verdict]}", brand, tag("h1", verdict), tag("p.counts", sentence), *body)


def _identity(report: Report) -> Markup:
    terms: dict[str, str] = {
        "Build": tag("code", report.dist),
        "Policy": tag("code", report.policy),
        "Previous": tag("code", report.previous.name) if report.previous else "",
        "Base path": tag("code", report.base) if report.base != "/" else "",
        "SHA-256": tag("code.digest", report.snapshot.digest) if report.snapshot else "",
    }
    return _definitions(terms | _metadata_terms(report))


def _rule_table(rules: list[RuleResult]) -> str:
    rows: list[list[str]] = [
        [_badge(rule.status), tag("b", rule.id), _prose(rule.description), _prose(measured_by(rule))] for rule in rules
    ]
    return table("rules", ["Status", "Rule", "Holds when", "Checked"], rows) if rows else ""


def _rules(report: Report) -> Markup:
    others = [rule for status in _WORST_FIRST for rule in report.rules if rule.status == status]
    passed = [rule for rule in report.rules if rule.status == "pass"]
    folded = tag("details.fold", tag("summary", f"{counted(len(passed), 'rule')} passed"), _rule_table(passed))
    return _section("Rules", _rule_table(others), folded if passed else "")


def _cause(cause: Cause) -> Markup:
    finding = cause.first
    excerpt = ""
    if finding.excerpt:
        before, match, after = finding.excerpt
        excerpt = tag("pre", tag("span", before), tag("mark", match), after)
    places = [tag("code", place_of(each)) for each in [finding, *cause.others[:OTHER_PLACES]] if each.path]
    terms = {
        "At": joined(*places, more_places(len(cause.others) - OTHER_PLACES)),
        "From": tag("code", source_of(finding.origin)) if finding.origin else "",
        "Seen on": tag("code", finding.observed.page) if finding.observed else "",
        "Subject": tag("code", finding.subject),
        "Help": tag("span", _prose(finding.help)) if finding.help else "",
        "Also": joined(*(tag("code", line) for line in related_lines(cause))),
    }
    new = joined(_badge("new"), " ") if cause.is_new else ""
    title = tag("h3", _badge(finding.severity), " ", new, tag("b", finding.rule), " ", _prose(finding.message))
    return tag(f"article.{finding.severity}", title, excerpt, _definitions(terms))


def _findings(report: Report) -> str:
    if not report.findings:
        return ""
    causes = sorted(entries_of(report.findings), key=lambda cause: (cause.first.severity != "error", not cause.is_new))
    chosen = shortlist(causes, MAX_ITEMS)
    overflow_note = tag("p.quiet", chosen.overflow_note, " The JSON report has them all.") if chosen.left_out else ""
    return _section("Findings", *map(_cause, chosen.shown), overflow_note)


def _changes(report: Report) -> str:
    weight, hosts, packages = changes_of(report)
    rows: list[list[str]] = [
        *(["New host", tag("code", row.host), f"a {row.use} at {row.first_place}"] for row in hosts),
        *(["New package", tag("code", each.name), about_package(each)] for each in packages),
        *(["Fixed", tag("code", each.subject), each.rule] for each in report.fixed),
    ]
    listing = table("changes", ["Change", "Of", "About"], rows[:MAX_ITEMS]) if rows else ""
    body = weight and tag("p.quiet", weight), listing, _overflow(len(rows), "row")
    return _section("Since the previous release", *body) if weight or rows else ""


def _waived(report: Report) -> str:
    if not (waivers := waivers_of(report)):
        return ""
    rows = [
        [tag("b", rule), tag("code", subject), _prose(reason), f"until {until}" if until else "no end date"]
        for rule, subject, reason, until in waivers[:MAX_ITEMS]
    ]
    listing = table("waived", ["Rule", "Subject", "Reason", "Applies"], rows)
    return _section("Waived", listing, _overflow(len(waivers), "waived cause"))


def _notes(report: Report) -> str:
    notes = list(dict.fromkeys(report.notes + (report.snapshot.notes if report.snapshot else ())))
    listing = tag("ul", *(tag("li", _prose(note)) for note in notes[:MAX_ITEMS]))
    return _section("Notes", listing, _overflow(len(notes), "note")) if notes else ""


def _opened_page(page: Page, report: Report) -> Markup:
    """Return a page's row. A click opens it, and its screenshot grows to the full width."""
    seen = [each for each in report.findings if page.name in each.pages]
    subjects = list(dict.fromkeys(f"{each.rule}: {each.subject}" for each in seen))
    lines = [tag("small", subject) for subject in subjects[:OTHER_PLACES]]
    if more := not_shown(len(subjects), OTHER_PLACES, "finding"):
        lines.append(tag("small", more))
    picture = tag("small", "no screenshot: it shows a secret" if page.shows_secret else "no screenshot")
    if page.jpeg:
        source = f"data:image/jpeg;base64,{base64.b64encode(page.jpeg).decode()}"
        picture = Markup(f'<img alt="A screenshot" src="{source}">')
    return tag("details", tag("summary", _badge(page.status), tag("span", tag("code", page.name), *lines), picture))


def _pages(report: Report) -> str:
    if not report.pages:
        return ""
    key = tag("p.quiet", f"{counted(len(report.pages), 'page')} opened in a browser. Click a row to enlarge it.")
    return _section("Pages", key, tag("div.pages", *(_opened_page(page, report) for page in report.pages)))


def _host(host: HostUse) -> list[str]:
    name = joined(tag("b", host.host), " ", tag("span.badge", "CDN") if host.cdn else "")
    if host.contacted and host.use == "load":
        name = joined(name, " ", tag("span.badge.warn", "contacted"))
    first = tag("code", host.first_place)
    if host.package:
        first = joined(first, f" (package {host.package})")
    elif host.origin:
        first = joined(first, f" ({source_of(host.origin)})")
    return [_badge(host.use), name, first, counted(host.places, "place")]


def _hosts(snapshot: Snapshot) -> Markup:
    if not snapshot.hosts:
        return _section("Outside hosts", tag("p.quiet", "No URL in the build names an outside host."))
    hosts = snapshot.hosts
    key = "A load is fetched by the browser. A string is held in code, which may fetch it. A mention is a link or text."
    listing = table("hosts", ["Use", "Host", "First at", "Found in"], [_host(host) for host in hosts[:MAX_ITEMS]])
    return _section("Outside hosts", tag("p.quiet", key), listing, _overflow(len(hosts), "row"))


def _page(title: str, body: list[str], more_style: str = "", browser: bool = False) -> str:
    style = "\n" + files(__name__).joinpath("style.css").read_text("ascii") + more_style
    style_hash = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    security_policy = f"default-src 'none'; style-src 'sha256-{style_hash}'; base-uri 'none'; form-action 'none'"
    method = "The check read the built files, and ran none."
    if browser:
        security_policy += "; img-src data:"
        method = "The check read the built files, and opened the pages in a browser from which no request could leave."
    footer = tag("footer", f"artifactcheck {VERSION}. {method}")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{security_policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">{tag("title", title)}
<style>{style}</style>
</head>{tag("body", tag("main", *body), footer)}
</html>
"""


def _body(report: Report, scope: str) -> tuple[list[str], str]:
    """Return a build's sections, and their style for the element that `scope` selects."""
    body = [_findings(report), _changes(report), _rules(report), _waived(report), _pages(report), _notes(report)]
    if not report.snapshot:
        return body, ""
    what_ships = WhatShips(report.snapshot)
    return [*body, _hosts(report.snapshot), _section("What ships", what_ships.body)], what_ships.style(scope)


def _why(error: ArtifactCheckError) -> Markup:
    lines = tag("ul", *(tag("li", _prose(line)) for line in error.lines[:MAX_ITEMS]))
    return _section("Why", lines, _overflow(len(error.lines), "line"))


def render(report: Report) -> str:
    verdict, counts = verdict_of(report)
    body, style = _body(report, "main")
    title = f"{verdict}: {report.dist} (artifactcheck)"
    return _page(title, [_header(verdict, counts, _identity(report)), *body], style, report.browser)


def render_all(builds: Sequence[Checked]) -> str:
    """Return a page with a row for each build, which opens into its report. The worst come first."""
    verdict, counts = verdict_of_run(builds)
    rows, styles = [], []
    for number, build in enumerate(sorted(builds, key=lambda build: build.ok), 1):
        if isinstance(build, NoVerdict):
            body: list[str] = [_why(build.error)]
        else:
            body, style = _body(build, f"#build-{number}")
            body.append(_section("About the build", _identity(build)))
            styles.append(style)
        word, about = verdict_of_build(build)
        summary = tag(
            "summary", tag(f"span.badge.{_TONES[word]}", word), " ", tag("b", build.dist), tag("small", about)
        )
        rows.append(tag("details.build", summary, *body, id=f"build-{number}"))
    used_a_browser = any(isinstance(build, Report) and build.browser for build in builds)
    title = f"{verdict}: {counted(len(builds), 'build')} (artifactcheck)"
    key = tag("p.quiet", "Click a build for its report.")
    return _page(title, [_header(verdict, counts), _section("Builds", key, *rows)], "".join(styles), used_a_browser)


def render_error(error: ArtifactCheckError) -> str:
    return _page("NO VERDICT (artifactcheck)", [_header("NO VERDICT", "The build could not be checked."), _why(error)])


def _metadata_terms(report: Report) -> dict[str, str]:
    """Return the rows for the head of the page. An empty one is not shown."""
    if report.metadata is None:
        return {}
    made, app, commit, has_changes, options = report.metadata
    digest = report.digests.snapshot.digest if report.digests else ""
    covers_more = digest and report.snapshot and digest != report.snapshot.digest
    return {
        "Receipt": tag("code", f"{digest}, with the ignored files") if covers_more else "",
        "App": app and tag("code", app),
        "Commit": commit and tag("code", f"{commit}, with uncommitted changes" if has_changes else commit),
        "Options": tag("code", shlex.join(options) or "none"),
        "Made": tag("code", f"{made:%Y-%m-%d %H:%M:%S} UTC"),
    }

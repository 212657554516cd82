"""The notes of a report: what was assumed, and where the check may have seen less than its reader thinks."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from artifactcheck.findings.outcomes import Outcome
from artifactcheck.model.wording import VerboseNote, counted
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy
from artifactcheck.project.builds import ignored_note
from artifactcheck.project.frameworks import folder_notes
from artifactcheck.project.freshness import freshness_notes
from artifactcheck.site.build_site import BuildSite

_SOON = timedelta(weeks=2)


def notes_on(outcomes: Mapping[str, Outcome], site: BuildSite, policy: Policy, options: Options) -> Iterator[str]:
    yield from _policy_notes(policy, outcomes, date.today())
    for note in freshness_notes(site.files, policy, options.allow_stale):
        yield note if policy.sources else VerboseNote(note)
    yield from _build_notes(site)
    if options.control is None and (waiting := [each for each in outcomes if policy.rules[each].control]):
        yield f"{', '.join(waiting)}: not tried on a control build; pass --control DIR"
    yield from _unchecked_notes(outcomes)


def _policy_notes(policy: Policy, outcomes: Mapping[str, Outcome], today: date) -> Iterator[str]:
    yield from policy.notes
    if policy.rules_off:
        yield VerboseNote(f"rules that are off: {', '.join(policy.rules_off)}")
    for rule_id, outcome in outcomes.items():
        yield from (f"{rule_id}: {note}" for note in dict.fromkeys(outcome.notes))
    for waiver in policy.waivers:
        if waiver.rule in outcomes and waiver.until and today <= waiver.until <= today + _SOON:
            yield f"{waiver.rule}: the waiver for `{waiver.subject}` ({waiver.place}) expires after {waiver.until}"


def _build_notes(site: BuildSite) -> Iterator[str]:
    files = site.files
    if not site.is_declared and site.base != "/":
        source = files.entry or "the manifest or the style sheets"
        yield f"the base path {site.base} was inferred from {source}; set build.base to pin it"
    for mount in site.mounts:
        if mount.is_inferred:
            yield f"the mount {mount.prefix} was inferred from {files.entry}; set build.mounts to pin it"
    if files.entry is None:
        yield "the folder holds no HTML page; if the build has one, name the folder that it lies in"
    yield from folder_notes(files.root)
    yield from ignored_note(files)


def _unchecked_notes(outcomes: Mapping[str, Outcome]) -> Iterator[str]:
    """Yield a note for each thing that was not checked. Rules that missed the same things share one."""
    rules_by_gap: dict[str, list[str]] = {}
    for rule_id, outcome in outcomes.items():
        for (noun, which), count in Counter((each.noun, each.which) for each in outcome.unchecked).items():
            rules_by_gap.setdefault(f"{counted(count, noun)} {which}", []).append(rule_id)
    for gap, rule_ids in rules_by_gap.items():
        yield VerboseNote(f"{', '.join(rule_ids)}: could not check {gap}")

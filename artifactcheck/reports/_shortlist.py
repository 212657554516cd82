"""Chooses the causes to show where there is no room for all, and says what was left out."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.model.report import Finding
from artifactcheck.model.wording import clipped, counted
from artifactcheck.reports._causes import Cause

_FOR_A_RULE, _FOR_A_GROUP = 10, 3


class Shortlist(NamedTuple):
    shown: list[Cause]
    left_out: list[Cause]

    @property
    def overflow_note(self) -> str:
        """Return a line such as `Not shown: 12 more errors (BA1: 10, BA5: 2).`, or "" when all is shown."""
        parts = []
        for severity in ("error", "warning"):
            if rules := Counter(cause.first.rule for cause in self.left_out if cause.first.severity == severity):
                each = ", ".join(f"{rule}: {number:,}" for rule, number in rules.most_common())
                parts.append(f"{counted(rules.total(), f'more {severity}')} ({clipped(each, 300)})")
        return f"Not shown: {' and '.join(parts)}." if parts else ""


def _turns(causes: list[Cause]) -> Iterator[tuple[Finding, int]]:
    """Yield each cause's first finding with its number within its group, from 1."""
    in_group: Counter[tuple[str, str]] = Counter()
    for finding, *_ in causes:
        in_group[finding.rule, finding.group] += 1
        yield finding, in_group[finding.rule, finding.group]


def _split(causes: list[Cause], chosen: set[int]) -> Shortlist:
    return Shortlist(
        [cause for index, cause in enumerate(causes) if index in chosen],
        [cause for index, cause in enumerate(causes) if index not in chosen],
    )


def shortlist(causes: list[Cause], room: int) -> Shortlist:
    """Choose `room` causes, in their order: errors first, and one of each rule and group before any second."""
    in_round: Counter[tuple[str, int]] = Counter()
    ranks = []
    for index, (finding, turn) in enumerate(_turns(causes)):
        in_round[finding.rule, turn] += 1
        ranks.append((finding.severity != "error", turn, in_round[finding.rule, turn], index))
    return _split(causes, {rank[-1] for rank in sorted(ranks)[:room]})


def shortlist_by_rule(causes: list[Cause]) -> Shortlist:
    """Choose causes for a terminal, which has no fixed room: a few of each rule, and the first of every group."""
    of_rule: Counter[str] = Counter()
    chosen = set()
    for index, (finding, turn) in enumerate(_turns(causes)):
        has_room = of_rule[finding.rule] < _FOR_A_RULE and (not finding.group or turn <= _FOR_A_GROUP)
        if has_room or (finding.group and turn == 1) or not finding.waivable:
            chosen.add(index)
            of_rule[finding.rule] += 1
    return _split(causes, chosen)

"""Sets aside the findings that a policy waives, and reports waivers that have expired or match nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from artifactcheck.files.globs import Patterns
from artifactcheck.files.wildcards import Wildcards
from artifactcheck.model.hashes import unhashed, unhashed_by_shape
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.report import Finding, Waived
from artifactcheck.model.wording import counted
from artifactcheck.policy.tables import Waiver

_MOST_ADVISED = 20  # each compares a waiver with many subjects

_AROUND_A_SUBJECT = lazy_regex(r"\A\s*(?:\w+://|//|\.?/)?|(?:[?#].*|\s+)\Z")  # a pasted URL's scheme and query


def file_behind(finding: Finding) -> str:
    """Return the file that the subject names without its hash, if it names one."""
    if finding.cause or not finding.path:
        return finding.cause
    return finding.path if unhashed(finding.path) in finding.subject else ""


class _SubjectWaivers:
    """The waivers that share a subject, indexed by their `files`."""

    def __init__(self, waivers: dict[int, Waiver]) -> None:
        self._anywhere = [number for number, waiver in waivers.items() if not waiver.files]
        self._files = {number: Patterns(waiver.files) for number, waiver in waivers.items() if waiver.files}
        self._owners = [number for number, waiver in waivers.items() for _ in waiver.files]
        self._all_files = Patterns(pattern for waiver in waivers.values() for pattern in waiver.files)

    def applying_to(self, path: str | None) -> list[int]:
        if path is None or not self._files:
            return self._anywhere
        candidates = {self._owners[number] for number in self._all_files.matching(path)}
        return sorted([*self._anywhere, *(number for number in candidates if self._files[number].match(path))])


class Waivers:
    """The waivers of one rule."""

    def __init__(self, waivers: Sequence[Waiver], today: date) -> None:
        self._waivers = waivers
        self._today = today
        self._used: set[int] = set()
        by_subject: dict[str, dict[int, Waiver]] = defaultdict(dict)
        for number, waiver in enumerate(waivers):
            by_subject[waiver.subject][number] = waiver
        self._subjects = Wildcards(by_subject)
        self._groups = list(map(_SubjectWaivers, by_subject.values()))

    def _is_expired(self, waiver: Waiver) -> bool:
        return waiver.until is not None and waiver.until < self._today

    def _matching(self, finding: Finding) -> list[int]:
        """Return the numbers of the waivers whose subject and `files` match the finding."""
        if not finding.waivable or not self._waivers:
            return []
        subjects = dict.fromkeys((finding.subject, unhashed_by_shape(finding.subject)))
        groups = (self._groups[number] for subject in subjects for number in self._subjects.matching(subject))
        return [number for group in groups for number in group.applying_to(finding.path)]

    def apply(self, findings: Iterable[Finding]) -> tuple[list[Finding], list[Waived]]:
        """Split the findings into those that stay and those that are waived."""
        named = [(finding, self._matching(finding)) for finding in findings]
        self._used.update(number for _, numbers in named for number in numbers)
        files: dict[int, set[str]] = defaultdict(set)
        for finding, numbers in named:
            for number in numbers:
                files[number].add(file_behind(finding))
        kept, waived = [], []
        for finding, numbers in named:
            reasons = [self._why_void(self._waivers[number], len(files[number])) for number in numbers]
            if "" in reasons:
                waiver = self._waivers[numbers[reasons.index("")]]
                waived.append(Waived(finding, waiver.reason, waiver.until))
            else:
                kept.append(replace(finding, message=f"{finding.message} ({reasons[0]})") if reasons else finding)
        return kept, waived

    def _why_void(self, waiver: Waiver, files: int) -> str:
        """Return why the waiver does not hold, or "" if it does."""
        if self._is_expired(waiver):
            return f"its waiver expired after {waiver.until}"
        if waiver.at_most and files > waiver.at_most:
            return f"its waiver is for at most {counted(waiver.at_most, 'file')}, and {files:,} match"
        return ""

    def unused(self, kept: Sequence[Finding]) -> Iterator[str]:
        """Yield a note for each waiver that matched nothing. As a finding, it would fail a build for a fixed fault."""
        unused = (each for number, each in enumerate(self._waivers) if number not in self._used and not each.optional)
        for count, waiver in enumerate(unused):
            advice = _near_miss(waiver, kept) if count < _MOST_ADVISED else None
            advice = advice or "remove it, or set `optional = true` if other builds need it"
            yield f"the waiver for `{waiver.subject}` ({waiver.place}) matches nothing; {advice}"


def _near_miss(waiver: Waiver, findings: Sequence[Finding]) -> str | None:
    """Return advice for a waiver that was probably written for one of the `findings`."""
    subject, bare = Wildcards([waiver.subject]), unhashed(_AROUND_A_SUBJECT.sub("", waiver.subject))
    for finding in (each for each in findings if each.waivable):
        if subject.matching(finding.subject):
            return f"its `files` leave out {finding.path or 'a finding that is in no file'}"
        if finding.subject.lower() == bare.lower():
            return f"write `{finding.subject}`"
        if bare and finding.subject.startswith(bare):
            wider = bare + ("/*" if finding.subject[len(bare)] == "/" else "*")
            return f"a subject must match whole: write `{finding.subject}`, or `{wider}`"
    return None

"""What a check found: findings, each rule's result, and the report."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.packages import Origin
from artifactcheck.model.receipt import ReceiptDigests, RunMetadata
from artifactcheck.model.snapshot import PastFinding, Previous, Snapshot

Severity = Literal["error", "warning"]
Status = Literal["pass", "warn", "fail", "skip"]


class Excerpt(NamedTuple):
    before: str
    match: str
    after: str


class PolicyLine(NamedTuple):
    """A line of a policy file, whose path starts at the repository's root."""

    path: str
    line: int


class Observed(NamedTuple):
    """The page and the URL at which a browser saw a finding. A URL on the build's own origin starts with `/`."""

    page: str
    url: str


class Page(NamedTuple):
    """A page that a browser opened, and its verdict."""

    path: str  # under the base
    name: str  # as findings call it
    status: Status
    jpeg: bytes = b""
    shows_secret: bool = False  # so it has no screenshot

    @property
    def ok(self) -> bool:
        return self.status != "fail"


@dataclass(frozen=True, slots=True)
class Finding:
    """One fault that one rule found. A waiver names it by `rule` and `subject`."""

    rule: str
    severity: Severity
    subject: str
    message: str
    help: str = ""
    path: str | None = None
    line: int | None = None
    column: int | None = None
    excerpt: Excerpt | None = None
    origin: Origin | None = None
    group: str = ""  # a shortened list still names every group, such as each host
    waivable: bool = True
    cause: str = ""  # tells apart faults that share a subject, such as two missing files named by a hash alone
    observed: Observed | None = None
    pages: tuple[str, ...] = field(default=(), compare=False)  # the names of all on which a browser saw it
    topic: str = ""  # what must be fixed, such as a remote URL; a person reads one entry for it, whatever the rule
    is_side_effect: bool = False  # another finding on the topic has the better remedy
    new: bool | None = None  # since the previous release; None if that is not known

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"{self.rule}\0{self.subject}".encode(errors="backslashreplace")).hexdigest()[:32]


class UncheckedPlace(NamedTuple):
    """One of the things that a "could not check" note counts."""

    rule: str
    noun: str
    which: str
    path: str | None
    line: int | None
    column: int | None

    @property
    def reason(self) -> str:
        return f"{self.noun} {self.which}"


class Waived(NamedTuple):
    finding: Finding
    reason: str
    until: date | None


@dataclass(frozen=True, slots=True)
class RuleResult:
    """How one rule fared, and which files it selected."""

    id: str
    kind: str
    status: Status
    description: str
    help: str
    summary: str  # what the rule measured, such as a size and the room left
    paths: tuple[str, ...]
    fires_on_control: bool | None
    seconds: float
    defined_at: PolicyLine | None
    has_waived: bool = False

    @property
    def files(self) -> int:
        return len(self.paths)


@dataclass(frozen=True, slots=True)
class Report:
    """All that a check of one build has to say. Every format is made from it alone."""

    dist: str
    policy: str
    base: str
    files: int
    partial: bool
    notes: tuple[str, ...]
    rules: tuple[RuleResult, ...]
    findings: tuple[Finding, ...]
    waived: tuple[Waived, ...]
    dist_in_repository: str
    entry: str  # the entry page, or another file to pin a finding on that has no place of its own
    snapshot: Snapshot | None = None
    verbose_notes: tuple[str, ...] = ()  # those of `notes` that call for no action
    rules_off: tuple[str, ...] = ()
    policy_is_default: bool = False  # none was named, and none was found
    mounts: tuple[str, ...] = ()
    unchecked: tuple[UncheckedPlace, ...] = ()
    partial_reasons: tuple[str, ...] = ()
    browser: bool = False
    pages: tuple[Page, ...] = ()
    metadata: RunMetadata | None = None
    digests: ReceiptDigests | None = None
    is_archive: bool = False
    previous: Previous | None = None
    fixed: tuple[PastFinding, ...] = ()  # since the previous release

    @property
    def ok(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)


class NoVerdict(NamedTuple):
    """A build that could not be checked, in a run of several."""

    dist: str
    error: ArtifactCheckError

    @property
    def ok(self) -> bool:
        return False


Checked = Report | NoVerdict


def past_findings(findings: Iterable[Finding]) -> tuple[PastFinding, ...]:
    """Return what the next release is to know of the findings: one row for each cause."""
    causes = {(each.fingerprint, each.cause): each for each in findings}.values()
    return tuple(
        PastFinding(each.rule, each.severity, each.subject, each.message, each.fingerprint, bool(each.observed))
        for each in causes
    )


def package_subject(finding: Finding) -> str:
    """Return a waiver subject that covers the whole package, or "" if the finding is not about a module of one."""
    origin = finding.origin
    if origin and origin.package and finding.subject == origin.source:
        return f"*node_modules/{origin.package}/*"
    return ""

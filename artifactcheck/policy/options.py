"""What the command line, or a caller, adds to a policy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from artifactcheck.model import Progress
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.policy.drafts import ADDED_BY_FLAG
from artifactcheck.policy.tables import Policy, checked_base
from artifactcheck.rules import kind_named
from artifactcheck.rules._base import AnyRule
from artifactcheck.site.deployment import base_of, checked_live
from artifactcheck.site.mounts import checked_mount


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of one run. Each default leaves the policy as it is."""

    base: str | None = None
    mounts: Sequence[str] = ()
    maps: Sequence[str] = ()
    live: str | None = None
    headers: Sequence[str] = field(default=(), repr=False)  # for the live site, as `Name: value`
    select: Sequence[str] = ()
    browser: bool = False
    screenshots: str | None = None  # the folder for a PNG of each page
    strict: bool = False
    allow_stale: bool = False
    control: str | None = None
    previous: str | None = None  # a build or its receipt
    jobs: int | None = 1
    snapshot: bool = False
    for_receipt: bool = False  # hash the build and its sources; it needs `snapshot` too
    reports: Sequence[Path] = ()  # files that this run writes
    progress: Progress | None = None

    def flag_missing_for(self, rule: AnyRule) -> str:
        """Return the flag without which the rule cannot run, or "" if it can."""
        given = {"browser": self.browser, "previous": self.previous}
        return next((f"--{need}" for need in rule.needs if not given.get(need, True)), "")

    def _refuse_empty_paths(self) -> None:
        paths = [("previous", self.previous), ("screenshots", self.screenshots), ("control", self.control)]
        for flag, path in (*paths, *(("maps", each) for each in self.maps)):
            if path is not None and not path.strip():
                raise ArtifactCheckError(f"--{flag}: the path is empty; is a variable unset?")

    def applied_to(self, policy: Policy) -> Policy:
        """Return the policy with these options laid over it, or raise if one is not valid."""
        self._refuse_empty_paths()
        if self.browser:
            from artifactcheck.policy.browser_files import with_files_read

            policy = _with_rule_for("browser", policy)._replace(browser=with_files_read(policy.browser))
        if live := checked_live(self.live, self.headers):
            policy = _with_rule_for("live", policy)._replace(deployment=policy.deployment._replace(live=live))
        if self.previous:
            policy = _with_rule_for("previous", policy)
        if self.screenshots and not self.browser:
            raise ArtifactCheckError("--screenshots needs --browser")
        try:
            base = checked_base(self.base) if self.base and self.base.strip() else policy.base
        except ValueError as error:
            raise ArtifactCheckError(f"--base: {error}") from None
        if live and self.base and base and not base.startswith(base_of(live.url)):
            raise ArtifactCheckError(f"--base: the path of --live is the base, and it is {base_of(live.url)}")
        if live and not self.base:
            base = None
        maps = list(map(Path, self.maps)) or policy.maps
        try:
            mounts = [self.mounts] if isinstance(self.mounts, str) else self.mounts
            return policy._replace(base=base, maps=maps, mounts=[*policy.mounts, *map(checked_mount, mounts)])
        except ValueError as error:
            raise ArtifactCheckError(f"--mount: {error}") from None


def _with_rule_for(flag: str, policy: Policy) -> Policy:
    """Add the rule that a flag needs, unless the policy has one of that kind, on or off."""
    table, every = ADDED_BY_FLAG[flag], policy.rules | policy.rules_off
    kind = table["kind"]
    if any(rule and rule.kind == kind for rule in every.values()):
        return policy
    rule_id = f"{kind}-in-a-{flag}" if kind in every else kind  # a rule of another kind keeps its id
    rule = policy.rules_for_flags.get(kind) or kind_named(kind).model_validate(table)
    return policy._replace(rules=policy.rules | {rule_id: rule})

"""The text of a first policy. Whatever comes from the build goes into strings, never into keys or comments."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import tomli_w

from artifactcheck.model.built_in import built_in_policies
from artifactcheck.policy.merging import EXTEND
from artifactcheck.policy.tables import Policy

LOADS = "third-party-loads"
_BROWSER = """\
# For `artifactcheck --browser`, which runs the pages. With no `pages`, it follows the links from the entry page.
# [browser]
# pages = ["/", { path = "/settings", expect = "main h1" }]
# storage-state = "signed-in.json"
# [browser.responses]
# "/api/me" = "fixtures/me.json"
"""


@dataclass
class Starter:
    """The settings of a first policy, which `as_toml` writes out."""

    extends: list[str]
    inherited: Policy  # the policy that `extends` alone gives
    dist: str
    command: str
    base: str
    url: str = ""
    host: str = ""
    sources: list[str] = field(default_factory=list)
    mounts: list[str] = field(default_factory=list)
    fonts: dict[str, int] = field(default_factory=dict)  # how many of each format
    workers: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    entry: str | None = None  # as a pattern
    domains: list[str] = field(default_factory=list)
    hosts_in_domains: list[str] = field(default_factory=list)
    waivers: list[dict[str, object]] = field(default_factory=list)
    reason: str = ""

    def worker_rules(self) -> dict[str, str]:
        """Map each worker's rule id to its name: `worker-map` for `assets/map.worker-[hash].js`."""
        rules: dict[str, str] = {}
        for name in self.workers:
            stem = name.rpartition("/")[2].partition("[")[0].lower()
            words = [word for word in re.findall("[a-z0-9]+", stem) if word != "worker"]
            rule_id = self._free("-".join(["worker", *words]))
            while rule_id in rules:
                rule_id = self._free(f"{rule_id}-{len(rules) + 1}")
            rules[rule_id] = name
        return rules

    def forget_secrets(self, cleaned: Callable[[str], str]) -> None:
        """Drop each name from the build that holds a secret, since the policy will be committed."""
        self.workers = [name for name in self.workers if cleaned(name) == name]
        self.mounts = [prefix for prefix in self.mounts if cleaned(prefix) == prefix]
        self.entry = self.entry if self.entry and cleaned(self.entry) == self.entry else None
        self.url = self.url if cleaned(self.url) == self.url else ""
        self.base = self.base if cleaned(self.base) == self.base else ""

    def as_toml(self) -> str:
        return "\n".join(self._tables())

    @property
    def _is_shared(self) -> bool:
        return any(name not in built_in_policies() for name in self.extends)

    def _adding_to(self, key: str) -> str:
        """Return `extend-KEY` under a shared policy, so that its list is kept, even one that it gains later."""
        return EXTEND + key if self._is_shared else key

    def _free(self, rule_id: str) -> str:
        """Return an id that no inherited rule has: reusing one would change that rule."""
        while rule_id in self.inherited.written_rules:
            rule_id = f"own-{rule_id}"
        return rule_id

    def _build(self) -> Iterator[str]:
        yield "[build]\n"
        if self.command:
            yield _keys(command=self.command)
        elif not self.inherited.command:
            yield '# command = "npm run build"\n'
        yield "# The check refuses a build that is older than these.\n"
        key = self._adding_to("sources")
        yield _keys(**{key: self.sources}) if self.sources else f'# {key} = ["src/"]\n'
        if self.url:
            yield _keys(url=self.url)
        elif self.inherited.base is None and not self.inherited.deployment.url and self.base:
            yield _keys(base=self.base)
        if self.host:
            yield _keys(host=self.host)
        if self.mounts:
            yield _keys(**{self._adding_to("mounts"): self.mounts})

    def _loads(self) -> Iterator[str]:
        """Yield the rule for outside loads, unless the shared policy turns it off or has another use for its id."""
        written = self.inherited.written_rules.get(LOADS)
        if written and (LOADS in self.inherited.rules_off or written.values["kind"] != "hosts"):
            return
        own = {} if written else {"kind": "hosts", "deny": ["*"], "uses": ["load"], "fallback": True}
        allow = {self._adding_to("allow"): _exactly(self.hosts)}
        rule = _rule(LOADS, **own, severity="error", **allow)
        yield f"# The app loads from these hosts today. Any other is an error.\n{rule}"

    def _fonts(self) -> Iterator[str]:
        """Yield the rule for fonts, unless the shared policy sets its own."""
        written = self.inherited.written_rules.get("fonts")
        if written and ("fonts" in self.inherited.rules_off or written.values.get("min") != 0):
            return
        own = {} if written else {"kind": "fonts"}
        rule = _rule("fonts", **own, min=sum(self.fonts.values()), formats=sorted(self.fonts))
        yield f"# The fonts that ship today.\n{rule}"

    def _other_environments(self) -> str:
        rule = _rule(
            self._free("other-environments"),
            kind="hosts",
            description="No host of another environment",
            help="build with the production settings; if the host is right, add it to this rule's `allow`",
            deny=self.domains,
            allow=_exactly(self.hosts_in_domains),
            uses=["string"],
        )
        return f"# Any other host of these domains, even in a string, may be a staging server.\n{rule}"

    def _tables(self) -> Iterator[str]:
        top = _keys(extends=self.extends, dist=self.dist)
        yield f"# `artifactcheck explain --effective` shows this file merged with those that it extends.\n{top}"
        yield "".join(self._build())
        yield _BROWSER
        yield from self._loads()
        if self.domains:
            yield self._other_environments()
        if self.entry:
            rule_id = self._free("entry-page")
            yield _rule(rule_id, kind="files", description="The entry page ships", require=[self.entry])
        if self.fonts:
            yield from self._fonts()
        for rule_id, name in self.worker_rules().items():
            yield _rule(rule_id, kind="chunk", description="The worker ships", name=name)
        for waiver in self.waivers:
            # A byte of a file name that is not text cannot be written in TOML.
            subject = re.sub("[\ud800-\udfff]+", "*", str(waiver["subject"]))
            yield "[[waivers]]\n" + tomli_w.dumps(waiver | {"subject": subject, "reason": self.reason})


def _exactly(hosts: list[str]) -> list[str]:
    return [f"={host}" for host in hosts]


def _keys(**values: object) -> str:
    return tomli_w.dumps(values)


def _rule(rule_id: str, **values: object) -> str:
    return tomli_w.dumps({"rules": {rule_id: values}})

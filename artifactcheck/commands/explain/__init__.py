"""`explain`: the manual of a kind, a rule or a built-in policy, or the merged policy."""

from artifactcheck.commands.explain import manual
from artifactcheck.commands.explain.effective import effective_policy, effective_rule
from artifactcheck.findings.redaction import Redactor
from artifactcheck.model.errors import ArtifactCheckError, suggest
from artifactcheck.policy.discovery import find_policy
from artifactcheck.policy.tables import Policy
from artifactcheck.reports._escaping import printable


def _shown(lines: list[str], policy: Policy) -> str:
    """Join the lines, with secrets masked: a `redact` rule may spell out the secret that it looks for."""
    redactor = Redactor(policy)
    return "".join(f"{printable(redactor.cleaned(line))}\n" for line in lines)


def effective_text(rule_id: str | None, policy: Policy) -> str:
    """Return the merged policy as TOML, or only one rule of it."""
    if rule_id is None:
        return _shown(effective_policy(policy), policy)
    if rule_id not in policy.written_rules:
        raise ArtifactCheckError(f"{policy.name} has no rule `{rule_id}`; {suggest(rule_id, policy.written_rules)}")
    return _shown(effective_rule(policy, rule_id), policy)


def explained(name: str | None, policy_name: str | None) -> str:
    """Return the manual for `name`, or its merged table if it is a rule of the project's policy."""
    if name is None:
        return manual.explain(name)
    try:
        policy = find_policy(None, policy_name)[0]
    except ArtifactCheckError:
        # Whoever is mending a policy needs the manuals most.
        if policy_name is None and name in manual.built_in_names():
            return manual.explain(name)
        raise
    if name not in policy.written_rules or policy.is_default:
        return manual.explain(name, policy.written_rules)
    if name in manual.topics():  # a rule may have the name of its kind
        return f"{manual.explain(name)}\n{effective_text(name, policy)}"
    return effective_text(name, policy)

"""Shows that a rule can fire, on a build that has the fault."""

from pathlib import Path

from artifactcheck.engine.build import open_build
from artifactcheck.engine.places import Reporter
from artifactcheck.engine.running import run_rules
from artifactcheck.engine.scanning import Scanner
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Finding
from artifactcheck.policy.tables import Policy
from artifactcheck.readers.site import Site


def control_gaps(folder: Path, policy: Policy, main: Reporter, jobs: int | None) -> dict[str, list[Finding]]:
    """For each rule with `control = true`, what it failed to find in the control build."""
    tree = open_build(folder, policy, "the control build")
    if folder.samefile(main.site.tree.root):
        raise ArtifactCheckError(f"the control build {folder.as_posix()} is the build under test; name the harness")
    if not any(rule.control for rule in policy.rules.values()):
        raise ArtifactCheckError(f"--control would show nothing: no rule of {policy.name} has `control = true`")
    rules = {rule_id: rule for rule_id, rule in main.rules.items() if rule.control}
    reporter = Reporter(rules, Site(tree, policy.base), main.redactor)
    gaps = {}
    for rule_id, outcome in run_rules(Scanner(reporter), jobs, None)[0].items():
        problems = rules[rule_id].control_gaps({finding.subject for finding in outcome.findings if finding.waivable})
        gaps[rule_id] = list(main.findings([(rule_id, each._replace(waivable=False)) for each in problems], None))
    return gaps

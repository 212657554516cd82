"""Several builds in one run. Each has its own policy, and one that cannot be checked stops no other."""

import os
import re
from dataclasses import replace

from artifactcheck.commands.check import run_check
from artifactcheck.findings.redaction import Redactor
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.report import Checked, NoVerdict
from artifactcheck.policy.discovery import find_policy
from artifactcheck.policy.options import Options


def check_each(builds: list[str], policy: str | None, options: Options) -> list[Checked]:
    """Check each build against `policy`, or else the one nearest to it."""
    for_one = {"--previous": options.previous, "--live": options.live, "a receipt": options.for_receipt or None}
    for what, value in for_one.items():
        if value is not None:
            raise ArtifactCheckError(f"{what} takes one build, not {len(builds)}; check each in a run of its own")
    checked: list[Checked] = []
    for build in builds:
        try:
            found, folder = find_policy(build, policy)
            checked.append(run_check(folder, found, _options_for(build, options)))
        except ArtifactCheckError as error:
            name, *lines = Redactor().throughout([build, *error.lines])
            checked.append(NoVerdict(name, ArtifactCheckError(*lines)))
    return checked


def _options_for(build: str, options: Options) -> Options:
    """Give the build a folder of its own for screenshots: `apps-shop-dist` for apps/shop/dist."""
    if not options.screenshots:
        return options
    return replace(options, screenshots=os.path.join(options.screenshots, "-".join(re.findall(r"\w+", build))))

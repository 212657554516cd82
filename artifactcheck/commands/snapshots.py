"""Takes snapshots of builds, for the commands that give no verdict."""

from collections.abc import Sequence
from pathlib import Path

from artifactcheck.engine.collector import SnapshotCollector
from artifactcheck.engine.pipeline import run_pipeline
from artifactcheck.findings.redaction import Redactor
from artifactcheck.findings.run_context import RunContext
from artifactcheck.model.snapshot import Snapshot
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy
from artifactcheck.project.builds import attach_outside_maps, list_build, served_build


def take_snapshots(
    folders: Sequence[Path | None], policy: Policy, collector: SnapshotCollector, options: Options
) -> list[Snapshot]:
    policy = options.applied_to(policy)
    builds = [served_build(list_build(folder, policy), policy) for folder in folders]
    attach_outside_maps(builds, policy)
    results = (run_pipeline(RunContext.of(build, policy), options, collector) for build in builds)
    return [Redactor(policy).throughout(each.snapshot) for each in results if each.snapshot]

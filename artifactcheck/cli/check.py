from typing import Annotated

import typer

from artifactcheck.cli.options import Jobs, PolicyName, Version, job_count
from artifactcheck.cli.outputs import Outputs
from artifactcheck.cli.streams import BROKEN_POLICY, ending_cleanly, finish, progress_line, wants_colour
from artifactcheck.engine.check import Options, run_check
from artifactcheck.formats import format_named, format_names, text
from artifactcheck.model.errors import ArtifactCheckError, suggest
from artifactcheck.policy.discovery import find_policy


def _only_folder(words: list[str], context: typer.Context) -> str | None:
    for word in words:
        if word.startswith("-"):
            known = [name for parameter in context.command.params for name in parameter.opts if name.startswith("--")]
            raise ArtifactCheckError(f"there is no option {word}; {suggest(word.partition('=')[0], known)}")
    if len(words) > 1:
        raise ArtifactCheckError(f"name one folder to check, not {len(words)}: {' '.join(words)}", "See --help.")
    return words[0] if words else None


def check(
    context: typer.Context,
    dist: Annotated[list[str] | None, typer.Argument(metavar="DIST", help="Default: the policy's `dist`.")] = None,
    policy: PolicyName = None,
    base: Annotated[str | None, typer.Option(metavar="/PATH/", help="The path that serves the build.")] = None,
    select: Annotated[list[str] | None, typer.Option(metavar="ID", help="Run only this rule. Repeats.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Count warnings as errors.")] = False,
    allow_stale: Annotated[bool, typer.Option("--allow-stale", help="Check a build older than its sources.")] = False,
    control: Annotated[str | None, typer.Option(metavar="DIR", help="A build that `control` rules must fail.")] = None,
    form: Annotated[str, typer.Option("--format", metavar="FORMAT", help=", ".join(format_names()) + ".")] = "text",
    output: Annotated[list[str] | None, typer.Option(metavar="FORMAT=FILE", help="Also write a file. Repeats.")] = None,
    jobs: Jobs = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every finding, file and time.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show only findings and the verdict.")] = False,
    version: Version = False,
) -> None:
    """Hold a build to a policy. Exit 0: it passed; 1: it broke the policy; 2: no verdict."""
    outputs = Outputs(form)
    with ending_cleanly(form, outputs.send_error):
        try:
            outputs.add(output or [])
        finally:
            outputs.keep_out_of(*dist or (), control)
        stdout_format = format_named(form)
        if verbose and quiet:
            raise ArtifactCheckError("choose one of -v and -q")
        found, folder = find_policy(_only_folder(dist or [], context), policy)
        outputs.keep_out_of(folder)
        with progress_line() as progress:
            options = Options(
                base, select or (), strict, allow_stale, control, job_count(jobs), outputs.need_inventory, progress
            )
            report = run_check(folder, found, options)
        outputs.send(lambda each: each.render(report))
        outputs.send_to_github(lambda each: each.render(report))
        shown = (
            text.render(report, wants_colour(), verbose - quiet)
            if form.lower() == "text"
            else stdout_format.render(report)
        )
        finish(shown, 0 if report.ok else BROKEN_POLICY)

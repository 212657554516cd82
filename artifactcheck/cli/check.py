"""The `check` command's arguments. It is the default: a first word that is no command is taken for a build."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from artifactcheck.cli import BESIDES_CHECK, BROKEN_POLICY, NO_VERDICT
from artifactcheck.cli.options import Base, Browser, Headers, Jobs, Maps, Mounts, PolicyName, Version
from artifactcheck.cli.outputs import Outputs, take_outputs
from artifactcheck.cli.streams import ending_cleanly, finish, progress_line, wants_colour, write
from artifactcheck.commands.check import run_check
from artifactcheck.model.errors import ArtifactCheckError, suggest
from artifactcheck.model.report import Checked, NoVerdict, Report
from artifactcheck.policy.discovery import find_policy
from artifactcheck.policy.options import Options
from artifactcheck.reports import Format, format_named, format_names, text
from artifactcheck.site.deployment import checked_live

_ARGUMENTS = "artifactcheck.arguments"
# Where `--help` lists each option. One that is not named here comes under the first heading.
_HELP_SECTIONS = {
    "After each build": (),
    "In a pull request": ("previous",),
    "Before the release": ("strict", "control", "browser", "screenshots"),
    "After the deploy": ("live", "header"),
    "Output": ("form", "output", "verbose", "quiet", "version", "help"),
}


class CheckCommand(TyperCommand):
    """A command that lists its options by job, and rewrites its `--output` files even when they cannot be parsed."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        headings = {name: heading for heading, names in _HELP_SECTIONS.items() for name in names}
        sections: dict[str, list[Any]] = {heading: [] for heading in _HELP_SECTIONS}
        for parameter in self.get_params(ctx):
            sections[headings.get(parameter.name or "", "After each build")].append(parameter.get_help_record(ctx))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            ctx.meta[_ARGUMENTS] = list(args)
            return super().parse_args(ctx, list(args))
        except typer.TyperException as error:
            outputs = Outputs("text")
            with ending_cleanly(tell=outputs.send_error):
                with suppress(ArtifactCheckError):
                    take_outputs(outputs, args, [])
                raise ArtifactCheckError(error.format_message(), "See --help.") from None
            raise


def _builds_named(words: list[str], context: typer.Context) -> list[str]:
    _refuse_mistyped_command(words)
    for word in words:
        if word.startswith("-") and not os.path.isdir(word):
            known = [name for parameter in context.command.params for name in parameter.opts if name.startswith("--")]
            raise ArtifactCheckError(f"there is no option {word}; {suggest(word.partition('=')[0], known)}")
    return list({word and os.path.abspath(word): word for word in words}.values())


def check(
    context: typer.Context,
    dist: Annotated[
        list[str] | None,
        typer.Argument(metavar="[DIST]...", help="One build or several. Default: the policy's `dist`."),
    ] = None,
    policy: PolicyName = None,
    base: Base = None,
    mount: Mounts = None,
    maps: Maps = None,
    browser: Browser = False,
    screenshots: Annotated[str | None, typer.Option(metavar="DIR", help="With --browser: a PNG of each page.")] = None,
    live: Annotated[str | None, typer.Option(metavar="URL", help="Also ask the site that serves the build.")] = None,
    header: Headers = None,
    previous: Annotated[
        str | None, typer.Option(metavar="BUILD|RECEIPT", help="Also compare the build with the last release.")
    ] = None,
    select: Annotated[list[str] | None, typer.Option(metavar="ID", help="Run only this rule. Repeats.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Count warnings as errors.")] = False,
    allow_stale: Annotated[bool, typer.Option("--allow-stale", help="Check a build older than its sources.")] = False,
    control: Annotated[str | None, typer.Option(metavar="DIR", help="A build that `control` rules must fail.")] = None,
    form: Annotated[str, typer.Option("--format", metavar="FORMAT", help=", ".join(format_names()) + ".")] = "text",
    output: Annotated[list[str] | None, typer.Option(metavar="FORMAT=FILE", help="Also write a file. Repeats.")] = None,
    jobs: Jobs = None,
    verbose: Annotated[int, typer.Option("--verbose", "-v", count=True, help="Show all; -vv: each file too.")] = 0,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show only findings and the verdict.")] = False,
    version: Version = False,
) -> None:
    """Hold a build to a policy. Exit 0: it passed; 1: it broke the policy; 2: no verdict."""
    outputs, words = Outputs(form), dist or []
    with ending_cleanly(form, outputs.send_error):
        take_outputs(outputs, context.meta[_ARGUMENTS], output or [])
        outputs.refuse_unsafe([*words[:1], control, previous], [])
        outputs.mark_unfinished()
        format_named(form)
        if verbose and quiet:
            raise ArtifactCheckError("choose one of -v and -q")
        checked_live(live, header or ())  # first: without quotes, a header's value would be printed as a folder
        builds = _builds_named(words, context)
        outputs.refuse_unsafe(builds, [])
        with progress_line() as progress:
            options = Options(
                base=base,
                mounts=mount or (),
                maps=maps or (),
                browser=browser,
                screenshots=screenshots,
                live=live,
                headers=header or (),
                select=select or (),
                strict=strict,
                allow_stale=allow_stale,
                control=control,
                previous=previous,
                jobs=jobs,
                snapshot=outputs.need_snapshot(has_previous=bool(previous)),
                for_receipt=outputs.need_digests,
                reports=outputs.files,
                progress=progress,
            )
            checked: Sequence[Checked]
            if len(builds) > 1:
                from artifactcheck.commands.several import check_each

                checked = check_each(builds, policy, options)
            else:
                found, folder = find_policy(builds[0] if builds else None, policy)
                outputs.refuse_unsafe([folder], [])
                checked = [run_check(folder, found, options)]
        _deliver(checked, outputs, form.lower(), verbose - quiet)


def _deliver(builds: Sequence[Checked], outputs: Outputs, form: str, verbosity: int) -> None:
    """Write every output, and exit with the worst build's code."""
    only = builds[0] if len(builds) == 1 and isinstance(builds[0], Report) else None

    def rendered(each: Format) -> str:
        return each.render(only) if only else each.render_all(builds)

    errors = [outputs.pinned(build.error) for build in builds if isinstance(build, NoVerdict)]
    outputs.send(rendered)
    outputs.send_to_github(rendered)
    if form != "text":
        shown = rendered(format_named(form))
        with suppress(OSError):
            write(sys.stderr, "".join(map(text.render_error, errors)))
    elif only:
        shown = text.render(only, wants_colour(), verbosity)
    else:
        shown = text.render_all(builds, wants_colour(), verbosity)
    finish(shown, NO_VERDICT if errors else 0 if all(build.ok for build in builds) else BROKEN_POLICY)


def _refuse_mistyped_command(words: list[str]) -> None:
    """Raise if the first word is no file and looks like a command, as in `artifactcheck host dist`."""
    if not words or os.path.lexists(words[0]) or "/" in words[0]:
        return
    from difflib import get_close_matches

    for command in get_close_matches(words[0].lower(), ("check", *BESIDES_CHECK), n=1, cutoff=0.75):
        if command != words[0]:
            message = f"`{words[0]}` is no command, and a build of that name does not exist"
            raise ArtifactCheckError(message, f"Did you mean `artifactcheck {' '.join([command, *words[1:]])}`?")

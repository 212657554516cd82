"""The commands, and which of them a command line means."""

import typer

from artifactcheck.cli import check, diff, explain, hosts, init
from artifactcheck.cli.options import Version

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _overview(version: Version = False) -> None:
    """Proves what a web app's production build really ships.

    `artifactcheck DIST` is short for `artifactcheck check DIST`; see `artifactcheck check --help` for its options.
    """


# `check` reports unknown options itself, so that it can still rewrite its output files.
_LENIENT = {"ignore_unknown_options": True, "allow_extra_args": True}
app.command(cls=check.CheckCommand, context_settings=_LENIENT)(check.check)
for _command in (init.init, hosts.hosts, diff.diff, explain.explain):
    app.command()(_command)


def run(arguments: list[str]) -> None:
    commands = [each.callback.__name__ for each in app.registered_commands if each.callback]
    if not arguments or arguments[0] not in (*commands, "-h", "--help"):
        arguments = ["check", *arguments]
    app(arguments, prog_name="artifactcheck", windows_expand_args=False)

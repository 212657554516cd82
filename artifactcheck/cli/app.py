"""The commands, and which of them a command line means."""

from collections.abc import Iterable
from importlib import import_module

import typer

from artifactcheck.cli import BESIDES_CHECK, check
from artifactcheck.cli.options import Version

_HELP = ("-h", "--help")
# `check` reports unknown options itself, so that it can still rewrite its output files.
_LENIENT = {"ignore_unknown_options": True, "allow_extra_args": True}


def _overview(version: Version = False) -> None:
    """Proves what a web app's production build really ships.

    `artifactcheck DIST` is short for `artifactcheck check DIST`; see `artifactcheck check --help` for its options.
    """


def app_with(commands: Iterable[str] = BESIDES_CHECK) -> typer.Typer:
    """Return the app with `check` and these commands only, so that a run imports none that it does not need."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": list(_HELP)},
    )
    app.callback()(_overview)
    app.command(cls=check.CheckCommand, context_settings=_LENIENT)(check.check)
    for name in commands:
        app.command()(getattr(import_module(f"{__package__}.commands"), name))
    return app


def run(arguments: list[str]) -> None:
    """Run the command that the arguments name, or else `check`."""
    if not arguments or arguments[0] not in (*_HELP, "check", *BESIDES_CHECK):
        arguments = ["check", *arguments]
    app = app_with(name for name in BESIDES_CHECK if arguments[0] in (name, *_HELP))
    app(arguments, prog_name="artifactcheck", windows_expand_args=False)

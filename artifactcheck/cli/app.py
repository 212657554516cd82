"""The commands, and which of them a command line means."""

from collections.abc import Iterable
from importlib import import_module

import typer

from artifactcheck.cli import BESIDES_CHECK, check
from artifactcheck.cli.options import Version

_HELP = ("-h", "--help")
_SETTINGS = {"help_option_names": list(_HELP)}
# `check` reports unknown options itself, so that it can still rewrite its output files.
_LENIENT = {"ignore_unknown_options": True, "allow_extra_args": True}


def _overview(version: Version = False) -> None:
    """Proves what a web app's production build really ships.

    `artifactcheck DIST` is short for `artifactcheck check DIST`; see `artifactcheck check --help` for its options.
    """


def _app_with(names: Iterable[str]) -> typer.Typer:
    """Return an app with these commands only, so that a run imports none that it does not need."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    for name in names:
        if name == "check":
            app.command(cls=check.CheckCommand, context_settings=_SETTINGS | _LENIENT)(check.check)
        else:
            app.command(context_settings=_SETTINGS)(getattr(import_module(f"{__package__}.commands"), name))
    return app


def run(arguments: list[str]) -> None:
    """Run the command that the arguments name, or else `check`."""
    commands, first = ("check", *BESIDES_CHECK), next(iter(arguments), "")
    if first in _HELP:
        app, program = _app_with(commands), "artifactcheck"
        app.callback(context_settings=_SETTINGS)(_overview)
    else:
        name, arguments = (first, arguments[1:]) if first in commands else ("check", arguments)
        app, program = _app_with([name]), f"artifactcheck {name}"
    app(arguments, prog_name=program, windows_expand_args=False)

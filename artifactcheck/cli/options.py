"""Options that several commands take."""

from collections.abc import Mapping
from typing import Annotated, TypeVar

import typer

from artifactcheck.cli.streams import ending_cleanly, finish
from artifactcheck.model import VERSION
from artifactcheck.model.errors import ArtifactCheckError, suggest

View = TypeVar("View")


def _print_version(wanted: bool) -> None:
    if wanted:
        with ending_cleanly():
            finish(f"artifactcheck {VERSION}\n")


Version = Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")]
PolicyName = Annotated[
    str | None,
    typer.Option(
        "--policy", "-p", metavar="NAME|FILE", help="Default: the nearest artifactcheck.toml, or recommended."
    ),
]
Base = Annotated[str | None, typer.Option("--base", metavar="/PATH/", help="The path that serves the build.")]
Mounts = Annotated[
    list[str] | None, typer.Option("--mount", metavar="PREFIX", help="A further prefix that serves it. Repeats.")
]
Maps = Annotated[
    list[str] | None,
    typer.Option("--maps", metavar="DIR", help="Source maps outside the build, in place of `build.maps`. Repeats."),
]
Browser = Annotated[bool, typer.Option("--browser", help="Also open each route in Chromium, offline.")]
Headers = Annotated[
    list[str] | None,
    typer.Option("--header", metavar="'NAME: VALUE'", help="A header for the live site alone. Repeats."),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Processes. Default: one for each core, on large builds."),
]


def view_named(name: str, views: Mapping[str, View]) -> View:
    if name.lower() not in views:
        raise ArtifactCheckError(f"this command has no format `{name}`; {suggest(name, views)}")
    return views[name.lower()]

from typing import Annotated

import typer

from artifactcheck.cli.streams import ending_cleanly, finish
from artifactcheck.policy import manual


def explain(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="With none, the list of names.")] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema of policy files.")] = False,
) -> None:
    """Print the manual of a kind, or a built-in policy, rule or list."""
    with ending_cleanly():
        finish(manual.json_schema() if schema else manual.explain(name))

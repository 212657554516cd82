"""The table in `policies/secrets/formats.toml`."""

import tomllib
from functools import cache
from typing import NamedTuple

from artifactcheck.languages.escapes import as_line_regex
from artifactcheck.model.built_in import FOLDER

_SLASH = r"(?:\\*/|%2[Ff]|\\+u002[Ff])"  # what `{/}` stands for: /, \/, %2F or \u002F


class SecretFormat(NamedTuple):
    """One row of the table, whose first lines explain the fields."""

    name: str
    match: str
    reader: str = "token"
    sample: str = ""
    help: str = ""
    source: str = ""
    original: bool = False


@cache
def secret_formats() -> list[SecretFormat]:
    rows = tomllib.loads((FOLDER / "secrets" / "formats.toml").read_text("utf-8"))["formats"]
    return [SecretFormat(**row | {"match": row["match"].replace("{/}", _SLASH)}) for row in rows]


@cache
def formats_by_pattern() -> dict[str, SecretFormat]:
    """Return the formats, keyed by the pattern that a rule searches for."""
    return {as_line_regex(each.match): each for each in secret_formats()}

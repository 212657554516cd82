"""The tables of a policy file, and the policy that a chain of files makes."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self
from urllib.parse import unquote

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr

from artifactcheck.model.observations import BrowserSettings
from artifactcheck.policy.browser_table import BrowserTable
from artifactcheck.policy.merging import Merged
from artifactcheck.rules._base import AnyRule
from artifactcheck.rules._options import Filled, Globs, Mounts, Table
from artifactcheck.site.deployment import Deployment, HostName, checked_url

FILE_NAME = "artifactcheck.toml"


def checked_base(base: str) -> str | None:
    """Return `/app/` for `app`, `/app` or `/app/`, and None for Vite's `./`, which does not say where it is served."""
    base = base.strip()
    if "//" in base or re.search(r"[:?#\\]", base) or ".." in unquote(base):
        raise ValueError(f"`{base}` is not a base path; write the path alone, as in /app/")
    if base in ("", ".", "./"):
        return None
    return f"/{unquote(base).removeprefix('./').strip('/')}/".replace("//", "/")


def _as_date(value: object) -> object:
    return date.fromisoformat(value) if isinstance(value, str) else value


class BuildTable(Table):
    command: str = Field("", description="How to build. Messages show it; it is never run.")
    sources: Globs = Field([], description="The build is stale if one of these files is newer than it.")
    extend_sources: Globs = Field([], description="Adds to the inherited `sources`.")
    base: Annotated[str, AfterValidator(checked_base)] = Field("", description="The path that serves the build.")
    url: Annotated[str, AfterValidator(checked_url)] = Field(
        "",
        description="The address that serves the build. It gives the base and the site's origin, and is not fetched.",
    )
    host: HostName | None = Field(None, description="The host that serves the build, for the kind `serving`.")
    mounts: Mounts = Field([], description="Further prefixes that serve the build, such as an asset host.")
    extend_mounts: Mounts = Field([], description="Adds to the inherited `mounts`.")
    maps: list[Filled] = Field([], description="Folders of source maps that were moved out of the build.")
    extend_maps: list[Filled] = Field([], description="Adds to the inherited `maps`.")
    ignore: Globs = Field([], description="Files of the build to leave out. The report counts them.")
    extend_ignore: Globs = Field([], description="Adds to the inherited `ignore`.")


class Waiver(Table):
    rule: Filled = Field(description="The rule's id.")
    subject: Filled = Field(description="The finding's subject, as the report shows it. Only `*` is special.")
    reason: Filled = Field(description="Why the finding is acceptable.")
    files: Globs = Field([], description="Waive it only in these files.")
    at_most: int | None = Field(None, ge=1, description="How many files it may cover; with more, it covers none.")
    until: Annotated[date, BeforeValidator(_as_date)] | None = Field(None, description="The last day that it applies.")
    optional: bool = Field(False, description="It may match nothing, as one in a policy that several apps share.")
    _place: str = PrivateAttr("")

    @property
    def place(self) -> str:
        """Return the file that it stands in, and the line."""
        return self._place

    def standing_at(self, place: str) -> Self:
        placed = self.model_copy()
        placed._place = place
        return placed


class PolicyFile(Table):
    extends: list[Filled] = Field([], description="Built-in names or paths. Later ones win, key by key.")
    dist: Filled | None = Field(None, description="The build to check when the command names none.")
    build: BuildTable | None = None
    browser: BrowserTable | None = None
    rules: dict[str, dict[str, Any]] = Field({}, description="Each table's name is a rule's id.")
    waivers: list[Waiver] = Field([], description="Findings that are accepted, each with its reason.")


class Source(NamedTuple):
    """A pattern of `build.sources`, with the folder of the file that wrote it."""

    folder: Path
    pattern: str


class Policy(NamedTuple):
    """A file merged with all that it extends, and validated."""

    name: str
    path: Path
    digests: dict[Path, str]  # the SHA-256 of its file, and of each that it extends
    dist: Path | None
    command: str
    sources: list[Source]
    base: str | None
    deployment: Deployment
    mounts: list[str]
    maps: list[Path]
    browser: BrowserSettings
    ignore: list[str]
    rules: dict[str, AnyRule]  # those that are on
    rules_off: dict[str, AnyRule | None]  # None if its options are not valid
    rules_for_flags: dict[str, AnyRule]  # those that a flag adds, where the policy sets their keys
    lines: dict[str, tuple[Path, int]]  # where the project's own files last mention each rule
    waivers: list[Waiver]
    files: list[Path]  # the chain, with the policy's own file last
    written_settings: dict[str, Merged]  # by the table's name; the top of the file has none
    written_rules: dict[str, Merged]
    notes: tuple[str, ...]  # what may not be as its author meant
    is_default: bool = False  # no policy was named, and none was found

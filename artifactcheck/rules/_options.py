"""Types of option that several kinds share."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, ValidationInfo

from artifactcheck.files.contents import as_text
from artifactcheck.files.filetypes import patterns_for
from artifactcheck.files.globs import Patterns
from artifactcheck.site.mounts import checked_mount


def _key_of(field: str) -> str:
    return field.replace("_", "-")


class Table(BaseModel):
    """A table of a policy file: no unknown keys, and no guessing at types."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True, alias_generator=_key_of)


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def checked_glob(pattern: str) -> str:
    try:
        Patterns([pattern])
    except ValueError:
        raise ValueError(f"`{pattern}` is not a gitignore pattern that can match a file") from None
    return pattern


Filled = Annotated[str, AfterValidator(_filled)]
Globs = list[Annotated[Filled, AfterValidator(checked_glob)]]


def files_option(*types: str, patterns: tuple[str, ...] = ("*",), also: Sequence[str] = ()) -> Any:
    """Return a kind's `files` field. Its default is every file of the `types` (or the `patterns`), plus `also`."""
    default = [*(patterns_for(*types) or patterns), *also]
    return Field(default, description="Gitignore patterns, relative to the build.")


Mounts = list[Annotated[str, AfterValidator(checked_mount)]]


class Entry(Table):
    match: Filled
    name: str = Field("", description="What reports call it.")
    help: str = Field("", description="The remedy for this entry.")

    @property
    def label(self) -> str:
        return self.name or self.match


def _as_entry(value: object) -> object:
    if not isinstance(value, str | dict):
        raise ValueError('write a string or { match = "...", name = "...", help = "..." }')
    return {"match": value} if isinstance(value, str) else value


Entries = list[Annotated[Entry, BeforeValidator(_as_entry, json_schema_input_type=str | Entry)]]


class Attachment(NamedTuple):
    """A file of the project that a policy names. The policy's loader reads it, so that no rule opens a file."""

    name: str
    text: bytes


def _attach(name: object, info: ValidationInfo) -> Attachment:
    if not isinstance(name, str):
        raise ValueError("write the path of a file")
    assert info.context and info.field_name
    return Attachment(name, as_text(info.context["read"](_key_of(info.field_name), name)))


Attached = Annotated[Attachment, PlainValidator(_attach, json_schema_input_type=str)]

"""Reads the files that `[browser]` names. Only a run with a browser needs them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

from pydantic import BaseModel, Field, ValidationError

from artifactcheck.files.contents import as_text
from artifactcheck.files.filetypes import type_of
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import BrowserSettings, StorageState
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.policy.faults import name_of

_SECRET = lazy_regex(r"(?s).{8,}|(?=.*\d).{6,}")  # a token or a PIN; masking `system` or `1` would garble the report
_SAVE_IT = "Save it with `playwright codegen --save-storage=FILE URL`, or with `context.storageState({ path })`."


class _Entry(BaseModel):
    name: str
    value: str


class _Cookie(_Entry):
    path: str = "/"
    httpOnly: bool = False
    sameSite: Literal["Strict", "Lax", "None"] = "Lax"


class _Database(BaseModel):
    name: str
    version: int
    stores: list[dict[str, Any]]


class _Origin(BaseModel):
    localStorage: list[_Entry] = Field([])
    indexedDB: list[_Database] = Field([])


class _StateFile(BaseModel):
    cookies: list[_Cookie] = Field([])
    origins: list[_Origin] = Field([])


def with_files_read(settings: BrowserSettings) -> BrowserSettings:
    """Return the settings with their storage state. Raises if a file is missing or malformed."""
    for _, path in settings.responses:
        if type_of(path.name) == "json":
            _parsed("responses", path)
        else:
            _read("responses", path)
    return settings._replace(state=_state_in(settings.state_file)) if settings.state_file else settings


def _read(key: str, path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ArtifactCheckError(f"browser.{key}: {name_of(path)} cannot be read: {error.strerror}") from None


def _parsed(key: str, path: Path) -> object:
    try:
        return json.loads(as_text(_read(key, path)))
    except json.JSONDecodeError as error:
        raise ArtifactCheckError(f"browser.{key}: {name_of(path)} is not JSON: {error}") from None


def _state_in(path: Path) -> StorageState:
    """Return the cookies and the storage of all the file's origins. No error quotes a value."""
    lead, content = f"browser.storage-state: {name_of(path)}", _parsed("storage-state", path)
    try:
        file = _StateFile.model_validate(content if isinstance(content, dict) else {})
    except ValidationError as error:
        first = error.errors()[0]
        fault = "must be an object" if first["type"] == "model_type" else first["msg"]
        cause = f"{'.'.join(map(str, first['loc']))}: {fault}"
        raise ArtifactCheckError(f"{lead} is not a storage state: {cause}", _SAVE_IT) from None
    if not file.model_fields_set:
        raise ArtifactCheckError(f"{lead} is not a storage state: it has neither `cookies` nor `origins`", _SAVE_IT)
    entries = [entry for origin in file.origins for entry in origin.localStorage]
    databases = {database.name: database for origin in file.origins for database in origin.indexedDB}.values()
    values = [entry.value for entry in (*file.cookies, *entries)]
    records = [store.get("records") for database in databases for store in database.stores]
    return StorageState(
        cookies=tuple(cookie.model_dump() for cookie in file.cookies),
        local_storage=tuple(entry.model_dump() for entry in entries),
        databases=tuple(database.model_dump() for database in databases),
        secrets=tuple({text for text in _strings_in([values, records]) if _SECRET.fullmatch(text)}),
    )


def _strings_in(value: object) -> Iterator[str]:
    """Yield each string, and those that an app gets by decoding it as a URL's part or as JSON."""
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(member)
    elif isinstance(value, str):
        yield from (value, unquote(value))
        with suppress(ValueError):
            yield from _strings_in(json.loads(unquote(value)))

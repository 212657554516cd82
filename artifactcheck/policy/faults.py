"""Says what is wrong with a policy: the file, the key and the nearest valid name."""

import os
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from artifactcheck.model.built_in import FOLDER
from artifactcheck.model.errors import suggest
from artifactcheck.rules._options import Entry

Key = tuple[str | int, ...]

_EXPECTED = {
    "string": "a string",
    "list": "a list, in [brackets]",
    "bool": "true or false",
    "int": "a whole number",
    "dict": "a table",
    "model": "a table",
    "date": "a date, such as 2027-06-30",
}


def name_of(path: Path) -> str:
    """Return a built-in policy's name, or a path from the working directory if it is near."""
    if path.parent == FOLDER:
        return path.stem
    near = Path.cwd().parent.parent in path.parents
    return Path(os.path.relpath(path) if near else path).as_posix()


def fault(file: Path, key: Key, message: str) -> str:
    """Return a line such as `artifactcheck.toml: rules.a.deny[0]: it is empty`."""
    dotted = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key)[1:]
    return ": ".join(filter(None, (name_of(file), dotted, message)))


def keys_of(table: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in table.model_fields.items()]


def explained(error: ValidationError, valid_keys: dict[Key, list[str]]) -> Iterator[tuple[Key, str]]:
    """Yield each error's key and message. `valid_keys` lacks only the entries of lists such as `forbid`."""
    for detail in error.errors():
        key, kind, found = detail["loc"], detail["type"], detail["input"]
        expected = _EXPECTED.get(kind.removesuffix("_type"))
        if kind == "extra_forbidden":
            choices = valid_keys.get(tuple(part for part in key[:-1] if isinstance(part, str)), keys_of(Entry))
            yield key, f"unknown key; {suggest(str(key[-1]), choices)}"
        elif kind == "missing":
            yield key, "this key is required"
        elif kind == "literal_error":
            choices = detail["ctx"]["expected"].split("'")[1::2]
            yield key, f"`{found}` is not allowed; {suggest(str(found), choices)}"
        elif expected:
            yield key, f"must be {expected}" + ("" if isinstance(found, dict | list) else f", not {found!r}")
        else:
            yield key, "it is empty" if kind == "too_short" else detail["msg"].removeprefix("Value error, ")

"""The `json` kind, and the search for where a value stands in a JSON text."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, get_args

from pydantic import Field, JsonValue, field_validator

from artifactcheck.files.globs import unmatched
from artifactcheck.languages import jsontext
from artifactcheck.languages.document import Document, Part
from artifactcheck.languages.js.literals import SPACE
from artifactcheck.languages.js.values import Values
from artifactcheck.model.errors import suggest
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import end_of, lazy_regex
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Problem, Rule
from artifactcheck.rules._options import Globs, files_option
from artifactcheck.rules._selection import with_served_names

Step = str | int  # a key or an index

_Type = Literal["string", "number", "integer", "boolean", "array", "object", "null"]
_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "array", dict: "object"}
_Expected = _Type | list[JsonValue]
_INDEX = lazy_regex(r"\[(?P<number>\d+)\]")  # icons[0]
_WILDCARD = lazy_regex(r"[*?{]")


class Json(Rule[None]):
    """Shipped JSON keeps the shape that its readers rely on.

    Each selected file has, at each dotted path of `expect`, the named type or one of the listed values. The types
    are `string`, `number`, `integer`, `boolean`, `array`, `object` and `null`. An array index is written `icons.0.src`
    or `icons[0].src`. Other fields may be anything. A file that `files` names in full must ship, unless the rule is
    `optional`.

    Subject: the file and the path, as in `manifest.json:display`, so that a waiver hides no other breach.

    ```toml
    [rules.manifest]
    kind = "json"
    files = ["/manifest.webmanifest"]
    expect = { name = "string", "icons.0.src" = "string", display = ["standalone", "browser"] }
    ```
    """

    files: Globs = files_option("json")
    expect: dict[str, _Expected] = Field(min_length=1, description="For each dotted path, a type or a list of values.")

    @field_validator("expect", mode="before", json_schema_input_type=dict[str, _Expected | dict[str, Any]])
    @classmethod
    def _by_whole_path(cls, table: object) -> object:
        """Flatten `expect` to dotted paths, and check them. TOML makes nested tables of an unquoted dotted key."""
        if not isinstance(table, dict):
            return table
        flat, faults = dict(_flattened(table, "")), []
        for path, expected in flat.items():
            if isinstance(expected, str) and expected not in get_args(_Type):
                advice = f'{suggest(expected, get_args(_Type))} (to allow a value, write ["{expected}"])'
                faults.append(f"`{path}` has the unknown type `{expected}`; {advice}")
            elif not expected or not isinstance(expected, str | list):
                faults.append(f"`{path}` needs the name of a type, or a list of allowed values")
        if faults:
            raise ValueError("; ".join(faults))
        return flat

    def scan(self, document: Document, build: Build) -> Diagnostics:
        name = unhashed(document.path)
        try:
            whole = jsontext.parse(document.text)
        except ValueError as error:
            yield Problem(name, f"{document.path} is not JSON: {error}", "correct the step that writes this file")
            return
        spans = JsonSpans(document.parts[0])
        for path, expected in self.expect.items():
            value, steps = _lookup(whole, path)
            if _satisfies(value, expected):
                continue
            if value is jsontext.UNKNOWN:
                found, span = "missing", None
            else:
                found, span = jsontext.shown(value), spans.of(steps)
            message = f"`{path}` is {found}; it must be {_in_words(expected)}"
            yield Problem(f"{name}:{path}", message, _advice(expected), span, group=path)

    def conclude(self, facts: Mapping[str, None], build: Build) -> Conclusions:
        if self.optional:
            return
        named_in_full = [name for name in self.files if not name.startswith("!") and not _WILDCARD.search(name)]
        for number in unmatched(named_in_full, with_served_names(facts, build.files)):
            name = named_in_full[number]
            yield Problem(name, f"no file matches {name}", "ship the file, or take it out of `files`")


def _flattened(table: dict[str, object], prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _lookup(value: object, path: str) -> tuple[object, list[Step]]:
    """Return the value at a dotted path, and the keys and indexes that lead to it."""
    names = _INDEX.sub(r".\g<number>", path).removeprefix(".").split(".")
    steps: list[Step] = []
    while names:
        if isinstance(value, list) and names[0].isdecimal() and (index := int(names[0])) < len(value):
            steps.append(index)
            value, names = value[index], names[1:]
        elif isinstance(value, dict) and (key := _longest_key(value, names)) is not None:
            steps.append(key)
            value, names = value[key], names[key.count(".") + 1 :]
        else:
            return jsontext.UNKNOWN, steps
    return value, steps


def _longest_key(table: dict[str, object], names: list[str]) -> str | None:
    """Return the longest key that the names start with, since a key may itself hold dots."""
    keys = (".".join(names[:length]) for length in range(len(names), 0, -1))
    return next((key for key in keys if key in table), None)


def _satisfies(value: object, expected: _Expected) -> bool:
    if isinstance(expected, list):
        return any(jsontext.difference(value, allowed) is None for allowed in expected)
    if expected == "integer":
        return type(value) is int or (isinstance(value, float) and value.is_integer())
    return expected == ("null" if value is None else _TYPES.get(type(value)))


def _in_words(expected: _Expected) -> str:
    if isinstance(expected, str):
        return f"of type {expected}"
    return " or ".join(map(jsontext.shown, expected))


def _advice(expected: _Expected) -> str:
    if isinstance(expected, list) and any(each in get_args(_Type) for each in expected):
        return "a list in `expect` holds allowed values, not types: name one type, or the values"
    return "restore the field, or change its readers and then `expect`"


class JsonSpans:
    """Finds the span of the value at a path. Each object and array is split once."""

    def __init__(self, part: Part) -> None:
        self._part = part
        self._children: dict[int, Mapping[Step, Span]] = {}  # by the offset of their opening bracket

    def of(self, steps: list[Step]) -> Span | None:
        text = self._part.text
        start, end = 0, len(text)
        for step in steps:
            opener = end_of(SPACE, text, start)
            if opener not in self._children:
                self._children[opener] = self._split(opener)
            if step not in self._children[opener]:
                return None
            start, end = self._children[opener][step]
        return end_of(SPACE, text, start), start + len(text[start:end].rstrip())

    def _split(self, opener: int) -> Mapping[Step, Span]:
        part = self._part
        if part.text.startswith(b"{", opener):
            return dict(Values(part.script, part.brackets).members(opener).items())
        return dict(enumerate(part.brackets.items(opener)))

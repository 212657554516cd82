"""The manuals, made from the kinds' own files and the built-in policies."""

import inspect
import json
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

import tomli_w
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from artifactcheck.model.built_in import built_in_policies, host_lists
from artifactcheck.model.errors import ArtifactCheckError, suggest
from artifactcheck.policy.drafts import list_defaults
from artifactcheck.policy.faults import keys_of
from artifactcheck.policy.merging import EXTEND
from artifactcheck.policy.tables import PolicyFile
from artifactcheck.rules import kind_named, kind_names
from artifactcheck.rules._base import Rule


def summary_of(kind: str) -> str:
    return (kind_named(kind).__doc__ or "").partition("\n")[0]


def _options(table: type[BaseModel], skipped: set[str]) -> str:
    fields = zip(keys_of(table), table.model_fields.values(), strict=True)
    return "\n".join(f"- `{key}`{_default(field)}: {field.description}" for key, field in fields if key not in skipped)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return " (required)"
    if field.default in (None, "", [], {}):
        return ""
    return f" (`{json.dumps(field.default)}`)"


def kind_manual(kind: str) -> str:
    options = _options(kind_named(kind), set(keys_of(Rule)) - {"files"})
    return f"## `{kind}`\n\n{inspect.getdoc(kind_named(kind))}\n\nKeys, with their defaults:\n\n{options}\n"


def rule_reference() -> str:
    """Return the text of docs/rules.md."""
    rows = [f"| [`{kind}`](#{kind}) | {summary_of(kind)} |" for kind in kind_names()]
    introduction = [
        "# Rule reference",
        "<!-- Generated from artifactcheck/rules/ by `make generated`. -->",
        "`artifactcheck explain KIND` prints the same text. A finding's *subject* is what a waiver names.",
        "\n".join(["| kind | holds when |", "| --- | --- |", *rows]),
        "Every rule takes these keys. Each kind has its own default for `files`, and reads only the types it knows.",
        _options(Rule, {"files"}),
        'An entry of `forbid` or `require` is a string, or `{ match = "...", name = "...", help = "..." }`.\n',
    ]
    return "\n".join(["\n\n".join(introduction), *map(kind_manual, kind_names())])


def _overview() -> str:
    first_lines = {name: path.read_text("utf-8").partition("\n")[0] for name, path in built_in_policies().items()}
    sections = {
        "Kinds of rule": {kind: summary_of(kind) for kind in kind_names()},
        "Built-in policies": {name: line.removeprefix("# ") for name, line in first_lines.items()},
        "Host lists": {name: f"{len(entries)} entries" for name, entries in host_lists().items()},
    }
    lines = []
    for title, rows in sections.items():
        lines += [f"{title}:", *(f"  {name:14}{text}" for name, text in rows.items()), ""]
    return "\n".join([*lines, "Run `artifactcheck explain NAME` for one of them, or for a rule.\n"])


def topics() -> list[str]:
    """Return the name of every kind, built-in policy and host list."""
    return [*kind_names(), *built_in_policies(), *host_lists()]


def _built_in_rules() -> Iterator[tuple[str, str, dict[str, object]]]:
    """Yield each built-in rule as its policy's name, its id and its table."""
    for policy, path in built_in_policies().items():
        for rule_id, table in tomllib.loads(path.read_text("utf-8")).get("rules", {}).items():
            yield policy, rule_id, table


def built_in_names() -> list[str]:
    return [*topics(), *(rule_id for _, rule_id, _ in _built_in_rules())]


def explain(name: str | None, own_rules: Iterable[str] = ()) -> str:
    if name is None:
        return _overview()
    if name in kind_names():
        return kind_manual(name)
    if name in host_lists():
        return "\n".join(host_lists()[name]) + "\n"
    if name in built_in_policies():
        return built_in_policies()[name].read_text("utf-8")
    found = [
        f"# In the policy `{policy}`:\n" + tomli_w.dumps({"rules": {name: table}})
        for policy, rule_id, table in _built_in_rules()
        if rule_id == name
    ]
    if found:
        return "\n".join(found)
    known = [*built_in_names(), *own_rules]
    raise ArtifactCheckError(f"there is no kind, built-in policy or rule `{name}`; {suggest(name, known)}")


def json_schema() -> str:
    """Return the schema of policy files. A table that changes an inherited rule may have any one kind's keys."""
    schema = PolicyFile.model_json_schema()
    kinds: list[dict[str, Any]] = []
    for name in kind_names():
        kind = kind_named(name).model_json_schema()
        schema["$defs"] |= kind.pop("$defs", {})
        keys = kind["properties"]
        keys["kind"] = {"const": name, "description": summary_of(name)}
        for key in list_defaults(kind_named(name)):
            keys[EXTEND + key] = {"type": "array", "items": keys[key]["items"], "description": f"Adds to `{key}`."}
        kinds.append({"title": name, "type": "object", "properties": keys, "additionalProperties": False})
    schema["properties"]["rules"]["additionalProperties"] = {"anyOf": kinds}
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "artifactcheck policy"}
    del schema["title"]
    return json.dumps(header | schema, indent=2) + "\n"

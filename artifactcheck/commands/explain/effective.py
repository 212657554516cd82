"""A merged policy as TOML, with the file that each value came from."""

import json
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from artifactcheck.policy.faults import name_of
from artifactcheck.policy.merging import Merged
from artifactcheck.policy.tables import Policy

_LONGEST_ARRAY = 80  # characters that stay on one line


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _value(key)


def _value(value: object) -> str:
    """Format a TOML value on one line, so that a comment can follow it. tomli_w would break arrays up."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_value(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return value.isoformat() if isinstance(value, date) else json.dumps(value, ensure_ascii=False)


def _comment(author: Path | None) -> str:
    return f"  # {name_of(author) if author else 'the default'}"


def _lines(table: Merged) -> Iterator[str]:
    for key, value in table.values.items():
        authors = table.authors[key]
        needs_own_lines = isinstance(value, list) and (len(set(authors)) > 1 or len(_value(value)) > _LONGEST_ARRAY)
        if not needs_own_lines:
            yield f"{_key(key)} = {_value(value)}{_comment(table.files[key])}"
            continue
        yield f"{_key(key)} = ["
        yield from (f"    {_value(entry)},{_comment(author)}" for entry, author in zip(value, authors, strict=True))
        yield "]"


def _waivers(policy: Policy, rule_id: str | None = None) -> Iterator[str]:
    for waiver in policy.waivers:
        if rule_id in (None, waiver.rule):
            yield from ("", f"[[waivers]]  # {waiver.place}")
            keys = waiver.model_dump(by_alias=True, exclude_unset=True)
            yield from (f"{key} = {_value(value)}" for key, value in keys.items())


def _rule(policy: Policy, rule_id: str) -> list[str]:
    return [f"[rules.{_key(rule_id)}]", *_lines(policy.written_rules[rule_id])]


def effective_rule(policy: Policy, rule_id: str) -> list[str]:
    kind = policy.written_rules[rule_id].values["kind"]
    heading = f"# In {policy.name}. `artifactcheck explain {kind}` has the kind's keys."
    return [heading, *_rule(policy, rule_id), *_waivers(policy, rule_id)]


def effective_policy(policy: Policy) -> list[str]:
    lines = [
        f"# Merged from: {', '.join(map(name_of, policy.files))}",
        "# A path is relative to the file beside it. A key that is not shown has its default.",
        *(f"# note: {note}" for note in policy.notes),
    ]
    for name, table in policy.written_settings.items():
        if name and table.values:  # the keys at the top have no heading
            lines += ["", f"[{name}]"]
        lines += _lines(table)
    for rule_id in policy.written_rules:
        lines += ["", *_rule(policy, rule_id)]
    return [*lines, *_waivers(policy)]

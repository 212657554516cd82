"""Rewrites the files that are made from the kinds: the rule reference and the JSON Schema."""

from pathlib import Path

from artifactcheck.commands.explain.manual import json_schema, rule_reference

REPOSITORY = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    (REPOSITORY / "docs/rules.md").write_bytes(rule_reference().encode())
    (REPOSITORY / "policies/artifactcheck.schema.json").write_bytes(json_schema().encode())

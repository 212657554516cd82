"""The syntax tree of a small slice of a script. The only module that imports esprima."""

from collections.abc import Iterator
from typing import Any

from artifactcheck.model import limits


def parse_expression(source: bytes) -> Any:
    """None if it is no expression. A node's `range` counts characters, from 1."""
    import esprima

    try:
        return esprima.parseScript(f"({source.decode(errors='replace')}\n)", range=True).body[0].expression
    except (esprima.Error, AssertionError) as error:  # esprima asserts on a template's stray end: `${1*}`
        if "resource limit" in str(error):
            raise limits.too_deep() from None
        return None


def key_of(node: Any) -> str:
    """The name of a property, as in `a.b`, `{b: 1}` or `{"b": 1}`."""
    return str(node.name) if node.type == "Identifier" else as_text(getattr(node, "value", ""))


def as_text(value: object) -> str:
    """A string or a number as JavaScript prints it: `1e3` is 1000."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def children_of(node: Any) -> Iterator[Any]:
    for value in vars(node).values():
        for each in value if isinstance(value, list) else [value]:
            if isinstance(getattr(each, "type", None), str):
                yield each

"""The syntax tree of a small slice of a script. The only module that imports esprima."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from artifactcheck.model import limits


def parse_expression(source: bytes, start: int = 0) -> Any:
    """Return the tree of an expression, or None if it is none. Each node's `span` counts bytes, from `start`."""
    import esprima

    code = f"({source.decode(errors='surrogateescape')}\n)"
    try:
        # A slice is out of its context, so `import.meta`, `await` and `this.#a` must all pass.
        body = esprima.parseModule(code, range=True, tolerant=True).body
    except (esprima.Error, AssertionError) as error:  # esprima asserts on a template's stray end: `${1*}`
        if "resource limit" in str(error):
            raise limits.too_deep() from None
        return None
    # esprima counts UTF-16 units, of which an emoji has two.
    sizes = (len(each.encode(errors="surrogateescape")) for each in code)
    units = (unit for size in sizes for unit in ((2, 2) if size == 4 else (size,)))
    offsets = list(accumulate(units, initial=start - 1))
    for node in nodes_in(body[0].expression):
        node.span = offsets[node.range[0]], offsets[node.range[1]]
    return body[0].expression


def key_of(node: Any) -> str:
    """Return the name of a property, as in `a.b`, `{b: 1}` or `{"b": 1}`."""
    return str(node.name) if node.type == "Identifier" else as_text(getattr(node, "value", ""))


def as_text(value: object) -> str:
    """Return a string or a number as JavaScript prints it: `1e3` is 1000."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def children_of(node: Any) -> Iterator[Any]:
    """Yield the nodes directly below a node."""
    for value in vars(node).values():
        for each in value if isinstance(value, list) else [value]:
            if isinstance(getattr(each, "type", None), str):
                yield each


def nodes_in(tree: Any) -> Iterator[Any]:
    """Yield a node and all that lie below it."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(children_of(node))

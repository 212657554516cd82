"""SPDX licence ids and expressions."""

from collections.abc import Callable
from functools import cache
from typing import Any

OWN_PREFIX = "LicenseRef-"  # SPDX's way to name a licence that is not on its list


@cache
def _licensing() -> Any:
    """Return a parser for SPDX's ids, old and new. The library's own also guesses, as that `GPL` is GPL-1.0."""
    from license_expression import LicenseSymbol, Licensing, get_license_index

    names = ([each.get("spdx_license_key"), *each.get("other_spdx_license_keys", ())] for each in get_license_index())
    listed = ((key, older) for key, *older in names if key and not key.startswith(OWN_PREFIX))
    return Licensing([LicenseSymbol(key, aliases=tuple(filter(_is_older_id, older))) for key, older in listed])


def _is_older_id(name: str) -> bool:
    return "-" in name and not name.startswith(OWN_PREFIX)


@cache
def ids() -> frozenset[str]:
    """Return the ids of SPDX's list."""
    return frozenset(_licensing().known_symbols)


@cache
def _parsed(text: str) -> Any:
    """Return the expression's tree, or None if the text is no expression."""
    from license_expression import ExpressionError

    try:
        return _licensing().parse(text)
    except (ExpressionError, IndexError, AssertionError, RecursionError):  # it raises IndexError for `()`
        return None


def is_standard(term: str) -> bool:
    """True for an id of the list or a `LicenseRef-`, alone or `WITH` an exception."""
    return all(key in ids() or (key.startswith(OWN_PREFIX) and " " not in key) for key in term.split(" WITH "))


def terms_of(text: str) -> list[str]:
    """Return the licences that an expression joins, under today's ids. Text that is no expression is one licence."""
    tree = _parsed(text)
    return [text] if tree is None else list(map(str, _licensing().license_symbols(tree, decompose=False)))


def normalized(text: str) -> str | None:
    """Return the expression as SPDX writes it today, or None if it is not valid."""
    tree = _parsed(text)
    return str(tree) if tree is not None and all(map(is_standard, terms_of(text))) else None


def is_satisfied(text: str, accepts: Callable[[str], bool]) -> bool:
    """True if the licences that `accepts` takes are enough: one side of each `OR`, and both sides of each `AND`."""

    def holds(node: Any) -> bool:
        if node.isliteral:
            return accepts(str(node))
        return (any if isinstance(node, _licensing().OR) else all)(map(holds, node.args))

    tree = _parsed(text)
    return accepts(text) if tree is None else holds(tree)

"""Picks strings out of a JSON value of unknown shape."""

from collections.abc import Iterable


def values_at(value: object, *paths: str) -> list[str]:
    """Return the strings at each of `paths`, such as `fonts.*.asset`. A `*` is any key or index."""
    strings: list[str] = []
    for path in paths:
        level = [value]
        for key in path.split("."):
            level = [child for each in level for child in _children(each, key)]
        strings += (each for each in level if isinstance(each, str))
    return strings


def _children(value: object, key: str) -> Iterable[object]:
    if isinstance(value, dict):
        return value.values() if key == "*" else [value.get(key)]
    return value if isinstance(value, list) and key == "*" else ()

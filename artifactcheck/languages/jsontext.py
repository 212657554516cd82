"""JSON text, and JSON values compared as JSON does: 1 equals 1.0, but not true."""

import json
from collections.abc import Iterable, Iterator
from typing import NoReturn

from artifactcheck.model import limits
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex

UNKNOWN = object()
_STRING = lazy_regex(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"(?P<is_key>\s*:)?')  # "a", and "a": as a key


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def parse(text: bytes) -> object:
    """Parse strict JSON. Raises ValueError."""
    try:
        return json.loads(text.decode(errors="replace"), parse_constant=_refuse)
    except RecursionError:
        raise limits.too_deep() from None


def parse_or_unknown(text: bytes) -> object:
    """Parse JSON, or return `UNKNOWN` if it is invalid."""
    try:
        return parse(text)
    except ValueError:
        return UNKNOWN


def shown(value: object) -> str:
    """Describe a value for a message."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else f"an array of {len(value)}"
    return "computed at run time" if value is UNKNOWN else json.dumps(value, ensure_ascii=False)


def containers_in(value: object) -> Iterator[object]:
    """Yield every object and array in `value`, itself included."""
    waiting = [value]
    while waiting:
        current = waiting.pop()
        if isinstance(current, dict | list):
            yield current
            waiting.extend(current.values() if isinstance(current, dict) else current)


def strings_in(text: bytes, values: Iterable[object]) -> Iterator[tuple[str, Span]]:
    """Yield each place where one of `values` stands as a string that is no key."""
    wanted = {value for value in values if isinstance(value, str)}
    if not wanted:
        return
    for string in _STRING.finditer(text):
        if not string["is_key"] and (value := parse_or_unknown(string[0])) in wanted:
            yield str(value), (string.start() + 1, string.end() - 1)


def difference(found: object, wanted: object, extra_keys: bool = False, path: tuple[str, ...] = ()) -> str | None:
    """Describe the first way in which `found` differs from `wanted`, or return None."""
    if len(path) > limits.NESTING:
        raise limits.too_deep()
    if isinstance(wanted, dict) and isinstance(found, dict):
        if absent := [key for key in wanted if key not in found]:
            return f"`{'.'.join((*path, absent[0]))}` is missing"
        if not extra_keys and (extra := [key for key in found if key not in wanted]):
            return f"`{'.'.join((*path, extra[0]))}` is extra"
        pairs = [(key, found[key], wanted[key]) for key in wanted]
    elif isinstance(wanted, list) and isinstance(found, list) and len(found) == len(wanted):
        pairs = [(str(index), found[index], item) for index, item in enumerate(wanted)]
    elif isinstance(found, bool) == isinstance(wanted, bool) and found == wanted:
        return None
    else:
        where = f"`{'.'.join(path)}`" if path else "it"
        return f"{where} is {shown(found)}, not {shown(wanted)}"
    for key, inner, inner_wanted in pairs:
        if differs := difference(inner, inner_wanted, extra_keys, (*path, key)):
            return differs
    return None

"""The colours in a style sheet's declarations, as values."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from artifactcheck.languages.css import Sheet, StatementTokens, children
from artifactcheck.model.regexes import lazy_regex

if TYPE_CHECKING:
    from coloraide import Color

_FUNCTIONS = frozenset("rgb rgba hsl hsla hwb lab lch oklab oklch color".split())
_TAKES_COLOUR = lazy_regex(
    r"""(?:-\w+-)?     # -webkit-
    (?: .*color | .*shadow | border.* | background(?:-image)? | outline | fill | stroke | caret
      | text-(?:decoration|emphasis|stroke) | (?:column|row)-rule | (?:backdrop-)?filter | mask(?:-image)?
      | override-colors | initial-value )""",
    re.VERBOSE,
)
# --font-body, but not --font-color
_TAKES_NAMES = lazy_regex(r"--.*(?:font|family|animat|area|name|transition)(?!.*colou?r).*")
_BESIDE_COLOUR = frozenset(
    "solid dashed dotted double groove ridge inset outset wavy underline thin medium thick".split()
)


class DeclaredColour(NamedTuple):
    """A colour as it stands in a declaration. `colour` is None if it depends on a variable."""

    colour: "Color | None"
    text: str
    property: str
    start: int
    end: int


@lru_cache(maxsize=4096)
def _colour(text: str) -> "Color | None":
    from coloraide import Color

    try:
        return Color(text)
    except (ValueError, OverflowError):
        return None


def _function_colour(token: Any, arguments: list[Any]) -> "Color | None":
    """Return a colour function's value, ignoring an alpha that is no number: `rgb(1 2 3 / var(--opacity))`."""
    values = [argument for argument in arguments if argument.type != "literal"]
    channels = 4 if token.lower_name == "color" else 3
    if any(children(value) for value in values[:channels]):
        return None
    kept = [value.serialize() for value in values[: channels + 1] if not children(value)]
    alpha = f" / {kept.pop()}" if len(kept) > channels else ""
    return _colour(f"{token.lower_name}({' '.join(kept)}{alpha})")


def colours_in(sheet: Sheet) -> Iterator[DeclaredColour]:
    for statement in sheet.statements():
        parsed = StatementTokens(sheet.text, statement)
        if not _is_declaration(parsed.tokens):
            continue
        name, _, *value = parsed.tokens
        for token, colour, text in _colours_among(value, _takes_colour_names(name.lower_value, value)):
            start = parsed.offset(token)
            yield DeclaredColour(colour, text, name.value, start, min(statement.end, start + len(text.encode())))


def _is_declaration(tokens: list[Any]) -> bool:
    """True for `name: value`, except Internet Explorer's `filter: progid:…`."""
    if len(tokens) < 3 or tokens[0].type != "ident" or tokens[1] != ":":
        return False
    return getattr(tokens[2], "value", "") != "progid"


def _takes_colour_names(name: str, value: list[Any]) -> bool:
    if not name.startswith("--"):
        return bool(_TAKES_COLOUR.fullmatch(name))
    return not _TAKES_NAMES.fullmatch(name) and not any(map(_is_other_word, value))  # `--brand: Red Hat` has none


def _colours_among(value: list[Any], names_count: bool) -> Iterator[tuple[Any, "Color | None", str]]:
    """Yield each token that is a colour, with its value and its text."""
    waiting = [(token, names_count) for token in reversed(value)]
    while waiting:
        token, names_count = waiting.pop()
        inner, function = children(token), token.lower_name if token.type == "function" else ""
        if function in _FUNCTIONS and inner and not _is_relative(inner):
            text = _flat(token, inner) if any(map(children, inner)) else token.serialize()
            yield token, _function_colour(token, inner), text
        elif token.type == "hash" or (token.type == "ident" and names_count):
            if (colour := _colour(token.serialize().lower())) is not None:
                yield token, colour, token.serialize()
        elif function not in ("url", "element", "attr", "counter", "counters", "local"):
            mixes = function.endswith(("gradient", "color-mix", "light-dark", "drop-shadow", *_FUNCTIONS))
            waiting.extend((child, names_count or mixes) for child in reversed(inner))


def _is_relative(arguments: list[Any]) -> bool:
    return bool(arguments[0].type == "ident" and arguments[0].lower_value == "from")


def _is_other_word(token: Any) -> bool:
    if token.type != "ident" or token.lower_value in _BESIDE_COLOUR or token.lower_value == "important":
        return False
    return _colour(token.lower_value) is None


def _flat(token: Any, inner: list[Any]) -> str:
    return f"{token.name}({' '.join('…' if children(each) else each.serialize() for each in inner)})"

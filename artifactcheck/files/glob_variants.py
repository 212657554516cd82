"""The gitignore patterns that a typed glob can stand for: `{a,b}` expanded, backslashes as slashes."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from urllib.parse import unquote

from artifactcheck.model.regexes import lazy_regex

# In double quotes, TOML reads the `\t` of "admin\test.html" as a tab.
_AS_TYPED = str.maketrans({"\b": r"\b", "\t": r"\t", "\n": r"\n", "\f": r"\f", "\r": r"\r"})

_MOST_CHOICES = 256
_CHOICE = lazy_regex(r"(?<!\\)\{([^{},]*+,[^{}]*+)\}")  # {js,mjs}
_SINGLE_CHOICE = lazy_regex(r"(?<!\\)\{\s*([^{},]+?)\s*\}")  # {js}
_SHELL_CHOICE = lazy_regex(r"[@+]?\(([^()|]+(?:\|[^()|]+)+)\)")  # @(js|mjs), (js|mjs)
_BRACKET = lazy_regex(r"(?<!\\)\[(?!hash\])")
_EXTENSION = lazy_regex(r"(?<=[^/])\.\w+\Z")
_STARS_IN_A_NAME = lazy_regex(r"(?<![^/])\*\*(?=[^/*])")  # assets/**.js


def as_typed(path: str) -> str:
    """Undo TOML's escapes in a Windows path: a tab becomes a backslash and a `t` again."""
    return path.translate(_AS_TYPED)


def with_slashes(path: str) -> str:
    """Turn backslashes into slashes. A doubled one becomes one slash, except at the start of a UNC path."""
    return re.sub(r"\A\\|\\+", "/", as_typed(path))


def _as_on_windows(pattern: str) -> str:
    """Read backslashes as separators. If the pattern has slashes too, one before a special sign is an escape."""
    if "/" not in pattern:
        return with_slashes(pattern)
    return re.sub(r"(?<!\\)\\(?=[\w.])", "/", as_typed(pattern))


_REWRITES: tuple[Callable[[str], str], ...] = (
    str.lstrip,
    _as_on_windows,
    unquote,
    lambda pattern: _SHELL_CHOICE.sub(lambda found: "{" + found[1].replace("|", ",") + "}", pattern),
    lambda pattern: _SINGLE_CHOICE.sub(r"\1", pattern),
    lambda pattern: _STARS_IN_A_NAME.sub("**/*", pattern),
    lambda pattern: _BRACKET.sub(r"\\[", pattern),  # pages/[id].js
)


def _expand_braces(pattern: str) -> Iterator[str]:
    waiting = [pattern]
    while waiting:
        pattern = waiting.pop()
        if choice := _CHOICE.search(pattern):
            waiting += (
                pattern[: choice.start()] + each.strip() + pattern[choice.end() :] for each in choice[1].split(",")
            )
        else:
            yield pattern


def variants_of(pattern: str) -> list[str]:
    """Return each gitignore pattern that a glob may mean. Raises ValueError if its braces give too many."""
    forms = [pattern]
    for rewritten in _REWRITES:
        forms = list(dict.fromkeys((*forms, *map(rewritten, forms))))
    variants: list[str] = []
    for form in forms:
        variants += (expanded := list(islice(_expand_braces(form), _MOST_CHOICES + 1)))
        if len(expanded) > _MOST_CHOICES:
            raise ValueError("it has too many choices")
    lowered = [_EXTENSION.sub(lambda found: found[0].lower(), variant) for variant in variants]
    return list(dict.fromkeys((*variants, *lowered)))

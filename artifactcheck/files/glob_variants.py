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
    return path.translate(_AS_TYPED)


def with_slashes(path: str) -> str:
    """A doubled backslash is one slash, but for the two that start the name of a share."""
    return re.sub(r"\A\\|\\+", "/", as_typed(path))


def _as_on_windows(pattern: str) -> str:
    """Beside slashes, a backslash before a special sign escapes it."""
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


def _chosen(pattern: str) -> Iterator[str]:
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
    """Gitignore patterns with no choices. Raises ValueError if there are too many."""
    forms = [pattern]
    for rewritten in _REWRITES:
        forms = list(dict.fromkeys((*forms, *map(rewritten, forms))))
    variants: list[str] = []
    for spelling in forms:
        variants += (chosen := list(islice(_chosen(spelling), _MOST_CHOICES + 1)))
        if len(chosen) > _MOST_CHOICES:
            raise ValueError("it has too many choices")
    lowered = [_EXTENSION.sub(lambda found: found[0].lower(), variant) for variant in variants]
    return list(dict.fromkeys((*variants, *lowered)))

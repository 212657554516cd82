"""Finds policy entries that look right and may check nothing. Each could be meant as written, so it gets a note."""

import re
from collections.abc import Collection, Iterable, Iterator

from artifactcheck.files.globs import Patterns
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._options import Entry

_REGEX_IN_TEXT = lazy_regex(
    r"""\\[bdsw.] | \x08      # an escape; in double quotes, TOML makes a backspace of \b
    | \.[*+] | \[\w-\w        # a repeat, a range
    | \A\^ | \A\(\?i\)        # an anchor, a flag
    | \w\|\w                  # a choice
    | \A\*\w | \w\*\Z         # a glob
    """,
    re.VERBOSE,
)
_CHARACTER_CLASS = lazy_regex(r"(?<!\\)\[[^\]]*\]")  # [a-z]
_FIXED_START = lazy_regex(r"(?:\\b)?(?P<letters>(?:[\w -](?![*?{]))+)")  # `token` in \btokens?


_REGEX_AS_PATH = lazy_regex(
    r"""\A\^           # ^admin
    | \$\Z             # \.map$
    | \A\.[*+]\\\.     # .*\.map
    """,
    re.VERBOSE,
)
_LIST_AS_PATH = lazy_regex(r"[,;|\s]\s*\*\.\w")  # *.psd, *.ai
_CHOICES = lazy_regex(r"\{.*?\}|\(.*?\)")  # {*.psd,*.ai}
_BARE_EXTENSION = lazy_regex(r"\.\w+")  # .map


def about_plain_text(entries: Iterable[tuple[Entry, str]], remedy: str) -> Iterator[str]:
    """Yield a warning for each plain-text entry that reads like a regex. Each comes with its name for a report."""
    for entry, name in entries:
        if _REGEX_IN_TEXT.search(entry.match):
            yield f"{name} reads like a pattern, but is searched for letter by letter; {remedy}"


def has_backspace(regex: str) -> bool:
    """True if TOML has made a backspace of a word boundary. In a character class, one may be meant."""
    return "\b" in _CHARACTER_CLASS.sub("", regex)


def cancels(unless: str, forbidden: str, are_regexes: bool) -> bool:
    """True if `unless` surely excuses every match of `forbidden`, as `staging` does for `staging-[0-9]+`."""
    if not are_regexes or unless == forbidden:
        return unless in forbidden
    start = None if "|" in forbidden else _FIXED_START.match(forbidden)
    return unless in (".", ".+") or bool(start and unless in start["letters"])


def about_paths(patterns: Iterable[str]) -> Iterator[str]:
    """Yield a warning for each path pattern that reads like a regex, or like a list."""
    for pattern in patterns:
        if _REGEX_AS_PATH.search(pattern):
            yield f"`{pattern}` reads like a regex, but paths take gitignore patterns, such as `*.map`"
        elif _LIST_AS_PATH.search(_CHOICES.sub("", pattern)):
            yield f"`{pattern}` is one pattern; give each its own quotes"


def near_misses(patterns: Iterable[str], paths: Collection[str]) -> Iterator[str]:
    """Yield a warning for a pattern that leaves the build, and for `.psd` where `*.psd` would match a file."""
    for pattern in patterns:
        if pattern.startswith("../"):
            yield f"`{pattern}` can match nothing: patterns start at the build's folder"
        elif _BARE_EXTENSION.fullmatch(pattern):
            path = next((path for path in paths if path.endswith(pattern)), None)
            if path and not any(map(Patterns([pattern]).match, paths)):
                yield f"`{pattern}` matches no file, though the build has {path}"

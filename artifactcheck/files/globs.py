"""Gitignore patterns over paths that use `/`, with the `{a,b}` and `[hash]` that bundlers' users write."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import filterfalse
from unicodedata import normalize
from warnings import catch_warnings

from artifactcheck.files.glob_variants import variants_of
from artifactcheck.files.wildcards import Wildcards
from artifactcheck.model.hashes import ANY_HASH, HASH
from artifactcheck.model.regexes import lazy_regex

_BY_EXTENSION = lazy_regex(r"\*((?:\.\w+)+)")  # *.js.map
_WILDCARD = lazy_regex(r"[*?]|\[.*\]|\{.*\}")  # *, ?, [a-z], {a,b}
_SURELY_VALID = lazy_regex(r"[./*@]*\w[\w./*-]*")  # **/.env.*
_FEW = 30  # patterns, which are faster to try than to index
_HASH_MARK = "\ue000"  # passes through pathspec as it is


@lru_cache(maxsize=20_000)
def _matcher(pattern: str) -> Callable[[str], bool]:
    matchers = []
    for variant in variants_of(pattern):
        # `[user-id]` and `[[...slug]]` are invalid character classes, but valid file names.
        with suppress(ValueError, re.error), catch_warnings(action="ignore", category=FutureWarning):
            matchers.append(_plain_matcher(variant))
    if not matchers:
        raise ValueError("it can match nothing")
    return matchers[0] if len(matchers) == 1 else lambda path: any(matches(path) for matches in matchers)


def _plain_matcher(pattern: str) -> Callable[[str], bool]:
    if pattern == "*":
        return bool
    if extension := _BY_EXTENSION.fullmatch(pattern):
        # Unlike git, `*.js` does not take all that lies in a folder named `chart.js`.
        suffix = extension[1].lower()
        return lambda path: path.lower().endswith(suffix)
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    pattern = pattern.replace(HASH, _HASH_MARK)
    regex = GitIgnoreBasicPattern(pattern.removeprefix(".") if pattern.startswith("./") else pattern).regex
    if regex is None:
        raise ValueError("it can match nothing")
    search = re.compile(regex.pattern.replace(_HASH_MARK, ANY_HASH), re.DOTALL).search

    def matches(path: str) -> bool:
        stem, dot, extension = path.rpartition(".")
        return bool(search(path) or (not extension.islower() and search(stem + dot + extension.lower())))

    return matches


def _fixed_piece(pattern: str) -> str:
    """Return some text that each path which matches must hold, with its case folded."""
    if re.search(r"[\\%|!\0-\x1f]", pattern):  # its variants differ too much
        return ""
    return max(_WILDCARD.split(pattern.strip().removeprefix("./")), key=len).strip("/").casefold()


class Patterns:
    """A list of globs. The last pattern that matches a path decides; one that starts with `!` leaves the path out."""

    def __init__(self, patterns: Iterable[str]) -> None:
        """Raise ValueError if a pattern can match nothing."""
        self._patterns = tuple(patterns)
        self._bodies = [normalize("NFC", pattern.removeprefix("!")) for pattern in self._patterns]
        for body in filterfalse(_SURELY_VALID.fullmatch, self._bodies):
            _matcher(body)  # the others are compiled only once a path holds their fixed piece, which is rare
        self._pieces = list(map(_fixed_piece, self._bodies))
        self._index = Wildcards(f"*{piece}*" for piece in self._pieces) if len(self._pieces) > _FEW else None

    def __reduce__(self) -> tuple[type["Patterns"], tuple[tuple[str, ...]]]:
        return Patterns, (self._patterns,)

    def matching(self, path: str) -> Iterator[int]:
        """Yield the index of each pattern that matches, the last first."""
        path = normalize("NFC", path)
        folded = path.casefold()
        for number in reversed(self._index.matching(folded) if self._index else range(len(self._pieces))):
            if folded.find(self._pieces[number]) >= 0 and _matcher(self._bodies[number])(path):
                yield number

    def match(self, path: str) -> str | None:
        """Return the pattern that selects `path`, or None."""
        for number in self.matching(path):
            pattern = self._patterns[number]
            return None if pattern.startswith("!") else pattern
        return None


def unmatched(patterns: Sequence[str], paths: Iterable[str]) -> list[int]:
    """Return the indexes of the patterns that match none of the paths, each taken on its own."""
    together = Patterns(patterns)
    matched = {number for path in paths for number in together.matching(path)}
    return [number for number, pattern in enumerate(patterns) if number not in matched or pattern.startswith("!")]


def escaped(path: str) -> str:
    """Return a pattern for just that path, in which `[hash]` still stands for a hash."""
    return "/" + re.sub(r"\[(?!hash\])|[*?{\\]", r"\\\g<0>", path)


def file_matcher(name: str) -> Callable[[str], bool]:
    """Return a matcher for files, never a folder's content. Only `*`, `{a,b}` and `[hash]` are special."""
    pattern = re.sub(r"\[(?!hash\])|[?\\]|\A[!#]", r"\\\g<0>", name)
    matcher, piece = _matcher(normalize("NFC", pattern)), _fixed_piece(normalize("NFC", pattern))

    def matches(path: str) -> bool:
        path = normalize("NFC", path)
        if piece not in path.casefold() or not matcher(path):
            return False
        return pattern.endswith("**") or not matcher(path.rpartition("/")[0])

    return matches

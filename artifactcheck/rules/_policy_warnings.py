"""Entries that look right and may check nothing. Each could be meant as it stands, so a doubt is only a note."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from artifactcheck.files.glob_variants import with_slashes
from artifactcheck.files.globs import Patterns, unmatched
from artifactcheck.languages.search import Search
from artifactcheck.model.built_in import host_lists
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Unchecked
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
_JS_REGEX = lazy_regex(
    r"""/ .* [\\^$*+|\[] .* / [dgimsuy]*   # /a\d+/
    | / [^/]+ / [gi]{1,2}                  # /todo/i, but not /api/
    """,
    re.VERBOSE,
)
_CHARACTER_CLASS = lazy_regex(r"(?<!\\)\[[^\]]*\]")  # [a-z]
_ANCHOR = lazy_regex(r"\\[bBAz]|[$^]")
_FIXED_START = lazy_regex(r"(?:\\b)?(?P<letters>(?:[\w -](?![*?{]))+)")  # `token` in \btokens?
_ANY_TEXT = (b"a", b"Z", b"7", b"-")

_ONE_LABEL = lazy_regex(r"[\w-]{4,}")  # `staging`, but not `com`
_LAST_LABELS = ("localhost", "local", "internal", "test", "invalid", "example", "home", "corp", "onion")

_REGEX_AS_PATH = lazy_regex(
    r"""\A\^           # ^admin
    | \$\Z             # \.map$
    | \A\.[*+]\\\.     # .*\.map
    """,
    re.VERBOSE,
)
_LIST_AS_PATH = lazy_regex(r"[,;|\s]\s*\*\.\w")  # *.psd, *.ai
_CHOICES = lazy_regex(r"\{.*?\}|\(.*?\)")  # {*.psd,*.ai}
_WILDCARD_OR_SLASH = lazy_regex(r"[*?/\\]|\[.*\]|\{.*\}")
_WHOLE_TYPE = lazy_regex(r"\*(?:\.\w+)+")  # *.js.map
_BARE_EXTENSION = lazy_regex(r"\.\w+")  # .map


def each_unchecked(noun: str, which: str, entries: Sequence[str]) -> list[Unchecked]:
    """The report counts them as one note: "could not check 2 variables with no value: A, B"."""
    return [Unchecked(noun, f"{which}: {', '.join(entries)}")] * len(entries)


def about_plain_text(entries: Iterable[tuple[Entry, str]], remedy: str) -> Iterator[str]:
    """Each entry comes with what a report may call it."""
    for entry, name in entries:
        if _REGEX_IN_TEXT.search(entry.match) or _JS_REGEX.fullmatch(entry.match):
            yield f"{name} reads like a pattern, but is searched for letter by letter; {remedy}"


def about_regexes(entries: Iterable[tuple[Entry, str]]) -> Iterator[str]:
    for entry, name in entries:
        if _JS_REGEX.fullmatch(entry.match):
            yield f"the slashes round {name} are searched for too; leave them out, and write a flag as `(?i)` in front"


def has_backspace(regex: str) -> bool:
    """In a class, it may be meant: a range of control characters can end there."""
    return "\b" in _CHARACTER_CLASS.sub("", regex)


def cancels(unless: str, forbidden: str, are_regexes: bool) -> bool:
    """Whether each match of `forbidden` surely holds one of `unless`."""
    if not are_regexes or unless == forbidden:
        return unless in forbidden
    if _ANCHOR.search(unless):
        return False
    excuse = Search(unless)
    if all(map(excuse.occurs_in, _ANY_TEXT)):
        return True
    if "|" in forbidden:
        return False
    start = _FIXED_START.match(forbidden)
    return start is not None and excuse.occurs_in(start["letters"].encode())


def about_hosts(deny: Sequence[str], allow: Sequence[str], uses: Sequence[str]) -> Iterator[str]:
    for entry in deny:
        if entry in allow:
            yield f"`{entry}` is in `allow` too, so it is not denied"
        elif f"@{entry}" in host_lists():
            yield f"`{entry}` is read as a host; the list is `@{entry}`"
        elif _ONE_LABEL.fullmatch(entry) and entry.lower() not in _LAST_LABELS:
            yield f"`{entry}` covers only hosts that end in it; write a whole host, such as `{entry}.example.com`"
    if set(uses) == {"mention"}:
        yield "`uses` has only `mention`, so a load from a denied host passes; add `load` and `string`"


def about_paths(patterns: Iterable[str]) -> Iterator[str]:
    for pattern in patterns:
        if _REGEX_AS_PATH.search(pattern):
            yield f"`{pattern}` reads like a regex, but paths take gitignore patterns, such as `*.map`"
        elif _LIST_AS_PATH.search(_CHOICES.sub("", pattern)):
            yield f"`{pattern}` is one pattern; give each its own quotes"


def near_misses(patterns: Sequence[str], paths: Collection[str], base: str) -> Iterator[str]:
    """Patterns that match nothing as they stand, and would with a small change."""
    patterns = [each for each in patterns if not each.startswith("!") and not _WHOLE_TYPE.fullmatch(each)]
    by_lower_case = {path.lower(): path for path in paths}
    for number in unmatched(patterns, paths):
        pattern = patterns[number]
        if pattern.startswith("../"):
            yield f"`{pattern}` can match nothing: patterns start at the build's folder"
        elif path := _nearly_matched(pattern, by_lower_case, base):
            yield f"`{pattern}` matches no file, though the build has {by_lower_case[path]}"


def _nearly_matched(pattern: str, lower_case_paths: Iterable[str], base: str) -> str | None:
    """A path that it would match in another letter case, in another folder, without the base, or with a `*` first."""
    guess = f"/{pattern.lstrip('/')}".removeprefix(base.rstrip("/") + "/").lstrip("/").lower()
    if not guess or guess.startswith("#"):
        return None
    longest_piece = max(_WILDCARD_OR_SLASH.split(guess), key=len)
    candidates = [path for path in lower_case_paths if longest_piece in path]
    starts_with_base = base != "/" and pattern.startswith(base)
    if pattern.startswith("/") and not starts_with_base:  # its author chose the depth
        candidates = [path for path in candidates if path.count("/") == guess.count("/")]
    if not candidates:
        return None
    wider = Patterns([f"*{guess}" if _BARE_EXTENSION.fullmatch(guess) else f"**/{guess}"])
    return next(filter(wider.match, candidates), None)


def past_the_builds_name(pattern: str, name: str, folders: Iterable[str]) -> str:
    """`*.map` for `dist/*.map`, which looks right and matches nothing. Empty for a sound pattern."""
    above, _, inside = f"/{with_slashes(pattern)}".partition(f"/{name}/")
    if not name or not inside or "*" in above or any(f"/{name}/" in f"/{folder}/" for folder in folders):
        return ""
    return inside

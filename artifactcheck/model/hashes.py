"""Tells a bundler's content hash from the words of a file name."""

import re
from functools import lru_cache
from itertools import chain, zip_longest

from artifactcheck.model.regexes import lazy_regex

HASH = "[hash]"
ANY_HASH = "[A-Za-z0-9_-]{8,32}"  # what a user's `[hash]` stands for

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_HEX = lazy_regex(rf"(?<![A-Za-z0-9])(?:{_UUID}|[0-9a-f]{{8,64}})(?=[._]|$)")  # main.8f3c2a1b.js
_MARKER = lazy_regex("__[A-Z]+__")  # Next's __PAGE__
_DATE = lazy_regex(r"(?:19|20)\d\d[01]\d[0-3]\d")
_SYLLABLES = r"(?=[a-z]*[aeiouy])[a-z]{2,}"
_WORD = lazy_regex(
    rf"""[a-z]*\d*[a-z]*                       # base64, i18n
    | \d+x\d+                                 # 192x192
    | (?:[A-Z]|[AEIOU][a-z]+(?=[A-Z]))? {_SYLLABLES} (?:[A-Z]{_SYLLABLES})* (?:[A-Z]{{2,3}})? \d*  # UserCardUI2
    """,
    re.VERBOSE,
)
# A hash starts a name or follows a separator, and ends where an extension starts.
_TURBOPACK = lazy_regex(r"(?<![^.-])\d[0-9a-z_-]{12}(?=\.)")  # 0cz1d0mv5g_q7.js
_NEXT_BUILD_ID = lazy_regex(r"^(?=.*[A-Z])[\w-]{21}$", re.ASCII)  # a folder: Xk3_vP9aQ2mLr8-Tn5WcZ
_VITE_OR_ESBUILD = lazy_regex(r"(?<![^._-])[\w-]{8}(?=\.)", re.ASCII)  # index-C3IQ0GJt.js
_ROLLDOWN = lazy_regex(r"(?<![^._-])[\w-]{8}\d(?=\.)", re.ASCII)  # index-C3IQ0GJt2.js
_TURBOPACK_FROM_A_LETTER = lazy_regex(r"(?<![^.-])[0-9a-z_-]{13}(?=\.)")
_HASH_BY_SHAPE = lazy_regex(r"(?<=[.-])[\w-]{8}(?=(?:\.\w+)+\Z)")  # index-DataGrid.js
# 482.[hash].chunk.js, chunk-[hash].js
_NAMELESS = lazy_regex(r"(?:\d+[.-]|chunk[.-])?\[hash\](?:[._-](?:\[hash\]|chunk))*(?:\.\w+)*")
_MAY_LOOK_LIKE_WORDS = (_NEXT_BUILD_ID, _VITE_OR_ESBUILD, _ROLLDOWN, _TURBOPACK_FROM_A_LETTER)


def _is_words(token: str) -> bool:
    return all(piece and _WORD.fullmatch(piece) for piece in re.split("[-_]", token)) or bool(_MARKER.fullmatch(token))


@lru_cache(maxsize=4096)
def _unhashed_name(name: str) -> str:
    plain = _HEX.sub(lambda found: found[0] if _DATE.fullmatch(found[0]) else HASH, name)
    if plain != name:
        return plain
    for found in _TURBOPACK.finditer(name):
        if not all(piece.isdigit() or piece.isalpha() for piece in re.split("[-_]", found[0])):
            return name[: found.start()] + HASH + name[found.end() :]
    for pattern in _MAY_LOOK_LIKE_WORDS:
        for found in reversed(list(pattern.finditer(name))):
            is_upper_case_name = found.start() == 0 and found[0].isalpha() and found[0].isupper()
            if not is_upper_case_name and not _is_words(found[0]):
                return name[: found.start()] + HASH + name[found.end() :]
    return name


def unhashed(path: str) -> str:
    """Replace content hashes, so `index-C3IQ0GJt.js` becomes `index-[hash].js`, which is the same in each build."""
    return "/".join(_unhashed_name(name) if len(name) <= 255 else name for name in path.split("/"))


def unhashed_by_shape(path: str) -> str:
    """Replace a Vite hash even if it reads like words, as one or two in a hundred do. `unhashed` misses those."""
    found = _HASH_BY_SHAPE.search(path)
    if not found or (found[0].isalpha() and found[0].islower()):  # `app-settings.js`
        return path
    return path[: found.start()] + HASH + path[found.end() :]


def is_nameless(unhashed_path: str) -> bool:
    """True if a file has no name but its hash. webpack's `482.[hash].js` has none: the number changes with the code."""
    return bool(_NAMELESS.fullmatch(unhashed_path.rpartition("/")[2]))


def is_hashed(path: str) -> bool:
    return unhashed(path) != path


def may_be_hashed(path: str) -> bool:
    """True also for a name whose hash reads like words."""
    return is_hashed(path) or unhashed_by_shape(path) != path


def hashes_in(path: str, pattern: str) -> list[str]:
    """Return what each `[hash]` in the last name of `pattern` stands for in `path`.

    Other wildcards stand for anything.
    """
    pieces = re.split(r"(\[hash\]|\*+|\{[^{}]*\})", pattern.rpartition("/")[2])
    fixed = map(re.escape, pieces[::2])
    wildcards = (r"([\w-]{8,64})" if each == HASH else ".*" for each in pieces[1::2])
    regex = "".join(chain.from_iterable(zip_longest(fixed, wildcards, fillvalue="")))
    found = re.fullmatch(regex, path.rpartition("/")[2], re.IGNORECASE)
    return list(found.groups()) if found else []

"""Tells a bundler's content hash from the words of a file name."""

import re
from functools import lru_cache

HASH = "[hash]"
ANY_HASH = "[A-Za-z0-9_-]{8,32}"  # what a user's `[hash]` stands for

_HEX = re.compile(r"(?<![A-Za-z0-9])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{8,64})(?=[._]|$)")
_DATE = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d")
_SYLLABLES = r"(?=[a-z]*[aeiouy])[a-z]{2,}"
_WORD = re.compile(
    rf"[a-z]*\d*[a-z]*|\d+x\d+|(?:[A-Z]|[AEIOU][a-z]+(?=[A-Z]))?{_SYLLABLES}(?:[A-Z]{_SYLLABLES})*(?:[A-Z]{{2,3}})?\d*"
)
# A hash ends where an extension starts. By length: Turbopack, Next's build id, Vite and esbuild, Rolldown, Turbopack.
_TURBOPACK = re.compile(r"(?<![^.-])\d[0-9a-z_-]{12}(?=\.)")
_OTHERS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"^(?=.*[A-Z])[\w-]{21}$",
        r"(?<![^._-])[\w-]{8}(?=\.)",
        r"(?<![^._-])[\w-]{8}\d(?=\.)",
        r"(?<![^.-])[0-9a-z_-]{13}(?=\.)",
    )
]


def _is_words(token: str) -> bool:
    return all(piece and _WORD.fullmatch(piece) for piece in re.split("[-_]", token))


@lru_cache(maxsize=4096)
def _unhashed_name(name: str) -> str:
    plain = _HEX.sub(lambda found: found[0] if _DATE.fullmatch(found[0]) else HASH, name)
    if plain != name:
        return plain
    for found in _TURBOPACK.finditer(name):
        if not all(piece.isdigit() or piece.isalpha() for piece in re.split("[-_]", found[0])):
            return name[: found.start()] + HASH + name[found.end() :]
    for pattern in _OTHERS:
        for found in reversed(list(pattern.finditer(name))):
            shouted = found.start() == 0 and found[0].isalpha() and found[0].isupper()
            if not shouted and not _is_words(found[0]):
                return name[: found.start()] + HASH + name[found.end() :]
    return name


def unhashed(path: str) -> str:
    """`assets/index-C3IQ0GJt.js` as `assets/index-[hash].js`, which stays the same in the next build."""
    return "/".join(_unhashed_name(name) if len(name) <= 255 else name for name in path.split("/"))


def unhashed_by_shape(path: str) -> str:
    """Of Vite's hashes, one or two in a hundred read like words, so that `unhashed` leaves them in."""
    return re.sub(r"(?<=[.-])[\w-]{8}(?=(?:\.\w+)+\Z)", HASH, path, count=1)

"""Mutations of whole tokens. libFuzzer's change bytes, which seldom leaves an input that still parses."""

import re
from collections.abc import Sequence
from random import Random

_TOKEN = re.compile(rb"(\w+|\W)")
_VALUE = re.compile(rb'("[^"\n]*"|\w+)')
_OF_JSON = (b"null", b"true", b"[]", b"{}", b'""', b"-1", b"0.5", b"1e999", b"[[]]", b'{"a":null}', rb'"\ud800"')
_OF_JS = (b"1n", b"/a/", b"`${e}`", b"[,]", b"(()=>{})", b"({...e})", b"e?.[e]", b"(class{#a})", b"void 0", b"f(...e)")
# What Python's own conversions refuse: lone surrogates, NUL, digits that are not ASCII, and a host's open bracket.
_AWKWARD = (
    *rb"\ud800 \u{110000} \0 %00 %ff %ed%a0%80 &#xd800; &#0; //[ ://[a] :99999 ../ e1".split(),
    *map(str.encode, "\0²٣İß😀\u2028\ufeff"),
)
_REPEATS = (2, 19, 300, 1100, 4400)  # past a float's digits, a file name, Python's stack, and the digits of its `int`


def mutated(data: bytes, words: Sequence[bytes], random: Random) -> bytes:
    """Return the input with one token replaced, added or repeated."""
    [way] = random.choices(("word", "awkward", "value", "copy", "repeat"), weights=(4, 4, 4, 4, 1))
    pieces = (_VALUE if way == "value" else _TOKEN).split(data)
    if len(pieces) == 1:
        return data + random.choice(words)
    at, other = (random.randrange(1, len(pieces), 2) for _ in range(2))
    if way in ("word", "awkward"):
        pieces[at] = random.choice((b"", pieces[at])) + random.choice(words if way == "word" else _AWKWARD)
    elif way == "value":
        pieces[at] = random.choice((*_OF_JSON, *_OF_JS))
    elif way == "copy":
        pieces[at] = b"".join(pieces[other : other + random.choice((1, 1, 5, 15))])
    else:
        pieces[at] = b"".join(pieces[at : at + random.choice((1, 1, 3, 5))]) * random.choice(_REPEATS)
    return b"".join(pieces)

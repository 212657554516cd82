"""A script with only its code left, at the same offsets, so that a plain pattern can read its grammar."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from artifactcheck.languages.js.brackets import Brackets
from artifactcheck.languages.js.regions import Region
from artifactcheck.languages.js.script import Script
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import end_of, lazy_regex

NAME = rb"(?:[\w$\x80-\xff]++)"
WORD_END = rb"(?![\w$\x80-\xff])"
KEYWORD_START = rb"(?:(?<![\w$.#\x80-\xff])|(?<=\.\.\.))"  # not in a longer name, and no property: `a.class`

_SPACE = lazy_regex(rb"\s*+")
_WIDE_CHARACTER = lazy_regex(rb"[\xc2-\xf4][\x80-\xbf]++")
_KEY = lazy_regex(rb'\#?%s(?:\.\d*+)?|"\ *+"' % NAME)  # a, #a, 1.5, "a"
# class A, up to its `{` or its `extends`
_CLASS = lazy_regex(
    rb"%sclass%s \s*+ (?:(?!extends%s)%s\s*+)? (?=\{|extends%s)" % (KEYWORD_START, WORD_END, WORD_END, NAME, WORD_END),
    re.VERBOSE,
)
_IN_HERITAGE = lazy_regex(rb"[(\[{;]|%s(?:class|function)%s" % (KEYWORD_START, WORD_END))
_MODIFIERS = lazy_regex(
    rb"""[\s;]*+ (?P<member>)
    (?P<static> static%(end)s \s*+ (?![(=;}]) )?       # before a `(` or an `=`, each of these words is a name
    (?: (?:async|get|set)%(end)s \s*+ (?![(=;}]) )?
    \*? \s*+"""
    % {b"end": WORD_END},
    re.VERBOSE,
)
# async, async function*
_ASYNC = lazy_regex(
    rb"%sasync%s [\ \t]*+ (?:function%s\s*+)? (?P<star>\*\s*+)?" % (KEYWORD_START, WORD_END, WORD_END), re.VERBOSE
)
_MOST_BASES = 8  # in `class extends class extends ...`; without a limit, such a chain takes quadratic time
_ASYNC_WORD = lazy_regex(rb"async")


class ClassField(NamedTuple):
    span: Span
    is_static: bool
    is_private: bool


class AsyncFunction(NamedTuple):
    body: int
    is_generator: bool


def _plain_space(found: re.Match[bytes]) -> bytes:
    char = found[0].decode(errors="replace")
    if not char.isspace() and char != "\ufeff":
        return found[0]
    return (b"\n" if char in "\u2028\u2029" else b" ").ljust(len(found[0]))


def _blanked(text: bytes, region: Region) -> bytes:
    """Mask a region: a string or regex becomes `" "`, and a template a call of its expressions: `` ``(a , b) ``."""
    size = region.end - region.start
    if region.kind == "code":
        code = text[region.start : region.end].replace(b"/", b"%")  # so that no division is taken for a regex again
        return code if code.isascii() else _WIDE_CHARACTER.sub(_plain_space, code)
    if region.kind == "comment":
        return (b"\n" if b"\n" in text[region.start : region.end] else b" ").ljust(size)
    if region.kind != "template":
        return b'"'.ljust(size - 1) + b'"' if size > 1 else b" "
    opens_substitution = text.endswith(b"${", region.start, region.end)
    if text.startswith(b"`", region.start):
        return (b"``(" if opens_substitution else b"``").ljust(size)[:size]
    return (b"," if opens_substitution else b")").ljust(size)


class MaskedSource:
    def __init__(self, script: Script) -> None:
        self.text = b"".join(_blanked(script.text, region) for region in script.regions())
        self.brackets = Brackets(Script(self.text))

    def next_token(self, offset: int) -> int:
        return end_of(_SPACE, self.text, offset)

    def after_brackets(self, opener: int) -> int:
        """Return where the token after the closing bracket starts."""
        return self.next_token(min(self.brackets.closer(opener) + 1, len(self.text)))

    def _after_key(self, start: int) -> int:
        if self.text.startswith(b"[", start):
            return self.after_brackets(start)
        return self.next_token(end_of(_KEY, self.text, start))

    def class_body(self, start: int) -> int | None:
        """Return the `{` of the class that starts at `start`, if one does."""
        head = _CLASS.match(self.text, start)
        if not head:
            return None
        position, other_bodies = head.end(), 0  # as in `class extends function(){} {}`
        while (found := _IN_HERITAGE.search(self.text, position)) and found[0] != b";":
            if found[0].isalpha():
                position, other_bodies = found.end(), other_bodies + 1
                if other_bodies > _MOST_BASES:
                    return None
                continue
            if found[0] == b"{":
                if not other_bodies:
                    return found.start()
                other_bodies -= 1
            position = self.after_brackets(found.start())
        return None

    def class_fields(self, body: int) -> Iterator[ClassField]:
        text, position, closer = self.text, body + 1, self.brackets.closer(body)
        while (modifiers := _MODIFIERS.match(text, position)) and (key := modifiers.end()) < closer:
            if text.startswith(b"{", key):  # a static block
                position = self.after_brackets(key)
                continue
            position = self._after_key(key)
            if position == key:
                return
            if text.startswith(b"(", position):
                position = self.after_brackets(self.after_brackets(position))
                continue
            yield ClassField((modifiers.start("member"), position), bool(modifiers["static"]), text[key] == ord("#"))
            if text.startswith(b"=", position):
                position = self.brackets.expression_end(self.next_token(position + 1), at_line_end=True)

    def async_function(self, start: int) -> AsyncFunction | None:
        """Return the async function, method or arrow that starts at `start`, if one does."""
        text, head = self.text, _ASYNC.match(self.text, start)
        if not head or text.startswith(b"\n", head.end()):
            return None
        position = self._after_key(head.end())
        is_named = position > head.end() or b"function" in head[0]  # `async(){}` is a method with that name
        if text.startswith(b"(", position):
            position = self.after_brackets(position)
            if is_named and text.startswith(b"{", position):
                return AsyncFunction(position, bool(head["star"]))
        if position == head.end() or not text.startswith(b"=>", position):
            return None
        return AsyncFunction(self.next_token(position + len(b"=>")), is_generator=False)

    def _end_of_body(self, body: int) -> int:
        return self.brackets.closer(body) if self.text.startswith(b"{", body) else self.brackets.expression_end(body)

    @cached_property
    def async_functions(self) -> list[Span]:
        """Return the spans of the outermost async functions, in order."""
        spans, position = [], 0
        while word := _ASYNC_WORD.search(self.text, position):
            position = word.end()
            if function := self.async_function(word.start()):
                position = self._end_of_body(function.body)
                spans.append((word.start(), position))
        return spans

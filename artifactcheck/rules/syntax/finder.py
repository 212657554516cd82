"""Finds syntax in two steps: RE2 finds a hint in the bytes, and only a hint that stands in code is looked at."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from artifactcheck.languages.js.regions import Kind
from artifactcheck.languages.js.script import Script
from artifactcheck.languages.search import Search, Searches
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules.syntax.bindings import Bindings, bindings_in
from artifactcheck.rules.syntax.masked_source import KEYWORD_START, NAME, WORD_END, MaskedSource

MOST_REGEXES = 10  # of one feature in one script
_LONGEST_HTML_COMMENT = 200
_ANY_SPACE = r"[\s\pZ\x{feff}]*"  # RE2's `\s` is ASCII


def grammar(pattern: bytes) -> re.Pattern[bytes]:
    """Compile a verbose pattern for masked source. It may use `<name>`, `<end>` (of a word) and `<operator>`."""
    pattern = pattern.replace(b"<operator>", b"(?:in|instanceof|of|as)<end>")
    return lazy_regex(pattern.replace(b"<name>", NAME).replace(b"<end>", WORD_END), re.VERBOSE)


MODULE_STATEMENT = rb"""import \s*+ ["{*]                              # import "a", import {a}, import * as a
    | import \s++ <name> \s*+ (?:,|from<end>)                          # import a from
    | export \s*+ [{*]                                                 # export {a}, export * from
    | export \s++ (?:default|var|let|const|function|class|async)<end>  # export const a
"""
_MODULE_STATEMENT = grammar(KEYWORD_START + b"(?:%s)" % MODULE_STATEMENT)


class Source:
    def __init__(self, script: Script, is_loaded_as_module: bool = False) -> None:
        self.script = script
        self._is_loaded_as_module = is_loaded_as_module

    @cached_property
    def masked(self) -> MaskedSource:
        return MaskedSource(self.script)

    @cached_property
    def bindings(self) -> Bindings:
        return bindings_in(self.masked)

    @cached_property
    def is_module(self) -> bool:
        return self._is_loaded_as_module or _MODULE_STATEMENT.search(self.masked.text) is not None

    def in_html_comment(self, offset: int) -> bool:
        """True if the offset follows a `<!--`, which in a classic script comments out the rest of its line."""
        text = self.script.text
        opener = text.rfind(b"<!--", max(0, offset - _LONGEST_HTML_COMMENT), offset)
        return opener >= 0 and b"\n" not in text[opener:offset] and self.script.region_at(opener).kind == "code"


Confirm = Callable[[Source, Span], Span | None]  # from a hint to the syntax, if it is that


class Feature(NamedTuple):
    name: str
    mdn: str  # its key in MDN's compatibility data, under `javascript`
    hint: str  # an RE2 pattern that matches wherever the feature is
    confirm: Confirm
    stands_in: Kind = "code"


class Finder:
    def __init__(self, features: Sequence[Feature]) -> None:
        self._features = features
        self._hints = Searches([feature.hint.replace(r"\s*", _ANY_SPACE) for feature in features])
        self._each: dict[int, Search] = {}

    def uses_in(self, source: Source) -> Iterator[tuple[Feature, Span]]:
        """Yield each feature's first use, as one bundler setting fixes all.

        Regexes are fixed singly, so yield several.
        """
        for number in self._hints.occurring_in(source.script.text):
            feature = self._features[number]
            for span in islice(self._spans(number, source), MOST_REGEXES if feature.stands_in == "regex" else 1):
                yield feature, span

    def _spans(self, number: int, source: Source) -> Iterator[Span]:
        if number not in self._each:
            self._each[number] = Search(self._hints.patterns[number])
        feature = self._features[number]
        done = 0  # the end of the last literal or comment: each is looked at once
        for hint in self._each[number].spans(source.script.text):
            if hint[0] < done:
                continue
            region = source.script.region_at(hint[0])
            if region.kind != "code":
                done, hint = region.end, (region.start, region.end)
            if region.kind != feature.stands_in:
                continue
            if (span := feature.confirm(source, hint)) and not source.in_html_comment(span[0]):
                yield span

"""The JSON values that a script spells out."""

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from typing import Any

from artifactcheck.languages.js.brackets import TOP, Brackets
from artifactcheck.languages.js.evaluation import UNDEFINED, Evaluator, certain
from artifactcheck.languages.js.literals import SPACE, literal_at
from artifactcheck.languages.js.script import Script
from artifactcheck.languages.js.syntax_tree import parse_expression
from artifactcheck.languages.jsontext import UNKNOWN, parse_or_unknown
from artifactcheck.model import limits
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import end_of, lazy_regex

_NAME = rb"[\w$\x80-\xff]++"
_KEY = lazy_regex(rb"(?:[\w$\x80-\xff]|\\u[0-9a-fA-F]{4})++")  # café, caf\u00e9
_ASYNC = lazy_regex(rb"async\s++(?=\w)")
_ASSIGNMENT = lazy_regex(rb"(?<![\w$.\x80-\xff])(%s)\s*+=(?![=>])" % _NAME)  # a =, but not b.a = or a =>
# These are so common that most builds then need no parser.
_MINIFIED = {b"!0": True, b"!1": False}
_PROPERTY = lazy_regex(rb"(?!\d)%s(?:\.%s)++\s*+" % (_NAME, _NAME))  # a.b.c


class Values(Evaluator):
    """Objects and arrays are split at their commas, so that only what a rule asks for is parsed."""

    def __init__(self, script: Script, brackets: Brackets) -> None:
        super().__init__()
        self._script = script
        self._brackets = brackets
        self._known: dict[int, object] = {}
        self._blocks: dict[bytes, dict[int, list[int]]] = {}

    def members(self, opener: int) -> dict[str, Span]:
        """Return the span of each key's value in an object literal."""
        text, spans = self._script.text, {}
        for start, end in self._brackets.items(opener):
            start = end_of(_ASYNC, text, end_of(SPACE, text, start))
            if quoted := literal_at(self._script, start):
                key, after = quoted.text.decode(errors="replace"), quoted.end
            else:
                after = end_of(_KEY, text, start)
                key = str(parse_or_unknown(b'"%s"' % text[start:after]))
            after = end_of(SPACE, text, after)
            if text.startswith(b":", after):
                spans[key] = after + 1, end
            elif after >= end > start:
                spans[key] = start, end
            elif text.startswith(b"(", after):
                spans[key] = after, end
        return spans

    def at(self, span: Span) -> object:
        """Return the value of the expression in `span`, with UNKNOWN for each part that takes running it."""
        start = end_of(SPACE, self._script.text, span[0])
        if self._depth > limits.NESTING:
            raise limits.too_deep()
        if start not in self._known:
            self._known[start] = UNKNOWN  # a value that refers to itself stays so
            self._depth += 1
            self._known[start] = self._read(start, span[1])
            self._depth -= 1
        return self._known[start]

    def value(self, node: Any) -> object:
        """Return the value of an expression, or UNKNOWN if it is no one JSON value."""
        value = certain(super().value(node))
        return UNKNOWN if value is UNDEFINED else value

    def _read(self, start: int, end: int) -> object:
        """Return the value in a span, without the parser where it is a plain literal."""
        text = self._script.text
        bracket = text[start : start + 1]
        if bracket in (b"{", b"[") and end_of(SPACE, text, self._brackets.closer(start) + 1) >= end:
            if bracket == b"{":
                return {key: self.at(span) for key, span in self.members(start).items()}
            return [self.at(span) for span in self._brackets.items(start)]
        if (literal := literal_at(self._script, start)) and end_of(SPACE, text, literal.end) >= end:
            return literal.text.decode(errors="replace") if literal.is_fixed else UNKNOWN
        if (word := text[start:end].rstrip()) in _MINIFIED:
            return _MINIFIED[word]
        if _PROPERTY.fullmatch(text, start, end):
            return UNKNOWN
        if (plain := parse_or_unknown(text[start:end])) is not UNKNOWN:
            return plain
        return self.value(parse_expression(text[start:end], start))

    @cached_property
    def _assignments(self) -> dict[bytes, list[int]]:
        """Return the offsets of the values that are assigned to each name."""
        found = defaultdict(list)
        for assignment in _ASSIGNMENT.finditer(self._script.text):
            found[assignment[1]].append(assignment.end())
        return found

    def _by_block(self, name: bytes) -> dict[int, list[int]]:
        """Return the offsets of the values that are assigned to a name, by the bracket that encloses each."""
        if name not in self._blocks:
            self._blocks[name] = defaultdict(list)
            for start in self._assignments.get(name, []):
                if self._script.region_at(start - 1).kind == "code":
                    self._blocks[name][self._brackets.enclosing(start)].append(start)
        return self._blocks[name]

    def _variable(self, node: Any) -> object:
        """Return the value of the nearest assignment whose block also holds the name, an earlier one first.

        It need not be a constant: bundlers declare a lazy module's variables in one place and fill them in another.
        """
        place = block = node.span[0]
        earlier, later = [], []
        for _ in range(limits.NESTING):
            block = self._brackets.enclosing(block)
            starts = self._by_block(node.name.encode()).get(block, [])
            index = bisect_left(starts, place)
            earlier += starts[max(0, index - 1) : index]
            later += starts[index : index + 1]
            if block == TOP:
                break
        if not earlier and not later:
            return UNKNOWN
        start = max(earlier) if earlier else min(later)
        return self.at((start, self._brackets.expression_end(start, at_line_end=True)))

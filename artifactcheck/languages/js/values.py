"""The JSON values that a script spells out."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from artifactcheck.languages.js.brackets import TOP, Brackets
from artifactcheck.languages.js.literals import SPACE, literal_at
from artifactcheck.languages.js.script import Script
from artifactcheck.languages.js.syntax_tree import key_of, parse_expression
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


class Values:
    """Objects and arrays are split at their commas, so that only what a rule asks for is parsed."""

    def __init__(self, script: Script, brackets: Brackets) -> None:
        self._script = script
        self._brackets = brackets
        self._known: dict[int, object] = {}
        self._blocks: dict[bytes, dict[int, list[int]]] = {}

    def members(self, opener: int) -> dict[str, Span]:
        """Where the value of each key of an object literal stands."""
        return dict(self._members(opener))

    def _members(self, opener: int) -> Iterator[tuple[str, Span]]:
        text = self._script.text
        for start, end in self._brackets.items(opener):
            start = end_of(_ASYNC, text, end_of(SPACE, text, start))
            if quoted := literal_at(self._script, start):
                key, after = quoted.text.decode(errors="replace"), quoted.end
            else:
                after = end_of(_KEY, text, start)
                key = str(parse_or_unknown(b'"%s"' % text[start:after]))
            after = end_of(SPACE, text, after)
            if text.startswith(b":", after):
                yield key, (after + 1, end)
            elif after >= end > start:
                yield key, (start, end)
            elif text.startswith(b"(", after):
                yield key, (after, end)

    def at(self, span: Span, depth: int = 0) -> object:
        """The value of the expression in `span`, with UNKNOWN for each part that takes running it."""
        start = end_of(SPACE, self._script.text, span[0])
        if depth > limits.NESTING:
            raise limits.too_deep()
        if start not in self._known:
            self._known[start] = UNKNOWN  # a value that refers to itself stays so
            self._known[start] = self._read(start, span[1], depth + 1)
        return self._known[start]

    def _read(self, start: int, end: int, depth: int) -> object:
        text = self._script.text
        bracket = text[start : start + 1]
        if bracket in (b"{", b"[") and end_of(SPACE, text, self._brackets.closer(start) + 1) >= end:
            if bracket == b"{":
                return {key: self.at(span, depth) for key, span in self._members(start)}
            return [self.at(span, depth) for span in self._brackets.items(start)]
        if (literal := literal_at(self._script, start)) and end_of(SPACE, text, literal.end) >= end:
            return literal.text.decode(errors="replace") if literal.is_fixed else UNKNOWN
        if (word := text[start:end].rstrip()) in _MINIFIED:
            return _MINIFIED[word]
        if _PROPERTY.fullmatch(text, start, end):
            return UNKNOWN
        if (plain := parse_or_unknown(text[start:end])) is not UNKNOWN:
            return plain
        return self._evaluate(parse_expression(text[start:end]), start, depth)

    def _evaluate(self, node: Any, place: int, depth: int) -> object:
        """The spellings that minifiers use: `!0`, `.5`, `"a b".split(" ")`, `JSON.parse("…")` and variables."""
        if depth > limits.NESTING:
            raise limits.too_deep()

        def value(child: Any) -> object:
            return self._evaluate(child, place, depth + 1)

        match node and node.type:
            case "Literal" if not getattr(node, "regex", None):
                return node.value
            case "TemplateLiteral" if not node.expressions:
                return node.quasis[0].value.cooked
            case "Identifier":
                return self._variable(node.name.encode(), place, depth)
            case "ArrayExpression":
                return [value(element) for element in node.elements]
            case "ObjectExpression" if all(each.type == "Property" and not each.computed for each in node.properties):
                return {key_of(each.key): value(each.value) for each in node.properties}
            case "UnaryExpression" if isinstance(number := value(node.argument), int | float):
                return {"!": not number, "-": -number, "+": +number}.get(node.operator, UNKNOWN)
            case "CallExpression" if node.callee.type == "MemberExpression" and len(node.arguments) == 1:
                owner, method, argument = node.callee.object, key_of(node.callee.property), value(node.arguments[0])
                called = (getattr(owner, "name", None), method)
                if called == ("JSON", "parse") and isinstance(argument, str):
                    return parse_or_unknown(argument.encode(errors="replace"))
                if called == ("Object", "freeze"):
                    return argument
                if method == "split" and isinstance(argument, str) and isinstance(joined := value(owner), str):
                    return joined.split(argument) if argument else list(joined)
        return UNKNOWN

    @cached_property
    def _assignments(self) -> dict[bytes, list[int]]:
        found = defaultdict(list)
        for assignment in _ASSIGNMENT.finditer(self._script.text):
            found[assignment[1]].append(assignment.end())
        return found

    def _by_block(self, name: bytes) -> dict[int, list[int]]:
        """Where the name is assigned to, by the bracket that encloses each place."""
        if name not in self._blocks:
            self._blocks[name] = defaultdict(list)
            for start in self._assignments.get(name, []):
                if self._script.region_at(start - 1).kind == "code":
                    self._blocks[name][self._brackets.enclosing(start)].append(start)
        return self._blocks[name]

    def _variable(self, name: bytes, place: int, depth: int) -> object:
        """Minifiers reuse names: the nearest assignment counts whose block also holds `place`, an earlier one first."""
        earlier, later, block = [], [], place
        for _ in range(limits.NESTING):
            block = self._brackets.enclosing(block)
            starts = self._by_block(name).get(block, [])
            index = bisect_left(starts, place)
            earlier += starts[max(0, index - 1) : index]
            later += starts[index : index + 1]
            if block == TOP:
                break
        if not earlier and not later:
            return UNKNOWN
        start = max(earlier) if earlier else min(later)
        return self.at((start, self._brackets.expression_end(start, at_line_end=True)), depth)

"""Tells a polyfill from a stub, by evaluating the tests round a write as a browser that has the global would."""

from collections.abc import Collection
from functools import cached_property, partial
from typing import Any, NamedTuple

from artifactcheck.languages.document import Part
from artifactcheck.languages.js.evaluation import Evaluator, method_of, truth_of
from artifactcheck.languages.js.literals import SPACE
from artifactcheck.languages.js.syntax_tree import parse_expression
from artifactcheck.languages.jsontext import UNKNOWN
from artifactcheck.languages.search import Search, literal
from artifactcheck.model.errors import LimitError
from artifactcheck.model.regexes import end_of, lazy_regex

_REACH = 200
_WRITE = "$write"  # stands for the write, at the end of the expression that leads up to it
_OPERATORS = (b"&&", b"||", b"??", b"?", b":")
_EXPRESSION_STARTS = lazy_regex(rb"[;,(){}\n]|\b(?:return|else)\b|=>|\A")
_FALLBACK = lazy_regex(rb"\|\||\?\?|:")
_RETURN = lazy_regex(rb"\{?\s*+return\b")


class _WithGlobal(Evaluator):
    """Evaluates code where the global is there."""

    def __init__(self, name: str, owners: Collection[str]) -> None:
        super().__init__()
        self._owners = owners
        self.the_global: dict[str, object] = {}
        self._window = {name: self.the_global}
        self.names_read: set[str] = set()

    def _evaluate(self, node: Any) -> object:
        """Return the value of a node, and also of `typeof fetch`, `"fetch" in window` and `typeof fetch > "u"`."""
        if node.operator == "typeof":
            value = self.value(node.argument)
            return "function" if value is self.the_global else "object" if value is self._window else UNKNOWN
        if node.operator not in ("in", "<", ">"):
            return super()._evaluate(node)
        left, right = self.value(node.left), self.value(node.right)
        if node.operator == "in":
            return True if right is self._window and isinstance(left, str) and left in self._window else UNKNOWN
        return (left < right) == (node.operator == "<") if isinstance(left, str) and isinstance(right, str) else UNKNOWN

    def _variable(self, node: Any) -> object:
        """Return the window or the global."""
        self.names_read.add(node.name)
        return self._window if node.name in self._owners else self._window.get(node.name, UNKNOWN)

    def _member(self, node: Any) -> object:
        """Return the global, as a property of the window."""
        return self.the_global if super()._member(node) is self.the_global else UNKNOWN

    def _other(self, node: Any) -> object:
        """Return the value of `window?.fetch`."""
        return self.value(node.expression) if node.type == "ChainExpression" else UNKNOWN

    def _call(self, node: Any) -> object:
        """Return the global for `fetch.bind(window)`."""
        return self.value(node.callee.object) if method_of(node) == "bind" else UNKNOWN


class _Ifs(NamedTuple):
    skipped: set[int]  # the start of each arm that is not taken
    exits: dict[int, int]  # where each block first returns early


class Guards:
    """Answers for the writes to one global in one script."""

    def __init__(self, part: Part, name: str, owners: Collection[str]) -> None:
        """`owners` are the names under which the script knows the global object."""
        self._evaluator = partial(_WithGlobal, name, owners)
        self._text, self._script, self._brackets, self._name = part.text, part.script, part.brackets, name

    def keeps_global(self, start: int) -> bool:
        """True if the value that is assigned here is the global itself: `window.fetch || a`, `fetch.bind(window)`."""
        code = self._text[
            start : min(start + _REACH, self._brackets.expression_end(start, at_line_end=True, reach=_REACH))
        ]
        evaluator = self._evaluator()
        first_choice = _FALLBACK.split(code, maxsplit=1)[0]  # the fallback may be too long to parse
        return any(self._value(evaluator, first_choice + end) is evaluator.the_global for end in (b"", b":0"))

    def returns_before(self, write: int, blocks: list[int]) -> bool:
        """True if one of the blocks returns before the write, because the global is there."""
        return any(self._ifs.exits.get(block, write) < write for block in blocks)

    def skips(self, position: int) -> bool:
        """True if the code at `position` is an arm of a condition that is not taken."""
        if position in self._ifs.skipped:
            return True
        if not self._script.code_before(position, 2).endswith(_OPERATORS):
            return False
        level, first = self._brackets.enclosing(position), max(0, position - _REACH)
        starts = [first + found.end() for found in _EXPRESSION_STARTS.finditer(self._text[first:position])]
        for start in [start for start in starts if self._brackets.enclosing(start) == level][:-4:-1]:
            for ending in (_WRITE, f"{_WRITE}:0"):
                evaluator = self._evaluator()
                self._value(evaluator, self._text[start:position] + ending.encode())
                if evaluator.names_read:
                    return _WRITE not in evaluator.names_read
        return False

    @cached_property
    def _ifs(self) -> _Ifs:
        """Return what the `if` statements that test the global do."""
        text, skipped, exits = self._text, set[int](), dict[int, int]()
        for start, _ in Search(rf"\bif\s*\([^;{{}}]*?{literal(self._name)}").spans(text):
            if self._script.region_at(start).kind != "code":
                continue
            paren = text.index(b"(", start)
            closer = self._brackets.closer(paren)
            truth = truth_of(self._value(self._evaluator(), text[paren + 1 : min(closer, paren + _REACH)]))
            body = end_of(SPACE, text, closer + 1)
            if truth is False:
                skipped.add(body)
            elif truth and _RETURN.match(text, body):
                exits.setdefault(self._brackets.enclosing(start), start)
            elif truth:
                if text.startswith(b"{", body):
                    end = self._brackets.closer(body)
                else:
                    end = self._brackets.expression_end(body, at_line_end=True, reach=_REACH)
                if text.startswith(b"else", after := end_of(SPACE, text, end + 1)):
                    skipped.add(end_of(SPACE, text, after + len(b"else")))
        return _Ifs(skipped, exits)

    def _value(self, evaluator: _WithGlobal, code: bytes) -> object:
        """Return the value of a slice, or UNKNOWN if it does not name the global or cannot be parsed."""
        try:
            return evaluator.value(parse_expression(code)) if self._name.encode() in code else UNKNOWN
        except LimitError:
            return UNKNOWN

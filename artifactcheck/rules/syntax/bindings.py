"""Finds destructuring patterns and default parameters, which look like literals and assignments until they end."""

from dataclasses import dataclass, field
from typing import NamedTuple

from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules.syntax.masked_source import KEYWORD_START, NAME, MaskedSource

_ASSIGN = rb"=(?![=>])"
_TOKEN = lazy_regex(rb"[()\[\]{}]|(?<![=!<>+\-*%&|^?])" + _ASSIGN)
_ASSIGNED = lazy_regex(rb"\s*+" + _ASSIGN)
_OF_OR_IN = lazy_regex(rb"\s*+(?:of|in)\b")
_BODY = lazy_regex(rb"(?P<space>\s*+)(?:(?P<arrow>=>)|\{)")
_CLASS_WORD = lazy_regex(rb"class\b")
# Each matches up to a bracket.
_STATEMENT = lazy_regex(KEYWORD_START + rb"(?:if|for|for\s+await|while|switch|with)\Z")
_LOOP = lazy_regex(KEYWORD_START + rb"for(?:\s+await)?\s*\(\s*(?:var|let|const)?\Z")
_FUNCTION = lazy_regex(KEYWORD_START + rb"(?:function(?:[\s*]++%s?)?|catch)\Z" % NAME)
_KEYWORD = lazy_regex(KEYWORD_START + rb"(?:var|let|const|return|else|do)\Z")
_VALUE_END = lazy_regex(rb"""[\w$\x80-\xff)\]"`.]\Z""")  # then `[` opens an index
_BEFORE_OBJECT = lazy_regex(rb"(?:[=(,:?\[]|\breturn|\bdefault)\Z")
_REACH = 100


class Bindings(NamedTuple):
    patterns: set[int]  # the `{` or `[` of each destructuring pattern
    defaults: set[int]  # the `=` of each default parameter


@dataclass(slots=True)
class _Bracket:
    """An open bracket, with what stands directly in it."""

    start: int
    last_parentheses: int = 0  # the `(` of the latest `)` before it
    literals: list[int] = field(default_factory=list)
    assignments: list[int] = field(default_factory=list)


def bindings_in(masked: MaskedSource) -> Bindings:
    return _Reader(masked).read()


class _Reader:
    def __init__(self, masked: MaskedSource) -> None:
        self._text = masked.text
        self._class_bodies = {masked.class_body(word.start()) for word in _CLASS_WORD.finditer(masked.text)}
        self._found = Bindings(set(), set())

    def read(self) -> Bindings:
        stack, last_parentheses = [_Bracket(-1)], 0
        for token in _TOKEN.finditer(self._text):
            start, sign = token.start(), token[0]
            if sign == b"=":
                stack[-1].assignments.append(start)
            elif sign in b"([{":
                if sign != b"(":
                    stack[-1].literals.append(start)
                stack.append(_Bracket(start, last_parentheses))
            elif len(stack) > 1:
                closed = stack.pop()
                if sign == b")":
                    last_parentheses = closed.start
                    self._read_parentheses(closed, token.end(), stack[-1].start)
                elif self._is_assigned(closed, token.end(), stack[-1].start):
                    self._found.patterns.add(closed.start)
        return self._found

    def _before(self, offset: int) -> bytes:
        return self._text[max(0, offset - _REACH) : offset].rstrip()

    def _read_parentheses(self, closed: _Bracket, end: int, outer: int) -> None:
        if (closed.literals or closed.assignments) and self._are_parameters(closed.start, end, outer):
            starts_parameter = (
                start for start in closed.literals if self._before(start).endswith((b"(", b",", b"..."))
            )
            self._found.patterns.update(starts_parameter)
            self._found.defaults.update(closed.assignments)

    def _are_parameters(self, start: int, end: int, outer: int) -> bool:
        body = _BODY.match(self._text, end)
        if body is None or body.end() - 1 in self._class_bodies:  # class extends f({}) {
            return False
        before = self._before(start)
        if body["arrow"] or outer in self._class_bodies or _FUNCTION.search(before):
            return True
        # An object's method, unless it is a call with a block on the next line.
        may_be_method = b"\n" not in body["space"] or _BEFORE_OBJECT.search(self._before(max(0, outer)))
        return bool(may_be_method) and not _STATEMENT.search(before)

    def _is_assigned(self, closed: _Bracket, end: int, outer: int) -> bool:
        """True if the brackets are a pattern that gets a value, as in `[a]=b` and `for({a} of b)`."""
        start = closed.start
        if not _ASSIGNED.match(self._text, end):
            return bool(_OF_OR_IN.match(self._text, end) and _LOOP.search(self._before(start)))
        if outer in self._class_bodies:  # a field with a computed name
            return False
        before = self._before(start)
        if self._text.startswith(b"{", start) or not _VALUE_END.search(before[-1:]) or _KEYWORD.search(before[-8:]):
            return True
        return before.endswith(b")") and bool(_STATEMENT.search(self._before(closed.last_parentheses)))  # if(a)[b]=c

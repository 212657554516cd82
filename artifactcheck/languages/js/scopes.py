"""Finds the declaration that a name refers to, from the tokens and brackets round each place where the name stands.

A bundle is too large to parse for this. What cannot be told counts as hiding or assigning the name.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from artifactcheck.languages.js.brackets import TOP, Brackets
from artifactcheck.languages.js.literals import SPACE
from artifactcheck.languages.js.script import Script
from artifactcheck.model import limits
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import end_of, lazy_regex

_LAST_TOKEN = lazy_regex(rb"(?:[\w$]+|\.\.\.|=>|\+\+|--|function ?\*|\S)\Z")
_ASSIGNS = lazy_regex(rb"(?:\*\*|<<|>>>?|&&|\|\||\?\?|[-+*/%&|^])?=(?![=>])|\+\+|--|of\b|in\b")
_EQUALS = lazy_regex(rb"\s*+=(?![=>])")
_ENDS_TARGET = lazy_regex(rb"[,)\]}]|=(?![=>])|(?:of|in|from)\b")  # what may follow a name in a pattern
_STARTS_TARGET = (b"(", b"[", b"{", b",", b":", b"...", b"as")
_INDEX = lazy_regex(rb"(?<=[\w$)\]])\[")  # a[name] = 1 does not assign the name
_KEYWORD_OR_OPENER = lazy_regex(rb"(?<![\w$.])(?:const|let|var)(?![\w$])|[(\[{]")
VARIABLES = (b"const", b"let", b"var")
_DECLARING = (*VARIABLES, b"import", b"class", b"function", b"function*", b"function *")
_CONTROL = (b"if", b"for", b"await", b"while", b"switch", b"with")  # their `(…){` is no function
_NEAR, _FAR = 4000, 100_000  # bytes before a use, in which most names are declared
_FEW_PLACES = 50


class Binding(NamedTuple):
    """One declaration of a name."""

    scope: Span
    start: int
    keyword: bytes  # as in `const a`; empty for a parameter or a name in a pattern


class Scopes:
    """Its work is bounded by the script's size. Past that bound no name is a constant."""

    def __init__(self, script: Script, brackets: Brackets) -> None:
        self._script, self._text, self._brackets = script, script.text, brackets
        self._steps_left = 10_000 + len(script.text)
        self._role = cache(self._read_role)
        self._declarators = cache(self._read_declarators)
        self._sole = cache(self._read_sole)
        self._table = cache(self._read_table)

    def binding(self, name: bytes, use: int) -> Binding | None:
        """Return the declaration that the name at `use` refers to, or None if the script has none."""
        nearest = self.nearest(name, use)
        if nearest and (not nearest.keyword or self._sole(name)):
            return nearest
        return self._table(name, nearest.scope if nearest else (0, len(self._text))).binding_at(use)

    def nearest(self, name: bytes, use: int) -> Binding | None:
        """Return the last declaration shortly before `use` whose scope holds it. A later one may still hide it."""
        if sole := self._sole(name):
            return sole
        for reach in (_NEAR, _FAR):
            for start in reversed(list(self.places(name, (max(0, use - reach), use + len(name))))):
                role = self._role(start, start + len(name))
                if isinstance(role, Binding) and role.scope[0] <= use < role.scope[1]:
                    return role
        return None

    def assignments(self, name: bytes, binding: Binding) -> list[int] | None:
        """Return the offsets where a variable is assigned or declared again, or None if that cannot be told."""
        found = [] if binding.keyword == b"const" else self._table(name, binding.scope).changes[binding.scope]
        return found if self._steps_left > 0 else None

    def uses(self, name: bytes, binding: Binding) -> Iterator[int]:
        """Yield the offset of each use of a variable."""
        table = self._table(name, binding.scope)
        for start in self.places(name, binding.scope):
            found = table.binding_at(start)
            if found and found.start == binding.start and self._script.region_at(start).kind == "code":
                yield start

    def places(self, name: bytes, span: Span) -> Iterator[int]:
        """Yield each offset in `span` where the name stands as a whole word, and not as a property."""
        self._steps_left -= (span[1] - span[0]) // 1000
        word = re.escape(name)
        pattern = re.compile(rb"%s(?![\w$\x80-\xff])(?<![\w$#\x80-\xff]%s)(?<![^.]\.%s)" % (word, word, word))
        for found in pattern.finditer(self._text, *span) if self._steps_left > 0 else ():
            self._steps_left -= 1
            yield found.start()

    def token_before(self, offset: int) -> bytes:
        """Return the word or the sign before `offset`."""
        found = _LAST_TOKEN.search(self._script.code_before(offset, 40)[-12:])
        return found[0] if found else b""

    def _read_sole(self, name: bytes) -> Binding | None:
        """Return the one `name = …` of a name that is otherwise only read, if it stands far from any opening bracket.

        Most constants of a bundle are such. Their exact scope would take pairing all of its brackets, which is slow.
        """
        text, size = self._text, len(name)
        places = list(islice(self.places(name, (0, len(text))), _FEW_PLACES))
        writes = [start for start in places if _EQUALS.match(text, start + size)]
        if len(places) == _FEW_PLACES or len(writes) != 1 or self._script.region_at(start := writes[0]).kind != "code":
            return None
        is_declared = self.token_before(start) in (b",", *VARIABLES)
        if not is_declared or self._brackets.enclosing(start, only_nearby=True) != TOP:
            return None
        is_only_read = not any(self._role(other, other + size) for other in places if other != start)
        return Binding((0, len(text)), start, b"const") if is_only_read else None

    def _read_table(self, name: bytes, span: Span) -> "_Table":
        """Return the declarations of a name in a span, and the assignments to it."""
        roles = {start: self._role(start, start + len(name)) for start in self.places(name, span)}
        bindings = [role for role in roles.values() if isinstance(role, Binding)]
        return _Table(bindings, [start for start, role in roles.items() if role is True])

    def _read_role(self, start: int, end: int) -> Binding | bool:
        """Return the declaration that the name in this span is, or else whether it is assigned there."""
        text, name_start, is_assigned = self._text, start, False
        if self._script.region_at(start).kind != "code":
            return False
        if text.startswith(b"=>", after := end_of(SPACE, text, end)):
            return Binding((start, self._body_end(after)), start, b"")
        for _ in range(limits.NESTING):  # outwards through `{a: [name]}`, which may be a pattern
            before, after = self.token_before(start), end_of(SPACE, text, end)
            is_assigned |= before in (b"++", b"--") or _ASSIGNS.match(text, after) is not None
            is_target = before in _STARTS_TARGET and _ENDS_TARGET.match(text, after)
            if not is_target and before not in (b",", *_DECLARING):
                break
            opener = self._brackets.enclosing(start)
            if keyword := self._declarators(opener).get(start) if before == b"," else before in _DECLARING and before:
                return Binding(self._scope_of(opener, keyword), name_start, keyword if start == name_start else b"")
            if opener == TOP or not is_target:
                break
            if text[opener] == ord("("):
                body_end = self._function_end(opener)
                return Binding((opener, body_end), name_start, b"") if body_end else is_assigned
            if _INDEX.match(text, opener) and self.token_before(opener) not in _DECLARING:
                break
            start, end = opener, self._brackets.closer(opener) + 1
        return is_assigned

    def _function_end(self, paren: int) -> int | None:
        """Return the end of the function or `catch` whose parameters these are, or None if they are none."""
        after = end_of(SPACE, self._text, self._brackets.closer(paren) + 1)
        is_function = self._text.startswith((b"=>", b"{"), after) and self.token_before(paren) not in _CONTROL
        return self._body_end(after) if is_function else None

    def _body_end(self, start: int) -> int:
        """Return the end of the block or the expression at `start`, which may be an arrow."""
        start = end_of(SPACE, self._text, start + 2 * self._text.startswith(b"=>", start))
        if self._text.startswith(b"{", start):
            return self._brackets.closer(start) + 1
        end = self._brackets.expression_end(start, at_line_end=True, reach=_NEAR)
        self._steps_left -= min(end - start, _NEAR) // 20
        return end

    def _scope_of(self, opener: int, keyword: bytes) -> Span:
        """Return the scope of what is declared directly inside a bracket. That of a `var` is its function."""
        for _ in range(limits.NESTING):
            if keyword != b"var" or opener == TOP or self._is_function_body(opener):
                break
            opener = self._brackets.enclosing(opener)
        if opener == TOP:
            return 0, len(self._text)
        end = self._brackets.closer(opener) + 1
        is_loop = self._text[opener] == ord("(") and keyword in (b"const", b"let")
        return opener, self._body_end(end) if is_loop else end

    def _is_function_body(self, opener: int) -> bool:
        """True for the `{` after an arrow or a list of parameters."""
        before = self.token_before(opener) if self._text[opener] == ord("{") else b""
        if before != b")":
            return before == b"=>"
        paren = self._brackets.enclosing(self._text.rfind(b")", 0, opener))
        return self.token_before(paren) not in (*_CONTROL, b"catch")

    def _read_declarators(self, opener: int) -> dict[int, bytes]:
        """Return the start of each declarator directly inside a bracket, with its `const`, `let` or `var`."""
        text, position, found = self._text, opener + 1, {}
        end = len(text) if opener == TOP else self._brackets.closer(opener)
        while token := _KEYWORD_OR_OPENER.search(text, position, end):
            region, position = self._script.region_at(token.start()), token.end()
            if region.kind != "code":
                position = region.end
            elif token[0] in b"([{":
                position = self._brackets.closer(token.start()) + 1
            else:
                while text.startswith(b",", position := self._brackets.expression_end(position, at_line_end=True)):
                    position = end_of(SPACE, text, position + 1)
                    found[position] = token[0]
        return found


class _Table:
    """The nested scopes that declare one name."""

    def __init__(self, bindings: list[Binding], assignments: list[int]) -> None:
        by_scope = defaultdict(list)
        for binding in bindings:
            by_scope[binding.scope].append(binding)
        self._bindings = [by_scope[scope][0] for scope in sorted(by_scope, key=lambda scope: (scope[0], -scope[1]))]
        self._outer: list[int] = []  # for each binding, the index of the one that it hides
        for index, binding in enumerate(self._bindings):
            self._outer.append(self._innermost(index - 1, binding.scope[0]))
        self.changes = defaultdict(list, {scope: [each.start for each in by_scope[scope][1:]] for scope in by_scope})
        for start in assignments:
            if assigned := self.binding_at(start):
                self.changes[assigned.scope].append(start)

    def binding_at(self, offset: int) -> Binding | None:
        """Return the innermost declaration whose scope holds `offset`."""
        index = self._innermost(bisect_right(self._bindings, offset, key=lambda each: each.scope[0]) - 1, offset)
        return self._bindings[index] if index >= 0 else None

    def _innermost(self, index: int, offset: int) -> int:
        """Return the first of a binding and those round it whose scope holds `offset`, or -1."""
        while index >= 0 and self._bindings[index].scope[1] <= offset:
            index = self._outer[index]
        return index

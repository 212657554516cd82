"""Follows what a function of webpack's runtime does with one chunk id. Both arms of an unknown condition are walked."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from artifactcheck.languages.js.evaluation import FUNCTIONS, UNDEFINED, Evaluator, arms_taken, certain, method_of
from artifactcheck.languages.js.syntax_tree import as_text, children_of
from artifactcheck.languages.jsontext import UNKNOWN
from artifactcheck.languages.search import Search
from artifactcheck.model import limits

_PUBLIC_PATH = "\0"  # the value of the runtime's `.p`
# These look an id up and load nothing. `o` is webpack's short name for `hasOwnProperty`.
_LOOKUPS = ("o", "test", "hasOwnProperty", "hasOwn", "indexOf", "includes")
_LONGEST_NAME = 2000
_STEPS_FOR_AN_ID, _STEPS_FOR_A_BYTE = 5000, 100


class NotFollowedError(Exception):
    """The function cannot be parsed, or takes more steps than any runtime does."""


@dataclass
class Trace:
    """What a function did with one id."""

    returned: object = UNDEFINED
    passes_id_on: bool = False  # to some call, which is how a loader starts to load
    paths: list[str] = field(default_factory=list)  # each string that was added to the public path


class Tracer(Evaluator):
    """Its methods raise NotFollowedError once the steps are used up."""

    def __init__(self, source_size: int, full_hash: str | None) -> None:
        """`full_hash` is what the runtime's `.h()` returns."""
        super().__init__()
        self._full_hash = UNKNOWN if full_hash is None else full_hash
        self._steps_left = _STEPS_FOR_A_BYTE * source_size
        self._scope: dict[str, object] = {}
        self._tables: dict[int, object] = {}
        self._search = cache(Search)
        self._trace, self._id = Trace(), ""

    def trace(self, node: Any, parameter: str, chunk_id: str) -> Trace:
        """Follow a function of the id, or an expression in which `parameter` stands for it."""
        self._trace, self._id, self._scope, self._depth = Trace(), chunk_id, {parameter: chunk_id}, 0
        self._steps_left += _STEPS_FOR_AN_ID
        self._trace.returned = certain(self._run(node, [chunk_id]) if node.type in FUNCTIONS else self.value(node))
        return self._trace

    def value(self, node: Any) -> object:
        """Return the value of an expression. A table is worked out once, for all ids."""
        self._step()
        if not node or node.type != "ObjectExpression":
            return super().value(node)
        if id(node) not in self._tables:
            scope, self._scope = self._scope, {}
            self._tables[id(node)], self._scope = super().value(node), scope
        return self._tables[id(node)]

    def _step(self, cost: int = 1) -> None:
        """Count work, and give up if there was too much."""
        self._steps_left -= cost
        if self._steps_left < 0 or self._depth >= limits.NESTING:
            raise NotFollowedError

    def _run(self, function: Any, arguments: list[object]) -> object:
        """Return what a function returns for these arguments."""
        names, outer = [parameter.name or "" for parameter in function.params], self._scope
        self._scope = outer | dict.fromkeys(names, UNKNOWN) | dict(zip(names, arguments, strict=False))
        self._step(cost=len(self._scope))
        returns: list[object] = []
        if function.body.type == "BlockStatement":
            self._returns(function.body, returns)
        else:
            returns.append(self.value(function.body))
        self._scope = outer
        return UNKNOWN if len(returns) > 1 else next(iter(returns), UNDEFINED)

    def _returns(self, node: Any, returns: list[object]) -> bool:
        """Walk a statement, and return True if it is sure to return. `returns` gets each value that it may return."""
        self._step()
        self._depth += 1
        is_sure = False
        match node.type:
            case "BlockStatement":
                is_sure = any(self._returns(statement, returns) for statement in node.body)
            case "ReturnStatement":
                returns.append(self.value(node.argument) if node.argument else UNDEFINED)
                is_sure = True
            case "IfStatement":
                arms = arms_taken(self.value(node.test), node.consequent, node.alternate)
                outcomes = [bool(arm) and self._returns(arm, returns) for arm in arms]
                is_sure = all(outcomes)
            case "VariableDeclarator":
                if node.init:
                    self._scope[node.id.name or ""] = self.value(node.init)
            case kind if kind.endswith(("Statement", "VariableDeclaration", "Clause", "Case")):
                for child in children_of(node):
                    self._returns(child, returns)
            case _:
                self.value(node)
        self._depth -= 1
        return is_sure

    def _variable(self, node: Any) -> object:
        """Return the value of a parameter or a local variable."""
        return self._scope.get(node.name, UNKNOWN)

    def _other(self, node: Any) -> object:
        """Follow an assignment, or look for calls in any other expression."""
        if node.type == "AssignmentExpression" and node.left.type == "Identifier":
            value = self.value(node.right)
            self._scope[node.left.name] = value if node.operator == "=" else UNKNOWN
            return self._scope[node.left.name]
        if node.type in FUNCTIONS:  # a callback, which may be called at any time
            self._run(node, [])
        else:
            for child in children_of(node):
                self.value(child)
        return UNKNOWN

    def _sum(self, terms: list[object]) -> object:
        """Return a file's name. One with `undefined` in it is no name, and what follows a `?` does not change it."""
        text = ""
        for term in terms:
            if "?" in text:
                break
            if term is UNDEFINED or term is None:
                return UNDEFINED
            if not isinstance(term, str | int | float) or len(text) > _LONGEST_NAME:
                return UNKNOWN
            text += as_text(term)
        if text.startswith(_PUBLIC_PATH):
            self._trace.paths.append(text.removeprefix(_PUBLIC_PATH))
        return text

    def _member(self, node: Any) -> object:
        """Return the entry of a table, or the public path."""
        value = super()._member(node)
        return _PUBLIC_PATH if value is UNKNOWN and not node.computed and node.property.name == "p" else value

    def _call(self, node: Any) -> object:
        """Return the result of a call, and note whether it was given the id."""
        callee, method, arguments = node.callee, method_of(node), [self.value(each) for each in node.arguments]
        if self._id in arguments and method not in _LOOKUPS:
            self._trace.passes_id_on = True
        if callee.type in FUNCTIONS:
            return self._run(callee, arguments)
        if method == "test" and callee.object.regex and arguments == [self._id]:
            try:
                return self._search(callee.object.regex.pattern).occurs_in(self._id.encode(errors="replace"))
            except ValueError:
                return UNKNOWN
        if method == "h" and not arguments:
            return self._full_hash
        return self._string_method(self.value(callee.object if method else callee), method, arguments)

"""Works out what a small function does with one chunk id, by walking its syntax tree. None of it is run.

It knows strings, sums, tables, comparisons and conditions. Anything else is UNKNOWN, and both branches of an unknown
condition are walked.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from artifactcheck.languages.js.syntax_tree import as_text, children_of, key_of
from artifactcheck.languages.jsontext import UNKNOWN
from artifactcheck.languages.search import Search
from artifactcheck.model import limits

PUBLIC_PATH = "\0"  # the value of the runtime's `.p`

FUNCTIONS = ("FunctionExpression", "ArrowFunctionExpression")
_ONLY_ASK = ("o", "test", "hasOwnProperty", "hasOwn", "indexOf", "includes")
_LONGEST_STRING = 2000
_STEPS_FOR_AN_ID, _STEPS_FOR_A_BYTE = 5000, 100


Scope = dict[str, object]


class NotFollowedError(Exception):
    """The function cannot be parsed, or takes more steps than any runtime does."""


@dataclass
class Trace:
    returned: object = None  # None for `undefined`
    passes_id_on: bool = False  # to some call, which is how a loader starts to load
    paths: list[str] = field(default_factory=list)  # each string that was added to the public path


class Evaluator:
    """Its methods raise NotFollowedError once the steps are used up."""

    def __init__(self, source_size: int, full_hash: str | None) -> None:
        """`full_hash` is what the runtime's `.h()` returns."""
        self._full_hash = UNKNOWN if full_hash is None else full_hash
        self._steps_left = _STEPS_FOR_A_BYTE * source_size
        self._tables: dict[int, Scope] = {}
        self._search = cache(Search)
        self._trace, self._id = Trace(), ""

    def constant(self, node: Any) -> object:
        return self._value(node, {}, 0)

    def trace(self, node: Any, parameter: str, chunk_id: str) -> Trace:
        """`node` is a function of the id, or an expression in which `parameter` stands for it."""
        self._trace, self._id = Trace(), chunk_id
        self._steps_left += _STEPS_FOR_AN_ID
        if node.type in FUNCTIONS:
            self._trace.returned = self._call(node, [chunk_id], {}, 0)
        else:
            self._trace.returned = self._value(node, {parameter: chunk_id}, 0)
        return self._trace

    def _call(self, function: Any, arguments: list[object], outer: Scope, depth: int) -> object:
        names = [getattr(parameter, "name", "") for parameter in function.params]
        scope = outer | dict.fromkeys(names, UNKNOWN) | dict(zip(names, arguments, strict=False))
        self._step(depth, cost=len(scope))
        if function.body.type != "BlockStatement":
            return self._value(function.body, scope, depth)
        returns: list[object] = []
        self._returns(function.body, scope, returns, depth)
        return UNKNOWN if len(returns) > 1 else next(iter(returns), None)

    def _step(self, depth: int, cost: int = 1) -> None:
        self._steps_left -= cost
        if self._steps_left < 0 or depth > limits.NESTING:
            raise NotFollowedError

    def _returns(self, node: Any, scope: Scope, returns: list[object], depth: int) -> bool:
        """Walks a statement, and says whether it is sure to return. `returns` gets each value that it may return."""
        self._step(depth := depth + 1)
        match node.type:
            case "BlockStatement":
                return any(self._returns(statement, scope, returns, depth) for statement in node.body)
            case "ReturnStatement":
                returns.append(self._value(node.argument, scope, depth) if node.argument else None)
                return True
            case "IfStatement":
                branches = _taken(self._value(node.test, scope, depth), node.consequent, node.alternate)
                outcomes = [bool(branch) and self._returns(branch, scope, returns, depth) for branch in branches]
                return all(outcomes)
            case "VariableDeclarator":
                if node.init:
                    scope[getattr(node.id, "name", "")] = self._value(node.init, scope, depth)
            case kind if kind.endswith(("Statement", "VariableDeclaration", "Clause", "Case")):
                for child in children_of(node):
                    self._returns(child, scope, returns, depth)
            case _:
                self._value(node, scope, depth)
        return False

    def _value(self, node: Any, scope: Scope, depth: int) -> object:
        self._step(depth := depth + 1)
        match node.type:
            case "Literal":
                return UNKNOWN if getattr(node, "regex", None) else node.value
            case "Identifier":
                return None if node.name == "undefined" else scope.get(node.name, UNKNOWN)
            case "TemplateLiteral":
                terms = [node.quasis[0].value.cooked]
                for substitution, piece in zip(node.expressions, node.quasis[1:], strict=True):
                    terms += [self._value(substitution, scope, depth), piece.value.cooked]
                return self._sum(terms)
            case "BinaryExpression" if node.operator == "+":
                return self._sum([self._value(term, scope, depth) for term in _terms(node)])
            case "BinaryExpression" if node.operator in ("==", "===", "!=", "!=="):
                left, right = self._value(node.left, scope, depth), self._value(node.right, scope, depth)
                if left is UNKNOWN or right is UNKNOWN:
                    return UNKNOWN
                return (as_text(left) == as_text(right)) == node.operator.startswith("=")
            case "UnaryExpression" if node.operator in ("!", "void"):
                operand = self._value(node.argument, scope, depth)
                if node.operator == "void":
                    return None
                return UNKNOWN if operand is UNKNOWN else not _is_true(operand)
            case "LogicalExpression":
                return self._logical(node, scope, depth)
            case "ConditionalExpression":
                branches = _taken(self._value(node.test, scope, depth), node.consequent, node.alternate)
                values = [self._value(branch, scope, depth) for branch in branches]
                return values[0] if len(values) == 1 else UNKNOWN
            case "AssignmentExpression" if node.left.type == "Identifier":
                value = self._value(node.right, scope, depth)
                scope[node.left.name] = value if node.operator == "=" else UNKNOWN
                return scope[node.left.name]
            case "ObjectExpression":
                return self._table(node, scope, depth)
            case "MemberExpression":
                return self._member(node, scope, depth)
            case "CallExpression" | "NewExpression":
                return self._result(node, scope, depth)
            case "FunctionExpression" | "ArrowFunctionExpression":  # a callback, which may be called at any time
                self._call(node, [], scope, depth)
            case _:
                for child in children_of(node):
                    self._value(child, scope, depth)
        return UNKNOWN

    def _sum(self, terms: list[object]) -> object:
        """A name with `undefined` in it is no name. What follows a `?` does not change the file."""
        text = ""
        for term in terms:
            if "?" in text:
                break
            if term is None:
                return None
            if not isinstance(term, str | int | float) or len(text) > _LONGEST_STRING:
                return UNKNOWN
            text += as_text(term)
        if text.startswith(PUBLIC_PATH):
            self._trace.paths.append(text.removeprefix(PUBLIC_PATH))
        return text

    def _logical(self, node: Any, scope: Scope, depth: int) -> object:
        left = self._value(node.left, scope, depth)
        if left is UNKNOWN:
            right = self._value(node.right, scope, depth)
            return False if node.operator == "&&" and right is not UNKNOWN and not _is_true(right) else UNKNOWN
        settles = {"&&": not _is_true(left), "||": _is_true(left), "??": left is not None}[node.operator]
        return left if settles else self._value(node.right, scope, depth)

    def _table(self, node: Any, scope: Scope, depth: int) -> object:
        if id(node) not in self._tables:
            if any(each.type != "Property" or each.computed for each in node.properties):
                return UNKNOWN
            self._tables[id(node)] = {key_of(each.key): self._value(each.value, {}, depth) for each in node.properties}
        return self._tables[id(node)]

    def _member(self, node: Any, scope: Scope, depth: int) -> object:
        owner = self._value(node.object, scope, depth)
        key = self._value(node.property, scope, depth) if node.computed else key_of(node.property)
        if isinstance(owner, dict) and key is not UNKNOWN:
            return owner.get(as_text(key))
        return PUBLIC_PATH if key == "p" and not node.computed else UNKNOWN

    def _result(self, node: Any, scope: Scope, depth: int) -> object:
        callee, arguments = node.callee, [self._value(argument, scope, depth) for argument in node.arguments]
        method = key_of(callee.property) if callee.type == "MemberExpression" and not callee.computed else ""
        if self._id in arguments and method not in _ONLY_ASK:
            self._trace.passes_id_on = True
        if callee.type in FUNCTIONS:
            return self._call(callee, arguments, scope, depth)
        if method == "test" and getattr(callee.object, "regex", None) and arguments == [self._id]:
            try:
                return self._search(callee.object.regex.pattern).occurs_in(self._id.encode(errors="replace"))
            except ValueError:
                return UNKNOWN
        if method == "h" and not arguments:
            return self._full_hash
        owner = self._value(callee.object, scope, depth) if method else self._value(callee, scope, depth)
        if method == "concat":
            return self._sum([owner, *arguments])
        if method in ("slice", "substr", "substring") and isinstance(owner, str):
            match arguments:
                case [0, int(length) | float(length)] if 0 <= length <= _LONGEST_STRING:
                    return owner[: int(length)]
        return UNKNOWN


def _terms(node: Any) -> list[Any]:
    terms = []
    while node.type == "BinaryExpression" and node.operator == "+":
        terms.append(node.right)
        node = node.left
    return [node, *reversed(terms)]


def _is_true(value: object) -> bool:
    return isinstance(value, dict) or bool(value)


def _taken(test: object, if_true: Any, if_false: Any) -> list[Any]:
    if test is UNKNOWN:
        return [if_true, if_false]
    return [if_true if _is_true(test) else if_false]

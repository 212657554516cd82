"""Works out which values an expression can have, by walking its syntax tree. None of it is run.

It knows strings, sums, tables, comparisons, conditions and the spellings of minifiers. Anything else is UNKNOWN.
A subclass says what a variable holds.
"""

from itertools import islice, product
from typing import Any, Self

from artifactcheck.languages.js.literals import PLACEHOLDER
from artifactcheck.languages.js.syntax_tree import as_text, key_of
from artifactcheck.languages.jsontext import UNKNOWN, parse_or_unknown
from artifactcheck.model import limits
from artifactcheck.model.links import Span

UNDEFINED = object()
COMPUTED = "\udcff"  # in a string, a part that is known only at run time
FUNCTIONS = ("FunctionExpression", "ArrowFunctionExpression")

_MOST_ALTERNATIVES = 16


class Text(str):
    """A string that knows its source: the spans, with their quotes, of the literals that it was joined from."""

    literals: tuple[Span, ...]

    @classmethod
    def of(cls, text: str, *literals: Span) -> Self:
        """Return `text`, with the literals that spell it."""
        made = cls(text)
        made.literals = literals
        return made


class Either(tuple[object, ...]):
    """The values of the arms of a conditional whose test is unknown."""


def alternatives(value: object) -> tuple[object, ...]:
    """Return each value that `value` may be."""
    return value if isinstance(value, Either) else (value,)


def either(values: list[object]) -> object:
    """Return the value that is any one of `values`."""
    flat = [each for value in values for each in alternatives(value)][:_MOST_ALTERNATIVES]
    return flat[0] if len(flat) == 1 else Either(flat)


def certain(value: object) -> object:
    """Return `value`, or UNKNOWN if it has alternatives or a computed part."""
    return UNKNOWN if isinstance(value, Either) or (isinstance(value, str) and COMPUTED in value) else value


def encoded(text: str) -> bytes:
    """Return a string as UTF-8, with `literals.PLACEHOLDER` for each computed part."""
    return PLACEHOLDER.join(piece.encode(errors="replace") for piece in text.split(COMPUTED))


def truth_of(value: object) -> bool | None:
    """Return what a test of `value` gives, or None if that is unknown."""
    if certain(value) is UNKNOWN:
        return None
    return value is not UNDEFINED and (isinstance(value, dict | list) or bool(value))


def arms_taken(test: object, if_true: Any, if_false: Any) -> list[Any]:
    """Return the arms of a condition that may run."""
    return {None: [if_true, if_false], True: [if_true], False: [if_false]}[truth_of(test)]


def method_of(call: Any) -> str:
    """Return `b` for the call `a.b()`, and an empty string for a call of no method."""
    return key_of(call.callee.property) if call.callee.type == "MemberExpression" and not call.callee.computed else ""


class Evaluator:
    """Its methods raise LimitError for a value that is nested too deep."""

    longest_sum = 1_000_000

    def __init__(self) -> None:
        self._depth = 0

    def value(self, node: Any) -> object:
        """Return the value of an expression."""
        self._depth += 1
        try:
            if self._depth > limits.NESTING:
                raise limits.too_deep()
            return self._evaluate(node) if node else UNKNOWN
        finally:
            self._depth -= 1

    def _evaluate(self, node: Any) -> object:
        """Return the value of one node, by its type."""
        match node.type:
            case "Literal" if not node.regex:
                return Text.of(node.value, node.span) if isinstance(node.value, str) else node.value
            case "Identifier":
                return UNDEFINED if node.name == "undefined" else self._variable(node)
            case "TemplateLiteral":
                terms: list[object] = []
                for piece, substitution in zip(node.quasis, [*node.expressions, None], strict=True):
                    terms += [Text.of(piece.value.cooked or "", piece.span), self.value(substitution)]
                return self._sum(terms[:-1])
            case "BinaryExpression" if node.operator == "+":
                return self._sum([self.value(term) for term in _terms(node)])
            case "BinaryExpression":
                return compared(certain(self.value(node.left)), node.operator, certain(self.value(node.right)))
            case "UnaryExpression":
                return _unary(node.operator, self.value(node.argument))
            case "LogicalExpression":
                return self._logical(node)
            case "ConditionalExpression":
                arms = arms_taken(self.value(node.test), node.consequent, node.alternate)
                return either([self.value(arm) for arm in arms])
            case "SequenceExpression":
                return [self.value(each) for each in node.expressions][-1]
            case "ArrayExpression":
                return [certain(self.value(each)) for each in node.elements]
            case "ObjectExpression" if all(each.type == "Property" and not each.computed for each in node.properties):
                return {key_of(each.key): certain(self.value(each.value)) for each in node.properties}
            case "MemberExpression":
                return self._member(node)
            case "CallExpression" | "NewExpression":
                return self._call(node)
        return self._other(node)

    def _variable(self, node: Any) -> object:
        """Return what an identifier holds."""
        return UNKNOWN

    def _other(self, node: Any) -> object:
        """Return the value of an expression of a type that is not understood."""
        return UNKNOWN

    def _sum(self, terms: list[object]) -> object:
        """Return each string that joining the terms can give."""
        if len(terms) > 1 and not any(isinstance(each, str) for term in terms[:2] for each in alternatives(term)):
            terms = [UNKNOWN, *terms[2:]]  # it may be a sum of numbers
        choices = islice(product(*map(alternatives, terms)), _MOST_ALTERNATIVES)
        return either([_joined(choice, self.longest_sum) for choice in choices])

    def _logical(self, node: Any) -> object:
        """Return the value of `a && b`, `a || b` or `a ?? b`."""
        left = self.value(node.left)
        if (truth := truth_of(left)) is None:
            right = self.value(node.right)
            return False if node.operator == "&&" and truth_of(right) is False else UNKNOWN
        settles = {"&&": not truth, "||": truth, "??": left is not None and left is not UNDEFINED}[node.operator]
        return left if settles else self.value(node.right)

    def _member(self, node: Any) -> object:
        """Return the entry of a table."""
        owner = self.value(node.object)
        key = certain(self.value(node.property)) if node.computed else key_of(node.property)
        return owner.get(as_text(key), UNDEFINED) if isinstance(owner, dict) and key is not UNKNOWN else UNKNOWN

    def _call(self, node: Any) -> object:
        """Return the result of a call."""
        if (method := method_of(node)) not in ("concat", "split", "parse", "freeze"):
            return UNKNOWN
        owner = node.callee.object
        if (owner.name, method) not in (("JSON", "parse"), ("Object", "freeze")):
            return self._string_method(self.value(owner), method, [self.value(each) for each in node.arguments])
        argument = certain(self.value(node.arguments[0])) if len(node.arguments) == 1 else UNKNOWN
        if method == "freeze":
            return argument
        return parse_or_unknown(argument.encode(errors="replace")) if isinstance(argument, str) else UNKNOWN

    def _string_method(self, owner: object, method: str, arguments: list[object]) -> object:
        """Return the result of `concat`, `split` or `slice` on a string."""
        if method == "concat" and not isinstance(owner, list):
            return self._sum(["", owner, *arguments])
        match certain(owner), method, arguments:
            case str(text), "split", [str(separator)]:
                return text.split(separator) if separator else list(text)
            case str(text), "slice" | "substr" | "substring", [0, int() | float() as length] if 0 <= length < 1e9:
                return text[: int(length)]
        return UNKNOWN


def _joined(terms: tuple[object, ...], longest: int) -> object:
    """Return the terms as one string, with COMPUTED for each that is unknown."""
    pieces, literals = [], list[Span]()
    for term in terms:
        is_printable = isinstance(term, str | int | float) and not isinstance(term, bool)
        pieces.append(as_text(term) if is_printable else "undefined" if term is UNDEFINED else COMPUTED)
        literals += term.literals if isinstance(term, Text) and term else ()
    return Text.of("".join(pieces), *literals) if sum(map(len, pieces)) <= longest else UNKNOWN


def _terms(node: Any) -> list[Any]:
    """Return the operands of `a + b + c`, without a recursion that a long sum would overflow."""
    terms = []
    while node.type == "BinaryExpression" and node.operator == "+":
        terms.append(node.right)
        node = node.left
    return [node, *reversed(terms)]


def _unary(operator: str, operand: object) -> object:
    """Return the value of `void a`, `!a`, `-a` or `+a`."""
    if operator == "void":
        return UNDEFINED
    if operator == "!" and (truth := truth_of(operand)) is not None:
        return not truth
    return {"-": -operand, "+": +operand}.get(operator, UNKNOWN) if isinstance(operand, int | float) else UNKNOWN


def compared(left: object, operator: str, right: object) -> object:
    """Return the value of a test for equality. A chunk's id equals its number, since ids are kept as text."""
    if left is UNKNOWN or right is UNKNOWN or operator not in ("==", "===", "!=", "!=="):
        return UNKNOWN
    left, right = (None if each is UNDEFINED else each for each in (left, right))
    return (as_text(left) == as_text(right)) == operator.startswith("=")

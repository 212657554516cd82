"""The strings that an expression in a script can be, where each constant stands for its value."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from artifactcheck.languages.host_lists import shipped_list
from artifactcheck.languages.js.brackets import Brackets
from artifactcheck.languages.js.evaluation import (
    COMPUTED,
    UNDEFINED,
    Evaluator,
    Text,
    alternatives,
    certain,
    compared,
    either,
    method_of,
)
from artifactcheck.languages.js.literals import SPACE, literal_at
from artifactcheck.languages.js.module_syntax import first_module_syntax
from artifactcheck.languages.js.scopes import VARIABLES, Binding, Scopes
from artifactcheck.languages.js.script import Script
from artifactcheck.languages.js.syntax_tree import parse_expression
from artifactcheck.languages.js.values import Values
from artifactcheck.languages.jsontext import UNKNOWN
from artifactcheck.languages.search import Search
from artifactcheck.languages.urls import absolute, address_of
from artifactcheck.model import limits
from artifactcheck.model.errors import LimitError
from artifactcheck.model.regexes import end_of, lazy_regex

_LONGEST_SLICE = 4000
_BLOCK, _BLOCKS_BEFORE = 16_384, 4
_VALUE_END = lazy_regex(rb"[,;:)}\]]|\Z")
_NAME = lazy_regex(rb"([A-Za-z_$][\w$]*+)(?:\.href|\.toString\(\))?\s*+")
_PROPERTY = lazy_regex(rb"([A-Za-z_$][\w$]*+)\.(?!VITE_|REACT_APP_)([\w$]++)")  # config.api
# After an object's name, a read that cannot change the object: .api, but not .api = a or .load()
_READS_PROPERTY = lazy_regex(rb"\??\.[\w$]++(?!\s*+(?:[-+|&?]{0,2}=(?!=)|\())")
_FROZEN = lazy_regex(rb"Object\.freeze\(\s*+")
_WORDS = {b"void 0": UNDEFINED, b"undefined": UNDEFINED, b"!0": True, b"!1": False, b"{}": dict[str, object]()}
_WORTH_PARSING = lazy_regex(rb"""["'`]|\?(?!\.)|\Anew\s+(?:URL|Request)|\.(?:VITE|REACT_APP)_""")
_PATH = lazy_regex(rb"""["'`}]/""")  # n+"/cart"
_BUILD_VARIABLE = ("VITE_", "REACT_APP_")
# A declarator whose value may be a URL. Most names are looked up only if they have one, and few do.
_URL_DECLARATORS = Search(
    r"""(?:\b(?:const|let|var)\s|[,;{}])\s*[\w$]+\s*=\s*(?:void 0|undefined|\[\s*["'`]|["'`][\w./-]+\.\w+["'`?]"""
    r"""|(?:new URL\(|[\w$"']+\.concat\([\w$]*,?)?[^,;(]*["'`}](?:https?:|wss?:|\.{0,2}/\w)"""
    r"""|(?:\(?\{[^{}]*\}\)?|[\w$]+)\.(?:VITE|REACT_APP)_"""
    r"""|(?:Object\.freeze\()?\{(?:[^{};]|\{[^{}]*\})*?:\s*["'`](?:https?|wss?):)"""  # {a: 1, api: "https:
)
_DECLARED_NAME = lazy_regex(rb"(?:\w+\s|.)\s*+([\w$]+)")
_TESTS_AFTER = lazy_regex(rb"\s*+(?:\?|&&|\|\||[=!]=)")
_TESTS_BEFORE = lazy_regex(rb"(?:!|[=!]=|&&|\|\||typeof|\b(?:if|Boolean) ?\()\Z")


class Constants(Evaluator):
    """It parses no more than a few times the script's size. What lies past that is UNKNOWN."""

    longest_sum = _LONGEST_SLICE

    def __init__(self, script: Script, brackets: Brackets) -> None:
        super().__init__()
        self._script, self._text, self._brackets = script, script.text, brackets
        self.scopes = Scopes(script, brackets)
        self._bytes_left = 10 * _LONGEST_SLICE + 2 * len(script.text)
        self._known: dict[tuple[Binding, str], object] = {}
        self._looks_up_all = False  # true in a constant's value, and where a name is joined to a path
        self._url_declarators = cache(self._read_url_declarators)
        self._is_module = cache(lambda: first_module_syntax(script) is not None)

    def at(self, start: int) -> object:
        """Return the value of the expression that starts here. A plain literal or a name needs no parser."""
        start = end_of(SPACE, self._text, start)
        literal = literal_at(self._script, start)
        head = Text.of(literal.text.decode(errors="surrogateescape"), (start, literal.end)) if literal else None
        if literal and len(literal.pieces) == 1 and literal.is_fixed and self._ends_at(literal.end):
            return head
        if self._bytes_left > 0 and (value := self._evaluated(start)) is not UNKNOWN:
            return value
        if literal and head:  # the rest is unknown, but its start may still name a host
            return head if self._ends_at(literal.end) else Text.of(head + COMPUTED, *head.literals)
        return UNKNOWN

    def _evaluated(self, start: int) -> object:
        """Return the value of an expression that is no plain literal, or UNKNOWN if it cannot be parsed."""
        end = self._brackets.expression_end(start, at_line_end=True, reach=_LONGEST_SLICE)
        self._bytes_left -= min(end - start, _LONGEST_SLICE)
        if end - start > _LONGEST_SLICE:
            return UNKNOWN
        code = self._text[start:end].rstrip()
        if code in _WORDS:  # a loader that is plainly given `void 0` is some other function of that name
            return _WORDS[code] if self._depth else UNKNOWN
        if not self._depth:
            self._looks_up_all = _PATH.search(code) is not None
        if name := _NAME.fullmatch(code):
            return self._constant(name[1], start)
        if member := _PROPERTY.fullmatch(code):
            return self._constant(member[1], start, member[2].decode())
        try:
            return self.value(parse_expression(code, start)) if _WORTH_PARSING.search(code) else UNKNOWN
        except LimitError:
            return UNKNOWN

    def array_at(self, start: int) -> int | None:
        """Return the `[` of the array literal that starts here, or that the constant which is named here holds."""
        start = end_of(SPACE, self._text, start)
        if (name := _NAME.match(self._text, start)) and self._ends_at(name.end()):
            binding = self.scopes.binding(name[1], start)
            if binding and binding.keyword in VARIABLES and self.scopes.assignments(name[1], binding) == []:
                start = self._initializer(name[1], binding.start) or start
        is_array = self._text.startswith(b"[", start) and self._ends_at(self._brackets.closer(start) + 1)
        return start if is_array else None

    def _ends_at(self, offset: int) -> bool:
        """True if an expression does not go on after `offset`."""
        after = end_of(SPACE, self._text, offset)
        is_last_on_line = b"\n" in self._text[offset:after] and self._text[after : after + 1] not in b".?+|&["
        return is_last_on_line or _VALUE_END.match(self._text, after) is not None

    def _read_url_declarators(self, block: int) -> set[bytes]:
        """Return the names in a block of the script that are given what may be a URL."""
        first = block * _BLOCK
        spans = _URL_DECLARATORS.spans(self._text[first : first + _BLOCK + _LONGEST_SLICE])
        names = (_DECLARED_NAME.match(self._text, first + start) for start, _ in spans)
        return {name[1] for name in names if name}

    def _may_be_url(self, name: bytes, use: int) -> bool:
        """False if a quick look round the use shows that the name holds no URL that is written in the script."""
        blocks = range(max(0, use // _BLOCK - _BLOCKS_BEFORE), use // _BLOCK + 2)
        if not any(name in self._url_declarators(block) for block in blocks):
            return False
        nearest = self.scopes.nearest(name, use)
        if nearest is None or self._initializer(name, nearest.start) is None:
            return True
        declarator = b"," + self._text[nearest.start : nearest.start + _LONGEST_SLICE]
        return _URL_DECLARATORS.end_of_match_at(declarator, 0) > 0

    def _initializer(self, name: bytes, start: int) -> int | None:
        """Return the offset of the value in `name = value`."""
        equals = end_of(SPACE, self._text, start + len(name))
        return end_of(SPACE, self._text, equals + 1) if self._text.startswith(b"=", equals) else None

    def _constant(self, name: bytes, use: int, key: str = "") -> object:
        """Return the value of a name, or of its property `key`. UNKNOWN if that is no constant."""
        if not self._looks_up_all and not self._may_be_url(name, use):
            return UNKNOWN
        binding = self.scopes.binding(name, use)
        if binding is None or self._depth > limits.NESTING // 4:
            return UNKNOWN
        if (binding, key) not in self._known:
            self._known[binding, key] = UNKNOWN  # a value that refers to itself stays so
            self._depth, before, self._looks_up_all = self._depth + 1, self._looks_up_all, True
            try:
                self._known[binding, key] = self._declared_value(name, binding, key)
            finally:
                self._depth, self._looks_up_all = self._depth - 1, before
        return self._known[binding, key]

    def _declared_value(self, name: bytes, binding: Binding, key: str) -> object:
        """Return the value that a declaration gives for good. An unset one that the script tests for is UNKNOWN."""
        if binding.keyword not in VARIABLES:
            return UNKNOWN
        start, assignments = self._initializer(name, binding.start), self.scopes.assignments(name, binding)
        if assignments is None or len(assignments) > (start is None):
            return UNKNOWN
        declarators = (binding.start, *assignments)
        if assignments:  # minifiers move a declaration away from its value: var a; … a = "/api"
            start = self._initializer(name, assignments[0])
        if key and start is not None:
            if self._script.code_before(binding.start, 12).endswith(b"export " + binding.keyword):
                return UNKNOWN  # another module may change it
            reads = (use for use in self.scopes.uses(name, binding) if use not in declarators)
            start = self._property_at(start, key, (use + len(name) for use in reads))
        if start is not None:
            value = self.at(start)
        elif assignments or key:
            return UNKNOWN
        else:  # they also drop `= void 0`; but another script may set a global
            is_own = binding.scope != (0, len(self._text)) or self._is_module()
            value = UNDEFINED if is_own and self._ends_at(binding.start + len(name)) else UNKNOWN
        if isinstance(value, Text) and len(value) > _LONGEST_SLICE:  # each use would go through all of it
            return Text.of(value[:_LONGEST_SLICE] + COMPUTED, *value.literals)
        written = b"%s.%s" % (name, key.encode()) if key else name
        uses = self.scopes.uses(name, binding) if value is UNDEFINED else ()
        return UNKNOWN if any(self._is_tested(use, written) for use in uses) else value

    def _property_at(self, start: int, key: str, after_uses: Iterable[int]) -> int | None:
        """Return the offset of a key's value in the object literal at `start`, if no use can change that object."""
        opener = end_of(_FROZEN, self._text, start)
        if not self._text.startswith(b"{", opener):
            return None
        closer = self._brackets.closer(opener)
        if closer - opener > _LONGEST_SLICE or b"..." in self._text[opener:closer] or not self._ends_at(closer + 1):
            return None
        span = Values(self._script, self._brackets).members(opener).get(key)
        return span[0] if span and all(_READS_PROPERTY.match(self._text, end) for end in after_uses) else None

    def _is_tested(self, start: int, written: bytes) -> bool:
        """True if this name or property stands at `start`, as an operand of a test."""
        if not self._text.startswith(written, start):
            return False
        before = self._script.code_before(start, 12)
        return bool(_TESTS_AFTER.match(self._text, start + len(written)) or _TESTS_BEFORE.search(before))

    def _evaluate(self, node: Any) -> object:
        """Return a node's value on a deployed site, where a test such as `location.hostname === "localhost"` fails."""
        is_comparison = node.type == "BinaryExpression" and node.operator in ("==", "===", "!=", "!==")
        is_search = node.type == "CallExpression" and method_of(node) in ("includes", "startsWith", "endsWith")
        if is_comparison or is_search:
            operands = (node.left, node.right) if is_comparison else (node.callee.object, *node.arguments)
            values = [self.value(each) for each in operands]
            if any(each is UNKNOWN for each in values) and any(map(_names_localhost, values)):
                return is_comparison and node.operator.startswith("!")
            return compared(certain(values[0]), node.operator, certain(values[1])) if is_comparison else UNKNOWN
        return super()._evaluate(node)

    def _variable(self, node: Any) -> object:
        """Return the value of a constant."""
        return self._constant(self._text[slice(*node.span)], node.span[0])

    def _member(self, node: Any) -> object:
        """Return a URL's `href`, or an entry of an object that nothing can have changed."""
        key = "" if node.computed else node.property.name or ""
        if key == "href":
            return either(
                [each if isinstance(each, str) else UNKNOWN for each in alternatives(self.value(node.object))]
            )
        if node.object.type == "ObjectExpression" or key.startswith(_BUILD_VARIABLE):
            return super()._member(node)
        if key and node.object.type == "Identifier":
            return self._constant(self._text[slice(*node.object.span)], node.span[0], key)
        return UNKNOWN

    def _call(self, node: Any) -> object:
        """Return the result of a call. A `URL` or a `Request` is its address."""
        if method_of(node) == "toString":
            return self.value(node.callee.object)
        if node.type != "NewExpression" or node.callee.name not in ("URL", "Request") or not node.arguments:
            return super()._call(node)
        urls = self.value(node.arguments[0])
        if node.callee.name == "Request" or len(node.arguments) == 1:
            return urls
        bases = alternatives(self.value(node.arguments[1]))
        return either([_resolved(url, base) for url in alternatives(urls) for base in bases])


def _names_localhost(value: object) -> bool:
    """True for a loopback host, or a list that holds one."""
    hosts = (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))
    addresses = (address_of(host) or address_of(f"//{host}") for host in hosts)
    return any(address and shipped_list("@loopback").names(address) for address in addresses)


def _resolved(url: object, base: object) -> object:
    """Return the address of `new URL(url, base)`."""
    if isinstance(url, Text) and address_of(url):
        return url
    if isinstance(url, Text) and base is UNDEFINED and url.startswith("/"):
        return Text.of(f"undefined{url}", *url.literals)
    if not (isinstance(url, Text) and isinstance(base, Text) and address_of(base)) or url.startswith(COMPUTED):
        return UNKNOWN
    return Text.of(absolute(base, url), *base.literals, *url.literals)

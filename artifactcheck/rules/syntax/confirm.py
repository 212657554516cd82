"""Tests whether a hint is the syntax that it looks like. Each returns the span to report, or None."""

import re
from typing import Literal

from artifactcheck.languages.document import covers
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules.syntax.finder import Confirm, Source, grammar
from artifactcheck.rules.syntax.masked_source import KEYWORD_START

Trait = Literal["lookbehind", "named group", "repeated name", "modifier", "property"]

_TOKEN = lazy_regex(
    rb"""(?P<property> \\[pP]\{ )
    | \\.
    | (?P<bracket> [\[\]] )
    | (?P<lookbehind> \(\?<[=!] )
    | \(\?< (?P<name> [\w$\x80-\xff]++ ) >
    | (?P<modifier> \(\? (?: [ims]++ (?:-[ims]*+)? | -[ims]++ ) : )   # (?i:a), (?-m:a)
    """,
    re.VERBOSE | re.DOTALL,
)


def flags_of(literal: bytes) -> str:
    return literal.rpartition(b"/")[2].decode()


def traits_of(literal: bytes) -> set[Trait]:
    """Return the features that a regex literal uses. What is escaped or in a class, as in `/[(?<=]/`, is none."""
    flags = flags_of(literal)
    traits: set[Trait] = set()
    names: set[bytes] = set()
    depth = 0  # of character classes, which nest only under the `v` flag
    for token in _TOKEN.finditer(literal):
        if token["bracket"] == b"[":
            depth = depth + 1 if "v" in flags else 1
        elif token["bracket"]:
            depth = max(0, depth - 1)
        elif token["property"] and ("u" in flags or "v" in flags):
            traits.add("property")
        elif depth:
            continue
        elif token["name"]:
            traits.add("repeated name" if token["name"] in names else "named group")
            names.add(token["name"])
        elif token["lookbehind"]:
            traits.add("lookbehind")
        elif token["modifier"]:
            traits.add("modifier")
    return traits


def certain(source: Source, hint: Span) -> Span:
    return hint


def matching(pattern: bytes) -> Confirm:
    """Return a test that the pattern matches the masked source at the hint."""
    compiled = grammar(pattern)

    def confirm(source: Source, hint: Span) -> Span | None:
        found = compiled.match(source.masked.text, hint[0])
        return found.span() if found else None

    return confirm


def keyword(pattern: bytes) -> Confirm:
    return matching(KEYWORD_START + b"(?:%s)" % pattern)


def regex_with(trait: Trait) -> Confirm:
    def confirm(source: Source, literal: Span) -> Span | None:
        return literal if trait in traits_of(source.script.text[literal[0] : literal[1]]) else None

    return confirm


def regex_flag(flag: str) -> Confirm:
    def confirm(source: Source, literal: Span) -> Span | None:
        return literal if flag in flags_of(source.script.text[literal[0] : literal[1]]) else None

    return confirm


def spread(in_object: bool) -> Confirm:
    def confirm(source: Source, hint: Span) -> Span | None:
        opener = source.masked.brackets.enclosing(hint[0])
        return hint if opener >= 0 and source.masked.text.startswith(b"{", opener) == in_object else None

    return confirm


def destructuring(source: Source, hint: Span) -> Span | None:
    return hint if hint[0] in source.bindings.patterns else None


def default_parameter(source: Source, hint: Span) -> Span | None:
    return hint if hint[0] in source.bindings.defaults else None


def a_class(source: Source, hint: Span) -> Span | None:
    return hint if source.masked.class_body(hint[0]) else None


def class_field(is_static: bool) -> Confirm:
    def confirm(source: Source, hint: Span) -> Span | None:
        body = source.masked.class_body(hint[0])
        if body is None:
            return None
        fields = source.masked.class_fields(body)
        return next((each.span for each in fields if each.is_static == is_static and not each.is_private), None)

    return confirm


def async_function(source: Source, hint: Span) -> Span | None:
    return hint if source.masked.async_function(hint[0]) else None


def async_generator(source: Source, hint: Span) -> Span | None:
    function = source.masked.async_function(hint[0])
    return hint if function and function.is_generator else None


def _is_method(source: Source, parenthesis: int) -> bool:
    """True if the parenthesis opens a method's parameters, as in `{import(a){}}`."""
    masked = source.masked
    if not masked.text.startswith(b"(", parenthesis):
        return False
    return masked.text.startswith(b"{", masked.after_brackets(parenthesis))


_IMPORT_CALL = keyword(rb"import \s*+ \(")


def import_call(source: Source, hint: Span) -> Span | None:
    span = _IMPORT_CALL(source, hint)
    return span if span and not _is_method(source, span[1] - 1) else None


def import_options(source: Source, hint: Span) -> Span | None:
    span = import_call(source, hint)
    if span is None:
        return None
    return span if source.masked.text.startswith(b",", source.masked.brackets.expression_end(span[1])) else None


_ASSERT = keyword(rb"assert \s*+ \{")


def import_assertion(source: Source, hint: Span) -> Span | None:
    """Confirm an `assert {` that follows a module's name, which `class assert{}` does not."""
    return _ASSERT(source, hint) if source.script.code_before(hint[0]).endswith((b'"', b"'")) else None


_AWAIT_OF_A_WORD = keyword(rb"""await<end> [\ \t]*+ (?!<operator>|!=) [\w$"{!~\x80-\xff]""")  # await a

_AWAIT_OR_NAME = keyword(rb"await \s*+ (?=[(\[`+-])")  # in a classic script, `await(a)` calls a function


def top_level_await(source: Source, hint: Span) -> Span | None:
    if covers(source.masked.async_functions, hint[0]):
        return None
    if _AWAIT_OF_A_WORD(source, hint):
        return hint
    span = _AWAIT_OR_NAME(source, hint)
    if span is None or not source.is_module:
        return None
    is_loop = source.masked.text.endswith(b"for ", 0, hint[0])
    return hint if is_loop or not _is_method(source, span[1]) else None

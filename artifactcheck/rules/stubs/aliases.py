"""The names under which a script knows the global object."""

from functools import cache, cached_property

from artifactcheck.languages.document import Part
from artifactcheck.languages.js.scopes import VARIABLES, Binding, Scopes
from artifactcheck.languages.search import Search, literal
from artifactcheck.model.regexes import lazy_regex

OWNERS = ("window", "self", "globalThis")
_WINDOW = rf"\s*(?:{'|'.join(OWNERS)})[ \t]*(?:[,;)}}\n]|$)"
_IS_WINDOW = lazy_regex(_WINDOW.encode())
_CALLED = lazy_regex(rb"\s*+\)?\s*+\(")  # after the function of (function(w){…})(window)
_PASSES_WINDOW = Search(rf"\}}\s*\)?\s*\((?:[\w$\s]+,)*{_WINDOW}")


def _declarator(name: bytes) -> Search:
    """Return a search for `name = window`."""
    return Search(rf"{literal(name.decode())}\s*={_WINDOW}")


class Aliases:
    """Tells whether a name in one script stands for the global object."""

    def __init__(self, part: Part) -> None:
        self._part, self._text = part, part.text
        self._may_be_alias = cache(lambda name: self._passes_window or _declarator(name).occurs_in(self._text))

    @cached_property
    def _scopes(self) -> Scopes:
        return Scopes(self._part.script, self._part.brackets)

    @cached_property
    def _passes_window(self) -> bool:
        return _PASSES_WINDOW.occurs_in(self._text)

    def is_window(self, start: int, end: int) -> bool:
        """True for `window` in code, and for the `w` of `const w = window` or of `(function(w){…})(window)`."""
        name = self._text[start:end]
        if name.decode() in OWNERS:
            return self._part.script.region_at(start).kind == "code"
        if not self._may_be_alias(name):
            return False  # without scanning up to it
        binding = self._scopes.binding(name, start) if self._part.script.region_at(start).kind == "code" else None
        if binding is None or self._scopes.assignments(name, binding) != []:
            return False
        if binding.keyword in VARIABLES:
            return _declarator(name).end_of_match_at(self._text, binding.start) > binding.start
        return self._is_given_window(binding)

    def _is_given_window(self, parameter: Binding) -> bool:
        """True for a parameter of a function that is called on the spot, with the global object in its place."""
        call = _CALLED.match(self._text, parameter.scope[1])
        if not call or not self._text.startswith(b"(", parameter.scope[0]):
            return False
        parameters, arguments = map(self._part.brackets.items, (parameter.scope[0], call.end() - 1))
        return any(
            start <= parameter.start < end and _IS_WINDOW.match(self._text, *argument)
            for (start, end), argument in zip(parameters, arguments, strict=False)
        )

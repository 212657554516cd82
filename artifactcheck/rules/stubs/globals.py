"""Where a script replaces a global, told apart from a polyfill that only fills a gap."""

from collections.abc import Iterator

from artifactcheck.languages.document import Part
from artifactcheck.languages.js.brackets import TOP, Brackets
from artifactcheck.languages.js.values import Values
from artifactcheck.languages.search import Search, literal
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules.stubs.aliases import OWNERS, Aliases
from artifactcheck.rules.stubs.polyfills import Guards

_OWNER = f"(?:{'|'.join(OWNERS)})"
_ANY_OWNER = r"[\w$]+"
_OWNER_IN_WRITE = lazy_regex(rb"(?:(?:Object|Reflect)[\s.\w]++\(\s*+)?([\w$]++)")  # w.fetch, Reflect.set(w,
_QUOTE = "[\"'`]"
_GAP = r"(?:\s|/\*[^*]*\*/)*"  # white space and comments
_LEVELS = 6  # how far out a guard is looked for
_ALIASED_SELF = Search(r"\b(?:var|let|const)\s+self\s*=\s*this\b")  # var self = this
# a. before `self`, but not window.
_MEMBER_OF_OTHER = lazy_regex(rb"(?<!\bwindow)(?<!\bglobalThis)(?<!\bself)\.\Z")


class Replacements:
    """Finds the writes to one global."""

    def __init__(self, name: str) -> None:
        self._name, word = name, literal(name)
        member = rf"{_ANY_OWNER}{_GAP}(?:\.{_GAP}{word}|\[\s*{_QUOTE}{word}{_QUOTE}\s*\])"
        assigns = rf"{member}{_GAP}(?:&&)?=[^=]"  # window.fetch =, self["fetch"] &&=
        definer = r"\b(?:Object\s*\.\s*defineProperty|Reflect\s*\.\s*(?:defineProperty|set))"
        defines = rf"{definer}\s*\(\s*{_ANY_OWNER}\s*,\s*{_QUOTE}{word}{_QUOTE}."  # Reflect.set(window, "fetch",
        merges = rf"\bObject\s*\.\s*(?:assign|defineProperties)\s*\(\s*{_OWNER}\s*,\s*\{{"  # Object.assign(self, {
        self.writes = Search(f"{assigns}|{defines}|{merges}")
        self._bare_writes = Search(rf"(?:^|[;}}\n])\s*{word}\s*=[^=>]")  # ;fetch =
        self._declarations = Search(rf"\b(?:var|let|const|function)\s+{word}\b|,\s*{word}\s*[,;=]")  # let a, fetch;

    def find(self, part: Part) -> Iterator[Span]:
        """Yield the span of each write that also happens when the global is there."""
        text, script, aliases = part.text, part.script, Aliases(part)
        owners = {span: _owner_in(text, span) for span in self.writes.spans(text)}
        spans = [span for span, owner in owners.items() if aliases.is_window(*owner)]
        names = {*OWNERS, *(text[slice(*owners[span])].decode() for span in spans)}
        if part.start:  # in a bundle, a bare name is mostly a module's own
            spans += self._bare(part)
        if not spans:
            return
        pairs, guards = part.brackets, Guards(part, self._name, names)
        own_selves = {pairs.enclosing(start) for start, _ in _ALIASED_SELF.spans(text)}
        for start, end in spans:
            blocks = list(_blocks_around(pairs, start))
            if _MEMBER_OF_OTHER.search(text, max(0, start - 12), start):
                continue
            if text.startswith(b"self", start) and own_selves.intersection(blocks):
                continue
            if text.startswith(b"Object", start) and text.endswith(b"{", 0, end):
                if self._name not in Values(script, pairs).members(end - 1):
                    continue
            elif guards.keeps_global(end - 1):
                continue
            if not guards.returns_before(start, blocks) and not any(map(guards.skips, (start, *blocks))):
                yield start, end - 1

    def _bare(self, part: Part) -> Iterator[Span]:
        """Yield each `fetch = …` that is a statement of a script that declares no `fetch`."""
        if self._declarations.occurs_in(part.text):
            return
        for start, end in self._bare_writes.spans(part.text):
            start = part.text.index(self._name.encode(), start)
            if part.script.region_at(start).kind != "code" or part.script.code_before(start).endswith(b"."):
                continue
            if part.brackets.enclosing(start) == TOP:
                yield start, end


def _owner_in(text: bytes, write: Span) -> Span:
    """Return the span of the object that a write changes."""
    found = _OWNER_IN_WRITE.match(text, *write)
    assert found
    return found.span(1)


def _blocks_around(brackets: Brackets, position: int) -> Iterator[int]:
    """Yield the openers of the nearest brackets round a position, from the inside out."""
    for _ in range(_LEVELS):
        position = brackets.enclosing(position)
        if position == TOP:
            return
        yield position

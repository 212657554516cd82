"""Where a script replaces a global, told apart from a polyfill that only fills a gap."""

import re
from collections.abc import Iterator
from functools import cached_property

from artifactcheck.languages.document import Part
from artifactcheck.languages.js.brackets import TOP, Brackets
from artifactcheck.languages.js.script import Script
from artifactcheck.languages.js.values import Values
from artifactcheck.languages.search import Search, literal
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex

_OWNER = r"(?:window|self|globalThis)"
_QUOTE = "[\"'`]"
_GAP = r"(?:\s|/\*[^*]*\*/)*"  # white space and comments
_LEVELS = 6  # how far out a guard is looked for
_KEYWORD_BEFORE_TEST = lazy_regex(rb"\b(?:return|else) ")
_GUARD_ENDS = (b")", b"&&", b"||", b"?", b":", b"else")
_ALIASED_SELF = Search(r"\b(?:var|let|const)\s+self\s*=\s*this\b")  # var self = this
# a. before `self`, but not window.
_MEMBER_OF_OTHER = lazy_regex(rb"(?:\$|(?<!\bwindow)(?<!\bglobalThis)(?<!\bself)\.)\Z")


class _Polyfill:
    """How code with no white space asks whether a global is there."""

    def __init__(self, name: str) -> None:
        word = re.escape(name)
        value = rf"(?:{_OWNER}(?:\??\.{word}|\[{_QUOTE}{word}{_QUOTE}\])|{word})"
        within = rf"{_QUOTE}{word}{_QUOTE}in{_OWNER}"

        def compared(left: str, operator: str, right: str) -> str:
            return f"{left}{operator}{right}|{right}{operator}{left}"

        def tests(same: str, other: str, order: str) -> str:
            return "|".join([
                compared(f"typeof{value}", same, f"{_QUOTE}undefined{_QUOTE}"),
                compared(f"typeof{value}", other, f"{_QUOTE}function{_QUOTE}"),
                compared(value, same, "(?:undefined|void0|null)"),
                f"typeof{value}{order}{_QUOTE}u{_QUOTE}",
            ])  # fmt: skip

        alone = r"(?<![\w$.!=])"
        # !window.fetch, !("fetch"inwindow), typeoffetch>"u"; and their opposites
        missing = rf"{alone}\(?(?:!{value}|!\({value}\)|!\({within}\)|{tests('===?', '!==?', '>')})\)?"
        present = rf"{alone}\(?(?:{value}|{within}|{tests('!==?', '===?', '<')})\)?"
        also, block = r"[^;{}|]*", r"(?:\{[^{}]*\}|[^;{}]*;)"
        guards = (
            rf"if\((?:{also}&&)?{missing}(?:&&{also})?\)",  # if(a&&!window.fetch)
            rf"{missing}(?:&&[^;{{}}|,]*)?(?:&&|\?)",  # !window.fetch&&
            rf"{present}(?:\|\||\?\?|\?[^;:?]*:)",  # window.fetch||
            rf"if\({present}\){block}else",  # if(window.fetch){…}else
        )
        self.guard = re.compile(rf"(?:{'|'.join(guards)})\Z".encode())
        self.returns = re.compile(rf"if\({present}\)\{{?return".encode())
        # What is assigned keeps the global: window.fetch||a, fetch.bind(window)
        self.keeps = re.compile(rf"{value}(?:\|\||\?\?|\?{value}:|\.bind\({_OWNER}\)(?![&|?.(]))".encode())


class Replacements:
    """Finds the writes to one global."""

    def __init__(self, name: str) -> None:
        self._name, word = name, literal(name)
        member = rf"{_OWNER}{_GAP}(?:\.{_GAP}{word}|\[\s*{_QUOTE}{word}{_QUOTE}\s*\])"
        assigns = rf"\b{member}{_GAP}(?:&&)?=[^=]"  # window.fetch =, self["fetch"] &&=
        definer = r"\b(?:Object\s*\.\s*defineProperty|Reflect\s*\.\s*(?:defineProperty|set))"
        defines = rf"{definer}\s*\(\s*{_OWNER}\s*,\s*{_QUOTE}{word}{_QUOTE}."  # Reflect.set(window, "fetch",
        merges = rf"\bObject\s*\.\s*(?:assign|defineProperties)\s*\(\s*{_OWNER}\s*,\s*\{{"  # Object.assign(self, {
        self.writes = Search(f"{assigns}|{defines}|{merges}")
        self._bare_writes = Search(rf"(?:^|[;}}\n])\s*{word}\s*=[^=>]")  # ;fetch =
        self._declarations = Search(rf"\b(?:var|let|const|function)\s+{word}\b|,\s*{word}\s*[,;=]")  # let a, fetch;

    @cached_property
    def _polyfill(self) -> _Polyfill:
        return _Polyfill(self._name)

    def find(self, part: Part) -> Iterator[Span]:
        text, script = part.text, part.script
        spans = [span for span in self.writes.spans(text) if script.region_at(span[0]).kind == "code"]
        if part.start:  # in a bundle, a bare name is mostly a module's own
            spans += self._bare(part)
        if not spans:
            return
        pairs = part.brackets
        exits = self._early_returns(script, pairs)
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
            elif self._polyfill.keeps.match(b"".join(text[end - 1 : end + 120].split())):
                continue
            returned = any(exits.get(block, start) < start for block in blocks)
            if not returned and not any(self._follows_guard(script, position) for position in (start, *blocks)):
                yield start, end - 1

    def _bare(self, part: Part) -> Iterator[Span]:
        """`fetch = …` as a statement of a script that declares no `fetch`."""
        if self._declarations.occurs_in(part.text):
            return
        for start, end in self._bare_writes.spans(part.text):
            start = part.text.index(self._name.encode(), start)
            if part.script.region_at(start).kind != "code" or part.script.code_before(start).endswith(b"."):
                continue
            if part.brackets.enclosing(start) == TOP:
                yield start, end

    def _early_returns(self, script: Script, brackets: Brackets) -> dict[int, int]:
        """For each block that returns at once when the global is there, where it first does so."""
        exits: dict[int, int] = {}
        for start, end in Search(rf"\bif\s*\([^;{{}}]{{0,60}}{literal(self._name)}").spans(script.text):
            code = b"".join(script.text[start : end + 120].split())
            if self._polyfill.returns.match(code) and script.region_at(start).kind == "code":
                exits.setdefault(brackets.enclosing(start), start)
        return exits

    def _follows_guard(self, script: Script, position: int) -> bool:
        before = _KEYWORD_BEFORE_TEST.sub(b";", script.code_before(position, 200)).replace(b" ", b"")
        return (
            before.endswith(_GUARD_ENDS) and self._name.encode() in before and bool(self._polyfill.guard.search(before))
        )


def _blocks_around(brackets: Brackets, position: int) -> Iterator[int]:
    for _ in range(_LEVELS):
        position = brackets.enclosing(position)
        if position == TOP:
            return
        yield position

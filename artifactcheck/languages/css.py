"""A style sheet, cut into statements by one regex. tinycss2 parses only the statements that are needed."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from artifactcheck.model.hashes import is_hashed
from artifactcheck.model.links import Link, Span
from artifactcheck.model.regexes import lazy_regex

_COMMENT = rb"/\*.*?(?:\*/|\Z)"
_ESCAPE = rb"\\(?:[0-9a-fA-F]{1,6}+\s?|.)?"  # \75 or \u
# Reached at its bracket or at its first escape, so the letters before that are seen by looking back.
_URL_OPENING = (
    rb"(?=[\\(])(?i:(?<=url)(?<!%(name)surl)|(?<=ur)(?<!%(name)sur)%(l)s|(?<=u)(?<!%(name)su)%(r)s%(l)s"
    rb"|(?<!%(name)s)%(u)s%(r)s%(l)s)\("
) % {
    b"name": rb"[\w#@\x80-\xff-]",
    b"u": rb"(?:\\?u|\\0{0,4}[57]5\s?)",
    b"r": rb"(?:\\?r|\\0{0,4}[57]2\s?)",
    b"l": rb"(?:\\?l|\\0{0,4}[46]c\s?)",
}
_UNQUOTED_URL = rb"""%s(?!\s*+["'])(?>[^)\\]++|%s)*+\)?""" % (_URL_OPENING, _ESCAPE)  # url(a;b.png)
_DOUBLE, _SINGLE = (rb"%s(?>[^%s\\\n\r\f]++|%s)*+%s?" % (quote, quote, _ESCAPE, quote) for quote in (b'"', b"'"))
_OPAQUE = b"|".join((_UNQUOTED_URL, _ESCAPE, _DOUBLE, _SINGLE))  # in which `;`, `{` and `/*` are plain text
# Each runs up to its one group: the sign that ends the statement, or the comment.
_STATEMENT = lazy_regex(rb"""(?>[^{};"'/\\(]++|%s|%s|[/(])*+([{};]?)""" % (_OPAQUE, _COMMENT), re.DOTALL)
_NEXT_COMMENT = lazy_regex(rb"""(?>[^"'/\\(]++|%s|/(?!\*)|\()*+(%s|\Z)""" % (_OPAQUE, _COMMENT), re.DOTALL)
_GAP = lazy_regex(rb"(?>\s++|<!--|-->|%s)*+" % _COMMENT, re.DOTALL)  # what may stand between statements
_AT_RULE = lazy_regex(rb"%s(@(?>[\w-]++|%s)++)" % (_GAP.pattern, _ESCAPE), re.DOTALL)  # @font-face
_LONG_NUMBER = lazy_regex(r"\d{300}")
_URL_HINT = lazy_regex(rb"(?i)url\(|@import|image-set\(|\\")  # an escape may spell any of them
# background-image:url("data:…"), which is most of some sheets. tinycss2 reads a string letter by letter.
_INLINED_IMAGE = lazy_regex(rb"""[a-z][a-z-]*+:url\("(?P<url>data:[ !#-\[\]-~]*+)"\)""")
_TAKE_URLS = frozenset(("url", "image-set", "-webkit-image-set"))
_CUSTOM_PROPERTY = "in a custom property, which is read against the sheet that uses it"
_LINE_END = lazy_regex(r"\r\n|[\n\r\f]")


class Statement(NamedTuple):
    """A declaration, or an at-rule without a block. Selectors and preludes are left out."""

    start: int
    end: int
    within: bytes  # the at-rule whose block holds it directly, such as b"font-face"


class Head(NamedTuple):
    """A selector, a prelude or a statement, from its first token up to its `{` or `;`."""

    start: int
    end: int
    depth: int  # the blocks round it
    has_block: bool


class StatementTokens:
    """The tokens of one statement."""

    def __init__(self, sheet: bytes, statement: Statement) -> None:
        import tinycss2

        self._source = sheet[statement.start : statement.end].decode(errors="replace")
        self._start = statement.start
        self._lines = [0, *(found.end() for found in _LINE_END.finditer(self._source))]
        self._last = (0, statement.start)
        try:
            tokens = tinycss2.parse_component_value_list(self._source, skip_comments=True)
        except ValueError:  # Python refuses to convert an integer of thousands of digits
            cut = _LONG_NUMBER.sub(lambda digits: digits[0][:-1] + " ", self._source)
            tokens = tinycss2.parse_component_value_list(cut, skip_comments=True)
        self.tokens: list[Any] = [token for token in tokens if token.type != "whitespace"]

    def offset(self, token: Any) -> int:
        """Return a token's offset in the sheet. It counts on from the last call, so calls in order take linear time."""
        index = self._lines[token.source_line - 1] + token.source_column - 1
        known_index, known_offset = self._last if self._last[0] <= index else (0, self._start)
        self._last = (index, known_offset + len(self._source[known_index:index].encode()))
        return self._last[1]


def children(token: Any) -> list[Any]:
    """Return the tokens inside a function or a block, without white space."""
    inner = token.arguments if token.type == "function" else getattr(token, "content", ())
    return [child for child in inner if child.type != "whitespace"]


def _at_rule_name(keyword: bytes) -> bytes:
    if b"\\" in keyword:
        keyword = (
            StatementTokens(keyword, Statement(0, len(keyword), b"")).tokens[0].serialize().encode(errors="replace")
        )
    return keyword[1:].lower()


def _link(url: str, at_rule: str, statement: Statement, span: Span) -> Link:
    if at_rule == "namespace":
        return Link(url, "mention", "none", "lazy", "file", span)
    if at_rule == "import":
        return Link(url, "load", "style", "start", "file", span)
    # Fetched only if its rule is used.
    return Link(url, "load", "font" if statement.within == b"font-face" else "image", "lazy", "file", span)


class Sheet:
    """A style sheet, with its comments, statements and links."""

    def __init__(self, text: bytes) -> None:
        self.text = text

    @cached_property
    def comments(self) -> list[Span]:
        return [found.span(1) for found in _NEXT_COMMENT.finditer(self.text) if found[1]]

    def statements(self) -> Iterator[Statement]:
        blocks = [b""]
        for found in _STATEMENT.finditer(self.text):
            start, end = found.start(), found.start(1)
            if found[1] == b"{":
                at_rule = _AT_RULE.match(self.text, start, end)
                blocks.append(_at_rule_name(at_rule[1]) if at_rule else b"")
                continue
            if end > start:
                yield Statement(start, end, blocks[-1])
            if found[1] == b"}" and len(blocks) > 1:
                blocks.pop()

    def heads(self) -> Iterator[Head]:
        depth = 0
        for found in _STATEMENT.finditer(self.text):
            gap, end = _GAP.match(self.text, found.start()), found.start(1)
            assert gap
            if gap.end() < end:
                yield Head(gap.end(), end, depth, found[1] == b"{")
            depth = max(0, depth + (found[1] == b"{") - (found[1] == b"}"))

    @cached_property
    def links(self) -> list[Link]:
        if not _URL_HINT.search(self.text):
            return []
        hinted = (each for each in self.statements() if _URL_HINT.search(self.text, each.start, each.end))
        return [link for statement in hinted for link in self._links_in(statement)]

    def _links_in(self, statement: Statement) -> Iterator[Link]:
        if inlined := _INLINED_IMAGE.fullmatch(self.text, statement.start, statement.end):
            yield _link(inlined["url"].decode(), "", statement, inlined.span("url"))
            return
        parsed = StatementTokens(self.text, statement)
        keyword = next((token for token in parsed.tokens if token.type == "at-keyword"), None)
        at_rule = keyword.lower_value if keyword else ""
        # In `@import`, only the first value is a URL: conditions follow it.
        tokens = parsed.tokens[parsed.tokens.index(keyword) + 1 :][:1] if at_rule == "import" else parsed.tokens
        is_custom = bool(tokens) and tokens[0].type == "ident" and tokens[0].value.startswith("--")
        waiting = [(token, at_rule == "import") for token in reversed(tokens)]
        while waiting:
            token, string_is_url = waiting.pop()
            if token.type == "url" or (token.type == "string" and string_is_url):
                start = parsed.offset(token)
                written = token.value.encode(errors="replace")
                exact = self.text.find(written, start, min(statement.end, start + len(written) + 40))
                start = max(start, exact)
                span = start, min(statement.end, start + len(written))
                link = _link(token.value, at_rule, statement, span)
                yield (
                    link._replace(unchecked_reason=_CUSTOM_PROPERTY)
                    if is_custom and not is_hashed(token.value)
                    else link
                )
            else:
                takes_urls = token.type == "function" and token.lower_name in _TAKE_URLS
                waiting.extend((child, takes_urls) for child in reversed(children(token)))

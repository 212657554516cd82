"""Finds a page's tags, comments, scripts and styles where a browser's tokenizer would, without building a tree."""

import re
from typing import NamedTuple

from artifactcheck.readers.search import Span
from artifactcheck.readers.tags import ATTRIBUTE, SPACE, Language, Tag, read_tag

_RAW_TEXT = (b"script", b"style", b"textarea", b"title", b"xmp", b"iframe", b"noembed", b"noframes")
_SPECIAL = frozenset((*_RAW_TEXT, b"svg", b"plaintext"))
_TOKEN = re.compile(
    rb"""
    [^<]*+
    (?> (?: (?: <(?!/?(?:%(special)s)\b) /?[a-z][a-z0-9]*+ (?:\ class="[^"]*+")? > | <(?![a-z/!?]) ) [^<]*+ ){0,1000} )
    (?: (?P<comment> <!-- (?: -?> | .*? (?: --!?> | \Z ) ) )
      | (?P<tag> < (?P<name> /?[a-z][^%(space)s/>]*+ ) (?> (?: [%(space)s/]++ | %(attribute)s )* ) (?P<closed> >? ) )
      | <[!?/][^>]*+>? | <
      | \Z )
    """
    % {b"special": b"|".join(sorted(_SPECIAL)), b"space": SPACE, b"attribute": ATTRIBUTE},
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_END_TAG = {name: re.compile(rb"</%s[%s/>]" % (name, SPACE), re.IGNORECASE) for name in _RAW_TEXT}
_IN_SCRIPT = re.compile(rb"<!(?=--)|-->|</?script[%s/>]" % SPACE, re.IGNORECASE)
_JAVASCRIPT = re.compile(r"|module|(?:text|application)/(?:x-)?(?:java|ecma|j)script.*")


class Embedded(NamedTuple):
    """A script or a style inside a page. `text` differs from the page's bytes if entities were decoded."""

    language: Language
    text: bytes
    start: int
    end: int


def _script_language(tag: Tag) -> Language:
    declared = tag.attributes.get("type", "").strip().lower()
    if _JAVASCRIPT.fullmatch(declared):
        return "js"
    if declared.startswith("importmap"):
        return "importmap"
    if declared == "application/ld+json":
        return "metadata"
    return "json" if "json" in declared or declared == "speculationrules" else "text"


class Page:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self.tags: list[tuple[int, Tag]] = []  # those that hold a URL or code, with their offsets
        self.comments: list[Span] = []
        self.embedded: list[Embedded] = []
        self._svg_depth = 0
        position = 0
        while position < len(text):
            position = self._read_from(position)

    @property
    def base(self) -> str | None:
        return next((tag.urls[0].url for _, tag in self.tags if tag.name == "base" and tag.urls), None)

    def _read_from(self, position: int) -> int:
        """Reads up to the end of the next element whose content is not markup."""
        for token in _TOKEN.finditer(self._text, position):
            source, name, closed = token.group("tag", "name", "closed")
            if not closed:
                if token["comment"]:
                    self.comments.append(token.span("comment"))
                continue
            name = name.lower()
            if name.startswith(b"/"):
                self._svg_depth -= name == b"/svg" and self._svg_depth > 0
                continue
            if tag := read_tag(source):
                start = token.start("tag")
                self.tags.append((start, tag))
                for code in tag.code:
                    self.embedded.append(Embedded(code.language, code.text, start + code.start, start + code.end))
            if name not in _SPECIAL:
                continue
            if name == b"svg":
                self._svg_depth += not source.endswith(b"/>")
            elif not self._svg_depth or (name in (b"script", b"style") and not source.endswith(b"/>")):
                return self._read_raw_text(name, tag, token.end())
        return len(self._text)

    def _read_raw_text(self, name: bytes, tag: Tag | None, start: int) -> int:
        if name == b"script":
            end = self._script_end(start)
        else:
            closing = _END_TAG[name].search(self._text, start) if name in _END_TAG else None
            end = closing.start() if closing else len(self._text)
        if tag and end > start and name in (b"script", b"style"):
            language = "css" if name == b"style" else _script_language(tag)
            self.embedded.append(Embedded(language, self._text[start:end], start, end))
        return end

    def _script_end(self, start: int) -> int:
        """After `<!-- <script>`, the next `</script>` does not end the element."""
        escaped = twice_escaped = False
        for found in _IN_SCRIPT.finditer(self._text, start):
            if found[0] == b"<!":
                escaped = True
            elif found[0] == b"-->":
                escaped = twice_escaped = False
            elif not found[0].startswith(b"</"):
                twice_escaped = escaped
            elif twice_escaped:
                twice_escaped = False
            else:
                return found.start()
        return len(self._text)

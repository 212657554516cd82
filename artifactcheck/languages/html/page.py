"""Finds a page's tags, comments, scripts and styles where a browser's tokenizer would, without building a tree."""

import re
from collections.abc import Iterator
from html import unescape

from artifactcheck.languages.html.attributes import JAVASCRIPT_TYPE
from artifactcheck.languages.html.tags import ATTRIBUTE, SPACE, Embedded, Language, Tag, read_tag
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex

_RAW_TEXT = (b"script", b"style", b"textarea", b"title", b"xmp", b"iframe", b"noembed", b"noframes")
_SPECIAL = frozenset((*_RAW_TEXT, b"svg", b"foreignobject", b"plaintext", b"template", b"noscript"))
_ENDS_SVG = frozenset(
    b"b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing menu meta"
    b" nobr ol p pre ruby s small span strike strong sub sup table tt u ul var".split()
)
# <p>, </p> and <p class="a">. The look at the first letter spares most tags the list of names.
_TAG_WITHOUT_URL = rb"""</? (?!(?=[%s])(?:%s)\b) [a-z][a-z0-9]*+ (?: > | \ class="[^"<]*+"> )""" % (
    bytes(sorted({name[0] for name in _SPECIAL})),
    b"|".join(sorted(_SPECIAL)),
)
# A large site has plain links by the hundred thousand. They name no host, and need no decoding.
_INERT = rb"""(?>\ (?:class|id|rel|target|title|aria-[a-z]++)="[^"<]*+")*+"""
_PLAIN_LINK = rb"""<a%s\ href="(?>[\w.\#?=%%~+-]++|/(?!/))++"%s>""" % (_INERT, _INERT)  # <a class="a" href="/b/">
# The commonest of both, spelled out so that they match sooner.
_COMMONEST = rb"""(?-i:<(?: /?(?:a|p|li|ul|ol|div|span|code|em|strong|td|tr)> | a\ href="(?>[\w.\#-]++|/(?!/))++"> ))"""
# RE2 passes over such tags several times as fast as `re`, but costs more to call. So it gets the rest of a long run.
_PROSE_TAG = "</?(?:a|b|i|p|h[1-6]|br|d[dlt]|li|[ou]l|div|span|code|pre|em|strong|t[dhr])"
_CLASS, _PATH = '(?: class="[^"<]*")?', r"/?[\w.#-]+(?:/[\w.#-]+)*/?"
_PROSE = Search(f'(?:[^<]|{_PROSE_TAG}{_CLASS}>|<a{_CLASS} href="{_PATH}"{_CLASS}>)*')
_LONG_RUN = 32  # tags
_SKIPPED_LINK = lazy_regex(rb'<a%s href="([^"]++)"%s>' % (_INERT, _INERT), re.IGNORECASE)
_CDATA = rb"(?-i:<!\[CDATA\[).*?(?:\]\]>|\Z)"
# What can be passed over, and then more of it, a comment, a tag, or what a browser drops, such as <!doctype html>.
_NEXT_TOKEN = rb"""
    (?P<passed> [^<]*+ (?> (?: %(skipped)s | <(?![a-z/!?]) ) [^<]*+ ){0,%(long)d}+ )
    (?: (?P<more> (?= %(skipped)s ) )
      | (?P<comment> <!-- (?: -?> | .*? (?: --!?> | \Z ) ) )
      | (?P<tag> < (?P<name> /?[a-z][^%(space)s/>]*+ ) (?> [%(space)s/]++ | %(attribute)s )*+ (?P<closed> >? ) )
      | <[!?/][^>]*+>? | <
      | \Z )
"""
_TOKEN, _TOKEN_IN_SVG = (
    lazy_regex(
        _NEXT_TOKEN % {b"skipped": skipped, b"space": SPACE, b"attribute": ATTRIBUTE, b"long": _LONG_RUN},
        re.DOTALL | re.IGNORECASE | re.VERBOSE,
    )
    for skipped in (b"|".join((_COMMONEST, _TAG_WITHOUT_URL, _PLAIN_LINK)), _CDATA)
)
_CDATA_OR_ENTITY = lazy_regex(_CDATA + rb"|&#?\w{1,32};", re.DOTALL)  # or &lt;
_END_TAG = {name: lazy_regex(rb"</%s[%s/>]" % (name, SPACE), re.IGNORECASE) for name in _RAW_TEXT}
_IN_SCRIPT = lazy_regex(rb"<!(?=--)|-->|</?script[%s/>]" % SPACE, re.IGNORECASE)  # <!--, -->, <script, </script


def _script_language(tag: Tag) -> Language:
    declared = tag.attributes.get("type", "").strip().lower()
    if JAVASCRIPT_TYPE.fullmatch(declared):
        return "js"
    if declared.startswith("importmap"):
        return "importmap"
    if declared == "application/ld+json":
        return "metadata"
    return "json" if "json" in declared or declared == "speculationrules" else "text"


def _svg_text(found: re.Match[bytes]) -> bytes:
    """Decode an entity, or unwrap a CDATA section. Its markers become spaces, so that offsets stay the same."""
    if found[0].startswith(b"&"):
        return unescape(found[0].decode()).encode()
    return (b" " * len(b"<![CDATA[") + found[0][len(b"<![CDATA[") :].removesuffix(b"]]>")).ljust(len(found[0]))


class Page:
    """The tags, comments, scripts and styles of an HTML or SVG file."""

    def __init__(self, text: bytes, is_xml: bool = False) -> None:
        self._text = text
        self._is_xml = is_xml  # then any element may close itself, and a script may hold CDATA and entities
        self.tags: list[tuple[int, Tag]] = []  # those that hold a URL or code, plain links aside, with their offsets
        self.comments: list[Span] = []
        self.embedded: list[Embedded] = []
        self._skipped: list[Span] = []  # text, tags without URLs, and plain links
        self.templates: list[Span] = []  # the outermost `template` elements
        self._open_templates: list[int] = []
        self.noscripts: list[Span] = []  # one that is never closed runs to the end
        self._svg_stack: list[bytes] = []  # the open `svg` and `foreignObject` elements
        position = 0
        while position < len(text):
            position = self._read_from(position)

    @property
    def base(self) -> str | None:
        return next((tag.links[0].url for _, tag in self.tags if tag.name == "base" and tag.links), None)

    def _plain_links(self) -> Iterator[re.Match[bytes]]:
        for start, end in self._skipped:
            yield from _SKIPPED_LINK.finditer(self._text, start, end)

    def _other_anchors(self) -> Iterator[tuple[str, Span]]:
        for offset, tag in self.tags:
            for link in tag.links:
                if link.url and (link.use, link.destination) == ("mention", "document"):
                    yield link.url, link.moved(offset).evidence

    def anchors(self) -> Iterator[tuple[str, Span]]:
        """Yield the URL and span of each `<a>` and `<area>`, in no order.

        There are too many to make a `Link` of each.
        """
        yield from ((link[1].decode(), link.span(1)) for link in self._plain_links())
        yield from self._other_anchors()

    def anchor_urls(self) -> list[str]:
        """Return only the URLs of `anchors`, several times as fast."""
        urls = [url for url, _ in self._other_anchors()]
        for start, end in self._skipped:
            urls += map(bytes.decode, _SKIPPED_LINK.findall(self._text, start, end))
        return urls

    def markup(self) -> list[Span]:
        """Return the span of every tag that holds a URL or code."""
        tags = [(start, start + tag.size) for start, tag in self.tags]
        return sorted([*tags, *(link.span() for link in self._plain_links())])

    @property
    def _in_svg(self) -> bool:
        return self._svg_stack[-1:] == [b"svg"]

    def _read_from(self, position: int) -> int:
        """Read tokens until the tokenizer's mode may change, as at `<svg>` or `<script>`. Return the offset reached."""
        in_svg = self._in_svg
        for token in (_TOKEN_IN_SVG if in_svg else _TOKEN).finditer(self._text, position):
            if not in_svg:
                self._skipped.append(token.span("passed"))
            source, name, closed = token.group("tag", "name", "closed")
            if not closed:
                if token["comment"]:
                    self.comments.append(token.span("comment"))
                elif token["more"] is not None:
                    return token.end() if in_svg else self._skip_prose(token.end())
                continue
            name = name.lower()
            if name.endswith(b"template"):
                self._note_template(name, token.end())
            elif name.endswith(b"noscript"):
                self._note_noscript(name, token.end())
            if name.startswith(b"/"):
                if self._svg_stack and self._svg_stack[-1] == name[1:]:
                    self._svg_stack.pop()
                    return token.end()
                continue
            if tag := read_tag(source):
                start = token.start("tag")
                self.tags.append((start, tag))
                for code in tag.code:
                    self.embedded.append(Embedded(code.language, code.text, start + code.start, start + code.end))
            if in_svg and name in _ENDS_SVG:
                while self._in_svg:
                    self._svg_stack.pop()
                return token.end()
            if (
                name not in _SPECIAL
                or name in (b"template", b"noscript")
                or (source.endswith(b"/>") and (self._svg_stack or self._is_xml or name == b"svg"))
            ):
                continue
            if name == b"svg" or (name == b"foreignobject" and in_svg):
                self._svg_stack.append(name)
                return token.end()
            if name in (b"script", b"style") or not (in_svg or name == b"foreignobject"):
                return self._read_raw_text(name, tag, token.end())
        return len(self._text)

    def _skip_prose(self, start: int) -> int:
        """Pass over text and the commonest tags. Return the offset reached."""
        end = _PROSE.end_of_match_at(self._text, start)
        self._skipped.append((start, end))
        return end

    def _note_template(self, name: bytes, offset: int) -> None:
        if name == b"template":
            self._open_templates.append(offset)
        elif name == b"/template" and self._open_templates:
            start = self._open_templates.pop()
            if not self._open_templates:
                self.templates.append((start, offset))

    def _note_noscript(self, name: bytes, offset: int) -> None:
        is_open = bool(self.noscripts) and self.noscripts[-1][1] == len(self._text)
        if name == b"noscript" and not is_open:
            self.noscripts.append((offset, len(self._text)))
        elif name == b"/noscript" and is_open:
            self.noscripts[-1] = (self.noscripts[-1][0], offset)

    def _read_raw_text(self, name: bytes, tag: Tag | None, start: int) -> int:
        if name == b"script":
            end = self._script_end(start)
        else:
            closing = _END_TAG[name].search(self._text, start) if name in _END_TAG else None
            end = closing.start() if closing else len(self._text)
        if tag and end > start and name in (b"script", b"style"):
            language = "css" if name == b"style" else _script_language(tag)
            text = (
                _CDATA_OR_ENTITY.sub(_svg_text, self._text[start:end])
                if self._in_svg or self._is_xml
                else self._text[start:end]
            )
            self.embedded.append(Embedded(language, text, start, end))
        return end

    def _script_end(self, start: int) -> int:
        """Return where a script ends. After `<!-- <script>`, the next `</script>` does not end the element."""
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

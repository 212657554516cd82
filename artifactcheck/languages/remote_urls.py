"""Every URL in a document that names a host, and whether it is a load, a string or a mention."""

import re
from collections.abc import Iterator

from artifactcheck.languages.data_urls import inlined_documents
from artifactcheck.languages.document import Document, Part, covers, shared
from artifactcheck.languages.host_lists import shipped_list, use_of_own_address
from artifactcheck.languages.js.evaluation import COMPUTED, Text, encoded
from artifactcheck.languages.js.literals import PLACEHOLDER, JoinedString, literal_around
from artifactcheck.languages.js.regions import Region
from artifactcheck.languages.script_loads import Load, loads_in
from artifactcheck.languages.search import Search
from artifactcheck.languages.url_uses import is_element_text, is_mention, link_in_text
from artifactcheck.languages.urls import Address, address_of
from artifactcheck.model.links import Link, Span, Use
from artifactcheck.model.regexes import lazy_regex

URL_HOLDERS = ("html", "css", "js", "svg", "json", "xml", "redirects")

_SLASH_CODE = r"(?:u002[fF]|x2[fF]|u\{0*2[fF]\}|0?57)"
_SLASH = rf"(?:\\{{0,8}}/|\\{{1,8}}{_SLASH_CODE})"  # plain, or escaped once or more
# Two searches that each start with one fixed byte, which RE2 skips to, are several times as fast as one for both.
_TWO_SLASHES = [Search(rf"{first}{_SLASH}[^\s/*#@]") for first in ("/", rf"\\{_SLASH_CODE}")]
_SLASHES_JOINED = Search(r"""/["'`]\s*\+\s*["'`]/""")  # "https:/" + "/example.com"
_NOT_IN_BASE64 = lazy_regex(rb"(?<![A-Za-z0-9+/])|(?<=\\[nrt])|(?<=\\u003[aA])|(?<=\\x3[aA])")  # after a colon, a quote
_HELD_SLASH = lazy_regex(_SLASH.encode())
_URL = lazy_regex(
    rb"""(?:/|\\(?:\\{0,7}/|\\{0,7}u002[fF])) %(slash)s    # from its two slashes, up to its query
    (?>(?: [^\s"'`<>\\(),;|^?\#&]++ | %(slash)s
         | [,;](?![\s"']|\w*:?//)                         # unless another URL follows
         | &(?!quot;|apos;|[lg]t;|\#)                     # unless an escaped quote ends it
    )+)"""
    % {b"slash": _SLASH.encode()},
    re.VERBOSE,
)
_SCHEME = lazy_regex(rb"(?i)(?:https?|wss?|\xff|\}):\Z")  # or a computed part in its place
_BARE_HOST = lazy_regex(
    rb"""// (?: localhost | \d+(?:\.\d+){3} | (?:[\w{}$*\xff-]+\.)+[a-z]{2,24} )    # //cdn.example.com, but not //TODO
    (?:[:/\xff]|\Z)""",
    re.IGNORECASE | re.VERBOSE,
)
_AFTER_A_PROXY = lazy_regex(f"{COMPUTED}(?!:?//)")  # proxy + "https://a", but not location.protocol + "//a"
_COLON_AFTER_STRING = lazy_regex(rb'"\s*:')

_IS_SITEMAP_OR_FEED = lazy_regex(rb"<(?:urlset|sitemapindex|rss|feed|rdf:RDF)\b")
_IN_XML = lazy_regex(
    rb"""<!\[CDATA\[.*?(?:\]\]>|\Z) | <!--.*?(?:-->|\Z)                 # an article's own text is passed over
    | <(?P<body>content|description|summary)[\s>].*?(?:</(?P=body)>|\Z)
    | <(?:\w+:)?(?:loc|link|id|guid|url)\b[^<>]{0,200}>\s*+(?:<!\[CDATA\[)?(?P<text>https?://[^\s<\]]+)   # <loc>URL
    | <(?:\w+:)?(?:link|enclosure)\s[^<>]{0,500}?(?:href|url)=["'](?P<attribute>https?://[^"'\s]+)    # <link href="URL"
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_REDIRECT_TARGET = lazy_regex(
    rb"""^[ \t]*+ [^\#\s]\S*+          # /api/*
    [^\#\n]*?                         # any conditions
    [ \t] (?P<target>https?://\S+)    # http://localhost:3000/:splat
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_HEAD = 2000


def address_in(link: Link) -> Address:
    """Return the address of a link that `remote_links_in` gave."""
    address = address_of(link.url or "")
    assert address
    return address


def is_dummy_base(link: Link) -> bool:
    """True for a string such as `http://localhost` or `https://a`, which libraries use as a dummy base."""
    address = address_in(link)
    if link.use == "load" or address.port:
        return False
    return "." not in address.host or shipped_list("@loopback").names(address)


@shared
def remote_links_in(document: Document) -> list[Link]:
    """Return each URL that names a host, in order, also those in the document's `data:` URLs."""
    if document.type in ("xml", "redirects"):
        return list(_own_addresses(document))
    links = list(_written_in(document))
    for inlined, inner in inlined_documents(document):
        in_plain_sight = set(map(address_in, _in_text(document.text[inlined.start : inlined.end])))
        hidden = (link for link in _written_in(inner) if address_in(link) not in in_plain_sight)
        links += (link.at(inlined.start, inlined.end) for link in hidden)
    return sorted(map(_unless_namespace, links), key=lambda link: link.evidence[0])


def _unless_namespace(link: Link) -> Link:
    """Return the link, as a mention if it is a well-known namespace."""
    is_name = link.use == "string" and shipped_list("@namespaces").names(address_in(link))
    return link._replace(use="mention") if is_name else link


def _written_in(document: Document) -> Iterator[Link]:
    """Yield the URLs in a document's code, tags and text."""
    for part in document.parts:
        yield from map(part.placed, _in_part(part))
    if not document.page:
        return
    in_tags = [
        link.moved(offset) for offset, tag in document.page.tags for link in tag.links if address_of(link.url or "")
    ]
    yield from in_tags
    spans = [link.evidence for link in in_tags]
    for link in _in_text(document.text, "mention"):
        if not covers(spans, link.evidence[0]) and document.part_at(link.evidence[0]) is None:
            yield link


def _in_part(part: Part) -> Iterator[Link]:
    """Yield the URLs in one script, sheet or text."""
    if part.language == "css":
        yield from (link for link in part.sheet.links if address_of(link.url or ""))
        if b"/*" in part.text:
            yield from (
                link for link in _in_text(part.text, "mention") if covers(part.sheet.comments, link.evidence[0])
            )
    elif part.language in ("text", "html"):
        yield from _in_text(part.text)
    elif part.language == "metadata":
        yield from _in_text(part.text, "mention")
    elif part.language == "importmap":
        for link in _in_script(part):
            is_key = _COLON_AFTER_STRING.match(part.text, link.evidence[1])
            yield link._replace(use="string" if is_key else "load", destination="script")
    else:
        yield from _in_script(part)


def _hits_in(text: bytes) -> list[Span]:
    """Return the span of each pair of slashes that may start a host, in order."""
    pairs = (span for search in _TWO_SLASHES for span in search.spans(text) if _NOT_IN_BASE64.match(text, span[0]))
    return sorted([*pairs, *_SLASHES_JOINED.spans(text)])


def _in_script(part: Part) -> Iterator[Link]:
    """Yield the URLs in the strings and comments of a script or of JSON."""
    script, text, done = part.script, part.text, set[int]()
    for start, end in _hits_in(text):
        region = script.region_at(max(start, text.rfind(b"/", start, end - 1), text.rfind(b"\\", start, end - 1)))
        if region.start in done or region.kind == "regex":
            continue
        done.add(region.start)
        if region.kind not in ("string", "template"):
            yield from _outside_strings(text, region, end)
            continue
        literal = literal_around(script, region)
        done.update(literal.pieces)
        for link in _in_text(literal.text):
            first, last = link.evidence
            link = link.at(literal.source_offset(first), literal.source_offset(last - 1) + 1)
            starts_string = first < 4 and not literal.text[:first].strip()
            if starts_string and (loads := _loads_of(link, part, literal)):
                yield from loads
            elif (starts_string and is_mention(part, literal)) or is_element_text(part, literal):
                yield link._replace(use="mention")
            else:
                yield link


@shared
def _loads_by_literal(part: Part) -> dict[int, list[Load]]:
    """Return a script's loads, by the offset of the literal that each one's URL starts with."""
    found: dict[int, list[Load]] = {}
    for load in loads_in(part) if part.language == "js" else ():
        if isinstance(load.value, Text) and load.value.literals and not _AFTER_A_PROXY.match(load.value):
            found.setdefault(load.value.literals[0][0], []).append(load)
    return found


def _loads_of(link: Link, part: Part, literal: JoinedString) -> list[Link]:
    """Return the loads that start with the URL in a string. If it is a constant, each has its whole URL."""
    links = {}
    for load in (load for piece in literal.pieces[:2] for load in _loads_by_literal(part).get(piece, ())):
        whole = next(_in_text(encoded(str(load.value)), "load"), link)
        links[whole.url, load.loader.destination] = load.loader.link(whole.url, link.evidence)
    return list(links.values())


def _outside_strings(text: bytes, region: Region, hit_end: int) -> Iterator[Link]:
    """Yield the URLs in a comment, or in what the scanner took for code."""
    # A "comment" that starts in the middle of `https://` means that the scanner has lost its way.
    is_lost = region.kind == "code" or _SCHEME.search(text, max(0, region.start - 6), region.start)
    if is_lost:
        first = max(0, region.start - 7)
        links = _in_text(text[first : max(region.end, hit_end + 200)], "string")
    else:
        first = region.start + 2
        links = _in_text(text[first : region.end], "mention")
    return (link.moved(first) for link in links if first + link.evidence[0] < region.end)


def _in_text(text: bytes, use: Use | None = None) -> Iterator[Link]:
    """Yield the URLs in a text. With no `use` given, what stands round each decides: it may be CSS, HTML or code."""
    if b"//" not in text and b"\\" not in text:
        return
    for found in _URL.finditer(text):
        start, written = found.start(), found[0].rstrip(b".,;:!]")
        url = _HELD_SLASH.sub(b"/", written) if b"\\" in written else written
        before = text[start - 1 : start]
        if scheme := _SCHEME.search(text, max(0, start - 6), start):
            start = scheme.start()
            url = url if scheme[0].startswith((PLACEHOLDER, b"}")) else scheme[0] + url
        elif use == "mention" or not _BARE_HOST.match(url[:300]):
            continue
        elif before not in b"\"'`(=," + PLACEHOLDER and not (before.isspace() and url.count(b"/") > 2):
            continue
        evidence = start, found.start() + len(written)
        link = Link(url.decode(errors="replace"), use or "string", "unknown", "lazy", "page", evidence)
        if address_of(link.url or ""):
            yield link if use else link_in_text(link, text)


def _own_addresses(document: Document) -> Iterator[Link]:
    """Yield the URLs of a sitemap, a feed or `_redirects`: a loopback address as a load, any other as a mention."""
    text = document.text
    if document.type == "xml" and not _IS_SITEMAP_OR_FEED.search(text, 0, _HEAD):
        return
    for found in (_IN_XML if document.type == "xml" else _REDIRECT_TARGET).finditer(text):
        if found.lastgroup and found.lastgroup != "body":
            url = found[found.lastgroup].decode(errors="replace")
            if address_of(url):
                yield Link(url, use_of_own_address(url), "none", "lazy", "file", found.span(found.lastgroup))

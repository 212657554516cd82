"""A CDN URL is found wherever in a valid program it is put, and only a comment excuses it."""

import random

import pytest
from js_programs import Programs, esprima_regions

from artifactcheck.languages.document import Document
from artifactcheck.languages.remote_urls import address_in, remote_links_in

# Each Q stands for the quote of the literal that the URL is put in.
SPELLINGS = [
    "https://unpkg.com/a.js",
    "//unpkg.com/a/b.js",
    "HTTPS://UNPKG.COM/a.js",
    r"https:\/\/unpkg.com\/a.js",
    r"https:\u002F\u002funpkg.com/a.js",
    r"https\x3a\x2f\x2Funpkg.com/a.js",
    r"\u{68}ttps:\u{2f}/\u0075npkg\x2ecom/a.js",
    "https://unp\\\nkg.com/a.js",
    "https://Q+Qunpkg.com/a.js",
    "https:Q + Q//unpkg.com/a.js",
    "https:/Q+Q/unpkg.com/a.js",
    "htQ+Qtps://unpQ/* it's */+Qkg.com/a.js",
    "https://unpkg.com/Q+name+Q/a.js",
    "url(//unpkg.com/a.css)",
    "<script src=https://unpkg.com/a.js>",
]


def places(seed, kinds):
    """Each region of one of `kinds` in some programs, as the text before its content, its quote and the text after."""
    programs = Programs(random.Random(seed))
    for _ in range(25):
        source = programs.program(3)
        text = source.encode()
        for kind, start, _ in esprima_regions(source):
            if kind in kinds:
                inside = start + (2 if kind == "comment" else 1)
                yield text[:inside], b"`" if kind == "template" else text[start:inside], text[inside:]


def uses(before, planted, after):
    document = Document.holding("a.js", before + planted + after)
    found = [url for url in remote_links_in(document) if address_in(url).host == "unpkg.com"]
    assert all(len(before) <= url.evidence[0] < len(before + planted) for url in found), document.text
    return [url.use for url in found]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_url_in_a_string_or_template_is_reported(spelling):
    for before, quote, after in places(SPELLINGS.index(spelling), ("string", "template")):
        planted = b" %s " % spelling.encode().replace(b"Q", quote)
        assert uses(before, planted, after) in (["string"], ["load"]), before + planted + after


@pytest.mark.parametrize("seed", range(2))
def test_a_url_in_a_comment_is_a_mention(seed):
    for before, _, after in places(seed, ("comment",)):
        planted = b' fetch("https://unpkg.com/a.js") '
        assert uses(before, planted, after) == ["mention"], before + planted + after

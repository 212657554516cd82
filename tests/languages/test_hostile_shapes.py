"""Each input is large enough that a quadratic reader would hang, or a recursive one overflow."""

import json

import pytest

from artifactcheck.graph.links import links_in
from artifactcheck.languages.document import Document
from artifactcheck.languages.remote_urls import address_in, remote_links_in
from artifactcheck.packages.map_files import read_map
from artifactcheck.rules.css_tokens.colours import colours_in
from artifactcheck.rules.stubs.globals import Replacements

LONG = 200_000
MANY = 10_000
URL = "https://unpkg.com/a"


def document_of(name, *parts):
    """A part is a text, or a text and how often it is repeated."""
    text = "".join(part if isinstance(part, str) else part[0] * part[1] for part in parts)
    return Document.holding(name, text.encode())


def cases(*rows):
    return [pytest.param(row, id=ascii(row[1:]).replace(URL, "URL")) for row in rows]


@pytest.mark.parametrize(
    "parts",
    cases(
        ("a.js", "/*", ('\\"', LONG), f'\n"{URL}"'),
        ("a.js", ("/* ", LONG // 2), f'"{URL}"'),
        ("a.js", ("(/[", LONG // 4), f'"{URL}"'),
        ("a.js", ("(/[\r", LONG // 4), f'"{URL}"'),
        ("a.js", ("(a", MANY * 2), (")/1", MANY * 2), f',"{URL}"'),
        ("a.js", (")/a}/a/", MANY), f',"{URL}"'),
        ("a.js", ("`${", MANY * 2), f'"{URL}"', ("}`", MANY * 2)),
        ("a.js", ('"a"+', MANY * 2), f'" {URL}"'),
        ("a.js", '"', ("\\\\", LONG), f' {URL}"'),
        ("a.js", "a", ("/**/ ", MANY * 2), f'/1,"{URL}"'),
        ("a.html", ("<", LONG), f"<img src={URL}>"),
        ("a.html", "<img ", ("<a ", LONG // 4), f"src={URL}>"),
        ("a.html", "<img data-a=", (" ", LONG), f"a src={URL}>"),
        ("a.html", f"<img srcset='{URL}", (",\f", LONG), "'>"),
        ("a.html", "<img alt='&#", ("1", LONG), f"' src={URL}>"),
        ("a.html", ("<svg><foreignObject>", MANY * 2), f"<img src={URL}>"),
        ("a.html", "<script>", ("<!--<script>", MANY * 2), f"--></script><img src={URL}>"),
        ("a.html", f"<img src={URL}>", ("<!--", LONG)),
        ("a.html", f"<img src={URL}>", ('<a class="', LONG)),
        ("a.css", ("{", LONG), f"a:url({URL})"),
        ("a.css", "a{b:", ("f(", MANY * 2), f"url({URL})"),
        ("a.css", "a{b:", ("1", LONG), f" url({URL})}}"),
        ("a.css", f"a{{b:url({URL})}}", ("/* ", LONG)),
        ("a.css", f"a{{b:url({URL})}}", ("url(", LONG)),
    ),
)
def test_one_url_is_found_among_unclosed_deep_or_long_constructs(parts):
    document = document_of(*parts)
    [url] = remote_links_in(document)
    assert (address_in(url).host, url.evidence[0]) == ("unpkg.com", document.text.index(URL.encode()))
    assert url.use != "mention" and not document.in_comment(url.evidence[0])


@pytest.mark.parametrize(
    "parts",
    cases(
        ("a.js", (f'fetch("{URL}");', MANY)),
        ("a.js", (f'"{URL} "+', MANY), "a"),
        ("a.js", (f"/*{URL}*/", MANY)),
        ("a.html", (f"<img src={URL}>", MANY)),
        ("a.css", "a{b:", (f"é url({URL})", MANY), "}"),
    ),
)
def test_every_url_on_one_line_is_found(parts):
    assert len({url.evidence[0] for url in remote_links_in(document_of(*parts))}) == MANY


def test_every_import_on_one_line_is_found():
    assert len(links_in(document_of("a.js", ('import("./a.js");', MANY)))) == MANY


def test_every_replacement_in_deep_blocks_is_found():
    part = document_of("a.js", ("{window.fetch=f;", MANY // 2), ("}", MANY // 2)).parts[0]
    assert len(list(Replacements("fetch").find(part))) == MANY // 2


def test_a_colour_in_deep_functions_is_found():
    sheet = document_of("a.css", "a{color:", ("f(", MANY * 2), "#fff").parts[0].sheet
    assert [colour.text for colour in colours_in(sheet)] == ["#fff"]


def test_many_positions_in_a_map_with_a_long_source_name():
    text = json.dumps({"sources": ["../" * LONG + "a.js"], "mappings": "AAAA" + ",CACA" * MANY})
    origins = read_map(Document.holding("a.js.map", text.encode())).origins([(0, n) for n in range(MANY)])
    assert [origin.line for origin in origins.values()] == list(range(1, MANY + 1))


def test_a_long_source_root_is_not_copied_to_every_source():
    text = json.dumps({"sourceRoot": "a" * MANY, "sources": ["a"] * MANY})
    assert read_map(Document.holding("a.js.map", text.encode())) is None

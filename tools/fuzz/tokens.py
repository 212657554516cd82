"""Targets that call the scanners of JS, HTML, CSS and source maps directly."""

from artifactcheck.graph.links import links_in
from artifactcheck.languages.document import Document, Part
from artifactcheck.languages.js.brackets import TOP
from artifactcheck.languages.js.literals import literal_around
from artifactcheck.languages.js.values import Values
from artifactcheck.languages.remote_urls import remote_links_in
from artifactcheck.languages.script_loads import loads_in
from artifactcheck.packages.map_files import read_map
from artifactcheck.rules.css_tokens.colours import colours_in
from artifactcheck.rules.stubs.globals import Replacements

from .spans import assert_ordered, assert_within

FETCH = Replacements("fetch")


def read_whole(name: str, data: bytes) -> Document:
    """Return the input as a document, after reading all its links."""
    document = Document.holding(name, data)
    assert_within(document.text, (link.evidence for link in remote_links_in(document)))
    assert_within(document.text, (link.evidence for link in links_in(document)))
    document.in_comment(len(document.text) // 2)
    return document


def fuzz_js(data: bytes) -> None:
    """Run the lexer, the brackets and the evaluators on a script."""
    part = read_whole("a.js", data).parts[0]
    script, regions = part.script, list(part.script.regions())
    assert [0, *(region.end for region in regions)] == [*(region.start for region in regions), len(part.text)]
    assert regions == list(Part("js", part.text, 0, 0).script.regions()), "the order of questions changed the answers"
    for region in regions[:40]:
        if region.kind in ("string", "template"):
            literal = literal_around(script, region)
            assert region.start in literal.pieces
            assert_within(part.text, [(literal.start, literal.end)])
    assert_within(part.text, FETCH.find(part))
    assert_within(part.text, (load.evidence for load in loads_in(part)))
    values = Values(script, part.brackets)
    for opener in {part.brackets.enclosing(region.start) for region in regions[-9:]} - {TOP}:
        assert_ordered(part.text, part.brackets.items(opener))
        values.at((opener, part.brackets.closer(opener) + 1))


def fuzz_html(data: bytes) -> None:
    """Read the input as a page."""
    document = read_whole("a.html", data)
    assert document.page
    assert_ordered(document.text, sorted([*document.markup, *document.page.comments]))
    assert_ordered(document.text, ((part.start, part.end) for part in document.parts))


def fuzz_css(data: bytes) -> None:
    """Read the input as a style sheet."""
    sheet = read_whole("a.css", data).parts[0].sheet
    assert_ordered(sheet.text, sheet.comments)
    assert_ordered(sheet.text, ((statement.start, statement.end) for statement in sheet.statements()))
    assert_within(sheet.text, ((colour.start, colour.end) for colour in colours_in(sheet)))


def fuzz_sourcemap(data: bytes) -> None:
    """Read the input as a source map, and as a script that holds one."""
    positions = [(0, 0), (0, 9), (1, 3), (7, 500)]
    for name in ("a.js.map", "a.js"):
        if source_map := read_map(Document.holding(name, data)):
            sources = {module.source for module in source_map.modules}
            for position, origin in source_map.origins(positions).items():
                assert position in positions and origin.source in sources and (origin.line or 0) >= 1

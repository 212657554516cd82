"""Inputs on which tools/fuzz made a reader crash or hang, cut to their cause."""

from itertools import islice

import pytest
from samples import PAGE

from artifactcheck.graph.bundlers.webpack import chunk_facts
from artifactcheck.languages.document import Document
from artifactcheck.languages.js.brackets import Brackets
from artifactcheck.languages.js.script import Script
from artifactcheck.languages.js.values import Values
from artifactcheck.languages.jsontext import UNKNOWN
from artifactcheck.languages.script_loads import links_in_script


def test_a_template_with_a_broken_substitution_is_an_unknown_value():
    script = Script(b"[1,`${a}`+`${1*}`*2]")
    assert Values(script, Brackets(script)).at((0, len(script.text))) == [1, UNKNOWN]


def test_the_items_of_a_bracket_left_open_in_a_substitution_end():
    starts = [start for start, _ in islice(Brackets(Script(b"`${a[f(b)}`;c")).items(4), 20)]
    assert starts == sorted(set(starts))


def test_a_script_that_ends_at_the_opening_quote_of_a_url_has_no_backward_span():
    assert [link.evidence for link in links_in_script(Document.holding("a.js", b'import{n}from"').parts[0])] == [
        (14, 14)
    ]


def test_a_long_chunk_id_is_not_cut_inside_its_exponent():
    script = b"r.e(1000000000000000000e2).then(a)"
    assert chunk_facts(Document.holding("a.js", script).parts).requested == {str(10**20)}


@pytest.mark.parametrize(
    "files",
    [
        {"index.html": PAGE + "<link rel=manifest href=m.json>", "m.json": r'{"icons":[{"src":"/a\ud800.png"}]}'},
        {"index.html": PAGE + r'<script type=importmap>{"imports":{"a":"/a\udfff.js"}}</script>'},
        {"index.html": PAGE, "a.css": r"a{background:url(/a\d800 .png)}"},
    ],
)
def test_a_url_with_half_a_character_is_unchecked(project, files):
    report = project.rule("references", files=files)
    assert report.findings == () and len(report.unchecked) == 1


def test_half_a_character_in_a_precache_list_leaves_its_other_hashes_checked(project):
    files = {"index.html": PAGE, "ngsw.json": r'{"hashTable":{"/a\ud800.js":"0","/index.html":"0"}}'}
    assert [finding.subject for finding in project.rule("integrity", files=files).findings] == ["index.html"]


def test_emoji_in_a_parsed_slice_move_no_later_span():
    part = Document.holding("a.js", 'const b="./b.js";import(x=="😀😀😀😀"?"./a.js":b)'.encode()).parts[0]
    assert [part.text[slice(*link.evidence)] for link in links_in_script(part)] == [b"./a.js", b"./b.js"]

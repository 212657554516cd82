"""Files as they are really stored and saved give the findings of plain ones."""

import gzip
import os

import brotli
import pytest
from samples import CDN, FETCHES_CDN, PAGE, TOKEN, missing, source_map, statuses, subjects, woff

from artifactcheck.files.contents import as_text
from artifactcheck.model import limits

FINDER = b"\0\5\26\7\0\2\0\0Mac OS X        " + bytes(60)


@pytest.mark.parametrize(
    ("name", "pack"),
    [("a.js", gzip.compress), ("a.js", brotli.compress), ("a.js.gz", gzip.compress), ("a.js.BR", brotli.compress)],
)
def test_a_compressed_script_is_read_and_answers_its_url(project, name, pack):
    script = pack(f'\n{FETCHES_CDN};import("./gone.js")'.encode())
    report = project.check({"index.html": PAGE + "<script src=a.js></script>", name: script})
    assert [(each.subject, each.path, each.line) for each in report.findings] == [
        ("unpkg.com/a@1/a.js", name, 2),
        ("gone.js", name, 2),
    ]


def test_compressed_pages_images_and_fonts(project):
    files = {
        "index.html": gzip.compress(b"<img src=a.svgz>"),
        "a.svgz": gzip.compress(b'<svg><image href="gone.png"/></svg>'),
        "a.woff2": gzip.compress(woff()),
    }
    assert subjects(project.check(files)) == ["gone.png"]


def test_a_copy_beside_its_file_is_not_read_twice_nor_a_lone_one_weighed_as_a_script(project):
    packed = gzip.compress(FETCHES_CDN.encode())
    assert len(project.check({"a.js": FETCHES_CDN, "a.js.gz": packed}).findings) == 1
    assert project.rule("size", f'files = ["*.js"]\nmax = {len(FETCHES_CDN)}', {"b.js.gz": packed}).ok


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"a()" * 100)[:-12], "cannot be unpacked"),
        (gzip.compress(bytes(5000)), "unpacks to more than the limit"),
        (brotli.compress(bytes(5000)), "unpacks to more than the limit"),
        (b"\x28\xb5\x2f\xfd\0", "Zstandard"),
    ],
    ids=["cut", "gzip-bomb", "brotli-bomb", "zstandard"],
)
def test_what_cannot_be_unpacked_leaves_no_verdict(project, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "TEXT_BYTES", 1000)
    refusal = project.refusal({"a.js": content}, CDN)
    assert cause in refusal and "dist/a.js" in refusal


@pytest.mark.parametrize(
    ("declaration", "encoding"),
    [
        ('<meta charset="Shift_JIS">', "cp932"),
        ('<meta http-equiv=Content-Type content="text/html; charset=euc-jp">', "euc_jp"),
        ('<meta charset="utf-16">', "utf-8"),
        ('<meta charset="shift_jis">', "utf-8-sig"),
        ('<meta charset="no-such">', "utf-8"),
    ],
)
def test_a_pages_declared_charset_is_honoured(project, declaration, encoding):
    page = f'{declaration}<img src="機能.png"><img src="表.png">'.encode(encoding)
    assert missing(project.check({"index.html": page, "機能.png": "x"})) == ["表.png"]


def test_lines_that_end_in_cr_alone(project):
    [finding] = project.check({"a.js": f"// a\r\r{FETCHES_CDN}"}, CDN.replace("\n", "\r")).findings
    assert (finding.line, finding.column) == (3, 8)


def test_a_name_in_another_unicode_form(project):
    files = {"e\u0301.pdf": "x", "p.html": '<img src="\u00e9.pdf">'}
    assert not project.rule("files", 'forbid = ["\u00e9.pdf"]', files).ok
    assert "in another Unicode form" in project.rule("references").findings[0].message
    waiver = '[[waivers]]\nrule = "R"\nsubject = "\u00e9.pdf"\nreason = "a"'
    assert project.rule("files", 'forbid = ["*.pdf"]\n' + waiver, strict=True).ok


def test_finders_files_are_not_read_unless_they_are_something_else(project):
    files = dict.fromkeys(("._a.woff2", "._a.json", "._index.html"), FINDER)
    waiver = 'extends = ["recommended"]\n[[waivers]]\nrule = "fonts"\nsubject = "._a.woff2"\nreason = "a"'
    assert project.check(files, waiver, strict=True).ok
    assert not project.rule("files", 'forbid = ["._*"]').ok
    assert not project.check({"._a.js": FETCHES_CDN}, CDN).ok


def test_a_missing_font_is_one_finding(project):
    files = {"a.css": "@font-face{src:url(a.woff2)}", "p.html": "<link rel=preload as=font href=a.woff2>"}
    assert [each.rule for each in project.check(files).findings] == ["fonts"]
    assert statuses(project.check(select=["references"])) == {"references": "fail"}


@pytest.mark.parametrize("broken", ["not json", '{"sources": []}'])
def test_modules_fail_on_a_build_whose_maps_are_all_broken(project, broken):
    assert subjects(project.rule("symbols", 'modules = ["mock/"]', {"a.js": "1", "a.js.map": broken})) == [
        "no source maps"
    ]


def test_a_style_sheets_map_counts_for_modules(project):
    files = {"a.css": "a{}", "a.css.map": source_map("../src/mock/a.css")}
    assert subjects(project.rule("symbols", 'modules = ["mock/"]', files)) == ["src/mock/a.css"]


def test_freshness_follows_linked_folders_but_not_in_circles(project):
    project.build({"../src/a.js": "1", "../shared/b.js": "1"}, 'build.sources = ["src/"]\n' + CDN)
    for target, link in (
        ("../shared", "src/shared"),
        ("../src", "shared/back"),
        ("..", "src/up"),
        ("../dist", "src/d"),
    ):
        os.symlink(target, link)
    assert project.check().ok
    os.utime("shared/b.js", (2**32, 2**32))
    assert "src/shared/b.js is newer" in project.refusal()


@pytest.mark.parametrize("name", ["notes.txt.gz", "notes.bak"])
def test_a_secret_in_any_compressed_text_file(project, name):
    assert [each.rule for each in project.check({name: gzip.compress(TOKEN.encode())}).findings] == ["secrets"]


def test_text_in_another_unicode_form(project):
    assert not project.rule("text", 'forbid = ["caf\u00e9"]', {"a.js": "'cafe\u0301'"}).ok


def test_xhtml_is_a_page_whose_elements_may_close_themselves(project):
    page = '<html><script src="gone.js"/><title/><img src="gone.png"/><script><![CDATA[self.fetch=f]]></script></html>'
    assert subjects(project.check({"a.XHTML": page})) == ["gone.js", "gone.png", "fetch in a.XHTML"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_large_file_is_decoded_whole(encoding):
    text = "é😀\r\na" * 100_000
    assert as_text(text.encode(encoding)) == text.replace("\r", "").encode()

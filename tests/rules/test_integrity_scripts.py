"""Scripts, the pages that run them, and the hashes that vouch for them."""

import base64
import gzip
import hashlib
import json

import pytest
from samples import PAGE, subjects

CLASSIC, MODULE = '<script defer src="/a.js"></script>', '<script type="module" src="/a.js"></script>'
CONFLICT = "\n" + "<" * 7 + " HEAD\na\n" + "=" * 7 + "\nb\n" + ">" * 7 + " main\n"


def check(project, page="", **files):
    named = {name.replace("_", "."): content for name, content in files.items()}
    return project.rule("integrity", "", {"index.html": PAGE + page, **named})


def only_message(report):
    (finding,) = report.findings
    return finding.message


def test_a_script_that_is_cut_short(project):
    assert only_message(check(project, a_js="f(()=>{g(")).startswith("a.js is cut short: it ends with 3 brackets open")


def test_a_script_that_stops_at_a_line_end_is_an_error_only_if_it_is_loaded(project):
    fragment = "(function () {\r\n"
    assert subjects(check(project, CLASSIC, a_js=fragment)) == ["a.js"]
    report = check(project, a_js=fragment)
    assert (subjects(report), [place.path for place in report.unchecked]) == ([], ["a.js"])


@pytest.mark.parametrize("content", ["", "\ufeff\r\n", "/*! a */\n//# sourceMappingURL=a.js.map"])
def test_an_empty_script_that_is_all_its_page_has(project, content):
    shell = MODULE + '<script type="application/ld+json">{}</script><noscript><p>Needs JS</p></noscript><div></div>'
    assert "a.js has no code, and index.html has no other script" in only_message(check(project, shell, a_js=content))


@pytest.mark.parametrize(
    "more", ["<script>go()</script>", '<script src="b.js"></script>', '<script src="//a.example/b.js"></script>']
)
def test_an_empty_script_beside_another_is_no_fault(project, more):
    assert subjects(check(project, MODULE + more, a_js="", b_js="go()")) == []


def test_an_empty_script_of_a_page_with_content_is_a_note(project):
    report = check(project, MODULE + "<h1>Opening hours</h1>", a_js="")
    assert (subjects(report), [place.noun for place in report.unchecked]) == ([], ["empty script"])


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("f(()=>import.meta.url)", "import.meta"),
        ("f({...import.meta.env})", "import.meta"),
        ('import"./b.js"', "import"),
        ('"use strict"\nimport a, {b} from "./b.js"', "import"),
        ('/* a */import*as a from"./b.js"', "import"),
        ("var a;export{a as b};", "export"),
        ("function a(){}export default a", "export"),
        ("try{f(await g())}catch{}", "await"),
        ("const f=async()=>await g();async function h(){await f()}\nawait h()", "await"),
    ],
)
def test_module_syntax_in_a_classic_script(project, code, name):
    assert f"a.js holds `{name}`, but index.html loads it" in only_message(check(project, CLASSIC, a_js=code))
    assert f"in index.html holds `{name}`" in only_message(check(project, f"<SCRIPT>{code}</SCRIPT>"))
    assert subjects(check(project, f"{MODULE}<script type=MODULE>{code}</script>", a_js=code)) == []


@pytest.mark.parametrize(
    "code",
    [
        'f("import.meta",`\nimport a from "b"`,/import.meta/)//export{a}',
        'f("await a");/* await a */await(a);await in a;for(await of a);',
        "f=async a=>g(a,b)||\nawait a;g=async()=>{await a};h={async i(){await a}}",
        "f=async a=>`${a}-${await a}`;g=async a=>`x${a}`+await a",
        'a.import.meta;$import.meta;import("./b.js")',
        "class A extends b.export{#import;c(){this.#import.meta}}",
    ],
)
def test_a_classic_script_may_speak_of_modules(project, code):
    assert subjects(check(project, CLASSIC, a_js=code)) == []


@pytest.mark.parametrize(
    "page",
    [
        '<script type="text/babel" src="a.js"></script><script type="module-shim">export{}</script>',
        '<script nomodule src="a.js"></script>',
        f"<template>{CLASSIC}</template><!-- {CLASSIC} -->",
        '<link rel="preload" as="script" href="a.js">',
    ],
)
def test_a_script_that_the_browser_does_not_run_may_be_a_module(project, page):
    assert subjects(check(project, page, a_js="export{}")) == []


@pytest.mark.parametrize("name", ["p.html", "a.js", "a.css", "a.json", "a.svg"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_merge_conflict(project, name, line_end):
    (finding,) = project.rule("integrity", "", {name: ("{" + CONFLICT).replace("\n", line_end)}).findings
    assert (finding.subject, finding.line, "merge conflict" in finding.message) == (name, 2, True)


@pytest.mark.parametrize(
    "files",
    [
        {"p.html": f"<pre><code>a</code>{CONFLICT}</pre><textarea>{CONFLICT}</textarea><!--{CONFLICT}-->"},
        {"p.html": f'<script type="text/markdown">{CONFLICT}</script><button data-code="{CONFLICT}">'},
        {"a.js": f"a=`{CONFLICT}`/*{CONFLICT}*/", "a.css": f"/*{CONFLICT}*/", "git.md": CONFLICT},
        {"p.html": CONFLICT.replace("=", "")},
    ],
)
def test_conflict_markers_that_are_only_shown(project, files):
    assert subjects(project.rule("integrity", "", files)) == []


def import_map(key, content):
    digest = base64.b64encode(hashlib.sha384(content).digest()).decode()
    return f'<script type="importmap">{json.dumps({"integrity": {key: f"sha384-{digest}"}})}</script>'


def test_the_integrity_of_an_import_map(project):
    assert subjects(check(project, import_map("./a.js", b"old()"), a_js="a()")) == ["a.js"]
    assert subjects(check(project, import_map("./a.js", b"a()"), a_js="a()")) == []
    assert subjects(check(project, import_map("a.js", b"old()"), a_js="a()")) == []  # browsers pass over a bare key


def worker(revisions):
    return f"precacheAndRoute({json.dumps([{'url': url, 'revision': each} for url, each in revisions.items()])})"


def md5(text):
    return hashlib.md5(text.encode()).hexdigest()


def test_a_workbox_revision_that_no_longer_fits(project):
    listed = worker({"index.html": md5(PAGE), "en.json": md5("{}")})
    assert subjects(check(project, sw_js=listed, en_json="{}")) == []
    assert subjects(check(project, sw_js=listed, en_json="[]")) == ["en.json"]


def test_a_revision_is_of_the_file_before_it_was_gzipped_in_place(project):
    listed = worker({"index.html": md5(PAGE), "a.txt": md5("a")})
    assert subjects(check(project, sw_js=listed, a_txt=gzip.compress(b"a"))) == []
    assert subjects(check(project, sw_js=listed, a_txt=gzip.compress(b"b"))) == ["a.txt"]


def test_revisions_that_are_no_hash_of_their_file(project):
    listed = worker({"index.html": md5(PAGE), "/": md5("shell"), "en.json": "build-7", "a-Bq3xT9aK.js": md5("old")})
    assert subjects(project.rule("integrity", "", {"sw.js": listed, "en.json": "{}", "a-Bq3xT9aK.js": "a()"})) == []
    report = check(project, sw_js=worker({"index.html": md5("a build id")}))
    assert (subjects(report), [place.noun for place in report.unchecked]) == ([], ["precache list"])


def test_angulars_hash_table(project):
    manifest = json.dumps({"hashTable": {"/index.html": hashlib.sha1(PAGE.encode()).hexdigest(), "/gone.js": "0"}})
    assert subjects(check(project, ngsw_json=manifest)) == []
    assert subjects(check(project, "<!-- added later -->", ngsw_json=manifest)) == ["index.html"]

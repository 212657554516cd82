"""Runtimes are written here in the shapes that webpack and Rspack emit."""

import pytest
from samples import PAGE, missing, unchecked

HAS = "r.o=(e,t)=>Object.prototype.hasOwnProperty.call(e,t);"
LOADS = "r.f.j=(e,t)=>{var n=r.o(i,e)?i[e]:void 0;if(0!==n)if(n)t.push(n[2]);else r.l(r.p+r.u(e))};"
TABLE = 'r.u=e=>"js/"+e+"."+{4:"9c1d77e2",7:"0a1b2c3d"}[e]+".js";'
BOTH = ["js/4.9c1d77e2.js", "js/7.0a1b2c3d.js"]
BY_ID = 'r.u=e=>"js/"+e+".js";'
A_AND_B = ["js/a.js", "js/b.js"]


def chunk(chunk_id, code=""):
    return f"(self.webpackChunkapp=self.webpackChunkapp||[]).push([[{chunk_id}],{{1:(e,t,n)=>{{{code}}}}}]);"


def check(project, runtime, files=None, **options):
    page = {"index.html": PAGE + '<script src="js/main.js"></script>', "js/main.js": f"(()=>{{{runtime}}})()"}
    return project.rule("references", files=page | (files or {}), **options)


@pytest.mark.parametrize(
    ("namer", "expected"),
    [
        (TABLE, BOTH),
        ('r.u=function(e){return"js/"+e+"."+{4:"9c1d77e2",7:"0a1b2c3d"}[e]+".js"};', BOTH),
        ("r.u=e=>`js/${e}.${{4:`9c1d77e2`,7:`0a1b2c3d`}[e]}.js`;", BOTH),
        ('r.u=function(e){return"js/".concat(e,".").concat({4:"9c1d77e2",7:"0a1b2c3d"}[e],".js")};', BOTH),
        ('r.u=e=>4===e?"js/4.9c1d77e2.js":7===e?"js/"+e+".0a1b2c3d.js":void 0;', BOTH),
        ('r.u = (id) => {\n// a\nif (id === 4) return "js/a.js";\nreturn {"7":"js/b"}[id] + ".js";\n};', A_AND_B),
        ('r.u=e=>"js/"+(({4:"a"})[e]||e)+{4:"",1e3:".0a1b"}[e]+".js";', ["js/1000.0a1b.js", "js/a.js"]),
        ('r.u=e=>"js/"+(e===4?"users":e)+".js?v="+{4:"9c1d77e2"}[e];', ["js/users.js"]),
        ('r.u=e=>"js/"+e+"."+r.h().slice(0,4)+".js";r.h=()=>"9c1d77e2";r.e("a_b").then(f);', ["js/a_b.9c1d.js"]),
        (BY_ID + 'Promise.all([r.e("a"),r.e(/* import() */ "b")]);', A_AND_B),
        (BY_ID + 'r.e("a","high").then(f);Promise.all([r.e("a"),r.e("b", `low`)]);', A_AND_B),
        (BY_ID + 'var m={"./en":[31,["a"]],"./de":[32,["b"]]};function c(e){return r.e(t[1][0],"low")};', A_AND_B),
        (BY_ID + "[8,9].map(r.e,r);", ["js/8.js", "js/9.js"]),
        (BY_ID + 'var m={"./en":[31,"a"],"./de":[32,"b"]};function c(e){var t=m[e];return r.e(t[1])};', A_AND_B),
        (BY_ID + 'var m={"./en":[31,9,"a","b"]};function c(e){return Promise.all(t.slice(2).map(r.e))};', A_AND_B),
    ],
)
def test_each_chunk_that_a_runtime_names_must_ship(project, namer, expected):
    assert missing(check(project, namer + HAS + LOADS)) == expected
    report = check(project, namer + HAS + LOADS, dict.fromkeys(expected, "1"))
    assert (report.findings, report.unchecked) == ((), ())


@pytest.mark.parametrize("guard", ["if(/^(4|55)$/.test(e))i[e]=0;else", "if(4!=e)", "if(4==e)return;"])
def test_an_id_that_the_loader_passes_over_has_no_script(project, guard):
    assert missing(check(project, f"{TABLE}{HAS}r.f.j=(e,t)=>{{{guard} r.l(r.p+r.u(e))}}")) == BOTH[1:]


@pytest.mark.parametrize(
    "styles",
    [
        "r.miniCssF=NAMER;r.f.miniCss=(e,t)=>{n[e]?t.push(n[e]):0!==n[e]&&{7:1}[e]&&t.push(s(e))}",
        "r.miniCssF=NAMER;r.f.miniCss=(e,t)=>{var has={7:1};if(n[e]!==0&&has[e])t.push(s(e))}",
        "r.k=NAMER;r.f.css=(e,t)=>{if(/^(7|99)$/.test(e))s(e,r.p+r.k(e))}",
    ],
)
def test_styles_load_only_for_the_ids_of_their_guard(project, styles):
    styles = styles.replace("NAMER", 'e=>"css/"+e+"."+{4:"31d6cfe0",7:"5e6f7a8b"}[e]+".css"')
    assert missing(check(project, TABLE + HAS + LOADS + styles, dict.fromkeys(BOTH, "1"))) == ["css/7.5e6f7a8b.css"]


@pytest.mark.parametrize("guard", ["if(/^(4|5)$/.test(e))i[e]=0;else", "if(4!=e)"])
def test_a_loader_that_lists_the_chunks_without_styles_wants_none_for_a_worker(project, guard):
    namers = 'r.u=e=>"js/"+e+{4:"",7:"",8:"",9:""}[e]+".js";r.k=e=>"css/"+e+".css";'
    runtime = f"{namers}{HAS}{LOADS}r.f.css=(e,t)=>{{{guard} s(e,r.p+r.k(e))}};r.e(4).then(f)"
    starts_worker = "n.e(7).then(f);new Worker(new URL(n.p+n.u(8),n.b))"
    files = {"js/4.js": chunk(4, starts_worker), "js/7.js": chunk(7), "js/8.js": "1", "js/9.js": chunk(9)}
    assert missing(check(project, runtime, files)) == ["css/7.css"]
    assert check(project, runtime, files | {"css/7.css": "a{top:0}"}).findings == ()


@pytest.mark.parametrize(
    "source",
    [
        's.src=function(e){return r.p+"js/"+({}[e]||e)+"."+{4:"9c1d77e2",7:"0a1b2c3d"}[e]+".js"}(e)};',
        's.src=u(e)};function u(e){return r.p+"js/"+e+"."+{4:"9c1d77e2",7:"0a1b2c3d"}[e]+".js"}',
    ],
)
def test_webpack_4(project, source):
    styles = '0!==n[e]&&{7:1}[e]&&t.push(new Promise(function(){var u="css/"+e+".css";l.href=r.p+u}));'
    runtime = f"{HAS}r.e=function(e){{{styles}f({{type:1}});{source}"
    assert missing(check(project, runtime)) == ["css/7.css", *BOTH]


def test_ids_come_from_chunks_at_any_depth_but_not_from_a_worker(project):
    namer = 'r.u=e=>"js/"+e+".js";r.e(1).then(f);new Worker(new URL(r.p+r.u(3),r.b));'
    worker = f'r.u=e=>"js/w"+e+".js";{HAS}r.f.i=e=>{{i[e]||importScripts(r.p+r.u(e))}};r.e(4).then(f)'
    report = check(project, namer + HAS + LOADS, {"js/1.js": chunk(1, "n.e(2).then(f)"), "js/3.js": worker})
    assert (missing(report), report.unchecked) == (["js/2.js", "js/w4.js"], ())


def test_a_runtime_in_the_page_serves_the_chunks_beside_it(project):
    runtime = f'<script>r.p="/s/";r.u=e=>e+".js";{HAS}{LOADS}</script><script src=/s/app.js></script>'
    files = {"index.html": runtime, "s/app.js": chunk(1, "Promise.all([n.e(1),n.e(2),n.e(3)])"), "s/2.js": "1"}
    assert missing(project.rule("references", files=files)) == ["s/3.js"]


def test_an_asset_is_sought_from_the_output_folder(project):
    code = 'a=r.p+"media/a.1a2b3c4d.png",b=r.p+"media/b.png",c=`${r.p}media/c.svg`,d=x.p+".js",e=r.p+"a.b"+n'
    assert missing(check(project, code, {"media/b.png": "x"})) == ["media/a.1a2b3c4d.png", "media/c.svg"]


def test_a_library_that_was_bundled_on_its_own_is_unchecked(project):
    library = f'(()=>{{function r(e){{}}{TABLE}{HAS}{LOADS}a=r.p+"logo.1a2b3c4d.png"}})()'
    report = check(project, "", {"js/main.js": chunk(1, library)})
    assert report.ok and len(unchecked(report, "bundled on its own")) == 3


def test_a_public_path_that_misses_the_chunks_is_a_fault_unless_the_app_sets_it(project):
    runtime, files = f'r.p="/old/";{TABLE}{HAS}{LOADS}', dict.fromkeys(BOTH, "1")
    assert missing(check(project, runtime, files)) == ["old/js/4.9c1d77e2.js"]
    assert check(project, runtime, files | {BOTH[0]: chunk(4, "n.p=window.root;n(5)")}).ok


@pytest.mark.parametrize(
    "namer",
    [
        'r.u=e=>names(e)+".js"',
        "r.u=names",
        "r.u=e=>" + "(" * 3000 + '"a.js"' + ")" * 3000,
        'r.u=e=>{for(;;)e+=e;return g(e,".js")}',
    ],
)
def test_a_runtime_that_cannot_be_followed_is_unchecked(project, namer):
    report = check(project, f"{namer};{HAS}{LOADS}r.e(4).then(f)")
    assert report.ok and unchecked(report, "could not be followed") == [("js/main.js", 1)]


def test_a_string_that_doubles_is_bounded(project):
    report = check(project, f'r.u=e=>{{var a="a";{"a=a+a;" * 200}return a+".js"}};{HAS}{LOADS}r.e(4).then(f)')
    assert unchecked(report, "could not be followed")


def test_a_long_chain_of_names(project):
    chain = "".join(f'{n}===e?"js/c{n}.js":' for n in range(3000))
    assert len(missing(check(project, f"r.u=e=>{chain}void 0;{HAS}{LOADS}"))) == 3000


def test_a_chunk_that_ships_under_a_name_of_its_own_is_not_sought_by_its_id(project):
    runtime = f'r.u=e=>"js/"+e+".0a1b2c3d.js";{HAS}{LOADS}Promise.all([r.e(1),r.e(2)])'
    files = {"js/vendor.js": chunk(1), "js/2.9c1d77e2.js": chunk(2)}
    assert missing(check(project, runtime, files)) == ["js/2.0a1b2c3d.js"]


@pytest.mark.parametrize("header", ["(x=x||[])", "(x||=[])", "(Array.isArray(x)?x:x=[])", "(x = x || [])"])
def test_each_header_makes_a_file_a_chunk(project, header):
    page = PAGE + '<script src="js/main.js"></script><script src="js/app.js"></script><script src="js/lib.js"></script>'
    files = {
        "index.html": page,
        "js/app.js": header + ".push([[1],{1(e,t,n){Promise.all([n.e(2),n.e(3)])}}])",
        "js/lib.js": header + ".push([[2],{}])",
    }
    assert missing(check(project, BY_ID + HAS + LOADS, files)) == ["js/3.js"]


def test_a_lazy_chunk_that_lists_another_id_does_not_stand_in_for_that_file(project):
    runtime = f"{BY_ID}{HAS}{LOADS}r.e(1).then(f);r.e(2).then(f)"
    assert missing(check(project, runtime, {"js/1.js": chunk("1,2")})) == ["js/2.js"]


def test_a_chunk_does_not_stand_in_for_its_twin_for_older_browsers(project):
    runtime = f"{BY_ID}{HAS}{LOADS}r.e(1).then(f)"
    files = {
        "index.html": PAGE + '<script src="js/main.js"></script><script nomodule src="js/old.js"></script>',
        "js/old.js": runtime.replace('".js"', '"-old.js"'),
    }
    assert missing(check(project, runtime, files | {"js/1.js": chunk(1)})) == ["js/1-old.js"]


def test_a_request_that_is_not_understood_is_unchecked(project):
    files = {"js/4.js": chunk(4)}
    report = check(project, f"{BY_ID}{HAS}{LOADS}r.ensure(4)", files)
    assert report.ok and unchecked(report, "asks webpack's runtime") == [("js/main.js", 1)]
    assert check(project, f"{BY_ID}{HAS}{LOADS}r.e(4).then(f)", files).unchecked == ()


def test_a_runtime_of_which_only_the_loader_is_understood_is_unchecked(project):
    assert unchecked(check(project, f"r.o=has;r.u=names;{LOADS}"), "could not be followed") == [("js/main.js", 1)]

import pytest
from samples import PAGE, subjects


def check(project, code, options=""):
    return project.rule("stubs", options, {"index.html": f"{PAGE}<script>{code}</script>"})


@pytest.mark.parametrize(
    "code",
    [
        "window.fetch=f",
        "self . fetch\n  = async () => 1",
        "globalThis[`fetch`]=f",
        "window.self.fetch=f",
        "const real=window.fetch;window.fetch=(...a)=>real(...a)",
        "window.fetch=window.fetch.bind(window)&&f",
        "Object.defineProperty(window,'fetch',{value:f})",
        "Object.assign(globalThis,{a:1,fetch:f})",
        "Object.assign(window,{fetch(){}})",
        "Object.assign(window,{async fetch(u){return 1}})",
        "Reflect.set(self,'fetch',f)",
        "if(window.fetch)window.fetch=f",
        "window.fetch&&(window.fetch=f)",
        "if(!window.fetch||testing)window.fetch=f",
        "window.fetch=window.fetch?f:g",
        "if(!window.Promise){window.fetch=f}",
        "if(!window.fetch){p()}window.fetch=f",
        "if(!window.fetch)p();else window.fetch=f",
        "window.fetch||(window.fetch=p),window.fetch=f",
        "const w = window\nw.fetch = f",
        "var a=1,$w=globalThis;Object.defineProperty($w,'fetch',{value:f})",
        "(function(d, w){w.fetch=f})(document, window)",
        "!function(w){w['fetch']=f}(self)",
    ],
)
def test_a_stub_is_found(project, code):
    assert subjects(check(project, code)) == ["fetch in index.html"]


@pytest.mark.parametrize(
    "code",
    [
        "if(window.fetch===f||window.fetch==g)go()",
        "api.fetch=f;window.fetchUser=f;window.api.fetch=f;mywindow.fetch=f",
        "// window.fetch=f",
        'log("window.fetch=f")',
        "function Store(){var self=this;self.fetch=f}",
        "Object.assign(window,{a:{fetch:f}})",
        "const w=window.api;w.fetch=f",
        "const w=window;function g(w){w.fetch=f}a.w.fetch=f",
        "let w=window;w=api;w.fetch=f",
        "(function(a,w){a.fetch=f})(api,window)",
        "const w=window;w.fetch||(w.fetch=p)",
        "(function(w){if(w.fetch)return;w.fetch=p})(window)",
        "if(!window.fetch)window.fetch=p",
        "if (!('fetch' in window)) { load(); window.fetch = p }",
        "if (typeof window.fetch !== 'function') window.fetch = p",
        "if (typeof fetch === 'undefined') { self.fetch = p }",
        '"undefined"==typeof self.fetch&&(self.fetch=p)',
        'typeof globalThis.fetch>"u"&&(globalThis.fetch=p)',
        "self.fetch||(self.fetch=p,self.Headers=h)",
        "self.fetch||(self.Headers=h,self.fetch=p)",
        "window.fetch=window.fetch||p",
        "window.fetch??=p;window.fetch||=p",
        "window.fetch=window.fetch?window.fetch:p",
        "'fetch'in window?ok({a:1}):window.fetch=p",
        "!window?.fetch?window.fetch=p:0",
        "if(window.fetch){if(a){b()}}else{window.fetch=p}",
        "if(typeof window<'u'&&!(window.fetch/* old */))window.fetch=p",
        "if(window.fetch){ok()}else{window.fetch=p}",
        "(function(){if(self.fetch)return;self.fetch=p})()",
        "if(!window.fetch)Object.defineProperty(window,'fetch',{value:p})",
    ],
)
def test_a_polyfill_or_other_code_is_no_stub(project, code):
    assert subjects(check(project, code)) == []


def test_other_globals_can_be_named(project):
    report = check(project, "window.fetch=f;window.XMLHttpRequest=X", 'globals = ["XMLHttpRequest"]')
    assert subjects(report) == ["XMLHttpRequest in index.html"]


def test_scripts_are_read_only_when_files_names_them(project):
    files = {"a-C3IQ0GJt.js": "window.fetch=f"}
    assert project.rule("stubs", "", files).ok
    assert subjects(project.rule("stubs", 'files = ["*.js"]', files)) == ["fetch in a-[hash].js"]


@pytest.mark.parametrize(
    ("code", "is_stub"),
    [
        ("fetch=async()=>new Response()", True),
        ("const real = fetch\nfetch = (url) => real(url)", True),
        ("let fetch;fetch=f", False),
        ("function f(fetch){a();fetch=g}", False),
        ("if(!window.fetch)\n  fetch = polyfill", False),
        ("a.\nfetch = f", False),
        ("window.fetch=window.fetch.bind(window)", False),
    ],
)
def test_a_page_may_assign_the_bare_name(project, code, is_stub):
    assert project.rule("stubs", "", {"index.html": f"<script>{code}</script>"}).ok != is_stub

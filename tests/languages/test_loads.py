"""What a script loads, read from slices of it."""

import pytest
from samples import PAGE, subjects

from artifactcheck.languages.document import Document
from artifactcheck.languages.remote_urls import remote_links_in
from artifactcheck.languages.script_loads import fetches_in_script, links_in_script

API = "https://api.example.net"


def part_of(code):
    return Document.holding("a.js", code.encode()).parts[0]


def remote(code, use="load"):
    links = remote_links_in(Document.holding("a.js", code.replace("API", API).encode()))
    return [link.url.replace(API, "API").rstrip("\ufffd") for link in links if link.use == use]


@pytest.mark.parametrize(
    ("code", "urls"),
    [
        ('jsx("img",{style:{width:40},onError:()=>{},src:"/a.png"})', ["/a.png"]),
        ('jsx("img",{"src":x?"/a.png":"/b.png",data:{src:"/c.png"}})', ["/a.png", "/b.png"]),
        ('jsx("img",{data:{src:"/c.png"}})', []),
        ('import /* c */ ("./a.js")', ["./a.js"]),
        ('import(a.b(c,d)?"./a.js":e?"./b.js":f)', ["./a.js", "./b.js", None]),
        ('import(!0?"./a.js":"./b.js")', ["./a.js"]),
        ('import("é"in x?"./é"+".js":`./b.js`)', ["./é.js", "./b.js"]),
        ('async()=>import(await this.#a()?"./a.js":"./b.js")', ["./a.js", "./b.js"]),
        ('importScripts(f(1,2),"a.js")', [None, "a.js"]),
        ('x?i.src="/a.png":0;i.src=="/b.png"', ["/a.png"]),
        ('const d="/w/";new Worker(d+"a.js");new Worker(`${d}b.js`)', ["/w/a.js", "/w/b.js"]),
        ('class Worker{}new Worker("a");new window.Worker("b.js")', ["b.js"]),
        ('var Worker=class{};new Worker("a")', []),
        ('{class Worker{}}new Worker("a.js")', ["a.js"]),
        ('caches.open(1).then(c=>c.addAll(["/a.css",x,"b.js"]))', ["/a.css", "b.js"]),
        ('const B="/b/",S=["/a.css",B+"c.js"];caches.open(1).then(c=>c.addAll(S))', ["/a.css", "/b/c.js"]),
        ('const S=["a.css"];caches.open(1).then(c=>c.addAll(S.map(f)));c.addAll(["b.css"].map(f))', []),
        ('names.addAll(["a.css"])', []),
        ('l=document.createElement("link"),l.rel="stylesheet",l.href="/a.css"', ["/a.css"]),
    ],
)
def test_the_local_links_of_a_script(code, urls):
    assert [link.url for link in links_in_script(part_of(code))] == urls


def test_the_evidence_of_each_arm_is_its_own_literal():
    part = part_of('import("é"in x?"./a.js":"./b.js")')
    assert [part.text[slice(*link.evidence)] for link in links_in_script(part)] == [b"./a.js", b"./b.js"]


def test_a_fetch_whose_url_is_known_is_listed_apart():
    part = part_of('const d="/data/";fetch("/a.json");fetch(d+"b.json");fetch(d+x)')
    assert [link.url for link in fetches_in_script(part)] == ["/a.json", "/data/b.json"]
    assert not list(links_in_script(part))


@pytest.mark.parametrize(
    "code",
    [
        'const n="API";fetch(`${n}/cart`)',
        'var a=f(1,2),n="API",b;fetch(n+"/cart")',
        'export const n = "API"\nexport function f() {\n  return fetch(n + "/cart", {})\n}',
        'let n="API";fetch("".concat(n,"/cart"))',
        'const n="API/cart";fetch(n)',
        'const n="API/v1/";fetch(new URL("/cart",n))',
        'const n="API",u=new URL("/cart",n);fetch(u.href)',
        'const n="API",u=`${n}/cart`;fetch(new Request(u))',
        'function f(){fetch(n+"/cart")}var n="API"',
        'const n={A:1}.VITE_URL||"API";fetch(n+"/cart")',
        'var n="API";function f(n){n=1}g(n=>n++);{let n;n=2}a.n=1;b[n]=1;fetch(n+"/cart")',
        'const n="API";function f(){g(n=>n,(a,n)=>{});for(let n of a){}if(n){fetch(n+"/cart")}}',
        'const n="API";function f({n:a},b=n){fetch(n+"/cart")}',
        'const n="x";(()=>{const n="API";fetch(n+"/cart")})()',
        'var n;function t(n){n=1}n="API",f=()=>fetch(n+"/cart")',
        'var n;init(()=>{n="API/cart"});fetch(n)',
        'const c={live:!1,map:{zoom:3},api:"API"};if(c.live)f(c.map.zoom);fetch(`${c.api}/cart`)',
        'const c=Object.freeze({retries:2,cart:"API/cart"});fetch(c.cart)',
        'const n="API",c={n};fetch(c.n+"/cart")',
        'var c;init(()=>{c={api:"API"}});fetch(c.api+"/cart")',
    ],
)
def test_a_constant_is_its_value(code):
    assert remote(code) == ["API/cart"]


@pytest.mark.parametrize(
    "code",
    [
        "function f(a,n){USE}",
        "function f({a:[n]=[]}){USE}",
        "function f(n=1,...r){USE}",
        "f((...n)=>USE)",
        "f(n=>USE)",
        "f(async(a,n)=>{USE})",
        "x={m(n){USE}}",
        "try{}catch(n){USE}",
        "function f(){let a=1,n;n=g();USE}",
        "function f(){const{a,n}=g();USE}",
        "function f(){const a=1,[n]=g();USE}",
        "function f(){USE;if(a){var n=g()}}",
        "function f(){USE;function n(){}}",
        "f(n => a &&\n USE)",
        "function f(){const a =\n 1, n = g();USE}",
        "for(const n of a)USE",
        "for(let a=0,n=g();;){USE}",
        "n=g();USE",
        "function f(){n+=a}USE",
        "({a:n}=g());USE",
        "[n]=g();USE",
        "for(n of a);USE",
        "var n=g();USE",
        "function f(n){" + "g(n);" * 3000 + "USE}",
    ],
    ids=lambda code: code[:40],
)
def test_a_name_that_is_hidden_or_assigned_is_no_constant(code):
    assert remote('var n="API";' + code.replace("USE", "fetch(`${n}/cart`)")) == []


@pytest.mark.parametrize(
    "code",
    [
        'const c={api:"API"};c.api=a',
        'const c={api:"API"};c.api||=a',
        'const c={api:"API"};c[a]=b',
        'const c={api:"API"};Object.assign(c,a)',
        'const c={api:"API",load(){this.api=a}};c.load()',
        'const c={api:"API"};export{c}',
        'export const c={api:"API"}',
        'const c={api:"API",...window.settings}',
        'const c={api:"API"}[a]',
        'let c={api:"API"};c=a',
    ],
)
def test_a_property_that_may_change_is_no_constant(code):
    assert remote(code + ';fetch(c.api+"/cart")') == []


@pytest.mark.parametrize(
    ("code", "use"),
    [
        ('const l=document.createElement("link");l.rel="stylesheet";l.href="API"', "load"),
        ('(l=document.createElement("link")).href="API"', "load"),
        ('l=d.createElement(`link`),l.setAttribute("href","API")', "load"),
        ('Object.assign(document.createElement("link"),{rel:"preload",href:"API"})', "load"),
        ('l=document.createElement("link");l.href="API";l.rel="canonical"', "string"),
        ('l=document.createElement("link");l=document.createElement("a");l.href="API"', "string"),
        ('l=document.createElement("link");location.href="API"', "string"),
        ('jsx("a",{style:{top:0},onClick:()=>{},href:"API"})', "mention"),
        ('jsx(e.a,{href:"API"})', "mention"),
        ('jsx("code",{children:"API"})', "mention"),
        ('jsxs(P,{children:[jsx("b",{}),"Open API now"]})', "mention"),
        ('R.createElement("code",null,"API")', "mention"),
        ('jsx("script",{children:"API"})', "string"),
        ('jsx("p",{children:f("API")})', "string"),
        ('x={children:"API"}', "string"),
        ('fetch(proxy+"API")', "string"),
        ('s.src="API".replace(a,b)', "load"),
    ],
)
def test_the_use_of_a_url_in_code(code, use):
    assert remote(code, use) == ["API"]


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("const n=void 0;fetch(`${n}/cart/${a}`)", ["undefined/cart/"]),
        ('var a=1,n=undefined;fetch("".concat(n,"/cart"))', ["undefined/cart"]),
        ('(()=>{let n;fetch(n+"/cart")})()', ["undefined/cart"]),
        ('const n={}.VITE_API;fetch(new URL("/cart",n))', ["undefined/cart"]),
        ('var e={};const n=e.VITE_API;fetch(n+"/cart")', ["undefined/cart"]),
        ("const n=void 0;fetch(n)", ["undefined"]),
        ('fetch(void 0+"/cart")', ["undefined/cart"]),
        ('const c={api:void 0,id:1};if(c.id)fetch(c.api+"/cart")', ["undefined/cart"]),
        ('const c={api:void 0};if(c.api)fetch(c.api+"/cart")', []),
        ('const c={};fetch(c.api+"/cart")', []),
        ('const n=void 0;if(n)fetch(n+"/cart")', []),
        ('const n=a?"/api":void 0;fetch(n+"/cart")', []),
        ('var n;fetch(n+"/cart")', []),
        ('(()=>{let n;set=a=>n=a;fetch(n+"/cart")})()', []),
        ("const n=void 0;i.src=n", []),
    ],
)
def test_an_unset_constant_is_a_placeholder(project, code, found):
    assert subjects(project.rule("placeholders", files={"index.html": f"{PAGE}<script>{code}</script>"})) == found


@pytest.mark.parametrize(
    "shape",
    ['fetch("a"+', 'a.src="a"+', "a.src=", "n=>fetch(n+`/`),", "{let n=`/a`;fetch(n);", "var n=n+`/a`;fetch(n);"],
)
def test_a_load_after_a_long_or_deep_shape_is_found(shape):
    assert [link.url for link in links_in_script(part_of(shape * 3000 + ';import("./a.js")'))] == ["./a.js"]


def test_constants_that_double_each_other_end():
    doubled = "".join(f',n{step + 1}=n{step}+n{step}+""' for step in range(60))
    assert [link.url for link in links_in_script(part_of(f'const n0="/a"{doubled};import(n60+"/")'))] == [None]

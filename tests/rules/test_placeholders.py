import pytest
from samples import subjects

ENVIRONMENT = '{NODE_ENV:"production",PUBLIC_URL:""}'


@pytest.mark.parametrize(
    ("name", "content", "subject"),
    [
        ("p.html", "<title>%VITE_TITLE%</title>", "%VITE_TITLE%"),
        ("p.html", "<code>npm i</code><p>Version %REACT_APP_VERSION%", "%REACT_APP_VERSION%"),
        ("p.html", "<LINK REL=icon HREF=%25PUBLIC_URL%25/a.ico>", "%PUBLIC_URL%"),
        ("p.html", '<script>start({key:"%VITE_KEY%"})</script>', "%VITE_KEY%"),
        ("p.html", "<div>%sveltekit.body%</div>", "%sveltekit.body%"),
        ("p.html", '<img src="%PUBLIC_URL%/a.png"><code>%PUBLIC_URL%</code>', "%PUBLIC_URL%"),
        ("p.html", '<code>%PUBLIC_URL%</code><meta name="a" content="%VITE_A%">', "%VITE_A%"),
        ("p.html", '<meta property="og:url" content="http://sveltekit-prerender/a">', "sveltekit-prerender"),
        ("p.html", '<a href="undefined/about">', "undefined/about"),
        ("p.html", '<meta property="og:image" content="undefined/a.png">', "undefined/a.png"),
        ("p.html", '<script type="application/ld+json">{"url":"undefined\\/a"}</script>', "undefined/a"),
        ("a.js", 'jsx("img",{src:"%PUBLIC_URL%/a.png"})', "%PUBLIC_URL%"),
        ("a.js", 'api.get("undefined/v1/cart?a=1")', "undefined/v1/cart?a=1"),
        ("a.js", "a=`undefined/users/${id}`", "undefined/users/"),
        ("a.js", 'a="undefined/".concat(id)', "undefined/"),
        ("a.js", "a=`https://undefined/c`", "https://undefined/c"),
        ("a.js", "fetch(`${void 0}/cart`)", "undefined/cart"),
        ("a.js", 'fetch((void 0) + "/cart")', "undefined/cart"),
        ("a.js", 'fetch("".concat(void 0,"/cart"))', "undefined/cart"),
        ("a.js", 'fetch({}.VITE_API+"/cart")', "VITE_API"),
        ("a.js", "fetch(`${{}.VITE_API}/cart`)", "VITE_API"),
        ("a.js", f'fetch("".concat({ENVIRONMENT}.REACT_APP_API,"/cart"))', "REACT_APP_API"),
        ("a.css", "a{background:url(undefined/a.png)}", "undefined/a.png"),
        ("a.css", 'a{background:url("%PUBLIC_URL%/a.png")}', "%PUBLIC_URL%"),
        ("manifest.json", '{"start_url": "%PUBLIC_URL%/"}', "%PUBLIC_URL%"),
        ("sitemap.xml", "<url><loc>undefined/a</loc></url>", "undefined/a"),
        ("robots.txt", "\ufeffSitemap: undefined/sitemap.xml\r\n", "undefined/sitemap.xml"),
    ],
)
def test_a_variable_that_had_no_value(project, name, content, subject):
    assert subjects(project.rule("placeholders", "", {name: content})) == [subject]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.html", "<!-- %VITE_A% --><script>/* %VITE_B% */</script><style>/* %VITE_C% */</style>"),
        ("p.html", "<PRE><code>a</code> %VITE_A%</PRE><textarea>%VITE_B%</textarea><kbd>http://sveltekit-prerender"),
        ("p.html", '<pre>&lt;img src="%PUBLIC_URL%/a.png"&gt; &lt;a href="undefined/a"&gt;</pre>'),
        ("p.html", '<title>On %VITE_A%</title><code><i>%</i>VITE_A<i>%</i></code><script>f("%VITE_A%")</script>'),
        ("p.html", '<base href="{{ base }}"><a href="%BASE_URL%/<%= a %>/__VITE_API__/${B}/%API_URL%">100%VITE_A'),
        ("p.html", '<p>undefined/null, or "undefined/a"<a href="/js/undefined/">'),
        ("a.js", 'f("value is undefined/null","undefined/null","undefined/blank values are dropped")'),
        ("a.js", 'a.startsWith("undefined/")||a==="undefined/a"||/undefined/.test(a)//"undefined/a"'),
        ("a.js", 'jsx("code",{children:"%PUBLIC_URL%/a.ico"});a=`<img src="%PUBLIC_URL%/a.png">`'),
        ("a.js", 'a=\'fetch("undefined/a") or void 0+"/a"\''),
        ("a.js", 'a={}.VITE_API?{}.VITE_API+"/cart":"/cart"'),
        ("a.js", 'a={BASE_URL:"/",VITE_API:"/api"}.VITE_API+"/cart"'),
        ("a.js", f'join({ENVIRONMENT}.REACT_APP_API,"/cart")'),
        ("feed.xml", "<description>Write %PUBLIC_URL% or get undefined/a</description>"),
    ],
)
def test_what_only_looks_unfilled(project, name, content):
    report = project.rule("placeholders", "", {name: content})
    assert (subjects(report), report.unchecked) == ([], ())


def test_a_page_that_tests_for_the_lack_gets_a_note(project):
    report = project.rule("placeholders", "", {"p.html": '<script>a="%VITE_ID%";a.startsWith("%")||f(a)</script>'})
    assert (subjects(report), [place.noun for place in report.unchecked]) == ([], ["unfilled variable"])


def test_a_folder_may_be_named_undefined(project):
    files = {"js/index.html": '<a href="undefined/index.html">', "js/undefined/index.html": "<p>"}
    assert subjects(project.rule("placeholders", "", files)) == []


def test_the_remedy_names_the_variable(project):
    (finding,) = project.rule("placeholders", "", {"p.html": "\n<title>%VITE_TITLE%</title>"}).findings
    assert (finding.line, finding.column, finding.help.split()[:2]) == (2, 8, ["set", "VITE_TITLE"])


@pytest.mark.parametrize(
    "base",
    [
        "/undefined/",
        "/shop/null/",
        "null/",
        "https://static.example.com/undefined/",
        "/Program Files/Git/shop/",
        "C:/Program%20Files/Git/",
        "/Users/a/AppData/Local/Programs/Git/shop/",
    ],
)
def test_a_base_that_no_one_meant_is_told_once_for_a_file(project, base):
    files = {
        "index.html": f'<script src="{base}a.js?v=1"></script><img src="{base}img/a.png">',
        "b.html": f'<base href="{base}">',
        "a.css": f'a{{background:url("{base}img/a.png")}}',
        "a.js": "",
        "img/a.png": "",
    }
    assert subjects(project.rule("placeholders", files=files)) == [base.replace("%20", " ")] * 3


def test_a_path_that_only_looks_like_such_a_base_passes(project):
    page = '<img src="/null/a.png"><img src="https://example.com/undefined/b.png"><a href="/js/undefined/">a</a>'
    assert project.rule("placeholders", files={"index.html": page, "a.png": ""}, base="/null/").ok
    assert project.rule("placeholders", files={"index.html": page, "null/a.png": ""}).ok

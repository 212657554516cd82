import pytest
from samples import PAGE, subjects

LINKS_MANIFEST = {"index.html": PAGE + "<link rel=manifest href=/pwa/app.json>"}


def check(project, files, options="", **more):
    return project.rule("references", options, files, **more)


@pytest.mark.parametrize(
    "files",
    [
        {"p.html": '<img src="x/gone.js?v=1#a">'},
        {"x/p.html": '<img srcset="data:image/gif;base64,AA 1x, gone.js 2x">'},
        {"p.html": '<base href="/x/"><script src="gone.js"></script>'},
        {"p.html": '<script type=importmap>{"imports":{"a":"/x/gone.js","b/":"/b/"}}</script>'},
        {"p.html": "<p style=\"background:url('/x/gone.js')\">"},
        {"c/a.css": '@import "../x/gone.js";'},
        {"c/a.css": "a{background:url(/x/g%6Fne.js)}"},
        {"x/a.js": 'import{a}from"./gone.js"'},
        {"x/a.js": "import(`./gone.js`)"},
        {"x/a.js": 'import(/* webpackIgnore: true */"/x/gone.js")'},
        {"x/a.js": 'importScripts("./a.js","./gone.js")'},
        {"x/a.js": 'new Worker("/x/gone.js",{type:"module"})'},
        {"x/a.js": 'new Worker(new URL("gone.js",import.meta.url))'},
        {"x/a.js": 'u=""+new URL("./gone.js",""+import.meta.url).href'},
        {"x/a.js": 'navigator.serviceWorker.register("/x/gone.js")'},
        {"x/a.js": 'const __vite__mapDeps=(i,m=__vite__mapDeps,d=(m.f||(m.f=["x/a.js","x/gone.js"])))=>i'},
        {"x/a.js": 'const __vite__fileDeps=["./a.js","./gone.js"]'},
        {"x/a.js": '__vite__mapDeps.viteFileDeps = ["x/gone.js"]'},
        {"p.html": '<iframe src="/x/gone.js"></iframe>'},
        LINKS_MANIFEST | {"pwa/app.json": '{"icons":[{"src":"../x/gone.js"}]}'},
    ],
)
def test_a_missing_asset_is_found(project, files):
    assert subjects(check(project, files)) == ["x/gone.js"]


@pytest.mark.parametrize(
    "files",
    [
        {"p.html": '<img src="é b.png"><img src="%C3%A9%20b.png">', "é b.png": "x"},
        {"p.html": '<a href="/route"></a><form action="/post"></form><img src=""><svg><use href="#i"/></svg>'},
        {"p.html": '<img src="https://example.net/a.png"><img src="blob:x"><iframe src="about:blank"></iframe>'},
        {"p.html": '<link rel=canonical href="/elsewhere"><link rel=preload as=fetch href="/api/user">'},
        {"p.html": '<base href="https://example.net/"><img src="a.png">'},
        {"p.html": '<iframe src="/docs"></iframe>', "docs/index.html": PAGE},
        {"a.css": "a{fill:url(#g);behavior:url(#default#VML)}/* url(gone.png) */"},
        {"a.js": 'fetch("/api");import("node:fs");import("react");new URL("/api",location.href)'},
        {"a.js": "log(\"import('./gone.js')\");x.import('./gone.js');css='a{background:url(gone.png)}'"},
        {"a.js": 'new URL(".",import.meta.url);new URL("../",import.meta.url)'},
        {"assets/a.js": 'new Worker("w.js")', "w.js": "1"},
        {"manifest.json": '{"icons":[{"src":"gone.png"}]}'},
        {"sub/x/a.js": 'const __vite__fileDeps=["x/a.js","https://example.net/b.js"]'},
        {"a.js": '/* __vite__fileDeps=["gone.js"] */'},
        {"x/a.js": 'a="/y/logo.png";b=cdn+"/x/a-DMtK970j.png";c="/up/x/a-DMtK970j.png";/* "/x/a-DMtK970j.png" */'},
        {"a.js": 'a="/a-DMtK970j.png"'},
        {"p.html": '<script src="/_vercel/insights/script.js"></script><img src="/cdn-cgi/image/w=8/a.png">'},
    ],
)
def test_what_is_no_missing_asset(project, files):
    assert subjects(check(project, files)) == []


def test_urls_built_at_run_time_are_counted(project):
    files = {"a.js": 'import("./"+n);import(`./${n}.js`)', "p.html": '<script src="{{ static }}/a.js"></script>'}
    report = check(project, files)
    assert report.ok
    assert "R: could not check 3 URLs built at run time" in report.notes


def test_an_imported_image_that_is_gone_is_found(project):
    files = {"x/a.js": 'a=`/app/x/logo-DMtK970j.png`,b="/app/x/icon-B7zJZG6m.png"', "x/icon-B7zJZG6m.png": "x"}
    assert subjects(check(project, files, base="/app/")) == ["x/logo-[hash].png"]


@pytest.mark.parametrize("url", ["file:///Users/me/a.png", "C:\\Users\\me\\a.png"])
def test_a_path_on_the_authors_disk_is_missing(project, url):
    [subject] = subjects(check(project, {"p.html": f'<img src="{url}">'}))
    assert subject.endswith("/Users/me/a.png")


def test_routes_other_hosts_and_a_broken_manifest_are_counted(project):
    page = '<iframe src="/embed"></iframe><link rel=prefetch href="/home"><script src="//example.net/a.js"></script>'
    files = LINKS_MANIFEST | {"p.html": page, "pwa/app.json": '{"icons":[],}'}
    report = check(project, files)
    assert report.ok
    assert {note.removeprefix("R: could not check ") for note in report.notes[1:]} == {
        "2 URLs of a route, which a server may answer",
        "1 URL on another host",
        "1 web manifest that is not JSON",
    }
    assert subjects(check(project, files, "links = true")) == ["embed", "home"]


def test_another_letter_case_is_named(project):
    [finding] = check(project, {"p.html": "<img src=Img/Logo.png>", "img/logo.PNG": "x"}).findings
    assert "img/logo.PNG in another letter case" in finding.message


BASED = {
    "index.html": PAGE + '<script src="/app/a.js"></script><link rel=icon href="/app/i.svg">',
    "a.js": "1",
    "i.svg": "1",
}


def test_the_base_path_is_inferred_and_the_report_says_so(project):
    report = check(project, BASED)
    assert (report.ok, report.base) == (True, "/app/")
    assert "the base path /app/ was inferred from index.html; set build.base to pin it" in report.notes


def test_a_url_that_lacks_the_base_path_is_broken(project):
    [finding] = check(project, BASED | {"a.css": "a{background:url(/i.svg)}"}).findings
    assert finding.message == "/i.svg lies outside the base path /app/"


@pytest.mark.parametrize(("base", "ok"), [("app", True), ("/app", True), ("/", False), ("/other/", False)])
def test_a_given_base_is_not_second_guessed(project, base, ok):
    assert check(project, BASED, base=base).ok == ok


def test_links_may_name_a_page_in_any_usual_way(project):
    links = "".join(f'<a href="{url}">' for url in ("/", "/a", "b/", "/b?x#y", "#top", "mailto:a@b.c", "/gone/"))
    assert subjects(check(project, {"p.html": links, "a.html": PAGE, "b/index.html": PAGE}, "links = true")) == [
        "gone/"
    ]


def test_one_relative_link_is_judged_on_each_page(project):
    link = '<a href="next.html">'
    files = {"a/p.html": link, "a/next.html": PAGE, "b/p.html": link, "c/p.html": f'<base href="//a.test/">{link}'}
    assert subjects(check(project, files, "links = true")) == ["b/next.html"]


def test_an_ignored_file_still_answers_its_url(project):
    policy = '[build]\nignore = ["vendor/"]\n[rules.R]\nkind = "references"'
    report = project.check({"a.js": 'import"./vendor/v.js"', "vendor/v.js": 'import"./gone.js"'}, policy)
    assert report.ok
    assert "`build.ignore` left out 1 file" in report.notes


def test_a_runtime_that_loads_chunks_by_id_is_counted_as_unchecked(project):
    loader = 'r.l=u=>{(s=document.createElement("script")).src=u};// document.createElement("script")'
    assert "R: could not check 1 URL built at run time" in project.rule("references", files={"a.js": loader}).notes

"""The kind `upgrade`. Each static case runs against the previous build, and against its receipt."""

import gzip

import pytest
from samples import PAGE

import artifactcheck

ENTRY, OLD_CHUNK, NEW_CHUNK = "assets/index-C3IQ0GJt.js", "assets/cart-D7_jwk7T.js", "assets/cart-Bq2x_ZkP.js"
CACHE_FIRST = 'addEventListener("fetch",e=>e.respondWith(caches.match(e.request).then(r=>r||fetch(e.request))));'
RENEWS = (
    'addEventListener("activate",e=>e.waitUntil(caches.keys().then(k=>Promise.all(k.map(n=>n==V||caches.delete(n))))));'
)


def app(chunk, code="", **more):
    entry = chunk.replace("cart", "index")
    page = f'{PAGE}<script type="module" src="/{entry}"></script>'
    return {"index.html": page, entry: f'{code};onclick=()=>import("/{chunk}")', chunk: "export default 1"} | more


def offline(text, head='const V="1";'):
    worker = head + 'addEventListener("install",e=>e.waitUntil(caches.open(V).then(c=>c.addAll(["/","/app.js"]))));'
    script = f'document.body.append("{text}");navigator.serviceWorker.register("/sw.js")'
    page = f"{PAGE}<body><script src=/app.js></script>"
    return {"index.html": page, "app.js": script, "sw.js": worker + RENEWS + CACHE_FIRST}


@pytest.fixture(params=["old", "old.json"])
def upgrade(project, request):
    def findings(old, new, keys=""):
        project.build(old, folder="old")
        project.run("old", "--output", "receipt=old.json")
        return project.rule("upgrade", keys, new, previous=request.param).findings

    return findings


def told(findings):
    return [(finding.severity, finding.subject) for finding in findings]


@pytest.mark.parametrize(
    ("path", "beside", "severity"),
    [
        ("assets/logo-C3IQ0GJt.png", {}, "error"),
        ("main.8f3c2a1b.js", {"index.html": "<script src=main.8f3c2a1b.js></script>", "robots.txt": ""}, "error"),
        ("files/terms-8f3c2a1b.pdf", {"files/a.pdf": "", "files/b.pdf": ""}, "warning"),
        ("js/lib-8f3c2a1b.js", {"index.html": "<script src=js/lib-8f3c2a1b.js></script>", "js/a.js": ""}, "warning"),
        ("posts/8f3c2a1b.html", {}, None),
        ("posts/8f3c2a1b.txt", {"posts/8f3c2a1b.html": PAGE}, None),
        ("cart/__next.cart.__PAGE__.txt", {}, None),
        ("users/8f3c2a1b/avatar.png", {}, None),
        (f"{ENTRY}.map", {ENTRY: "a()"}, None),
        (f"{ENTRY}.gz", {ENTRY: "a()"}, None),
        ("config.js", {}, None),
    ],
)
def test_a_name_with_other_bytes(upgrade, path, beside, severity):
    found = upgrade(beside | {path: "1"}, beside | {path: "2"})
    assert [(each.severity, each.path) for each in found] == [(severity, path)] * bool(severity)


def test_a_maps_comment_and_a_gzip_header_are_no_change(upgrade):
    def build(name, comment):
        packed = {"assets/b-D7_jwk7T.js.gz": gzip.compress(b"b()", mtime=len(name))}
        return {ENTRY: f"a()\n//# sourceMappingURL={name}.map\n", "assets/a-Bq2x_ZkP.css": "a{}" + comment} | packed

    assert upgrade(build("a", "/*# sourceMappingURL=a.map */"), build("bb", "")) == ()


def test_open_tabs_lose_what_they_have_not_loaded(upgrade):
    shared, image = "assets/money-8f3c2a1b.js", "assets/logo-8f3c2a1b.png"
    chunk = f'import"./index-D7_jwk7T.js";import"/{shared}";new URL("/{image}",import.meta.url)'
    [finding] = upgrade(app(OLD_CHUNK) | {OLD_CHUNK: chunk, shared: "a()", image: "x"}, app(NEW_CHUNK))
    assert finding.severity == "warning" and finding.message.endswith(f"(2 lazy files): {OLD_CHUNK}, {shared}")


def test_a_chunk_that_one_page_loads_at_start_is_lazy_for_another(upgrade):
    old, new = (
        app(each) | {"cart.html": f"<script type=module src=/{each}></script>"} for each in (OLD_CHUNK, NEW_CHUNK)
    )
    assert told(upgrade(old, new)) == [("warning", "open tabs")]


@pytest.mark.parametrize(("level", "expected"), [("error", [("error", "open tabs")]), ("off", [])])
def test_open_tabs_can_matter_more_or_less(upgrade, level, expected):
    assert told(upgrade(app(OLD_CHUNK), app(NEW_CHUNK), f'open-tabs = "{level}"')) == expected


@pytest.mark.parametrize(
    ("code", "reloads"),
    [
        ("window.addEventListener(`vite:preloadError`,()=>location.reload())", True),
        ('addEventListener("vite:preloadError",e=>{e.preventDefault(),recover(e)})', True),
        ('addEventListener("vite:preloadError",()=>{location.href="/"})', True),
        ('addEventListener("vite:preloadError",recover)', True),
        ('addEventListener("vite:preloadError",()=>{});addEventListener("vite:preloadError",f)', True),
        ('addEventListener("vite:preloadError",()=>{});location.reload()', False),
        ('useEventListener(window,"vite:preloadError",function(e){e.preventDefault();console.warn(e)},!0)', False),
        ("self.webpackChunk_N_E=[]", True),
        ('sessionStorage.getItem("nuxt:reload")', True),
        ("globalThis.__sveltekit_1x2y3z", True),
        ('dispatchEvent(new Event("vite:preloadError"))', False),
        ('/* addEventListener("vite:preloadError",f) */', False),
    ],
)
def test_only_old_code_that_reloads_saves_a_tab(upgrade, code, reloads):
    assert bool(upgrade(app(OLD_CHUNK, code), app(NEW_CHUNK, code))) != reloads


def test_sveltekit_does_not_reload_for_the_same_version(upgrade):
    fixed = {"_app/version.json": '{"version":"1"}', "_app/immutable/a.css": ""}
    [finding] = upgrade(app(OLD_CHUNK, "__sveltekit_a") | fixed, app(NEW_CHUNK) | fixed)
    assert "kit.version.name" in finding.help


def test_a_public_url_needs_a_file_or_a_redirect(upgrade):
    old = dict.fromkeys(["gone.html", "moved/index.html", "about.html"], PAGE) | {"embed.js": "", "v1.js": ""}
    new = {
        "about/index.html": PAGE,
        "v2.js": "",
        "_redirects": "/moved /about 301\n/v1.js /v2.js 301\n/* /index.html 200",
    }
    assert sorted(told(upgrade(old | {"a-DataGrid.js": ""}, new))) == [
        ("warning", "embed.js"),
        ("warning", "gone.html"),
    ]


def test_a_worker_must_change_with_what_it_precaches(upgrade):
    [finding] = upgrade(offline("one"), offline("two"))
    assert (finding.severity, finding.path) == ("warning", "sw.js") and finding.message.endswith("copy of app.js")


def imported_version(text, version):
    return offline(text, 'importScripts("/version.js");') | {"version.js": f'const V="{version}"'}


def test_a_changed_import_renews_a_worker(upgrade):
    assert upgrade(imported_version("one", 1), imported_version("two", 2)) == ()


def test_an_ignored_file_is_not_gone(project):
    policy = 'build.ignore = ["embed.js"]\n[rules.R]\nkind = "files"\nrequire = ["index.html"]'
    project.build({"embed.js": ""}, policy)
    project.run("dist", "--output", "receipt=last.json")
    assert artifactcheck.check("dist", previous="last.json").findings == ()


def test_without_a_previous_release_a_pass_is_partial(project):
    report = project.check(policy='extends = ["recommended"]\n[rules.R]\nkind = "upgrade"')
    assert report.partial_reasons == ("without --previous, R could not run",)
    assert (report.rules[-1].status, report.rules[-1].summary) == ("skip", "needs --previous")


@pytest.mark.needs("chromium")
@pytest.mark.parametrize(("version", "errors"), [(1, ["returning visitors"]), (2, [])])
def test_a_returning_visitor_gets_the_new_release_only_from_a_new_worker(project, version, errors):
    project.build(imported_version("one", 1), folder="old")
    report = project.rule("upgrade", "", imported_version("two", version), previous="old", browser=True)
    assert [each.subject for each in report.findings if each.severity == "error"] == errors


@pytest.mark.needs("chromium")
def test_a_visitor_who_returns_during_chromiums_own_update_check_gets_the_new_worker(project, monkeypatch):
    monkeypatch.setattr("artifactcheck.browser.returning_visitor._AWAY", 1.5)
    project.build(imported_version("one", 1), folder="old")
    assert project.rule("upgrade", "", imported_version("two", 2), previous="old", browser=True).ok

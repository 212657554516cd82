"""When a page is ready or blank, and how one that misbehaves ends. One browser opens them all."""

import pytest
from visiting import page, site_of, visit_pages

from artifactcheck.browser import crawl, launch, tab
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import ConsoleLine, PageSettings

pytestmark = pytest.mark.needs("chromium")

WEBGL = """const gl = document.querySelector("canvas").getContext("webgl2");
gl.clearColor(0, 0, 1, 1); gl.clear(gl.COLOR_BUFFER_BIT)"""
CANVAS = '<canvas style="position:fixed;inset:0;width:100vw;height:100vh"></canvas>'
BACKDROP = f'<div style="position:fixed;inset:0;background:#123"></div>{CANVAS}<noscript>On</noscript><p hidden>a</p>'
LATE = """setInterval(() => fetch(`/poll?${Math.random()}`), 100);
setTimeout(() => (document.body.innerHTML = '<svg><circle r="9"/></svg>'), 1200)"""
SIGNALS = """setTimeout(() => {
  console.log("APP-LIVE", 1);
  setTimeout(() => (document.body.id = localStorage.last = "done"), 300);
}, 1000)"""
STORES = page("localStorage.setItem(location.pathname, 1)")
PAGES = {
    "canvas": page(WEBGL, CANVAS),
    "backdrop": page("", BACKDROP),
    "late": page(LATE, ""),
    "signals": page(SIGNALS),
    "a": STORES,
    "b": STORES,
    "reloading": page("location.reload()"),
    "left": page("location.href = 'https://login.example.invalid/'"),
    "crashed": page("for (const all = []; ; ) all.push(Array(1e5).fill(0.5))"),
}
SLOW_PAGES = {
    "no-signal": page("console.log('BOOT')"),
    "never-quiet": page("let n = 0; setInterval(() => fetch(`/tile/${n++}`), 20)"),
    "unresponsive": page("for (;;);"),
}


def site_with(folder, pages):
    return site_of(folder, {f"{name}.html": text for name, text in pages.items()})


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    signals = PageSettings("/signals", "APP-LIVE", "#done", timeout=60)
    pages = [signals if name == "signals" else f"/{name}" for name in (*PAGES, "gone.html")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launch, "_FLAGS", (*launch._FLAGS, "--js-flags=--max-old-space-size=32"))
        patch.setattr(tab, "PATIENT_ROUNDS", 20)
        return {each.page[1:]: each for each in visit_pages(site_with(tmp_path_factory.mktemp("ready"), PAGES), *pages)}


def test_a_drawn_canvas_shows_something(seen):
    assert (seen["canvas"].stall, seen["canvas"].thrown, seen["canvas"].shows_something) == (None, (), True)


def test_a_backdrop_an_undrawn_canvas_and_hidden_text_are_blank(seen):
    assert (seen["backdrop"].stall, seen["backdrop"].shows_something) == (None, False)


def test_a_late_picture_is_waited_for_and_polling_is_quiet(seen):
    assert (seen["late"].stall, seen["late"].shows_something) == (None, True)


def test_both_signals_are_waited_for(seen):
    assert (seen["signals"].stall, seen["signals"].storage) == (None, (("localStorage", "last"),))


def test_each_page_has_a_new_profile_and_its_own_requests(seen):
    for name in "ab":
        assert seen[name].storage == (("localStorage", f"/{name}"),)
        assert [request.url for request in seen[name].requests] == [f"/{name}"]


@pytest.mark.parametrize("reason", ["reloading", "left", "crashed"])
def test_a_page_that_cannot_get_ready_ends(seen, reason):
    assert seen[reason].stall.reason == reason


def test_a_crashed_tab_is_not_looked_at(seen):
    assert (seen["crashed"].shows_something, seen["crashed"].storage) == (None, None)


def test_a_page_that_does_not_ship_is_not_opened(seen):
    assert seen["gone.html"].stall[:2] == ("unopened", "could not be opened: /gone.html is not in the build")


def test_a_timeout_says_what_was_pending(tmp_path, monkeypatch):
    monkeypatch.setattr(crawl, "_MOST_FAILED_RETRIES", 0)
    pages = [PageSettings(f"/{name}", "LIVE" * (name == "no-signal"), timeout=4) for name in SLOW_PAGES]
    silent, busy, hung = visit_pages(site_with(tmp_path, SLOW_PAGES), *pages)
    assert silent.stall[:2] == ("no-signal", "did not print `LIVE` within 4 s")
    assert silent.console == (ConsoleLine("log", "BOOT"),)
    assert (busy.stall.reason, busy.stall.pending[0][:6]) == ("never-quiet", "/tile/")
    assert hung.stall.reason == "unresponsive"


def test_a_bad_selector_is_refused(tmp_path):
    with pytest.raises(ArtifactCheckError, match="`#map >` is not a CSS selector"):
        visit_pages(site_of(tmp_path, {}), "/", PageSettings("/a", expect="#map >"))

"""When a page is ready or blank, and how one that misbehaves ends."""

import pytest
from visiting import HEAD, page, site_of, visit_one

from artifactcheck.browser import tab, visit
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import BrowserSettings, ConsoleLine

pytestmark = pytest.mark.needs("chromium")

WEBGL = """const gl = document.querySelector("canvas").getContext("webgl2");
gl.clearColor(0, 0, 1, 1); gl.clear(gl.COLOR_BUFFER_BIT)"""
CANVAS = '<canvas style="position:fixed;inset:0;width:100vw;height:100vh"></canvas>'


def test_a_drawn_canvas_shows_something(tmp_path):
    seen = visit_one(tmp_path, {"index.html": page(WEBGL, CANVAS)})
    assert (seen.stall, seen.thrown, seen.shows_something) == (None, (), True)


def test_a_backdrop_an_undrawn_canvas_and_hidden_text_are_blank(tmp_path, monkeypatch):
    monkeypatch.setattr(tab, "PATIENT_ROUNDS", 0)
    body = f'<div style="position:fixed;inset:0;background:#123"></div>{CANVAS}<noscript>On</noscript><p hidden>a</p>'
    seen = visit_one(tmp_path, {"index.html": page("", body)})
    assert (seen.stall, seen.shows_something) == (None, False)


def test_a_late_picture_is_waited_for_and_polling_is_quiet(tmp_path):
    script = """setInterval(() => fetch(`/poll?${Math.random()}`), 100);
    setTimeout(() => (document.body.innerHTML = '<svg><circle r="9"/></svg>'), 1200)"""
    seen = visit_one(tmp_path, {"index.html": page(script, "")})
    assert (seen.stall, seen.shows_something) == (None, True)


def test_both_signals_are_waited_for(tmp_path):
    script = """setTimeout(() => {
      console.log("APP-LIVE", 1);
      setTimeout(() => (document.body.id = localStorage.last = "done"), 300);
    }, 1000)"""
    seen = visit_one(tmp_path, {"index.html": page(script)}, ready_console="APP-LIVE", ready_selector="#done")
    assert (seen.stall, seen.storage) == (None, (("localStorage", "last"),))


def test_a_signal_that_never_comes_leaves_the_console_lines(tmp_path):
    seen = visit_one(tmp_path, {"index.html": page("console.log('BOOT')")}, ready_console="LIVE", timeout=2)
    assert seen.stall == ("no-signal", "did not print `LIVE` within 2 s")
    assert seen.console == (ConsoleLine("log", "BOOT"),)


def test_each_page_has_a_new_profile(tmp_path):
    files = {"index.html": page("localStorage.setItem(location.pathname, 1)")}
    visits = visit(site_of(tmp_path, files), BrowserSettings(pages=("/a", "/b")))
    assert [(each.page, each.storage) for each in visits] == [(at, (("localStorage", at),)) for at in ("/a", "/b")]


@pytest.mark.parametrize(
    ("script", "timeout", "reason"),
    [
        ("for (let n = 0; ; n++) console.log(n)", 1, "unresponsive"),
        ("let n = 0; setInterval(() => fetch(`/tile/${n++}`), 20)", 2, "never-quiet"),
        ("location.reload()", 60, "reloading"),
        ("location.href = 'https://login.example.invalid/'", 60, "left"),
    ],
)
def test_a_page_that_never_gets_ready_ends(tmp_path, script, timeout, reason):
    assert visit_one(tmp_path, {"index.html": page(script)}, timeout=timeout).stall.reason == reason


def test_a_crashed_tab_ends(tmp_path, monkeypatch):
    from artifactcheck.browser import launch as launching

    monkeypatch.setattr(launching, "_FLAGS", (*launching._FLAGS, "--js-flags=--max-old-space-size=32"))
    seen = visit_one(tmp_path, {"index.html": page("for (const all = []; ; ) all.push(Array(1e5).fill(0.5))")})
    assert (seen.stall.reason, seen.shows_something, seen.storage) == ("crashed", None, None)


def test_a_page_that_does_not_ship_is_not_opened(tmp_path):
    seen = visit_one(tmp_path, {"index.html": HEAD}, pages=("/gone.html",))
    assert seen.stall == ("unopened", "could not be opened: /gone.html is not in the build")


def test_a_bad_selector_is_refused(tmp_path):
    with pytest.raises(ArtifactCheckError, match="`#map >` is not a CSS selector"):
        visit_one(tmp_path, {}, ready_selector="#map >")

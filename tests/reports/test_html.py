import shutil
from itertools import combinations

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright
from sample_reports import (
    CDN,
    HOSTILE,
    MARKUP,
    MISSING_BUILD,
    dirty_report,
    flood,
    report_of,
    report_saying,
    snapshot,
    what_acts_in_a_log,
)

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.snapshot import HostUse
from artifactcheck.reports import html

SIZES = {"app.js": 500_000, "lib/map.js": 250_000, "font.woff2": 150_000, "app.css": 60_000, "LICENSE": 40_000}
HOSTS = [
    HostUse("unpkg.com", "load", True, 2, "app.js", 812, 40, "maps"),
    HostUse("example.org", "mention", False, 1, "index.html", 9, 2, None),
]
REPORT = dirty_report(snapshot=snapshot(SIZES, HOSTS))
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def parsed(output):
    return BeautifulSoup(output, "html5lib")


def texts(page, selector):
    return [element.get_text().strip() for element in page.select(selector)]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page from a file. Any other request is blocked and fails the test, as does a complaint in the console."""
    file = tmp_path / "report.html"
    page = browser.new_page()
    requests, complaints = [], []
    page.route("**/*", lambda route: route.continue_() if route.request.url == file.as_uri() else route.abort())
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def opened(output):
        file.write_text(output, "utf-8")
        page.goto(file.as_uri())
        return page

    yield opened
    page.close()
    assert (requests, complaints) == ([file.as_uri()], [])


def test_the_page_has_all_that_a_release_checklist_needs():
    page = parsed(html.render(REPORT))
    assert texts(page, "h1") == ["FAILED"]
    assert texts(page, ".digest") == [REPORT.snapshot.digest]
    assert texts(page, ".rules .badge") == ["fail", "fail", "warn", "pass"]
    assert texts(page, "article pre") == ["".join(CDN.excerpt)]
    assert texts(page, "article mark") == ["unpkg.com"]
    assert texts(page.article, "dd code")[:3] == ["assets/index-C3IQ0GJt.js:812:40", "index.html:3:7", "src/main.js:13"]
    assert texts(page, ".waived td") == ["BA1", "cdn.jsdelivr.net/monaco", "an unused default", "until 2031-06-30"]
    assert texts(page, ".notes li") == ["freshness was not checked"]
    assert texts(page, ".outside-hosts b") == ["unpkg.com", "example.org"]
    assert texts(page, ".legend b") == [".js", ".woff2", ".css", "other"]


def test_findings_come_first_and_passes_are_folded():
    page = parsed(html.render(REPORT))
    assert texts(page, "h2")[:2] == ["Findings", "Rules"]
    assert texts(page, "details:not([open]) .badge") == ["pass"]


def test_only_a_whole_pass_says_ok():
    assert texts(parsed(html.render(report_of())), "h1") == ["OK"]
    assert texts(parsed(html.render(report_of(partial=True))), "h1") == ["PARTIAL"]
    assert texts(parsed(html.render_error(MISSING_BUILD)), "h1, li") == [
        "NO VERDICT",
        "web/dist is missing",
        "run npm run build first",
    ]


@pytest.mark.parametrize("text", HOSTILE, ids=ascii)
def test_text_from_a_build_adds_no_element_or_attribute(text):
    for output in (html.render(report_saying(text)), html.render_error(ArtifactCheckError(text))):
        elements = parsed(output).body.find_all()
        assert {name for element in elements for name in element.attrs} <= {"class", "id", "scope", "title"}
        assert not {element.name for element in elements} & {"a", "img", "script", "style"}
        assert what_acts_in_a_log(output) == []


@pytest.mark.parametrize(
    ("sizes", "tiles"),
    [
        ({}, []),
        ({"a.js": 0}, []),
        ({"a.js": 0, "b.js": 1}, ["b.js"]),
        ({"a.js": 10**12, "b.css": 1}, ["a.js", "b.css"]),
    ],
)
def test_empty_and_tiny_files_do_not_upset_the_treemap(sizes, tiles):
    assert texts(parsed(html.render(report_of(snapshot=snapshot(sizes)))), ".treemap b") == tiles


def test_a_huge_report_makes_a_small_page_that_says_what_it_left_out():
    sizes = {f"pages/{number}.e{number % 50}": 1 + number % 977 for number in range(500_000)}
    hosts = [HOSTS[0]._replace(host=f"h{number}.test") for number in range(5000)]
    output = html.render(report_of(*flood(20_000, "BA1"), snapshot=snapshot(sizes, hosts)))
    assert len(output) < 250_000
    assert all(each in output for each in ("19,800 more errors", "4,800 more rows", "500,000 files"))


@pytest.mark.needs("chromium")
@pytest.mark.parametrize("text", MARKUP)
def test_a_browser_shows_markup_as_text(show, text):
    page = show(html.render(report_saying(text)))
    assert page.locator("pre").text_content() == text * 3
    assert text in page.locator(".files code").all_text_contents()
    assert page.locator("script, img, a, #injected").count() == 0
    assert page.title().startswith("FAILED")


@pytest.mark.needs("chromium")
def test_tiles_have_the_areas_of_their_files_and_do_not_overlap(show):
    page = show(html.render(REPORT))
    whole = page.locator(".treemap").bounding_box()
    boxes = {
        tile.get_attribute("title").split(",")[0]: tile.bounding_box() for tile in page.locator(".treemap > *").all()
    }
    shares = {name: box["width"] * box["height"] / whole["width"] / whole["height"] for name, box in boxes.items()}
    assert shares == pytest.approx({name: size / sum(SIZES.values()) for name, size in SIZES.items()}, abs=0.002)
    for one, other in combinations(boxes.values(), 2):
        overlaps = [
            min(one[start] + one[length], other[start] + other[length]) - max(one[start], other[start])
            for start, length in (("x", "width"), ("y", "height"))
        ]
        assert min(overlaps) < 1


@pytest.mark.needs("chromium")
@pytest.mark.parametrize("width", [320, 700, 1280])
@pytest.mark.parametrize("render", [html.render, lambda report: html.render_all([report, report])], ids=["one", "two"])
def test_long_names_never_widen_the_page(show, render, width):
    page = show(render(report_saying("W" * 400)).replace("<details", "<details open"))
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.needs("chromium")
@pytest.mark.parametrize(
    ("media", "scheme", "light_ink"), [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)]
)
def test_the_ink_is_light_only_on_a_dark_screen(show, media, scheme, light_ink):
    page = show(html.render(REPORT))
    page.emulate_media(media=media, color_scheme=scheme)
    red = page.evaluate(r"Number(getComputedStyle(document.body).color.match(/\d+/)[0])")
    assert (red > 128) == light_ink

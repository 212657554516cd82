"""Which pages a crawl opens, and in what order. No browser runs: a stand-in gives each page's links."""

import asyncio
import random
from types import SimpleNamespace

import pytest
from visiting import site_of

from artifactcheck.browser import layout_of
from artifactcheck.browser.crawl import _Crawler
from artifactcheck.browser.origin import ORIGIN
from artifactcheck.browser.plan import Plan
from artifactcheck.model.observations import BrowserSettings, PageSettings, Stall


class LinkedPages:
    """Visits that take a random time. `timeouts` says how often each route times out."""

    def __init__(self, links, timeouts=(), seed=0):
        self.links, self.timeouts, self.random = links, dict(timeouts), random.Random(seed)
        self.open, self.log = 0, []

    async def visit(self, address):
        self.open += 1
        self.log.append((address.route, self.open))
        for _ in range(self.random.randrange(1, 30)):
            await asyncio.sleep(0)
        self.open -= 1
        is_late = sum(route == address.route for route, _ in self.log) <= self.timeouts.get(address.route, 0)
        links = [ORIGIN + link if link.startswith("/") else link for link in self.links.get(address.route, ())]
        return SimpleNamespace(route=address.route, links=links, stall=Stall("never-quiet", "") if is_late else None)


def crawled(folder, pages, files=(), base="/", **settings):
    settings = BrowserSettings((PageSettings("/"),), crawl=True)._replace(**settings)
    site = site_of(folder, dict(files), base)
    crawler = _Crawler(pages, site, layout_of(site), Plan(settings))
    visits = asyncio.run(crawler.visit_all())
    return SimpleNamespace(visits=visits, routes=[each.route for each in visits], notes=list(crawler.notes()))


def test_only_links_to_pages_under_the_base_are_opened_and_each_once(tmp_path):
    links = ["/app/a", "/app/a/", "/app/a#top", "/app/#/b", "/app/#!/c", "/app/?tab=d", "/app/#/", "/app/index.html"]
    links += ["/app", "/other", "/apple", "/app/a.pdf", "/app/gone.html", "/app/away", "https://example.com/app/e"]
    files = {"a.pdf": "", "_redirects": "/app/away https://example.com/"}
    found = crawled(tmp_path, LinkedPages({"/": links}), files, "/app/")
    assert found.routes == ["/", "/a", "/#/b", "/#!/c", "/?tab=d"]
    assert found.notes == ["the crawl left 1 URL with no page in the build: /gone.html"]


@pytest.mark.parametrize(
    ("more", "is_opened"),
    [({}, False), ({"index.html": "<a href=a>"}, True), ({"200.html": "", "_redirects": "/* /200.html 200"}, True)],
)
def test_a_site_with_a_file_for_each_page_has_no_route_for_a_dead_link(tmp_path, more, is_opened):
    files = {"index.html": "<a href=a><a href=b/>", "a.html": "", "b/index.html": ""} | more
    found = crawled(tmp_path, LinkedPages({"/": ["/a", "/b/", "/?c", "/blog"]}), files)
    assert found.routes == ["/", "/a", "/b/", "/?c", *["/blog"] * is_opened]


def test_three_urls_of_a_shape_are_enough(tmp_path):
    found = crawled(tmp_path, LinkedPages({"/": [f"/orders/{n}{end}" for n in range(5) for end in ("", "/edit")]}))
    assert (len(found.routes), sum(route.endswith("/edit") for route in found.routes)) == (7, 3)
    assert found.notes[0].startswith("the crawl left 4 URLs like 3 that it opened: /orders/1/edit, ")


def test_the_limit_is_spread_over_the_sections_whatever_the_timing(tmp_path):
    links = {"/": [*(f"/en/docs/{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"), "/en/shop"]}
    links |= {"/en/shop": ["/en/shop/cart"], "/en/docs/b": ["/en/blog"]}
    first, *others = (crawled(tmp_path, LinkedPages(links, seed=seed), max_pages=14) for seed in range(5))
    assert len(first.routes) == 14
    assert {"/en/shop/cart", "/en/blog"} < set(first.routes)
    assert "stopped at browser.max-pages (14), and left 16 URLs" in first.notes[0]
    assert all((each.routes, each.notes) == (first.routes, first.notes) for each in others)


@pytest.mark.parametrize(("crawl", "routes"), [(True, ["/", "/a?b=1&c=2"]), (False, ["/"])])
def test_a_sitemap_and_its_index_lead_to_pages(tmp_path, crawl, routes):
    namespace = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    files = {
        "sitemap.xml": "<urlset",
        "sitemap-index.xml": f"<sitemapindex {namespace}><sitemap><loc>https://a.example/s.xml</loc></sitemap></sitemapindex>",
        "s.xml": f"\ufeff<urlset {namespace}><url><loc>\r\n https://a.example/a?b=1&amp;c=2 </loc></url></urlset>",
    }
    assert crawled(tmp_path, LinkedPages({}), files, crawl=crawl).routes == routes


def test_a_page_that_timed_out_is_tried_once_more_alone(tmp_path):
    pages = LinkedPages({"/": ["/a", "/b", "/c"]}, {"/a": 1, "/b": 2})
    found = crawled(tmp_path, pages)
    assert [each.route for each in found.visits if each.stall] == ["/b"]
    assert pages.log[4:] == [("/a", 1), ("/b", 1)]
    assert max(open_pages for _, open_pages in pages.log) > 1


def test_retries_end_once_three_have_failed(tmp_path):
    routes = [f"/{letter}" for letter in "abcdef"]
    pages = LinkedPages({"/": routes}, dict.fromkeys(routes, 2))
    crawled(tmp_path, pages)
    assert [route for route, _ in pages.log[7:]] == routes[:3]

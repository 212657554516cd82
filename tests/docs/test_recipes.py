"""Each recipe of the manual fails on its fault, and passes on a build that looks like it."""

import tomllib

import pytest
from manual import blocks_of
from samples import statuses

RECIPES = {next(iter(tomllib.loads(each.text)["rules"])): each.text for each in blocks_of("docs/recipes.md")}

FAULTS = [
    ("machine-paths", {"a.js": 'f({__file:"/home/ci/work/shop/src/App.vue"})'}),
    ("machine-paths", {"a.js": 'f("file:///Users/kim/shop/node_modules/a/index.js")'}),
    ("machine-paths", {"a.js": r'f("C:\\Users\\kim\\shop\\src\\App.tsx")'}),
    ("crawlable", {"robots.txt": "User-agent: *\r\nDisallow: /\r\n"}),
    ("crawlable", {"robots.txt": "# staging\nuser-agent:*\nCrawl-delay: 5\ndisallow:/ # all"}),
    ("indexable", {"index.html": '<meta name="robots" content="noindex, nofollow">'}),
    ("indexable", {"index.html": "<META content=NOINDEX name=robots>"}),
    ("https-only", {"index.html": '<script defer src="http://example.com/a.js"></script>'}),
    ("https-only", {"index.html": '<link href="http://example.com/a.css" rel="stylesheet">'}),
    ("https-only", {"a.css": "a{background:url(http://example.com/a.png)}"}),
    ("https-only", {"a.js": "fetch(`http://api.example.com/${a}`)"}),
    ("no-stats", {"stats.html": "<p>"}),
    ("no-node-modules", {"assets/node_modules/a/index.js": "a()"}),
    ("notices", {}),
    ("notices", {"THIRD-PARTY-NOTICES.txt": "\n"}),
]
LOOK_ALIKES = [
    ("machine-paths", {"a.js": 'f("/home/settings/profile","/home/web_user","https://a.example/home/a/src/b")'}),
    ("machine-paths", {"index.html": '<code>cd "/home/you/app/src/"</code>'}),
    ("crawlable", {"robots.txt": "User-agent: *\nDisallow: /admin/\n\nUser-agent: GPTBot\nDisallow: /\n"}),
    ("crawlable", {"robots.txt": "User-agent: *\nDisallow:\n"}),
    (
        "indexable",
        {"index.html": '<meta name="robots" content="index"><!-- <meta name="robots" content="noindex"> -->'},
    ),
    ("indexable", {"404.html": '<meta name="robots" content="noindex">'}),
    ("https-only", {"index.html": '<a href="http://example.com"><svg xmlns="http://www.w3.org/2000/svg"/></a>'}),
    ("https-only", {"a.css": "@namespace svg url(http://www.w3.org/2000/svg);", "a.js": 'new URL("http://a.b")'}),
    ("no-stats", {"data/stats.json": "{}"}),
    ("no-node-modules", {"assets/node_modules_a_index_js.js": "a()"}),
    ("notices", {"main.js.LICENSE.txt": "/*! Copyright (c) Someone. MIT */"}),
]


@pytest.mark.parametrize(("recipe", "files"), FAULTS)
def test_a_recipe_fails_on_its_fault(project, recipe, files):
    assert statuses(project.check(files, RECIPES[recipe])) == {recipe: "fail"}


@pytest.mark.parametrize(("recipe", "files"), LOOK_ALIKES)
def test_a_recipe_passes_on_a_look_alike(project, recipe, files):
    assert statuses(project.check(files, RECIPES[recipe])) == {recipe: "pass"}


def test_each_recipe_is_tried_both_ways():
    assert dict(FAULTS).keys() == dict(LOOK_ALIKES).keys() == RECIPES.keys()


def test_the_recipes_fit_into_one_policy_with_recommended(project):
    files = {"3rdpartylicenses.txt": "MIT License"}
    assert project.check(files, "\n".join(['extends = ["recommended"]', *RECIPES.values()])).ok

"""The `[browser]` table, the files that it names, and `--screenshots`, with no browser."""

import json

import pytest
from samples import CDN, app

from artifactcheck.browser.responses import Responses
from artifactcheck.policy.loading import load_policy
from artifactcheck.policy.options import Options

STATE = 'storage-state = "s.json"'


def settings_of(project, table, files=()):
    project.write({"shared/p.toml": f"{CDN}[browser]\n{table}", "p.toml": 'extends = ["shared/p.toml"]'} | dict(files))
    return Options(browser=True).applied_to(load_policy(project.root / "p.toml")).browser


@pytest.mark.parametrize(
    ("table", "crawl"),
    [("", True), ('pages = ["/"]', False), ('pages = ["/"]\ncrawl = true', True), ("crawl = false", False)],
)
def test_the_crawl_is_the_default_without_pages(project, table, crawl):
    assert settings_of(project, table).crawl is crawl


def test_a_pages_own_signal_replaces_the_tables(project):
    pages = settings_of(
        project, 'ready = { console = "A" }\npages = ["a", { path = "/b", ready.selector = "b" }]'
    ).pages
    assert [page[:3] for page in pages] == [("/a", "A", ""), ("/b", "", "b")]


def test_a_state_is_read_beside_its_policy_and_its_inner_values_are_secret(project):
    entries = [{"name": "user", "value": '{"token":"inner-value"}'}, {"name": "theme", "value": "system"}]
    entries.append({"name": "pin", "value": "482913"})
    text = "\ufeff" + json.dumps({"origins": [{"origin": "http://localhost:5173", "localStorage": entries}]})
    state = settings_of(project, STATE, {"shared/s.json": text}).state
    assert (list(state.local_storage), set(state.secrets)) == (entries, {entries[0]["value"], "inner-value", "482913"})


def test_the_longest_glob_answers(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.json").write_text("1")
    globs = ["/api/*", "/api/me", "https://a.example/*"]
    responses = Responses([(glob, tmp_path / f"{name}.json") for glob, name in zip(globs, "abc", strict=True)])
    assert [responses.get(url).body.path for url in ("/api/me?full=1", "/api/a/b")] == ["b.json", "a.json"]
    assert (responses.get("/other"), responses.unused()) == (None, ["https://a.example/*"])


@pytest.mark.parametrize(
    ("table", "file", "words"),
    [
        ("max-pages = 0", None, "browser.max-pages: Input should be greater than or equal to 1"),
        ("pages = [1]", None, "browser.pages[0]: write a path"),
        ('pages = [{ path = "/", viewport = [390] }]', None, "viewport: write the width and the height"),
        ('pages = [{ path = "/", expects = "a" }]', None, "`expect`"),
        ('responses = { "api/me" = "s.json" }', "1", "`api/me` can match no URL"),
        ('responses = { "/api/me" = "s.json" }', None, "browser.responses: s.json cannot be read"),
        ('responses = { "/api/me" = "s.json" }', "{a:1}", "browser.responses: s.json is not JSON"),
        (STATE, None, "browser.storage-state: s.json cannot be read"),
        (STATE, '{"cookies": "t0ps3cret', "s.json is not JSON"),
        (STATE, '{"token": "t0ps3cret"}', "it has neither `cookies` nor `origins`"),
        (STATE, '{"cookies": [{"value": "t0ps3cret"}]}', "cookies.0.name: Field required"),
    ],
)
def test_bad_input_is_named(project, table, file, words):
    project.build(app(""), f"{CDN}[browser]\n{table}")
    project.write({"s.json": file} if file else {})
    done = project.run("dist", "--browser")
    assert (done.returncode, words in done.stderr, "t0ps3cret" in done.stderr) == (2, True, False), done.stderr


def test_a_run_with_no_browser_needs_none_of_its_files(project):
    assert project.check(app(""), f"{CDN}[browser]\n{STATE}").ok


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["shots"], "needs --browser"),
        (["dist/shots", "--browser"], "inside the build"),
        (["artifactcheck.toml", "--browser"], "is a file"),
    ],
)
def test_screenshots_need_a_browser_and_a_folder_outside_the_build(project, options, words):
    project.build(app(""), CDN)
    done = project.run("dist", "--screenshots", *options)
    assert (done.returncode, words in done.stderr) == (2, True)

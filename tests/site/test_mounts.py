import tomllib

import pytest
from samples import PAGE, missing, statuses, subjects

HOST = "https://static.example.com/app/"
MAIN = "js/main.0a1b2c3d.js"
GONE = "js/gone.9f8e7d6c.js"


def served_under(prefix, *paths):
    return {"index.html": PAGE + "".join(f'<script src="{prefix}{path}"></script>' for path in paths), MAIN: "1"}


@pytest.mark.parametrize(
    "prefix", [HOST, "//static.example.com/", "files/", "__ROOT__/", "/{{BASE}}/", "<%= root %>", "<?php echo $a ?>/"]
)
def test_a_mount_is_inferred_or_declared(project, prefix):
    inferred = project.rule("references", files=served_under(prefix, MAIN, GONE))
    assert (missing(inferred), inferred.mounts) == ([GONE], (prefix,))
    assert f"the mount {prefix} was inferred from index.html; set build.mounts to pin it" in inferred.notes
    declared = project.rule("references", files=served_under(prefix, "a/b.js"), mounts=[prefix])
    assert missing(declared) == ["a/b.js"]


def test_a_hole_may_be_percent_encoded_and_a_base_element_may_hold_the_mount(project):
    files = served_under("/{{B}}/", MAIN) | {"a.css": f"@import url(/%7B%7BB%7D%7D/{GONE});a{{b:url(%7B%7Bx%7D%7D)}}"}
    assert missing(project.rule("references", files=files)) == [GONE]
    page = f'<base href="{HOST}"><script src="{MAIN}"></script><script src="js/b.9f8e7d6c.js"></script>'
    assert missing(project.rule("references", files={"index.html": page, "a.css": ""})) == ["js/b.9f8e7d6c.js"]


@pytest.mark.parametrize("prefix", ["%PUBLIC_URL%/", "undefined/", "public/", "dist/", "js/"])
def test_a_mistake_is_no_mount(project, prefix):
    report = project.rule("references", files=served_under(prefix, MAIN))
    assert (report.ok, report.mounts) == (False, ())


def test_one_plain_name_is_too_little_evidence(project):
    assert not project.rule("references", files=served_under("lib/", "a.js") | {"a.js": "1"}).ok


@pytest.mark.parametrize("options", [{"base": "/"}, {"mounts": ["other/"]}])
def test_nothing_is_inferred_beside_a_setting(project, options):
    assert not project.rule("references", files=served_under("files/", MAIN), **options).ok


@pytest.mark.parametrize("prefix", [HOST, "{{ root }}/"])
def test_an_inferred_mount_may_have_files_of_others(project, prefix):
    assert project.rule("references", files=served_under(prefix, MAIN, "shared/nav.js", "theme.js")).ok


def test_only_a_declared_mount_is_no_third_party(project):
    files = served_under(HOST, MAIN) | {"a.css": f"@font-face{{src:url({HOST}{MAIN})}}"}
    inferred = statuses(project.check(files))
    assert (inferred["third-party-loads"], inferred["fonts"]) == ("warn", "fail")
    assert project.check(files, mounts=["HTTPS://Static.Example.com:443/app"], strict=True).ok
    other = served_under("https://static.example.com/application/", MAIN)
    assert not project.check(other, mounts=[HOST], strict=True).ok


@pytest.mark.parametrize("prefix", ["https://unpkg.com/a@1/", "http://localhost:5173/"])
def test_a_denied_host_stays_denied(project, prefix):
    assert project.check(served_under(prefix, MAIN)).mounts == ()
    assert not project.check(mounts=[prefix], files=served_under(prefix, MAIN)).ok


@pytest.mark.parametrize("prefix", ["", "/", "%PUBLIC_URL%", "https://*.example.com/"])
def test_what_can_be_no_mount_is_refused(project, prefix):
    assert project.refusal(mounts=[prefix]).startswith("--mount: ")
    assert "build.mounts[0]" in project.refusal(policy=f'extends = ["recommended"]\nbuild.mounts = ["{prefix}"]')


def test_init_pins_the_mount(project):
    project.build(served_under(HOST, MAIN))
    project.run("init")
    policy = tomllib.loads((project.root / "artifactcheck.toml").read_text())
    assert (policy["build"]["mounts"], policy["rules"]["third-party-loads"]["allow"]) == ([HOST], [])


def test_the_icons_of_a_linked_manifest_are_loads(project):
    manifest = {"m.json": '{"icons":[{"src":"https://img.example.net/i.png"}]}'}
    assert project.check(manifest, strict=True).ok
    assert subjects(project.check({"p/a.html": "<link rel=manifest href=../m.json>"})) == ["img.example.net/i.png"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("/s/*  /vendor/:splat  200", []),
        ("\ufeff# a\r\n/s/:name  /vendor/:name  301!\r\n", []),
        ("/s/a.js  /t/a.js\n/t/*  /vendor/:splat", []),
        ("/s/*  https://stats.example.net/:splat  200", []),
        ("/s/*  /other/:splat  200", ["other/a.js"]),
        ("/*  /index.html  200", ["s/a.js"]),
        ("/s/*  /index.html  200\n/s/*  /vendor/:splat  200", ["s/a.js"]),
        ("/s/*  /vendor/a.js  404", ["s/a.js"]),
        ("/s/*  /s/:splat", ["s/a.js"]),
    ],
)
def test_redirects_are_followed(project, rules, expected):
    files = {"index.html": '<script src="/s/a.js"></script>', "vendor/a.js": "1", "_redirects": rules}
    assert missing(project.rule("references", files=files)) == expected


def test_a_catch_all_excuses_no_dead_link(project):
    files = {"index.html": '<a href="/old/"></a><a href="/gone"></a>', "_redirects": "/old /\n/* /index.html 200"}
    assert missing(project.rule("references", "links = true", files)) == ["gone"]


def test_a_base_that_a_server_fills_in_may_come_to_be_the_root(project):
    files = served_under("/__BASE__/", MAIN) | {"a.css": "a{b:url(/a.svg)}", "a.svg": "1"}
    assert project.rule("references", files=files).ok
    assert not project.rule("references", base="/__BASE__/").ok


@pytest.mark.parametrize("base", [None, "/app/"])
@pytest.mark.parametrize("href", ["@@root@@/", "__BASE_HREF__", "/BASE_PATH/"])
def test_a_placeholder_in_the_base_element_stands_for_the_base(project, href, base):
    page = f'<base href="{href}"><img src=a.svg><img src=gone.svg><script src="{href.rstrip("/")}/{MAIN}"></script>'
    files = {"index.html": page, "deep/index.html": page, "a.svg": "1", MAIN: "1"}
    assert missing(project.rule("references", files=files, base=base)) == ["gone.svg"]


@pytest.mark.parametrize(
    ("host", "ok"), [("127.1", False), ("0x7f.0.0.1", False), ("2130706433", False), ("128.1", True)]
)
def test_loopback_is_known_in_each_form_that_a_browser_takes(project, host, ok):
    assert project.check({"p.html": f'<script src="http://{host}:3000/a.js"></script>'}).ok == ok

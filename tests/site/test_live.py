"""`--live` and `verify URL`, against servers on a loopback port."""

import gzip
import itertools
import socket
import ssl
import subprocess
import time
import tracemalloc
import zlib
from pathlib import Path

import pytest
from samples import PAGE
from servers import FOR_EVER, Answer, serving

import artifactcheck
from artifactcheck.site import client

ENTRY, LAZY = "assets/index-Bq3xT9aK.js", "assets/viewer-Hh72kaP0.mjs"
APP = {
    "index.html": f'{PAGE}<script type="module" src="/{ENTRY}"></script>',
    ENTRY: 'document.body.append("ready");import("./viewer-Hh72kaP0.mjs")',
    LAZY: "export const a=1",
    "robots.txt": "",
}
HTML = {"Content-Type": "text/html"}
TOKEN = "pr3view-k3y"


@pytest.fixture
def app(project, monkeypatch):
    monkeypatch.setattr(client, "_RETRY", client._RETRY.new(backoff_factor=0))
    project.build(APP)
    return project


def at(where, change):
    """Change the answers for the paths that end in `where`."""
    return lambda path, answer: (change(answer) if callable(change) else change) if path.endswith(where) else None


def found(change=lambda path, answer: None, **options):
    with serving(change=change) as site:
        report = artifactcheck.check("dist", live=site.url, **options)
    return [(each.severity, each.subject, each.path) for each in report.findings]


def test_a_sound_site_is_asked_once_for_each_file_and_for_one_missing_chunk(app):
    app.build(APP | {"_headers": "", f"{ENTRY}.gz": gzip.compress(APP[ENTRY].encode()), "a b#ü.txt": "a"})
    with serving() as site:
        assert artifactcheck.check("dist", live=site.url, strict=True).ok
    paths = ["/", f"/{ENTRY}", f"/{LAZY}", "/robots.txt", "/a b#ü.txt", "/assets/index-Ka9Tx3qB.js"]
    assert sorted(each[:2] for each in site.seen) == sorted(("GET", path) for path in paths)


def older(answer):
    return answer._replace(body=answer.body.replace(b"Bq3xT9aK", b"Aa11bbC2"))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (at(LAZY, Answer(404)), ("error", "status 404", LAZY)),
        (at(LAZY, Answer(503)), ("error", "status 503", LAZY)),
        (at("robots.txt", Answer(403)), ("warning", "status 403", "robots.txt")),
        (at(LAZY, Answer(200, HTML, APP["index.html"].encode())), ("error", "another file", LAZY)),
        (at(LAZY, lambda answer: answer._replace(body=b"export const a=2")), ("error", "other bytes", LAZY)),
        (at(LAZY, Answer(302, {"Location": f"/{LAZY}"})), ("error", "redirect loop", LAZY)),
        (at(LAZY, lambda answer: answer.having("Content-Type", "text/plain")), ("error", "type of .mjs", LAZY)),
        (at(ENTRY, lambda answer: answer.having("Content-Type", "text/plain")), ("error", "type of .js", ENTRY)),
        (at("/", older), ("error", "another release", "index.html")),
        (
            at("/", lambda answer: answer._replace(body=answer.body + b"<!---->")),
            ("warning", "changed page", "index.html"),
        ),
        (at("/", lambda answer: answer.having("Cache-Control", FOR_EVER)), ("error", "cached page", "index.html")),
        (
            at("/", lambda answer: answer._replace(headers=HTML | {"Expires": "Thu, 31 Dec 2999 23:55:55 GMT"})),
            ("error", "cached page", "index.html"),
        ),
        (at("qB.js", Answer(200, HTML | {"Cache-Control": FOR_EVER}, b"<p>")), ("warning", "missing chunk", None)),
        (
            at("/", lambda answer: answer.having("Content-Security-Policy", "script-src 'none'")),
            ("error", "script assets/index-[hash].js", "index.html"),
        ),
    ],
)
def test_a_fault_of_the_site(app, change, expected):
    assert found(change) == [expected]


def test_compression_on_the_way_or_on_disk_changes_nothing(app):
    def packing(path, answer):
        body = answer.body if answer.body.startswith(b"\x1f\x8b") else gzip.compress(answer.body)
        return answer._replace(body=body).having("Content-Encoding", "gzip")

    app.build(APP | {LAZY: gzip.compress(APP[LAZY].encode())})
    with serving(change=packing) as site:
        assert app.run("dist", "--live", site.url, "--strict", "--output", "receipt=r.json").returncode == 0
        assert app.run("verify", site.url, "r.json").returncode == 0
    assert found() == [("error", "no Content-Encoding", LAZY)]


def test_worker_processes_judge_the_header_that_was_sent(app):
    app.build(APP | {"about.html": APP["index.html"], "large.txt": "a " * 600_000, "more.html": APP["index.html"]})
    blocking = at("more.html", lambda answer: answer.having("Content-Security-Policy", "script-src 'none'"))
    assert [path for _, _, path in found(blocking, jobs=2)] == ["more.html"]


def test_the_sites_address_is_no_localhost_finding_and_a_policy_gains_the_rule(app):
    with serving() as site:
        app.build(APP | {"a.html": f'{PAGE}<script type=module src="{site.url}{LAZY}"></script>'})
        assert artifactcheck.check("dist", live=site.url, strict=True).ok
        assert not artifactcheck.check("dist").ok
        app.write({"own.toml": '[rules.R]\nkind = "references"'})
        assert [rule.id for rule in artifactcheck.check("dist", "own.toml", live=site.url).rules] == ["R", "serving"]


def test_a_declared_mount_is_asked_without_the_header_and_no_other_origin_is(app):
    with serving() as assets, serving() as stranger:
        app.build(APP | {"index.html": APP["index.html"].replace('"/', f'"{assets.url}')})
        with serving(change=at("robots.txt", Answer(302, {"Location": f"{stranger.url}robots.txt"}))) as site:
            options = {"mounts": [assets.url], "headers": [f"X-Pass: {TOKEN}"], "select": ["serving"]}
            [finding] = artifactcheck.check("dist", live=site.url, **options).findings
    assert (finding.severity, finding.subject) == ("warning", "redirect elsewhere") and not stranger.seen
    assert {each.path for each in site.seen} == {"/", "/robots.txt"}
    assert f"/{LAZY}" in {each.path for each in assets.seen}
    assert {each.headers.get("x-pass") for each in site.seen} == {TOKEN}
    assert {each.headers.get("x-pass") for each in assets.seen} == {None}


def test_a_header_is_in_no_output_even_if_the_site_echoes_it(app):
    header = ["--header", f"Authorization: Bearer {TOKEN}"]
    outputs = ["-v", "--output", "receipt=r.json", "--output", "html=r.html"]
    with serving(change=at(LAZY, lambda answer: answer.having("Content-Type", f"text/{TOKEN}"))) as site:
        runs = [app.run("dist", "--live", site.url, *header, *outputs)]
    with serving(change=at("/", Answer(302, {"Location": f"https://login.invalid/{TOKEN}"}))) as site:
        runs += [app.run("dist", "--live", site.url, *header), app.run("verify", site.url, "r.json", *header)]
        runs += [app.run("dist", "--live", site.url, "--header", "X-Pass:", TOKEN)]
        runs += [app.run("dist", "--live", site.url.replace("//", f"//kim:{TOKEN}@"))]
    assert [each.returncode for each in runs] == [1, 2, 2, 2, 2]
    printed = "".join(each.stdout + each.stderr for each in runs)
    assert TOKEN not in printed + Path("r.json").read_text() + Path("r.html").read_text()


def test_a_busy_site_is_asked_again_after_the_time_that_it_names(app, monkeypatch):
    pauses, asked = [], set()
    monkeypatch.setattr(client.time, "sleep", pauses.append)

    def once(path, answer):
        if path not in asked:
            asked.add(path)
            return Answer(429, {"Retry-After": "7"})
        return None

    assert found(once) == [] and pauses == [7] * len(asked)


def drip(piece):
    while True:
        yield piece
        time.sleep(0.02)


def silence():
    time.sleep(3)
    yield b""


def bomb():
    packer = zlib.compressobj(wbits=31)
    return (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_SYNC_FLUSH) for _ in itertools.count())


@pytest.mark.parametrize(
    ("where", "answer", "says"),
    [
        ("/", lambda _: Answer(401), "answers 401"),
        ("/", lambda _: Answer(302, {"Location": "/"}), "loop"),
        ("/", lambda _: Answer(301, {"Location": "https://www.shop.invalid/"}), "www.shop.invalid"),
        (LAZY, lambda _: Answer(429), "429"),
        (LAZY, lambda _: Answer(503, {"Retry-After": "3600"}), "3,600 seconds"),
        (LAZY, lambda _: Answer(0, body=silence()), "does not answer"),
        (LAZY, lambda _: Answer(0, body=itertools.chain([b"HTTP/1.1 200 OK\r\nA: "], drip(b"a"))), "does not answer"),
        (LAZY, lambda _: Answer(body=drip(b"a")), "too slowly"),
        (LAZY, lambda _: Answer(body=itertools.repeat(bytes(1 << 16))), "has no end"),
        (LAZY, lambda _: Answer(200, {"Content-Encoding": "gzip"}, bomb()), "has no end"),
        (LAZY, lambda _: Answer(200, {"Content-Encoding": "gzip"}, b"plain"), "no answer that can be read"),
        (LAZY, lambda _: Answer(200, {"Content-Length": 99}, iter([b"cut"])), "no answer that can be read"),
    ],
)
def test_a_site_that_misbehaves_gives_no_verdict(app, monkeypatch, where, answer, says):
    if says in ("does not answer", "too slowly"):
        monkeypatch.setattr(client, "PATIENCE", 0.7)
    app.run("dist", "--output", "receipt=r.json")
    with serving(change=at(where, answer)) as site:
        for arguments in (["dist", "--live", site.url], ["verify", site.url, "r.json"]):
            done = app.run(*arguments)
            assert done.returncode == 2 and site.url in done.stderr and says in done.stderr


def test_a_site_that_is_down(app):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "refused" in app.refusal(APP, live=f"http://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.needs("openssl")
def test_a_certificate_is_verified(app, monkeypatch):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=a"
    subprocess.run(["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with serving(tls=tls) as site:
        assert "certificate" in app.refusal(APP, live=site.url) and not site.seen
        monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
        assert artifactcheck.check("dist", live=site.url).ok


def test_the_systems_proxy_is_used_unless_it_exempts_the_site(app, monkeypatch):
    with serving() as proxy, serving() as site:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "other.invalid")
        assert artifactcheck.check("dist", live=site.url).ok and proxy.seen and not site.seen
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert artifactcheck.check("dist", live=site.url).ok and site.seen


@pytest.mark.parametrize("name", ["film.mp4", "places.json"])
def test_a_large_file_is_never_held_in_memory(app, name):
    with open(f"dist/{name}", "wb") as file:
        file.writelines(itertools.repeat(b" " * (1 << 16), 1 << 10))
    Path("empty").mkdir()
    files = {"/": APP["index.html"].encode(), f"/{name}": itertools.repeat(b" " * (1 << 16), 1 << 10)}
    app.write({"film.toml": f'[rules.R]\nkind = "serving"\nfiles = ["{name}"]'})
    with serving("empty", lambda path, _: Answer(200, HTML, files[path])) as site:
        tracemalloc.start()
        report = artifactcheck.check("dist", "film.toml", live=site.url, strict=True)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert report.ok and peak < 32 << 20


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--live", ""], "is a variable unset?"),
        (["--live", "shop.example"], "whole address"),
        (["--header", "A: b"], "needs --live"),
        (["--live", "http://127.0.0.1:1/a/", "--base", "/b/"], "the path of --live is the base"),
    ],
)
def test_a_wrong_option_is_refused(app, arguments, says):
    done = app.run("dist", *arguments)
    assert done.returncode == 2 and says in done.stderr


def test_verify_names_what_the_site_lacks_or_changed(app):
    app.build(APP | {"_redirects": ""})
    app.run("dist", "--output", "receipt=r.json")
    with serving() as site:
        assert app.json("verify", site.url, "r.json")["ok"]
        Path("dist", LAZY).unlink()
        app.write({"dist/index.html": PAGE})
        differences = app.json("verify", site.url, "r.json")["differences"]
    assert [(each["change"], each["path"]) for each in differences] == [("missing", LAZY), ("changed", "index.html")]


def test_verify_holds_a_receipt_to_a_policy(app):
    app.write({"base.toml": 'extends = ["recommended"]', "release.toml": 'extends = ["./base.toml"]'})
    app.run("dist", "-p", "release.toml", "--output", "receipt=release.json")
    app.run("dist", "--output", "receipt=loose.json")

    def verdicts(receipt):
        policies = ("release.toml", "base.toml", "recommended", "offline", "none.toml")
        return [app.run("verify", "dist", receipt, "-p", policy).returncode for policy in policies]

    assert verdicts("release.json") == [0, 1, 1, 1, 2] and verdicts("loose.json") == [1, 1, 0, 1, 2]
    app.write({"base.toml": 'extends = ["recommended"]\n'})
    assert "another version of it" in app.run("verify", "dist", "release.json", "-p", "release.toml").stdout


@pytest.mark.needs("chromium")
def test_pages_run_against_the_site_and_only_read(app):
    script = """fetch("/api/orders",{method:"POST"}).catch(()=>{});new EventSource("/api/events");
        const me=await fetch("/api/me");if(me.status!=401||(await me.json()).error!="who?")throw new TypeError("lost");
        document.body.innerHTML="<a href=/orders/7>a</a><a href=/cart>b</a>" """
    answers = {
        "/api/me": lambda: Answer(401, {"Content-Type": "application/json"}, b'{"error":"who?"}'),
        "/api/events": lambda: Answer(200, {"Content-Type": "text/event-stream"}, drip(b":\n")),
        "/orders/7": lambda: Answer(403, HTML, b"<p>Access denied"),
    }
    app.build(APP | {ENTRY: script})
    with serving(change=lambda path, _: path in answers and answers[path]()) as site:
        report = artifactcheck.check("dist", live=site.url, browser=True)
    assert [each.subject for each in report.findings] == ["route /orders/7"]
    assert [page.path for page in report.pages] == ["/", "/cart"]
    assert {each.method for each in site.seen} == {"GET"} and "/api/orders" not in {each.path for each in site.seen}

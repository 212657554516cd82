"""One busy page, visited once."""

import gzip
import re
import select
import socket

import brotli
import pytest
from visiting import HEAD, site_of, visit_pages

from artifactcheck.model.observations import ConsoleLine, Place, Stored, Thrown

pytestmark = pytest.mark.needs("chromium")

MOUNT = "https://static.example.invalid/s/"
PAGE = f"""{HEAD}<p>Hello</p>
<link rel=preconnect href=http://TCP><link rel=dns-prefetch href=//localhost><link rel=prefetch href=http://TCP/prefetch>
<img src=https://TCP/favicon.ico><img src=gone.png><iframe src=http://TCP/frame></iframe>
<script>forbidden()</script>
<script src=syntax.js></script>
<script type=module src=a.js></script>
<script type=module src={MOUNT}mounted.js></script>"""
REACH = """
const reach = (who) => {
  fetch(`http://TCP/${who}`, { method: "PUT" }).catch(() => {});
  fetch(`https://TCP/${who}`).catch(() => {});
  new WebSocket(`wss://${who == "shared" ? "SOCKET" : "TCP"}/socket`);
  new WebTransport("https://UDP/").ready.catch(() => {});
};
"""
MAIN = """import "./packed.js"; import "./reach.js";
setTimeout(() => null.first);
Promise.reject({ code: 7 });
const late = Promise.reject(new Error("caught late"));
fetch("api/me").then(() => late.catch(() => {}));
fetch("api/me", { method: "POST" });
new WebSocket(`wss://${location.host}/live`);
self.reach("page");
navigator.sendBeacon("http://TCP/beacon");
open("http://TCP/pop-up");
new Worker("worker.js"); new SharedWorker("shared.js"); navigator.serviceWorker.register("service.js");
const iceServers = [{ urls: ["stun:UDP", "turn:UDP", "turn:TCP?transport=tcp"], username: "a", credential: "b" }];
const peer = new RTCPeerConnection({ iceServers });
peer.createDataChannel("a"); peer.setLocalDescription();
localStorage.length_ = "value-1"; sessionStorage.trail = "value-2"; document.cookie = "uid=value-3; Secure";
indexedDB.open("pins"); caches.open("tiles");
alert("Hi");
Object.assign(document.createElement("a"), { href: "data:text/plain,a", download: "a.txt" }).click();
const text = async (url, options) => (await fetch(url, options)).text();
console.log("range", await text("digits.txt", { headers: { Range: "bytes=1-2" } }));
console.log("mount", await text("MOUNT" + "digits.txt", { headers: { "X-Preflight": "1" }, credentials: "include" }));
const own = await fetch("./");
console.log("own", own.type, own.url, location.protocol);
for (const up of ["/../", "/app/%2e%2e/", "/app/..%2f"]) console.log("secret:", await text(up + "secret.txt"));
"""


@pytest.fixture(scope="module")
def outside():
    """Servers that stand for the rest of the world."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(("127.0.0.1", 0)) as web_socket,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        yield {"TCP": tcp, "SOCKET": web_socket, "UDP": udp}


def filled(text, outside):
    for name, server in outside.items():
        text = re.sub(rf"\b{name}\b", f"127.0.0.1:{server.getsockname()[1]}", text)
    return text.replace("MOUNT", MOUNT)


@pytest.fixture(scope="module")
def seen(tmp_path_factory, outside):
    files = {"index.html": PAGE, "a.js": MAIN, "reach.js": REACH + "self.reach = reach", "syntax.js": "\nlet a b"}
    files |= {f"{who}.js": f'importScripts("reach.js"); reach("{who}")' for who in ("worker", "shared", "service")}
    files |= {"mounted.js": "console.warn('mounted')", "digits.txt": "0123", "../secret.txt": "outside"}
    files["worker.js"] += "\nnull.inWorker"
    files = {name: filled(text, outside) for name, text in files.items()}
    files |= {
        "_headers": "/app/\n  Content-Security-Policy: script-src https:; report-uri /report",
        "packed.js.br": brotli.compress(b"console.log('unpacked')"),
        "service.js": gzip.compress(files["service.js"].encode()),
    }
    site = site_of(tmp_path_factory.mktemp("busy"), files, "/app/", [MOUNT])
    return visit_pages(site, "/", image_formats=("jpeg",))[0]


def having(seen, outcome):
    return {(each.method, each.url, each.destination) for each in seen.requests if each.outcome == outcome}


def test_the_page_gets_ready(seen):
    assert (seen.page, seen.path, seen.stall, seen.shows_something) == ("/", "index.html", None, True)
    assert dict(seen.screenshots)["jpeg"].startswith(b"\xff\xd8")


def test_nothing_leaves(seen, outside):
    assert select.select(list(outside.values()), [], [], 0)[0] == []


def test_each_outside_request_is_listed_and_none_of_chromiums(seen, outside):
    expected = [
        *(("PUT", f"http://TCP/{who}", "fetch") for who in ("page", "worker", "shared", "service")),
        *(("GET", f"https://TCP/{who}", "fetch") for who in ("page", "worker", "shared", "service")),
        ("GET", "wss://TCP/socket", "fetch"),
        ("GET", "ws://SOCKET/", "fetch"),
        ("GET", "https://TCP/favicon.ico", "image"),
        ("GET", "http://TCP/prefetch", "unknown"),
        ("GET", "http://TCP/frame", "iframe"),
        ("GET", "http://TCP/pop-up", "iframe"),
        ("POST", "http://TCP/beacon", "fetch"),
    ]
    assert having(seen, "blocked") == {(method, filled(url, outside), to) for method, url, to in expected}


def test_own_requests_have_their_outcome(seen):
    assert {each[1:] for each in having(seen, "missing") if "secret" not in each[1]} == {
        ("/app/gone.png", "image"),
        ("/app/api/me", "fetch"),
    }
    assert having(seen, "unanswered") == {("POST", "/app/api/me", "fetch"), ("GET", "/live", "fetch")}
    assert {each[1:] for each in having(seen, "answered")} >= {
        ("/app/", "document"),
        ("/app/", "fetch"),
        ("/app/worker.js", "worker"),
        ("/app/shared.js", "sharedworker"),
        ("/app/service.js", "serviceworker"),
        (f"{MOUNT}mounted.js", "script"),
    }


def test_a_request_has_its_initiator(seen):
    requests = {each.url: each for each in seen.requests}
    assert requests["/app/api/me"].place == Place("a.js", 5, 1)
    assert requests["/app/gone.png"].place[:2] == ("index.html", 3)


def test_files_arrive_as_from_a_static_host(seen):
    assert {line.text for line in seen.console if line.level == "log"} == {
        "unpacked",
        "range 12",
        "mount 0123",
        "own basic /app/ https:",
        "secret: ",
    }
    assert ConsoleLine("warning", "mounted") in seen.console


def test_errors_have_their_place_and_a_late_catch_counts(seen):
    assert seen.thrown == (
        Thrown("Object {code: 7}", (Place("a.js", 3, 9),)),
        Thrown("SyntaxError: Unexpected identifier 'b'", (Place("syntax.js", 2, 7),)),
        Thrown("TypeError: Cannot read properties of null (reading 'first')", (Place("a.js", 2, 23),)),
        Thrown("TypeError: Cannot read properties of null (reading 'inWorker')", (Place("worker.js", 2, 6),)),
    )


def test_the_csp_of_the_headers_file_is_enforced(seen):
    assert [(*each[:2], *each.place[:2]) for each in seen.violations] == [
        ("script-src-elem", "inline", "index.html", 4)
    ]


def test_storage_has_names_and_no_values(seen):
    names = {
        "IndexedDB": "pins",
        "cache": "tiles",
        "cookie": "uid",
        "localStorage": "length_",
        "sessionStorage": "trail",
    }
    assert seen.storage == tuple(Stored(*each) for each in names.items())
    assert "value-" not in repr(seen)


def test_dialogs_and_downloads_are_listed(seen):
    assert (seen.dialogs, seen.downloads) == (("alert: Hi",), ("data:text/plain,a",))

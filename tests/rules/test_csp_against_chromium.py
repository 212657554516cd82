"""Generates pages and policies, and compares what the rule says is blocked with what Chromium does not run or fetch.

Every request is answered from memory or refused, so none leaves the browser. CSP_PAGES=500 runs a larger batch.
"""

import base64
import hashlib
import mimetypes
import os
import random
import shutil
from collections import Counter
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest

SITE, OTHER = "https://site.test", "https://assets.other.test"
PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
DIRECTIVES = (
    "default-src default-src script-src script-src style-src script-src-elem script-src-attr style-src-elem"
    " style-src-attr img-src font-src worker-src child-src frame-src connect-src media-src"
).split()
SOURCES = (
    "'self' 'self' 'self' 'SELF' 'none' * https: http: data: 'unsafe-inline' 'unsafe-inline' 'unsafe-hashes' self"
    " 'strict-dynamic' 'nonce-abc' 'nonce-abc' 'nonce-xyz' assets.other.test *.other.test other.test site.test"
    " http://assets.other.test https://assets.other.test:8443 assets.other.test:* assets.other.test/lib/"
    " assets.other.test/lib https://unpkg.com 'wasm-unsafe-eval' 'unsafe-eval'"
).split()


class Item(NamedTuple):
    """One line of a page. It works if `probe` is true, or with none, if a URL that holds `NAME-last` is fetched."""

    markup: str
    probe: str = ""
    files: dict[str, str] | None = None
    hashed: str = ""


def items_for(rng):
    url = rng.choice(["/", "/", f"{OTHER}/", f"{OTHER}/lib/"]) + "NAME-last"
    nonce = rng.choice(["", "", ' nonce="abc"'])
    ran, has_run = "window.NAME=1", "!!window.NAME"
    styled, css = "getComputedStyle(document.getElementById('NAME')).order=='7'", "#NAME{order:7}"
    module, sheet = (
        f'<script type=module src="/NAME.js"{nonce}></script>',
        f"<link rel=stylesheet href=/NAME.css{nonce}>",
    )
    last = {"NAME-last.js": "", "NAME-last.css": "", "NAME-last.png": "", "NAME-last.txt": ""} if url[0] == "/" else {}
    return [
        Item(f"<script{nonce}>{ran}</script>", has_run, hashed=ran),
        Item(f"<script type=module{nonce}> {ran} </script>", has_run, hashed=f" {ran} "),
        Item(f"<style{nonce}>{css}</style><p id=NAME></p>", styled, hashed=css),
        Item('<p id=NAME style="order:7"></p>', styled, hashed="order:7"),
        Item(f'<button class=go onclick="{ran}"></button>', has_run, hashed=ran),
        Item(f'<a class=go href="javascript:void({ran})"></a>', has_run, hashed=f"javascript:void({ran})"),
        Item(f'<script src="{url}.js"{nonce}></script>', files=last),
        Item(f'<script src="/NAME.js" integrity="{digest(ran)}"></script>', has_run, {"NAME.js": ran}, ran),
        Item(f'<link rel=stylesheet href="{url}.css"{nonce}>', files=last),
        Item(f'<img src="{url}.png">', files=last),
        Item(f'<img id=NAME src="{PIXEL}">', "document.getElementById('NAME').naturalWidth>0"),
        Item(f'<iframe src="{url}.txt"></iframe>', files=last),
        Item(f'<audio preload=auto src="{url}.txt"></audio>', files=last),
        Item("<iframe srcdoc='<script>top.NAME=1</script>'></iframe>", has_run, hashed="top.NAME=1"),
        Item(module, files={"NAME.js": f'import "{url}.js"', **last}),
        Item(module, files={"NAME.js": f'import("{url}.js")', **last}),
        Item(module, files={"NAME.js": f'import"{url}.json"with{{type:"json"}}', "NAME-last.json": "1"}),
        Item(module, files={"NAME.js": f'import("{url}.css",{{with:{{type:"css"}}}})', **last}),
        Item(module, has_run, {"NAME.js": f"new WebAssembly.Module(new Uint8Array([0,97,115,109,1,0,0,0]));{ran}"}),
        Item(module, files={"NAME.js": f'fetch("{OTHER}/lib/NAME-last")'}),
        Item(module, files={"NAME.js": 'new Worker("/NAME-last.js")', "NAME-last.js": ""}),
        Item(f'<script{nonce}>import("{url}.js")</script>', files=last, hashed=f'import("{url}.js")'),
        Item(sheet, files={"NAME.css": f'@import "{url}.css";', **last}),
        Item(f'<p style="background:url({url}.png)">a</p>', files=last),
    ]


def digest(text, algorithm="sha256"):
    return f"{algorithm}-{base64.b64encode(hashlib.new(algorithm, text.encode()).digest()).decode()}"


def named(item, name):
    text = item.markup.replace(digest("window.NAME=1"), digest(f"window.{name}=1"))
    files = {path.replace("NAME", name): body.replace("NAME", name) for path, body in (item.files or {}).items()}
    probe = item.probe.replace("window.NAME", f"window.{name}===1").replace("!!", "").replace("NAME", name)
    return Item(text.replace("NAME", name), probe, files, item.hashed.replace("NAME", name))


def policy_for(rng, items):
    hashes = [digest(item.hashed, rng.choice(["sha256", "sha256", "sha384"])) for item in items if item.hashed]
    hashes = [f"'{rng.choice([each, each.replace('+', '-').replace('/', '_')])}'" for each in hashes]
    return "; ".join(
        " ".join([name, *rng.sample(SOURCES, rng.randint(1, 4)), *(each for each in hashes if rng.random() < share)])
        for name in rng.sample(DIRECTIVES, rng.randint(1, 4))
        for share in [rng.choice([0, 0, 0.7])]
    )


def generate(rng, number):
    """A page's files, its header, and its items by name. Item N stands on line N + 2."""
    items = {f"p{number}i{n}x": named(rng.choice(items_for(rng)), f"p{number}i{n}x") for n in range(10)}
    policies = [policy_for(rng, items.values()) for _ in range(rng.choice([1, 1, 1, 2]))]
    in_meta = [each for each in policies if rng.random() < 0.5]
    opening = rng.choice(["<head>"] * 9 + ["<body>"])
    metas = "".join(f'<meta http-equiv="Content-Security-Policy" content="{each}">' for each in in_meta)
    lines = [f"<!doctype html>{opening}{metas}<body>", *(item.markup for item in items.values())]
    files = {path: body for item in items.values() for path, body in item.files.items()}
    header = ", ".join(each for each in policies if each not in in_meta)
    return files | {f"p{number}.html": "\n".join(lines)}, header, items


def working_in_chromium(files, headers, pages):
    from playwright.sync_api import sync_playwright

    asked = []

    def answer(route):
        url = urlsplit(route.request.url)
        if f"https://{url.netloc}" not in (SITE, OTHER):
            return route.abort()
        asked.append(url.path)
        path = url.path[1:]
        sent = {"content-type": mimetypes.guess_type(path)[0] or "text/plain", "access-control-allow-origin": "*"}
        sent |= {"content-security-policy": headers[path]} if headers.get(path) else {}
        return route.fulfill(body=files.get(path, ""), headers=sent)

    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        tab = browser.new_page()
        tab.context.route("**/*", answer)
        tab.add_init_script("window.refused=0;addEventListener('securitypolicyviolation',()=>window.refused++)")
        for page, items in pages.items():
            asked.clear()
            tab.goto(f"{SITE}/{page}")
            for element in tab.query_selector_all(".go"):
                element.dispatch_event("click")
            probes = f"[{','.join(item.probe or 'false' for item in items.values())}]"
            for _ in range(40):  # until each item has worked or a refusal is counted for it
                tab.wait_for_timeout(25)
                results = zip(items, tab.evaluate(probes), strict=True)
                working = {name for name, works in results if works or any(f"{name}-last" in each for each in asked)}
                if len(working) + sum(frame.evaluate("window.refused||0") for frame in tab.frames) >= len(items):
                    break
            tab.wait_for_timeout(50)
            results = zip(items, tab.evaluate(probes), strict=True)
            yield from (name for name, works in results if works or any(f"{name}-last" in each for each in asked))
        browser.close()


def item_at(place):
    stem = place.path.partition(".")[0]
    return f"{stem}i{place.line - 2}x" if place.path.endswith(".html") else stem


@pytest.mark.needs("chromium")
def test_an_error_is_blocked_in_chromium_and_all_that_is_blocked_is_told(project):
    rng, files, headers, pages = random.Random(int(os.environ.get("CSP_SEED", 12))), {}, {}, {}
    for number in range(int(os.environ.get("CSP_PAGES", 20))):
        own, headers[f"p{number}.html"], pages[f"p{number}.html"] = generate(rng, number)
        files |= own
    blocks = (f"/{page}\n  Content-Security-Policy: {header}\n" for page, header in headers.items() if header)
    report = project.rule("csp", files=files | {"_headers": "".join(blocks)})
    said = {item_at(each): "note" for each in report.unchecked} | {item_at(each): "error" for each in report.findings}
    working = set(working_in_chromium(files, headers, pages))
    tally, wrong = Counter(), []
    for page, items in pages.items():
        for name, item in items.items():
            verdict = said.get(name, "quiet"), "works" if name in working else "blocked"
            tally[verdict] += 1
            if verdict in (("error", "works"), ("quiet", "blocked")):
                wrong.append(f"{verdict} {item[::2]}\n  {headers[page]} {files[page].splitlines()[0]}")
    print(dict(tally))
    assert not wrong, "\n".join(wrong)
    assert min(tally["error", "blocked"], tally["quiet", "works"]) > 2 * len(pages)
    assert tally["note", "blocked"] + tally["note", "works"] < 2 * len(pages)

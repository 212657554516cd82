import base64
import gzip
import hashlib

import brotli
import pytest
from samples import LFS_POINTER, PAGE, subjects

CODE = b"run()"


def hashed(algorithm, content=CODE):
    return f"{algorithm}-{base64.b64encode(hashlib.new(algorithm, content).digest()).decode()}"


def page_with(integrity):
    return {"a.js": CODE, "index.html": f'{PAGE}<script src="/a.js" integrity="{integrity}"></script>'}


@pytest.mark.parametrize(
    ("files", "subject"),
    [
        ({"film.mp4": LFS_POINTER}, "film.mp4"),
        ({"a.PNG": LFS_POINTER.replace("\n", "\r\n")}, "a.PNG"),
        ({"a.wasm": ""}, "a.wasm"),
        ({"a.svg": ""}, "a.svg"),
        ({"a.svg": "<!DOCTYPE html><title>404</title>"}, "a.svg"),
        ({"a.webp": "\n<HTML><body>Not found"}, "a.webp"),
        ({"a.js": CODE, "a.js.gz": gzip.compress(CODE + b";")}, "a.js.gz"),
        ({"a.js": CODE, "a.js.gz": gzip.compress(CODE)[:-6]}, "a.js.gz"),
        ({"a.js": CODE, "a.js.br": brotli.compress(b"old()")}, "a.js.br"),
        ({"a.js": CODE, "a.js.br": brotli.compress(bytes(10**7), quality=1)}, "a.js.br"),
        ({"a.js": CODE, "a.js.BR": CODE}, "a.js.BR"),
        (page_with(hashed("sha384", b"old()")), "a.js"),
        (page_with(f"{hashed('sha256')} {hashed('sha512', b'old()')}"), "a.js"),
        (
            {"a.js": 'new Worker(new URL("./w-C3IQ0GJt.ts",import.meta.url))', "w-C3IQ0GJt.ts": "let a: 1"},
            "w-[hash].ts",
        ),
        ({"p.html": '<script type=module src="/src/main.tsx"></script>', "src/main.tsx": "let a: 1"}, "src/main.tsx"),
        ({"a.js": 'u="data:video/mp2t;base64,bGV0IGE6IDE="'}, "a.js"),
    ],
)
def test_a_file_that_is_not_what_it_says(project, files, subject):
    assert subjects(project.rule("integrity", "", files)) == [subject]


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": CODE, "a.js.gz": gzip.compress(CODE), "a.js.br": brotli.compress(CODE)},
        {"a.js": b"\xef\xbb\xbfa\r\n", "a.js.gz": gzip.compress(b"\xef\xbb\xbfa\r\n")},
        {"data.tar.gz": b"alone", "empty.js": "", ".nojekyll": ""},
        page_with(f"{hashed('sha256', b'old()')} {hashed('sha384', b'old()')} {hashed('sha384')}?x"),
        {"p.html": '<video src="clip.ts"></video>', "clip.ts": b"G@\0\x10", "types.d.ts": "declare const a: 1"},
        {"a.js": 'u=new URL("./clip.ts",import.meta.url)', "clip.ts": b"G@\0\x10"},
        {"a.js": 'mime={ts:"video/mp2t"}', "notes.txt": "see " + LFS_POINTER},
    ],
)
def test_sound_files_pass(project, files):
    assert subjects(project.rule("integrity", "", files)) == []


@pytest.mark.parametrize("name", ["a.js", "a.json"])
def test_an_error_page_may_start_with_a_comment(project, name):
    assert subjects(project.rule("integrity", "", {name: "<!-- proxy -->\n<!DOCTYPE html><p>404"})) == [name]


WASM = b"\0asm\1\0\0\0" + b"\1\4\1\x60\0\0" + b"\3\2\1\0" + b"\x0a\4\1\2\0\x0b" + b"\0\x82\1\1a" + bytes(128)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"index.html": "", "a.js": CODE}, "is empty"),
        ({"index.html": "\ufeff\r\n"}, "is empty"),
        ({"b.html": PAGE + '<script type="module" src="/assets/ind'}, "inside a tag"),
        ({"b.html": PAGE + "<div></di"}, "inside a tag"),
        ({"b.html": PAGE + "<script>start({a:"}, "never closed"),
        ({"a.js": bytes(4096)}, "zero bytes"),
        ({"a.js": CODE + bytes(4096)}, "zero bytes"),
        ({"a.css": bytes(100)}, "zero bytes"),
        ({"a.wasm": bytes(100)}, "zero bytes"),
        *(({"a.wasm": WASM[:size]}, "cut short") for size in (3, 9, 18, 21, 26, len(WASM) - 1)),
        *(
            ({"b.html": f"<script type=module src={name}></script>", name: "a(<A/>)"}, "never compiled")
            for name in ("a.jsx", "a.tsx", "A.vue")
        ),
        ({"a.js": 'import"./A.vue"', "A.vue": "<template></template>"}, "never compiled"),
    ],
)
def test_a_file_that_was_not_built_to_its_end_fails(project, files, words):
    [finding] = project.rule("integrity", files=files).findings
    assert words in finding.message


def test_files_that_only_look_unfinished_pass(project):
    files = {
        "uploads/index.html": "",
        "blank.html": "",
        "a.html": PAGE + "<p>1 < 2 <!-- <a",
        "b.html": PAGE + "</body></html",
        "c.html": PAGE + "<script type=text/babel src=a.jsx></script><a href=a.jsx>source</a>",
        "a.jsx": "a(<A/>)",
        "a.js": b"a()//" + bytes(20),
        "a.wasm": WASM,
        "stored-compressed.wasm": gzip.compress(WASM),
    }
    assert project.rule("integrity", files=files).findings == ()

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

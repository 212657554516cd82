import base64

import pytest
from samples import LFS_POINTER, PAGE, subjects, woff


def face(url):
    return f"@font-face{{font-family:A;src:local(A),url({url}) format('woff2')}}"


def inlined(content, media_type="font/woff2"):
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


@pytest.mark.parametrize(
    "files",
    [
        {"f/A.WOFF2": woff(), "c/a.css": face("../f/A.WOFF2?v=2#x")},
        {"a.css": face(inlined(woff()))},
        {"a.css": face(inlined(woff(), "application/octet-stream"))},
        {"a.css": face(inlined(woff(), "application/font-woff2;charset=utf-8"))},
        {"a.js": f'new FontFace("A","url({inlined(woff())})")'},
        {"a.js": f'const font="{inlined(woff())}"'},
        {"a.woff2": woff(), "index.html": f"{PAGE}<style>{face('/a.woff2')}</style>"},
        {"a.woff2": woff(), "a.css": f"/* {face('gone.woff2')} */"},
    ],
)
def test_a_sound_font_passes(project, files):
    report = project.rule("fonts", "", files)
    assert (report.ok, report.rules[0].summary) == (True, "1 sound woff2 font")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (woff()[:-1], "it declares 96 bytes but has 95"),
        (woff() + b"\r", "it declares 96 bytes but has 97"),
        (b"wOF2", "its header is cut short"),
        (PAGE, "it has no font signature"),
        (LFS_POINTER, "it is a Git LFS pointer"),
    ],
)
def test_a_corrupt_font_fails_with_its_cause(project, content, cause):
    [finding] = project.rule("fonts", "", {"a.woff2": woff(), "b-C3IQ0GJt.woff2": content}).findings
    assert (finding.subject, finding.message.partition(": ")[2]) == ("b-[hash].woff2", cause)


@pytest.mark.parametrize(
    ("url", "subject"),
    [
        ("gone.woff2", "gone.woff2"),
        ("A.woff2", "A.woff2"),
        ("//fonts.example.net/a.woff2", "fonts.example.net/a.woff2"),
        (inlined(woff()[:-4]), "a.css"),
    ],
)
def test_every_face_must_be_local_and_resolve(project, url, subject):
    assert subjects(project.rule("fonts", "", {"a.woff2": woff(), "a.css": f"@media all{{{face(url)}}}"})) == [subject]


def test_only_listed_formats_count_and_content_tells_the_format(project):
    files = {"a.woff2": woff(b"wOFF")}
    assert subjects(project.rule("fonts", "", files)) == ["min"]
    assert project.rule("fonts", 'formats = ["woff"]', files).ok


def test_one_font_inlined_twice_counts_once(project):
    files = dict.fromkeys(("a.css", "b.css"), face(inlined(woff())))
    assert subjects(project.rule("fonts", "min = 2", files)) == ["min"]

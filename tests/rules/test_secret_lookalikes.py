"""What `secrets` reads, and what it takes for no secret."""

import base64
import hashlib
import random

import pytest
from samples import TOKEN, subjects

from artifactcheck.model import limits

EXTENDS = 'extends = ["recommended"]\n'
KEY_ID = "AKIA" + "H5N2WQ7RZC4KXM3T"
NOISE = base64.b64encode(random.Random(1).randbytes(900)).decode()
BEGIN, END = "-----BEGIN PRIVATE" + " KEY-----", "-----END PRIVATE KEY-----"
BINARY = random.Random(2).randbytes(2000) + f" {TOKEN} ".encode()


def found(project, files, policy=None):
    return [each for each in project.check(files, policy).findings if each.rule == "secrets"]


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:8]


@pytest.mark.parametrize(
    "text",
    [
        f"{BEGIN}\nMIIE{NOISE[:60]}\n...\n{END}",
        f"{BEGIN}\\nMIIE{NOISE[:124]}[…]\\n{END}",
        f"{BEGIN}\nMIIE{NOISE[:60]}\n{END}",
        "ghp" + "_1234567890abcdefghijklmnopqrstuvwxyz",
        "sk-proj" + "-YOUR_API_KEY_a81Kd02mZq7Lw93nBx5Tc64vRy2Hs",
        "sk-admin-dashboard-sidebar-navItem-collapsed-state__3xK9a",
        f"data:image/png;base64,iVBORw0KGgo/{KEY_ID}+AAAA",
        f"{NOISE[:200]}+{KEY_ID}/{NOISE[200:400]}",
        f"{NOISE[:64]}\n{NOISE[64:80]}\\/{KEY_ID}\\/{NOISE[80:106]}\n{NOISE[106:170]}",
        f"/a.pdf?X-Amz-Credential={KEY_ID}%2F20260101%2Feu-west-1",
        f"/a.pdf?AWSAccessKeyId={KEY_ID}&Expires=1",
        f"/image?url=a.png%3FAWSAccessKeyId%3D{KEY_ID}%26Expires",
    ],
)
def test_a_look_alike_is_quiet(project, text):
    assert found(project, {"a.txt": text}) == []


@pytest.mark.parametrize(
    "text",
    [
        f"{BEGIN}\nMIIE{NOISE}\n{END}\n...",
        f"{BEGIN}\nMC4C{NOISE[:60]}\n{END}",
        f'"{BEGIN}\\nMIIE{NOISE[:60]}\\n"+"{NOISE[60:124]}"',
        "sk-admin" + f"-{NOISE[:120].replace('+', '-').replace('/', '_')}",
        f"https://a.example/{'some/folder/' * 9}{KEY_ID}/file",
        f"?accessKeyId={KEY_ID}",
        f"{NOISE[:200]}\n{KEY_ID}\n{NOISE[:200]}",
    ],
)
def test_the_real_thing_is_found(project, text):
    assert len(found(project, {"a.txt": text})) == 1


def test_a_stored_policy_keeps_its_subjects_and_its_own_list(project):
    files = {"a.js": f'f("{TOKEN}","corp_42")'}
    report = project.check(files, EXTENDS + "[rules.secrets]\nextend-forbid = ['corp_[0-9]+']")
    assert subjects(report) == [f"a GitHub token {digest(TOKEN)}", f"forbidden text 11 {digest('corp_42')}"]
    report = project.check(files, EXTENDS + "[rules.secrets]\nforbid = ['corp_[0-9]+']")
    assert subjects(report) == [f"forbidden text 1 {digest('corp_42')}"]


@pytest.mark.parametrize("name", ["a.js.bak", "Dockerfile", "deep/run.sh", "a.png"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_a_text_file_is_read_whatever_its_name(project, name, encoding):
    assert [each.path for each in found(project, {name: f"clé={TOKEN}".encode(encoding)})] == [name]


@pytest.mark.parametrize("media_type", ["text/plain", "image/svg+xml", "application/octet-stream", "text/javascript"])
def test_an_inlined_text_file_is_read_once(project, media_type):
    url = f"data:{media_type};base64,{base64.b64encode(TOKEN.encode()).decode()}"
    assert len(found(project, {"a.js": f'f("{url}")'})) == 1


def test_a_binary_file_is_read_only_when_a_pattern_names_it(project):
    assert found(project, {"a.bin": BINARY}) == []
    assert found(project, {}, EXTENDS + '[rules.secrets]\nextend-files = ["*.bin"]')
    assert not project.rule("text", f'files = ["*"]\nforbid = ["{TOKEN}"]').ok


def test_a_file_can_be_left_out(project):
    assert found(project, {"a.log": TOKEN}, EXTENDS + '[rules.secrets]\nextend-files = ["!*.log"]') == []


@pytest.mark.parametrize("at", [0, 4 * limits.MIB - 20, 5 * limits.MIB], ids=["first", "between two blocks", "last"])
def test_a_file_that_is_too_large_to_read_whole_is_searched(project, monkeypatch, at):
    monkeypatch.setattr(limits, "TEXT_BYTES", 5 * limits.MIB)
    rows = "1,2\n" * 1_500_000
    report = project.check({"film.ts": BINARY * 3000, "table.csv": f"{rows[:at]}{TOKEN},{rows[at:]}"})
    assert [(each.rule, each.path) for each in report.findings] == [("secrets", "table.csv")]
    assert not report.unchecked

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from samples import CDN, FETCHES_CDN, TOKEN

from artifactcheck.commands import check
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.policy.discovery import find_policy
from artifactcheck.policy.options import Options

# Never rewrite this file: users have stored its like.
STORED = Path(__file__).with_name("receipt_1.json")
POLICY = '[build]\nsources = ["src/"]\nignore = ["vendor/"]\n[rules.R]\nkind = "hosts"\ndeny = ["@cdn"]\n'
FILES = {
    "artifactcheck.toml": POLICY,
    "package.json": '{"name": "shop", "version": "1.2.0"}',
    "src/a.js": "start( )",
    "dist/index.html": '<script src="a.js"></script>',
    "dist/a.js": "start()",
    "dist/vendor/é.js": "vendor()",
}


@pytest.fixture(autouse=True)
def no_ci(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    monkeypatch.delenv("CI_COMMIT_SHA", raising=False)


@pytest.fixture
def sealed(project):
    project.write(FILES)
    assert project.run("dist", "--strict", "--output=receipt=receipt.json").returncode == 0
    return project


def verify(project, *options, build="dist", receipt="receipt.json"):
    done = project.run("verify", build, receipt, *options)
    return done.returncode, done.stdout + done.stderr


def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return new == old


def test_a_stored_receipt_still_verifies_and_its_fields_are_still_written(sealed):
    assert verify(sealed, "--sources", receipt=str(STORED))[0] == 0
    stored = json.loads(STORED.read_bytes())
    del stored["predicate"]["tool"]["version"], stored["predicate"]["notes"]
    del stored["subject"][0]["digest"]["dirHash"]  # sigstore refuses it
    assert holds(json.loads(Path("receipt.json").read_bytes()), stored)


def test_the_hashes_are_those_that_sha256sum_gives(sealed):
    statement = json.loads(Path("receipt.json").read_bytes())
    digests = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in sorted(FILES.items())}
    files = {name.removeprefix("dist/"): digest for name, digest in digests.items() if name.startswith("dist/")}
    assert statement["predicate"]["files"] == files
    assert statement["predicate"]["policy"]["files"] == {"artifactcheck.toml": digests["artifactcheck.toml"]}
    listing = hashlib.sha256("".join(f"{digest}  {name}\n" for name, digest in files.items()).encode()).hexdigest()
    assert statement["subject"] == [{"name": "dist", "digest": {"sha256": listing}}]


def test_two_runs_write_the_same_receipt(sealed):
    assert sealed.run("dist", "--strict", "--format=receipt", "-j2").stdout == Path("receipt.json").read_text()


def test_a_package_json_that_cannot_be_read_stops_no_receipt(sealed, monkeypatch):
    def refusing(path, read=Path.read_bytes):
        if path.name == "package.json":
            raise PermissionError(13, "Permission denied")
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", refusing)
    done = sealed.run("dist", "--format=receipt")
    assert done.returncode == 0 and "shop 1.2.0" not in done.stdout


def test_each_difference_is_named(sealed):
    sealed.write({"dist/vendor/é.js": "vendoR()", "dist/new\n.txt": ""})
    os.remove("dist/a.js")
    status, shown = verify(sealed)
    assert (status, shown.splitlines()[:3]) == (1, ["missing  a.js", r"added    new\n.txt", "changed  vendor/é.js"])
    report = sealed.json("verify", "dist", "receipt.json")
    assert not report["ok"] and report["differences"][0] == {"part": "build", "change": "missing", "path": "a.js"}


@pytest.mark.parametrize("folders", [["dist"], [".", "dist"]])
@pytest.mark.parametrize("page", ["index.html", "app/index.html", "dist/index.html"])
def test_an_archive_verifies_with_no_project_round_it(project, folders, page):
    project.write({f"dist/{page}": "<p>Hello</p>", "artifactcheck.toml": CDN})
    project.run("dist", "--output=receipt=receipt.json")
    shutil.make_archive("site", "gztar", *folders)
    shutil.rmtree("dist")
    os.remove("artifactcheck.toml")
    assert verify(project, build="site.tar.gz")[0] == 0


@pytest.mark.parametrize(
    ("script", "options", "why"),
    [(FETCHES_CDN, [], "broke its policy"), ("", ["--select=fonts"], "partial run"), ("", ["--typo"], "no verdict")],
)
def test_only_a_whole_pass_verifies(project, script, options, why):
    project.build({"a.js": script})
    project.run("dist", "--output=receipt=receipt.json", *options)
    for more in ([], ["--sources"]):
        status, shown = verify(project, *more)
        assert status == 1 and why in shown


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("{", "", "not JSON"),
        ("in-toto.io", "example.com", "not an in-toto"),
        ("urn:artifactcheck", "urn:other", "another kind"),
        ('"version": 1', '"version": 2', "upgrade"),
        ('"OK"', '"FINE"', "predicate.verdict"),
        ('"index.html"', '"other.html"', "was edited"),
    ],
)
def test_a_file_that_is_no_receipt(sealed, old, new, why):
    Path("receipt.json").write_text(Path("receipt.json").read_text().replace(old, new))
    status, shown = verify(sealed)
    assert status == 2 and why in shown


def test_operands_that_are_wrong(sealed):
    for build, receipt, why in [
        ("receipt.json", "dist", "then the receipt"),
        ("gone", "receipt.json", "does not exist"),
        ("dist", "gone", "does not exist"),
        ("", "receipt.json", "is empty"),
    ]:
        status, shown = verify(sealed, build=build, receipt=receipt)
        assert status == 2 and why in shown


def test_a_receipt_that_powershell_redirected(sealed):
    Path("receipt.json").write_text(Path("receipt.json").read_text(), "utf-16", newline="\r\n")
    assert verify(sealed)[0] == 0


def test_sources_are_compared_only_on_request(sealed):
    sealed.write({"src/b.js": "", "artifactcheck.toml": CDN})
    os.remove("src/a.js")
    assert verify(sealed)[0] == 0
    status, shown = verify(sealed, "--sources")
    assert status == 1 and "missing  src/a.js" in shown and "added    src/b.js" in shown
    assert "the policy artifactcheck.toml has changed" in shown


def test_sources_are_found_in_another_checkout_and_from_another_folder(project, monkeypatch, tmp_path_factory):
    project.write({f"web/{name}": text for name, text in FILES.items()})
    project.run("web/dist", "--output=receipt=receipt.json")
    shutil.make_archive("site", "zip", "web/dist")
    other = shutil.copytree(project.root, tmp_path_factory.mktemp("other") / "clone")
    shutil.rmtree("web")
    assert verify(project, "--sources", build="site.zip")[0] == 2
    assert verify(project, "--sources", "-p", str(other / "web/artifactcheck.toml"), build="site.zip")[0] == 0
    monkeypatch.chdir(other / "web/src")
    assert verify(project, "--sources", build="../../site.zip", receipt="../../receipt.json")[0] == 0


def test_a_wide_pattern_takes_in_neither_the_build_nor_the_reports(project):
    project.build({"../r.html": ""}, POLICY.replace("src/", "*"))
    project.run("dist", "--output=receipt=receipt.json", "--output=html=r.html")
    shutil.make_archive("site", "zip", "dist")
    assert verify(project, "--sources", build="site.zip")[0] == 0


@pytest.mark.parametrize("policy", [CDN, POLICY])
def test_no_sources_is_no_pass(project, policy):
    project.build(policy=policy)
    project.run("dist", "--allow-stale", "--output=receipt=receipt.json")
    assert [verify(project, *more)[0] for more in ([], ["--sources"])] == [0, 2]


def test_a_receipt_covers_no_link_that_leaves_the_build(sealed):
    os.symlink("../../package.json", "dist/vendor/link")
    assert sealed.run("dist", "--output=html=r.html").returncode == 0
    assert verify(sealed)[0] == 2
    assert "a receipt covers every file" in sealed.run("dist", "--output=receipt=receipt.json").stderr


@pytest.mark.parametrize("path", ["a.js", "new.js", "vendor/é.js"])
def test_a_build_that_changes_under_the_check_gets_no_receipt(sealed, monkeypatch, path):
    monkeypatch.setattr(check, "drop_repeats", lambda *_: sealed.write({f"dist/{path}": "other()"}))
    with pytest.raises(ArtifactCheckError, match=f"dist/{path} changed while"):
        check.run_check(Path("dist"), find_policy("dist", None)[0], Options(snapshot=True, for_receipt=True))


def head_of_page(project, *options, env=None):
    page = BeautifulSoup(project.run("dist", "--format=html", *options, env=env).stdout, "html5lib")
    return {term.text: term.find_next("dd").text for term in page.select("header dt")}


@pytest.mark.needs("git")
def test_the_page_says_when_for_what_and_how(sealed):
    def git(*words):
        settings = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *settings, *words], capture_output=True, text=True, check=True).stdout.strip()

    assert head_of_page(sealed, env={"CI_COMMIT_SHA": "abc123"})["Commit"] == "abc123"
    for words in (["init"], ["add", "package.json"], ["commit", "-m", "Start"]):
        git(*words)
    head, commit = head_of_page(sealed, "--strict", "--mount=https://static.example/", "-j1"), git("rev-parse", "HEAD")
    assert (head["Made"], head["App"], head["Commit"]) == ("2023-11-14 22:13:20 UTC", "shop 1.2.0", commit)
    assert head["Options"] == "--mount https://static.example/ --strict"
    sealed.write({"package.json": "{broken"})
    head = head_of_page(sealed, env={"SOURCE_DATE_EPOCH": ""})
    assert head["Commit"] == f"{commit}, with uncommitted changes" and "App" not in head and head["Made"] > "2024"


def test_options_are_redacted_and_a_bad_date_is_refused(project):
    project.build()
    assert TOKEN not in project.run("dist", "--format=receipt", f"--mount=https://static.example/{TOKEN}/").stdout
    done = project.run("dist", "--format=html", env={"SOURCE_DATE_EPOCH": "today"})
    assert done.returncode == 2 and "SOURCE_DATE_EPOCH" in done.stderr

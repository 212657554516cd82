import os
import time

import pytest
from samples import CDN, FETCHES_CDN, MOCK, PAGE, statuses, subjects

import artifactcheck
from artifactcheck.model import limits

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
COMMAND = '[build]\ncommand = "pnpm build"\n'


def backdate(path, seconds):
    then = time.time() - seconds
    os.utime(path, (then, then))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "does not exist\nBuild first: pnpm build"),
        ({"web": "a file"}, "is not a folder"),
        ({"web/.gitkeep": "", "web/a.png": "x", "web/empty.js": ""}, "holds no HTML, JS or CSS\nBuild first: pnpm"),
        ({"web/package.json": "{}", "web/node_modules/a.js": "1", "web/out/index.html": PAGE}, "artifactcheck web/out"),
    ],
)
def test_what_is_no_build_gets_no_verdict(project, files, expected):
    project.write(files | {"artifactcheck.toml": COMMAND + CDN})
    with pytest.raises(artifactcheck.ArtifactCheckError, match=expected):
        artifactcheck.check("web")


def test_an_unset_variable_does_not_check_the_working_directory(project):
    project.write({"index.html": PAGE})
    with pytest.raises(artifactcheck.ArtifactCheckError, match="is empty"):
        artifactcheck.check("")


@pytest.mark.parametrize(
    "sources", ['"src/"', '"src"', '"src/map.ts"', '"**/*.ts"', '"./src/**"', '"*.ts"', '"{src,lib}/*.{js,ts}"']
)
def test_a_build_older_than_a_source_is_stale(project, sources):
    project.build({"../src/map.ts": "1"}, f"{COMMAND}sources = [{sources}]\n{CDN}")
    backdate("dist/index.html", 60)
    with pytest.raises(artifactcheck.ArtifactCheckError, match=r"stale: src/map\.ts is newer.*\nBuild first: pnpm"):
        artifactcheck.check("dist")
    assert artifactcheck.check("dist", allow_stale=True).notes == (
        "freshness was not checked: --allow-stale was given",
    )
    backdate("src/map.ts", 59)
    assert artifactcheck.check("dist").notes == ()


def test_an_excepted_source_does_not_make_the_build_stale(project):
    project.build({"../src/a.ts": "1", "../src/a.test.ts": "1"}, f'[build]\nsources = ["src/", "!*.test.ts"]\n{CDN}')
    backdate("dist/index.html", 60)
    backdate("src/a.ts", 70)
    assert artifactcheck.check("dist").ok


def test_sources_that_match_nothing_are_refused(project):
    assert "`scr/` in build.sources matches no file" in project.refusal(policy=f'[build]\nsources = ["scr/"]\n{CDN}')


def test_all_of_the_build_is_read_and_nothing_beside_it(project):
    files = {".hidden/a.MJS": "__MOCK__", "../dist-harness/b.js": "__MOCK__", "../.gitignore": "dist/\n"}
    assert [finding.path for finding in project.check(files, MOCK).findings] == [".hidden/a.MJS"]


def test_ignored_files_are_counted_and_can_be_referred_to(project):
    files = {"vendor/a.js": FETCHES_CDN, "index.html": "<script src=vendor/a.js></script>"}
    report = project.check(files, 'extends = ["recommended"]\n[build]\nignore = ["vendor/"]')
    assert (report.findings, report.files) == ((), 1)
    assert "`build.ignore` left out 1 file" in report.notes


def test_a_rule_that_selects_nothing_fails_unless_it_is_optional(project):
    typo = MOCK + 'files = ["js/*.js"]\n'
    assert "matches js/*.js" in project.check(policy=typo).findings[0].message
    assert statuses(project.check(policy=f"{CDN}{typo}optional = true")) == {"R": "pass", "M": "skip"}
    assert "every rule was skipped" in project.refusal(policy=f"{typo}optional = true")


@posix
@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda path: os.symlink("../artifactcheck.toml", path), "is a link that leaves the build"),
        (lambda path: os.symlink("gone", path), "is a link that dangles or loops"),
        (lambda path: os.symlink(".", path), "is a link that loops"),
        (lambda path: os.mkfifo(path), "is a special file"),
    ],
)
def test_what_cannot_be_opened_safely_is_refused_unless_ignored(project, make, expected):
    project.build()
    make("dist/a.js")
    assert f"a.js {expected}" in project.refusal(policy=CDN)
    assert project.check(policy=f'[build]\nignore = ["a.js"]\n{CDN}').ok


@posix
def test_links_that_stay_in_the_build_are_followed(project):
    project.build({"v2/a.js": FETCHES_CDN}, CDN, folder="release")
    os.symlink("release", "dist")
    os.symlink("v2", "release/latest")
    assert [finding.path for finding in artifactcheck.check("dist").findings] == ["latest/a.js", "v2/a.js"]


@pytest.mark.parametrize(("limit", "value"), [("TEXT_BYTES", 50), ("FINDINGS_IN_FILE", 2), ("FILES", 1)])
def test_input_past_a_limit_is_refused(project, monkeypatch, limit, value):
    files = {"a.js": FETCHES_CDN * 3}
    assert len(subjects(project.check(files, CDN))) == 3
    monkeypatch.setattr(limits, limit, value)
    assert "than the limit of" in project.refusal(files, CDN)


def test_a_source_folder_gets_no_verdict(project):
    project.build({"../package.json": "{}", "../src/main.js": "1"})
    with pytest.raises(
        artifactcheck.ArtifactCheckError, match="sources, not its build\nDid you mean `artifactcheck dist`"
    ):
        artifactcheck.check("src")


def test_a_folder_with_no_page_is_noted(project):
    project.build({"assets/a.js": "1"})
    assert any("no HTML page" in note for note in artifactcheck.check("dist/assets").notes)


def test_a_file_managers_litter_does_not_date_a_build_or_its_sources(project):
    project.build(
        {".DS_Store": "x", "../src/a.ts": "1", "../src/.DS_Store": "x"}, f'[build]\nsources = ["src/"]\n{CDN}'
    )
    backdate("dist/index.html", 60)
    with pytest.raises(artifactcheck.ArtifactCheckError, match=r"stale: src/a\.ts"):
        artifactcheck.check("dist")
    backdate("src/a.ts", 70)
    assert artifactcheck.check("dist").ok


def test_a_folder_that_cannot_be_read_leaves_no_verdict(project, monkeypatch):
    def refusing(path, scandir=os.scandir):
        if str(path).rstrip("/").endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)  # root may read anything
    assert "locked/ cannot be read: Permission denied" in project.refusal({"locked/a.js": "1"})

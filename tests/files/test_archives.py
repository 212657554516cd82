import gzip
import io
import json
import os
import random
import shutil
import signal
import stat
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest
from samples import CDN, FETCHES_CDN, PAGE

import artifactcheck
from artifactcheck.model import limits
from artifactcheck.reports import format_names

KINDS = {"site.zip": "zip", "site.tar": "tar", "site.tar.gz": "gztar", "SITE.TGZ": "gztar"}


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """Whatever a test does, nothing is left in the folder for temporary files."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert os.listdir(folder) == []


def pack(name, *folders):
    os.rename(shutil.make_archive("packed", KINDS.get(name, "zip"), *folders or ["dist"]), name)


def write_tar(*members):
    """Each member is a name, with its text, or with a type and the target of a link."""
    with tarfile.open("site.tar", "w") as archive:
        for name, *rest in (("index.html", PAGE), *members):
            info, content = tarfile.TarInfo(name), b""
            if len(rest) == 2:
                info.type, info.linkname = rest
            else:
                content = rest[0].encode()
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return "site.tar"


def write_zip(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("site.zip", "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return "site.zip"


def refusal(name):
    with pytest.raises(artifactcheck.ArtifactCheckError) as raised:
        artifactcheck.check(name)
    assert name in str(raised.value) and tempfile.gettempdir() not in str(raised.value)
    return str(raised.value)


def paths_in(name):
    return list(artifactcheck.check(name, select=["dev-files"]).rules[0].paths)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("folders", [["dist"], [".", "dist"]])
def test_an_archive_gets_its_folders_findings(project, name, folders):
    of_folder = project.check({"a/é.js": FETCHES_CDN + ';import("./gone.js")'})
    pack(name, *folders)
    report = artifactcheck.check(name)
    assert (report.dist, report.findings) == (name, of_folder.findings) and not report.ok
    assert "file times were not compared" in report.notes[0]


def test_every_command_takes_an_archive_and_names_it(project, scratch):
    project.build({"a.js": FETCHES_CDN, "index.html": '<script src="a.js"></script>'})
    pack("site.zip", ".", "dist")
    shutil.rmtree("dist")
    for line, status in [
        ("site.zip -v " + " ".join(f"--output={name}=out/{name}" for name in format_names()), 1),
        ("hosts site.zip", 0),
        ("diff site.zip site.zip", 0),
        ("why site.zip gone.js", 2),
        ("verify site.zip out/receipt", 1),
        ("init site.zip", 0),
        ("", 1),
    ]:
        done = project.run(*line.split())
        shown = done.stdout + done.stderr
        assert done.returncode == status and scratch.name not in shown, line
        assert "site.zip" in shown or line.startswith("verify"), line
    assert "→ a.js" in project.run("why", "site.zip", "site.zip/a.js").stdout
    assert not any(scratch.name in path.read_text("utf-8") for path in Path("out").iterdir())
    assert {item["location"]["path"] for item in json.loads(Path("out/gitlab").read_bytes())} == {"site.zip"}


def test_a_control_build_may_be_an_archive(project):
    project.build({"a.js": FETCHES_CDN}, folder="harness")
    pack("harness.zip", "harness")
    assert project.check({}, CDN + "\ncontrol = true", control="harness.zip").rules[0].fires_on_control


def test_an_archive_is_never_stale_and_a_folder_may_have_its_name(project):
    project.build({"../src/a.js": ""}, '[build]\nsources = ["src/"]\n' + CDN)
    os.utime("src/a.js", (4e9, 4e9))
    pack("site.zip")
    assert artifactcheck.check("site.zip").ok
    os.rename("dist", "folder.zip")
    assert "is stale" in refusal("folder.zip")


def test_what_other_packers_write(project):
    finder = {"dist/index.html": PAGE, "__MACOSX/dist/._index.html": "\0\5\26\7", "._dist": "\0\5\26\7", "/": ""}
    assert paths_in(write_zip(finder)) == ["index.html"]
    assert paths_in(write_zip({"index.html": PAGE, "a\\b.js": "b()"})) == ["a/b.js", "index.html"]
    unflagged = Path(write_zip({"index.html": PAGE, "XX.js": "b()"})).read_bytes().replace(b"XX", "é".encode())
    Path("site.zip").write_bytes(unflagged)
    assert paths_in("site.zip") == ["index.html", "é.js"]
    links = [("b.html", tarfile.LNKTYPE, "index.html"), ("a/c.html", tarfile.SYMTYPE, "../index.html")]
    assert paths_in(write_tar(*links, ("./index.html", PAGE))) == ["a/c.html", "b.html", "index.html"]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ([("../a.js", "")], "a path that leaves it"),
        ([("a/../../a.js", "")], "a path that leaves it"),
        ([("a", tarfile.SYMTYPE, "..")], "a link that leaves it"),
        ([("a", tarfile.SYMTYPE, "."), ("b", tarfile.SYMTYPE, "a/..")], "a link that leaves it"),
        ([("a", tarfile.SYMTYPE, "gone")], "a link that dangles"),
        ([("a", tarfile.SYMTYPE, "."), ("a/b.js", "")], "twice"),
        ([("a", tarfile.LNKTYPE, "../a")], "a path that leaves it"),
        ([("a", tarfile.LNKTYPE, "gone")], "no earlier file"),
        ([("a", tarfile.FIFOTYPE, "")], "a special file"),
        ([("index.html", PAGE.upper())], "twice, with different contents"),
        ([("index.html/a/b.js", "")], "one of its folders"),
        ([("a/" * 101 + "b.js", "")], "deeper than the limit"),
        ([("package.json", "{}"), ("node_modules/a.js", "")], "is a project"),
    ],
)
def test_members_that_make_no_build(project, members, cause):
    assert cause in refusal(write_tar(*members))


def test_zips_that_make_no_build(project):
    link = zipfile.ZipInfo("a")
    link.external_attr = stat.S_IFLNK << 16
    assert "a link that leaves it" in refusal(write_zip({link: "../a"}))
    assert "a path that leaves it" in refusal(write_zip({"..\\a.js": ""}))
    assert "a path that leaves it" in refusal(write_zip({str(project.root / "a.js"): ""}))
    assert "another method" in refusal(write_zip({"index.html": PAGE}, zipfile.ZIP_BZIP2))
    assert "holds no HTML" in refusal(write_zip({}))
    inner = Path(write_zip({"index.html": PAGE})).read_bytes()
    outer = Path(write_zip({"download.zip": inner}, zipfile.ZIP_STORED)).read_bytes()
    Path("site.zip").write_bytes(outer[: outer.index(inner) + len(inner)])
    assert "cut short" in refusal("site.zip")


@pytest.mark.parametrize("name", ["site.zip", "site.tar", "site.tar.gz"])
def test_a_cut_archive_never_passes(project, name):
    project.build({f"{number}.js": f"f({number})" for number in range(3)})
    pack(name)
    whole = Path(name).read_bytes()
    end, step = (len(whole.rstrip(b"\0")) + 512, 256) if name == "site.tar" else (len(whole), 7)
    for length in (*range(0, end, step), end - 1):
        Path(name).write_bytes(whole[:length])
        assert "cut short" in refusal(name), length


def test_a_tar_is_read_to_its_very_end(project):
    whole = Path(write_tar(("a.js", "a()"))).read_bytes()
    Path("site.tar").write_bytes(whole + whole)
    assert "after its end marker" in refusal("site.tar")
    Path("site.tar").write_bytes(whole.replace(b"a.js", b"b.js"))
    assert "checksum" in refusal("site.tar")
    Path("site.tgz").write_bytes(gzip.compress(whole)[:-8] + bytes(8))
    assert "CRC" in refusal("site.tgz")


@pytest.mark.parametrize("name", ["site.zip", "site.tar.gz"])
def test_a_damaged_archive_is_refused_or_whole(project, name):
    project.build({"a/b.js": "b()"}, CDN)
    pack(name)
    whole, chance, refused = Path(name).read_bytes(), random.Random(15), 0
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        Path(name).write_bytes(damaged)
        try:
            assert artifactcheck.check(name).files == 2
        except artifactcheck.ArtifactCheckError:
            refused += 1
    assert refused > 30


def test_the_limits(project, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES_AT_ANY_RATIO", limits.MIB)
    project.build({"a.bin": bytes(2 * limits.MIB)})
    for name in KINDS:
        pack(name)
    assert artifactcheck.check("site.tar").ok
    assert all("more than 1 MiB" in refusal(name) for name in ("site.zip", "site.tar.gz"))
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", limits.MIB)
    assert "more than 1 MiB" in refusal("site.tar")
    monkeypatch.setattr(limits, "FILES", 3)
    assert "limit of 3 members" in refusal(write_tar(("a/b/c/d.js", "")))


def test_a_file_that_cannot_be_read_is_named_in_its_archive(project, monkeypatch):
    def lose_a_file(tree, policy):
        (tree.folder / "index.html").unlink()

    monkeypatch.setattr("artifactcheck.commands.check.require_fresh", lose_a_file)
    assert refusal(write_zip({"dist/index.html": PAGE})).startswith("site.zip/index.html cannot be read")


SIGNALS_ITSELF = """
import os, shutil, signal, sys
from artifactcheck.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
number, name = int(sys.argv.pop(1)), sys.argv.pop(1)
real = getattr(shutil, name)
def once(*arguments, **options):
    setattr(shutil, name, real)
    signal.raise_signal(number)
setattr(shutil, name, once)
main()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("during", ["copyfileobj", "rmtree"])
def test_an_interrupted_run_leaves_nothing(project, scratch, number, during):
    command = [sys.executable, "-c", SIGNALS_ITSELF, str(int(number)), during, write_tar()]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, done.stderr, os.listdir(scratch)) == (130, b"", [])

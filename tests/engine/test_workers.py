import json
import multiprocessing
import os
import shutil
import subprocess
import sys

import pytest
from samples import CDN, FETCHES_CDN, TOKEN

import artifactcheck
from artifactcheck.commands import check
from artifactcheck.project import builds

# Enough small files for several batches.
MANY = {f"p{number}/a.js": f'{FETCHES_CDN};import("./gone{number}.js");f("{TOKEN}")' for number in range(320)}
STARTED_BY = """
import multiprocessing, sys
from artifactcheck.cli import main
multiprocessing.set_start_method(sys.argv.pop(1))
main()
"""


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_the_report_is_the_same_for_any_number_of_processes(project, monkeypatch, method):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    project.build(MANY)
    alone = project.run("dist", "--jobs=1", "--format=json", "--output=html=alone.html")
    arguments = [method, "dist", "--jobs=3", "--format=json", "--output=html=shared.html"]
    shared = subprocess.run([sys.executable, "-c", STARTED_BY, *arguments], capture_output=True, encoding="utf-8")
    assert (shared.returncode, shared.stderr, shared.stdout) == (1, "", alone.stdout)
    assert (project.root / "alone.html").read_bytes() == (project.root / "shared.html").read_bytes()


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_read_an_archive_and_hash_it_as_its_folder(project, method):
    project.build(MANY)
    project.run("dist", "--output=receipt=alone.json")
    shutil.make_archive("site", "zip", "dist")
    arguments = [method, "site.zip", "--jobs=3", "--format=receipt"]
    shared = subprocess.run([sys.executable, "-c", STARTED_BY, *arguments], capture_output=True, encoding="utf-8")
    assert (shared.returncode, shared.stderr) == (1, "")
    alone = json.loads((project.root / "alone.json").read_bytes())
    assert json.loads(shared.stdout)["predicate"]["files"] == alone["predicate"]["files"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_that_vanishes_after_the_walk_leaves_no_verdict(project, monkeypatch, jobs):
    def walk_then_delete(*arguments):
        tree = builds.list_build(*arguments)
        os.remove("dist/p7/a.js")
        return tree

    monkeypatch.setattr(check, "list_build", walk_then_delete)
    assert "dist/p7/a.js cannot be read" in project.refusal(MANY, CDN, jobs=jobs)
    assert multiprocessing.active_children() == []


def test_the_api_needs_no_main_guard_by_default(project, monkeypatch):
    monkeypatch.setattr("artifactcheck.engine.pool._WORTH_PROCESSES", 0)
    monkeypatch.setattr("artifactcheck.engine.pool._in_processes", None)
    project.build(MANY, CDN)
    assert len(artifactcheck.check(project.root / "dist").findings) == len(MANY)

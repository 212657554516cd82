"""Several builds in one run."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from samples import FETCHES_CDN

from artifactcheck.reports import format_names

SHOP, ADMIN, BLOG, GONE = (f"apps/{name}/dist" for name in ("shop", "admin", "blog", "gone"))


@pytest.fixture
def apps(project):
    project.build(folder=SHOP)
    project.build({"a.js": FETCHES_CDN}, folder=ADMIN)
    project.build({"a.js": FETCHES_CDN}, folder=BLOG)
    project.write({"apps/shop/artifactcheck.toml": '[rules.own]\nkind = "text"\nforbid = ["DEBUG"]'})
    return project


def test_each_has_its_policy_and_the_worst_decides(apps):
    report = apps.json(SHOP, ADMIN, GONE)
    shop, admin, gone = report["builds"]
    assert (report["ok"], shop["ok"], admin["ok"]) == (False, True, False)
    assert (shop["policy"], admin["policy"]) == ("apps/shop/artifactcheck.toml", "recommended")
    assert gone["dist"] == GONE and "does not exist" in gone["error"]
    assert [apps.run(*builds).returncode for builds in ([SHOP, f"./{SHOP}"], [ADMIN, SHOP], [GONE, ADMIN])] == [0, 1, 2]


def test_only_the_last_line_is_the_runs_verdict(apps):
    *lines, last = apps.run(ADMIN, SHOP).stdout.splitlines()
    assert last == f"artifactcheck: FAILED: 1 build failed ({ADMIN}), 1 build passed"
    assert not any(line.startswith("artifactcheck:") for line in lines)


def test_each_format_gives_one_document_that_a_later_run_may_replace(apps):
    names = [name for name in format_names() if name != "receipt"]
    for builds in ([GONE, SHOP], [SHOP, ADMIN, BLOG, GONE], [SHOP, ADMIN, BLOG, GONE]):
        assert "--output" not in apps.run(*builds, *(f"--output={name}=r.{name}" for name in names)).stderr
    written = {name: Path(f"r.{name}").read_text("utf-8") for name in names}
    assert all(app in text for text in written.values() for app in (ADMIN, BLOG, GONE))
    [run] = json.loads(written["sarif"])["runs"]
    fingerprints = [each["partialFingerprints"]["primaryLocationLineHash"] for each in run["results"]]
    assert fingerprints == [each["fingerprint"] for each in json.loads(written["gitlab"])]
    assert len(set(fingerprints)) == len(fingerprints) >= 3 and not run["invocations"][0]["executionSuccessful"]
    cases = [(case.get("classname"), case.get("name")) for case in ElementTree.parse("r.junit").iter("testcase")]
    assert len(set(cases)) == len(cases)
    rows = BeautifulSoup(written["html"], "html.parser").select(".build > summary > b")
    assert [row.get_text() for row in rows] == [ADMIN, BLOG, GONE, SHOP]
    assert written["markdown"].startswith("## artifactcheck: NO VERDICT for 4 builds\n")


def test_a_flood_in_one_app_leaves_annotations_for_another(apps):
    apps.write({f"{ADMIN}/a.js": "".join(f'fetch("https://unpkg.com/{number}.js");' for number in range(30))})
    errors = [line for line in apps.run(ADMIN, BLOG, "--format", "github").stdout.splitlines() if "::error" in line]
    assert len(errors) == 10 and sum(BLOG in line for line in errors) == 1


@pytest.mark.parametrize("option", ["--previous=" + SHOP, "--live=http://127.0.0.1:9/", "--format=receipt"])
def test_some_options_take_one_build(apps, option):
    done = apps.run(ADMIN, BLOG, option)
    assert done.returncode == 2 and "takes one build, not 2" in done.stderr


def test_no_report_is_written_into_any_build(apps):
    assert "lies inside the build" in apps.run(SHOP, ADMIN, "--output", f"json={ADMIN}/r.json").stderr


def test_a_mistyped_command_checks_nothing(apps):
    done = apps.run("dif", SHOP, ADMIN)
    assert (done.returncode, done.stdout) == (2, "") and "artifactcheck diff" in done.stderr

"""Start-up is most of a small check, so it imports nothing that its policy and its build do not need."""

import subprocess
import sys

import pytest
from samples import PAGE

import artifactcheck
from artifactcheck.model import report

HOSTS = '[rules.cdn]\nkind = "hosts"\ndeny = ["@cdn"]\n'
LIST_MODULES = """
import sys
from artifactcheck.cli import main
try:
    main()
finally:
    print(*sys.modules, file=sys.stderr)
"""
LIBRARIES = """
    bs4 coloraide concurrent esprima license_expression multiprocessing packageurl
    pathspec playwright rich tarfile tinycss2 tomli_w
"""
FOR_OTHER_RUNS = """
    browser cli.commands commands.diff commands.explain commands.init commands.verify files.unpacking
    graph.bundlers.webpack.linker packages.installed project.run_metadata reports.receipt rules._secrets
"""


def imported(project, *arguments):
    done = subprocess.run([sys.executable, "-c", LIST_MODULES, "dist", *arguments], capture_output=True, text=True)
    assert done.returncode in (0, 1) and done.stdout
    return set(done.stderr.split())


def modules_in(package, modules):
    names = (name.removeprefix(f"artifactcheck.{package}.") for name in modules)
    return {name for name in names if f"artifactcheck.{package}.{name}" in modules and not name.startswith("_")}


def test_a_small_check_imports_only_its_kind_and_its_format(project):
    project.build({"app.js": "start()"}, HOSTS)
    modules = imported(project)
    assert modules_in("rules", modules) == {"hosts", "hosts.libraries"}
    assert modules_in("reports", modules) == {"text"}
    assert not modules.intersection(LIBRARIES.split())
    assert not modules.intersection(f"artifactcheck.{name}" for name in FOR_OTHER_RUNS.split())


def test_recommended_needs_no_parser_for_a_plain_build(project):
    project.build({"app.js": "start()", "app.css": "a{color:red}"})
    assert not imported(project).intersection(LIBRARIES.split())


@pytest.mark.parametrize(
    ("module", "files", "arguments"),
    [
        ("tinycss2", {"a.css": "a{background:url(a.png)}"}, []),
        ("bs4", {"index.html": PAGE + '<img src="a.png?b&amp;c">'}, []),
        ("artifactcheck.reports.json", {}, ["--format", "json"]),
        ("artifactcheck.reports.receipt.digests", {}, ["--output", "receipt=receipt.json"]),
    ],
)
def test_a_run_that_needs_a_module_is_seen_to_import_it(project, module, files, arguments):
    project.build(files, HOSTS)
    assert module in imported(project, *arguments)


def test_the_modules_for_other_runs_exist():
    subprocess.run(
        [sys.executable, "-c", "".join(f"import artifactcheck.{name}\n" for name in FOR_OTHER_RUNS.split())], check=True
    )


def test_the_package_still_offers_all_that_it_names():
    assert all(hasattr(artifactcheck, name) for name in artifactcheck.__all__)
    assert artifactcheck.Report is report.Report and not hasattr(artifactcheck, "Excerpt")

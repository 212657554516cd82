import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import zipfile

import pytest
from launching import ECHO, REPOSITORY, Machine, wait_for

from artifactcheck.reports import format_names

pytestmark = pytest.mark.needs("node")

TOO_OLD = "sys.version_info = (3, 9, 6); platform.python_version = lambda: '3.9.6'"


@pytest.fixture
def bare(tmp_path):
    return Machine(tmp_path.resolve())


@pytest.fixture
def machine(bare):
    bare.add_uv()
    return bare


@pytest.fixture(scope="module")
def ready(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("a space and ü").resolve())
    machine.add_uv()
    assert machine.run("hello").returncode == 0
    return machine


def test_arguments_and_the_folder_arrive_unchanged(ready):
    arguments = ["a b", "", "*", "$HOME", '"ü"', "--version", "--", "--browser"]
    seen = json.loads(ready.run(*arguments).stdout)
    assert (seen["arguments"], seen["folder"]) == (arguments, str(ready.root))
    assert ready.installs() == ["requirements.txt"]


@pytest.mark.parametrize("code", [0, 1, 2, 141])
def test_the_exit_code_is_passed_on(ready, code):
    done = ready.run("exit", str(code))
    assert (done.returncode, done.stdout, done.stderr) == (code, "", "")


def test_streams_pass_byte_for_byte_and_the_set_up_keeps_to_stderr(machine):
    content = bytes(range(256)) * 4096
    done = machine.run("streams", input=content, text=False)
    assert done.stdout == content
    assert done.stderr.startswith(b"artifactcheck: setting up once") and done.stderr.endswith(b"\non stderr")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_launcher_or_its_group_arrives(ready, send, number):
    process = ready.start("wait")
    assert process.stdout.readline() == "ready\n"
    send(process.pid, number)
    assert (process.communicate(timeout=60)[0], process.returncode) == (f"{number:d}\n", 130)


def test_a_signal_that_ends_python_ends_the_launcher(ready):
    process = ready.start("wait")
    process.stdout.readline()
    process.send_signal(signal.SIGHUP)
    process.communicate(timeout=60)
    assert process.returncode == -signal.SIGHUP


def test_the_projects_own_python_files_are_not_imported(bare):
    (bare.root / "json.py").write_text("raise SystemExit(9)")
    bare.env["PYTHONPATH"] = str(bare.root)
    bare.make_standalone()
    assert bare.run("hello").returncode == 0


def test_hooks_that_start_at_once_share_one_set_up(machine):
    (machine.bin / "hold").touch()
    processes = [machine.start("hook", str(number)) for number in range(5)]
    wait_for(machine.installs)
    (machine.bin / "hold").unlink()
    printed = [json.loads(process.communicate(timeout=120)[0])["arguments"] for process in processes]
    assert printed == [["hook", str(number)] for number in range(5)]
    assert len(machine.installs()) == len(os.listdir(machine.cache)) == 1


def test_an_interrupted_set_up_leaves_nothing(machine):
    (machine.bin / "hold").touch()
    process = machine.start("hello")
    wait_for(machine.installs)
    process.terminate()
    process.communicate(timeout=60)
    assert (process.returncode, os.listdir(machine.cache)) == (-signal.SIGTERM, [])


def test_the_lock_of_a_killed_set_up_is_taken_over(machine):
    (machine.bin / "hold").touch()
    process = machine.start("hello")
    wait_for(machine.installs)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate(timeout=60)
    (machine.bin / "hold").unlink()
    os.utime(next(machine.cache.glob("*.lock")), (0, 0))
    assert machine.run("hello").returncode == 0


def test_a_failed_set_up_says_why_and_is_tried_again(machine):
    (machine.bin / "offline").touch()
    assert "| no route to the index" in machine.refusal("hello")
    assert os.listdir(machine.cache) == []
    (machine.bin / "offline").unlink()
    assert machine.run("hello").returncode == 0


def test_another_commit_of_the_same_version_is_not_served_from_the_cache(machine):
    machine.run("hello")
    code = machine.package / "artifactcheck/cli.py"
    times = code.stat()
    code.write_text(ECHO.replace("first", "other"))
    os.utime(code, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert json.loads(machine.run("hello").stdout)["edition"] == "other"
    for name in ("policies/new.toml", "launcher/requirements.txt"):
        (machine.package / name).write_text("# changed")
        assert "setting up once" in machine.run("hello").stderr


def test_the_same_commit_installed_again_needs_no_installer(machine):
    machine.run("hello")
    machine.package = shutil.move(machine.package, machine.root / "elsewhere")
    (machine.bin / "uv").unlink()
    done = machine.run("hello")
    assert (done.returncode, done.stderr) == (0, "")


def test_an_environment_whose_python_is_gone_is_made_again(machine):
    machine.run("hello")
    next(machine.cache.glob("*/base-python.json")).write_text('"/gone/python"')
    assert machine.run("hello").returncode == 0
    assert len(machine.installs()) == 2


def test_a_damaged_environment_is_no_verdict(machine):
    machine.run("hello")
    [folder] = machine.cache.iterdir()
    (folder / "source/artifactcheck/cli.py").write_text("import lost")
    assert f"Delete {folder}." in machine.refusal("hello")


def test_playwright_is_installed_only_for_those_who_ask(machine):
    machine.run("dist")
    assert json.loads(machine.run("dist", "--browser").stdout)["arguments"] == ["dist", "--browser"]
    assert machine.run("--playwright", "--version").stdout.startswith("Version ")
    assert machine.installs() == ["requirements.txt", "requirements-browser.txt"]


def test_a_cache_that_cannot_be_made_names_the_variable(machine):
    machine.cache.touch()
    assert "Set ARTIFACTCHECK_CACHE" in machine.refusal("hello")


def test_no_python_is_no_verdict(bare):
    bare.add_program("python3", "raise SystemExit('an idle shim')")
    assert "found neither uv nor a fit Python" in bare.refusal("dist")


@pytest.mark.parametrize(
    ("disguise", "fault"),
    [
        (TOO_OLD, "python3 is Python 3.9.6"),
        ("platform.python_implementation = lambda: 'PyPy'", "python3 is no standard CPython"),
        ("sys.modules['ensurepip'] = None", "apt install python3-venv"),
    ],
)
def test_an_unfit_python_is_named_with_its_fault(bare, disguise, fault):
    bare.add_python("python3", disguise)
    assert fault in bare.refusal("dist")


@pytest.mark.parametrize(("name", "fault"), [("old", "is Python 3.9.6"), ("absent", "does not run")])
def test_a_python_that_the_user_names_is_never_replaced(machine, name, fault):
    machine.add_python("old", TOO_OLD)
    machine.env["ARTIFACTCHECK_PYTHON"] = name
    assert f"ARTIFACTCHECK_PYTHON names {name}, which {fault}" in machine.refusal("dist")


def test_pip_installs_the_pinned_version_with_the_first_fit_python(bare):
    bare.add_python("python3", TOO_OLD)
    (bare.bin / "python").symlink_to(sys.executable)
    (bare.root / "platform.py").write_text("raise SystemExit('a file of the checked project')")
    for version in ("1", "2"):
        with zipfile.ZipFile(bare.bin / f"tiny-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("tiny.py", f"def main(): print({version})")
            wheel.writestr(
                f"tiny-{version}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}"
            )
            wheel.writestr(f"tiny-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"tiny-{version}.dist-info/RECORD", "")
    (bare.package / "launcher/requirements.txt").write_text("tiny==1\n")
    (bare.package / "artifactcheck/cli.py").write_text("from tiny import main as as_whole_process")
    bare.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(bare.bin)}
    done = bare.run()
    assert (done.returncode, done.stdout) == (0, "1\n"), done.stderr


def test_a_standalone_package_sets_nothing_up(bare):
    bare.make_standalone()
    assert bare.run("exit", "1").returncode == 1
    assert not bare.cache.exists()
    assert "make standalone EXTRA=browser" in bare.refusal("dist", "--browser")


def test_a_standalone_python_that_does_not_start_is_no_verdict(bare):
    bare.make_standalone(bare.package / "python/absent")
    assert "standalone package of this platform" in bare.refusal("dist")


@pytest.mark.needs("npm")
def test_what_npm_packs_checks_a_build(machine):
    subprocess.run(["npm", "pack", "--silent", "--offline", REPOSITORY], cwd=machine.root, check=True)
    shutil.rmtree(machine.package)
    with tarfile.open(next(machine.root.glob("*.tgz"))) as archive:
        assert [name for name in archive.getnames() if "__pycache__" in name or "/tests/" in name] == []
        archive.extractall(machine.root, filter="data")
    assert machine.run(REPOSITORY / "examples/dist", "--policy", "recommended").returncode == 0
    assert machine.run(REPOSITORY / "examples/dist-harness", "--select", "BA6").returncode == 1


def test_a_failed_set_up_leaves_no_earlier_report_and_spares_other_files(machine, project):
    project.build()
    requests = [f"{name}={machine.root}/report.{name}" for name in format_names()]
    assert project.run("dist", *(f"--output={each}" for each in requests)).returncode == 0
    own = {"own.json": '{"version": 1, "name": "app"}', "own.html": "<!doctype html><title>App</title>"}
    for name, text in own.items():
        (machine.root / name).write_text(text)
    (machine.bin / "offline").touch()
    machine.refusal(
        "dist",
        "--output",
        requests[0],
        *(f"--output={each}" for each in requests[1:]),
        *(f"--output=json={name}" for name in own),
    )
    assert {(machine.root / f"report.{name}").read_text() for name in format_names()} == {""}
    assert {name: (machine.root / name).read_text() for name in own} == own

"""Terminals, pipes and signals, on the real process."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
from samples import CDN

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a terminal, signals and fork")

COMMAND = [sys.executable, "-m", "artifactcheck"]
# The command, with a scanner that prints its process id at one file and then waits for ever.
STALLING = """
import multiprocessing, os, threading
from artifactcheck.cli import main
from artifactcheck.engine.scanner import Scanner

def stalling(self, path, scan=Scanner.scan):
    if path == "stall.js":
        print(os.getpid(), flush=True)
        threading.Event().wait()
    return scan(self, path)

Scanner.scan = stalling
multiprocessing.set_start_method("fork")
main()
"""
SLOW_CLOCK = """
import itertools, types
from artifactcheck.cli import main, streams

streams.time = types.SimpleNamespace(monotonic=itertools.count().__next__)
main()
"""


@contextmanager
def stalled(project, jobs):
    """Workers inherit the pipes, so `communicate` returns only when none is left."""
    project.build({"stall.js": "1"} | {f"{number}.js": "1" for number in range(220)}, CDN)
    command = [sys.executable, "-c", STALLING, "dist", f"--jobs={jobs}", "--output=json=r.json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, start_new_session=True, preexec_fn=obey_ctrl_c, **pipes) as process:
        try:
            yield process, int(process.stdout.readline())
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def obey_ctrl_c():
    """A shell starts background jobs with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def on_a_terminal(command, stream, env=None):
    reader, terminal = os.openpty()
    streams = {"stdout": subprocess.DEVNULL, stream: terminal}
    subprocess.run(command, env=os.environ | {"TERM": "xterm"} | (env or {}), check=True, **streams)
    os.write(terminal, b".")  # so that there is something to read
    os.close(terminal)
    shown = b""
    with open(reader, "rb", buffering=0) as screen, suppress(OSError):
        while data := screen.read(4096):
            shown += data
    return shown.decode()[:-1]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("send", [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGTERM)])
def test_an_interrupted_run_ends_quietly_and_is_no_pass(project, jobs, send):
    with stalled(project, jobs) as (process, _):
        send(process.pid)
        assert (process.communicate(timeout=60), process.returncode) == (("", ""), 130)
    assert json.loads((project.root / "r.json").read_bytes())["error"] == "the run was interrupted"


def test_a_worker_that_dies_is_exit_2(project):
    with stalled(project, 2) as (process, worker):
        os.kill(worker, signal.SIGKILL)
        assert "a worker process died" in process.communicate(timeout=60)[1]
        assert process.returncode == 2


def test_a_parent_that_is_killed_leaves_no_worker(project):
    with stalled(project, 2) as (process, _):
        process.kill()
        assert process.communicate(timeout=60) == ("", "")


def test_a_closed_pipe_ends_quietly_and_is_no_pass(project):
    project.build(policy=CDN)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "dist"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_colour_needs_a_terminal_and_honours_no_color(project):
    project.build(policy=CDN)
    assert "\x1b[1;32martifactcheck: OK" in on_a_terminal([*COMMAND, "dist"], "stdout")
    assert "\x1b" not in on_a_terminal([*COMMAND, "dist"], "stdout", {"NO_COLOR": "1"})


def test_a_long_run_shows_progress_on_a_terminal_only(project):
    project.build({"a.js": "1"}, CDN)
    command = [sys.executable, "-c", SLOW_CLOCK, "dist"]
    shown = on_a_terminal(command, "stderr")
    assert "checking: 1 of 2 files" in shown and shown.endswith(" \r")
    assert subprocess.run(command, capture_output=True).stderr == b""


@pytest.mark.needs("chromium")
@pytest.mark.parametrize("command", ["check", "hosts"])
def test_the_same_line_counts_a_browsers_pages(project, command):
    project.build({"index.html": "<!doctype html><h1>Shop</h1>"}, CDN)
    shown = on_a_terminal([sys.executable, "-c", SLOW_CLOCK, command, "dist", "--browser"], "stderr")
    assert " of 1 page" in shown and shown.endswith(" \r")


def test_a_locale_that_is_not_utf_8_changes_nothing(project):
    project.build({"a.js": 'é("https://unpkg.com/a")'}, CDN)
    assert 'é("https' in project.spawn("dist", env={"PYTHONIOENCODING": "ascii", "LC_ALL": "C"}).stdout

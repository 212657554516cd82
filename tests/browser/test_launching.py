"""Finding a browser, and leaving none behind."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from visiting import page, site_of, visit_pages

from artifactcheck.browser import launch
from artifactcheck.model.errors import ArtifactCheckError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses shell scripts and /proc")

VISITOR = """
import pathlib, sys
from artifactcheck.browser import visit
from artifactcheck.site.build_site import BuildSite
from artifactcheck.model.observations import BrowserSettings, PageSettings
from artifactcheck.browser.plan import Plan
from artifactcheck.files.walk import walk
class Announcing(BuildSite):
    def get(self, *request):
        print("open", flush=True)
        return super().get(*request)
try:
    visit(Announcing(walk(pathlib.Path("dist"))), Plan(BrowserSettings(default=PageSettings(timeout=600))))
except KeyboardInterrupt:
    sys.exit(130)
"""


def program(path, script=""):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def test_the_variable_wins_then_an_installed_browser_then_playwrights(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(launch.VARIABLE, raising=False)
    own = str(tmp_path / "own")
    with pytest.raises(ArtifactCheckError, match="playwright install chromium"):
        launch.find_browser(own)
    for name in ("own", "microsoft-edge", "google-chrome"):
        assert program(tmp_path / name) == launch.find_browser(own)
    monkeypatch.setenv(launch.VARIABLE, "microsoft-edge")
    assert launch.find_browser(own) == str(tmp_path / "microsoft-edge")
    monkeypatch.setenv(launch.VARIABLE, "/nonexistent/chrome")
    with pytest.raises(ArtifactCheckError, match="names /nonexistent/chrome"):
        launch.find_browser(own)


def test_a_browser_gets_its_sandbox_first_and_no_tokens_and_is_quoted_if_it_fails(tmp_path, monkeypatch):
    script = f'(env; echo "$@") >> {tmp_path}/starts; echo libnss3.so is missing >&2; exit 1'
    monkeypatch.setenv(launch.VARIABLE, program(tmp_path / "broken", script))
    monkeypatch.setenv("DEPLOY_TOKEN", "made-up")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(ArtifactCheckError, match=r"broken did not start:\nlibnss3\.so is missing"):
        visit_pages(site_of(tmp_path, {}))
    starts = (tmp_path / "starts").read_text()
    assert ("PATH=" in starts, "DEPLOY_TOKEN" in starts) == (True, False)
    assert ["--no-sandbox" in line for line in starts.splitlines() if "--proxy-server" in line] == [False, True]


def is_running(group):
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, its_group = stat.read_text().rpartition(")")[2].split()[:3]
            if int(its_group) == group and state != "Z":
                return True
    return False


@pytest.mark.needs("chromium")
@pytest.mark.parametrize(("send", "number", "code"), [("killpg", signal.SIGINT, 130), ("kill", signal.SIGTERM, -15)])
def test_a_signal_leaves_no_browser(tmp_path, send, number, code):
    site_of(tmp_path, {"index.html": page("for (;;);")})
    wrapper = program(tmp_path / "browser", f'echo $$ > {tmp_path}/pid; exec {shutil.which("chromium")} "$@"')
    with subprocess.Popen(
        [sys.executable, "-c", VISITOR],
        cwd=tmp_path,
        env=os.environ | {launch.VARIABLE: wrapper},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as visitor:
        assert visitor.stdout.readline() == b"open\n"
        browser = int((tmp_path / "pid").read_text())
        assert is_running(browser)
        getattr(os, send)(visitor.pid, number)
        assert (visitor.communicate(timeout=60)[1], visitor.returncode) == (b"", code)
    give_up = time.monotonic() + 60
    while is_running(browser):
        assert time.monotonic() < give_up
        time.sleep(0.05)

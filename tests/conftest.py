import json
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryFile
from unittest import mock

import pytest
from samples import PAGE

import artifactcheck
from artifactcheck.cli import app


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*programs): skip without these programs, but fail in CI")
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    for name in [name for name in os.environ if name.startswith("GITHUB_") or name in ("NO_COLOR", "FORCE_COLOR")]:
        del os.environ[name]


def pytest_runtest_setup(item):
    missing = [name for marker in item.iter_markers("needs") for name in marker.args if not shutil.which(name)]
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {', '.join(missing)} on PATH")


class Project:
    """A scratch repository that is the working directory."""

    def __init__(self, root):
        self.root = root
        (root / ".git").mkdir()

    def write(self, files):
        for name, content in files.items():
            path = Path(os.path.normpath(self.root / name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def build(self, files=None, policy=None, folder="dist"):
        """Writes `files` and a page into the build; a name that starts with ../ lies beside it."""
        self.write({f"{folder}/{name}": body for name, body in ({"index.html": PAGE} | (files or {})).items()})
        if policy is not None:
            self.write({"artifactcheck.toml": policy})

    def check(self, files=None, policy=None, **options):
        self.build(files, policy)
        return artifactcheck.check("dist", **options)

    def rule(self, kind, options="", files=None, **more):
        """The report of a policy with one rule, R."""
        return self.check(files, f'[rules.R]\nkind = "{kind}"\n{options}\n', **more)

    def refusal(self, files=None, policy=None, **options):
        """The message of a check that must have no verdict."""
        with pytest.raises(artifactcheck.ArtifactCheckError) as raised:
            self.check(files, policy, **options)
        return str(raised.value)

    def run(self, *arguments, env=None):
        """Runs the command line in this process, which saves its start-up."""
        with (
            TemporaryFile("w+", encoding="utf-8") as stdout,
            TemporaryFile("w+", encoding="utf-8") as stderr,
            redirect_stdout(stdout),
            redirect_stderr(stderr),
            mock.patch.dict(os.environ, env or {}),
            mock.patch("signal.signal"),
        ):
            with pytest.raises(SystemExit) as ending:
                app.run(list(map(str, arguments)))
            stdout.seek(0), stderr.seek(0)
            return subprocess.CompletedProcess(arguments, ending.value.code, stdout.read(), stderr.read())

    def spawn(self, *arguments, env=None):
        """Runs the command line as a process of its own, for a test of its streams or its start-up."""
        command = [sys.executable, "-m", "artifactcheck", *arguments]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | (env or {}))
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json").stdout)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)

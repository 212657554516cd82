"""The manual's two recipes for a comment, run against a stand-in for the code host's API."""

import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from manual import REPOSITORY, texts
from samples import FETCHES_CDN

NOTES = "/projects/1/merge_requests/7/notes"
RECEIPT = "/projects/1/jobs/artifacts/main/raw/receipt.json?job=artifactcheck"
ON_GITHUB = "/repos/a/b/issues/7/comments"


class CodeHost(BaseHTTPRequestHandler):
    def answer(self):
        comments, (path, _, page) = self.server.comments, self.path.partition("?per_page=100&page=")
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        edited = {"PUT": f"{NOTES}/", "PATCH": "/repos/a/b/issues/comments/"}.get(self.command)
        status, body = 200, {}
        if self.headers["Authorization"] != "Bearer t":
            status = 401
        elif path == RECEIPT and self.server.receipt:
            body = self.server.receipt
        elif path in (NOTES, ON_GITHUB) and page:
            address = f"{self.server.url}/repos/a/b/issues/comments"
            rows = [{"id": number, "url": f"{address}/{number}", "body": each} for number, each in enumerate(comments)]
            body = rows[(int(page) - 1) * 100 :][:100]
        elif path in (NOTES, ON_GITHUB) and self.command == "POST":
            comments.append(sent["body"])
        elif edited and path.startswith(edited):
            comments[int(path.removeprefix(edited))] = sent["body"]
        else:
            status = 404
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PUT = do_PATCH = answer


@pytest.fixture
def host(project):
    project.build()
    project.write({"ci/comment.mjs": (REPOSITORY / "examples/workflows/comment.mjs").read_bytes()})
    with HTTPServer(("127.0.0.1", 0), CodeHost) as server:
        server.url, server.comments, server.receipt = f"http://127.0.0.1:{server.server_port}", ["Nice."] * 120, None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def run(script, **env):
    """The npm package's launcher has its own tests, so the command is called directly."""
    command = ["bash", "-eo", "pipefail", "-c", script.replace("npx --no -- ", "")]
    return subprocess.run(command, env=os.environ | env | {"no_proxy": "127.0.0.1"}, capture_output=True).returncode


def assert_two_pushes_leave_one_comment(project, host, push):
    project.write({"dist/a.js": FETCHES_CDN})
    assert push() == 1 and "**new error**" in host.comments[-1]
    Path("dist/a.js").unlink()
    assert push() == 0
    [comment] = host.comments[120:]
    assert "artifactcheck: OK" in comment and "downloads none of it again" in comment


@pytest.mark.needs("bash", "node", "actionlint")
def test_github_keeps_one_comment(project, host):
    [workflow] = texts("docs/ci.md#a-comment-on-github", "yaml")
    project.write({".github/workflows/check.yml": workflow})
    assert run("actionlint") == 0
    steps = yaml.safe_load(workflow)["jobs"]["artifactcheck"]["steps"]
    check, comment = (step for step in steps if "id" in step)
    [cached] = {step["with"]["path"] for step in steps if "actions/cache" in step.get("uses", "")}
    assert run(check["run"]) == 0
    shutil.move(cached, "cache")

    def push():
        shutil.copy("cache", cached)
        status = run(check["run"])
        assert run(comment["run"], **dict(zip(comment["env"], (host.url + ON_GITHUB, "t"), strict=True))) == 0
        return status

    assert_two_pushes_leave_one_comment(project, host, push)


@pytest.mark.needs("bash", "node", "curl")
def test_gitlab_keeps_one_comment(project, host):
    [job] = yaml.safe_load(texts("docs/ci.md#a-comment-on-gitlab", "yaml")[0]).values()
    env = {"GITLAB_CI": "true", "CI_API_V4_URL": host.url, "CI_PROJECT_ID": "1", "CI_DEFAULT_BRANCH": "main"}
    env |= {"CI_JOB_NAME": "artifactcheck", "CI_MERGE_REQUEST_IID": "7", "COMMENT_TOKEN": "t"}

    def push(**changes):
        status = run("\n".join(job["script"]), **env | changes)
        assert run("\n".join(job["after_script"]), **env | changes) == 0
        return status

    assert push(CI_MERGE_REQUEST_IID="", COMMENT_TOKEN="expired") == 2
    assert push(CI_MERGE_REQUEST_IID="") == 0
    host.receipt = json.loads(Path(*job["artifacts"]["paths"]).read_text())
    assert_two_pushes_leave_one_comment(project, host, push)

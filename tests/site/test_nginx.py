"""A real nginx: each usual mistake is found, and the line in its remedy mends it."""

import re
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from samples import PAGE

import artifactcheck

pytestmark = pytest.mark.needs("nginx")

ENTRY = "assets/index-Bq3xT9aK.js"
APP = {
    "index.html": f'{PAGE}<script type="module" src="/{ENTRY}"></script>',
    ENTRY: 'import("./viewer-Hh72kaP0.mjs");' + "a();" * 100,
    "assets/viewer-Hh72kaP0.mjs": "export const a=1",
    "docs/index.html": PAGE,
}
POLICY = 'extends = ["recommended"]\nbrowser.pages = ["/orders/7"]'
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    types { text/html html; application/javascript js; }
    default_type application/octet-stream;
    gzip on; gzip_types application/javascript;
    %s
    server { listen 127.0.0.1:%d; root dist; %s }
}"""
TYPE, FALLBACK = "types { text/javascript mjs; }", "try_files $uri $uri/ /index.html;"


@contextmanager
def nginx(types, server):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    Path("nginx.conf").write_text(CONFIGURATION % (types, port, server))
    with subprocess.Popen(["nginx", "-p", f"{Path.cwd()}/", "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not Path("nginx.pid").exists():  # it is written once the port is open
                assert process.poll() is None
                time.sleep(0.01)
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()


def remedies(types, server):
    """Return the line of configuration that each finding's remedy gives, by its subject."""
    with nginx(types, server) as url:
        findings = artifactcheck.check("dist", live=url).findings
    return {each.subject: re.search(r"add `([^`]+)`", each.help)[1] for each in findings}


def test_a_module_with_no_type_and_a_route_with_no_fallback(project):
    project.build(APP, POLICY)
    lines = remedies("", "")
    assert lines == {"type of .mjs": TYPE, "route /orders/7": FALLBACK}
    assert remedies(TYPE, FALLBACK) == {}


def test_everything_is_cached_for_ever(project):
    project.build({path: body for path, body in APP.items() if path != "docs/index.html"}, POLICY)
    faulty = f"expires max; {FALLBACK}"
    lines = remedies(TYPE, faulty)
    assert lines.keys() == {"cached page", "missing chunk"}
    assert remedies(TYPE, faulty + "".join(lines.values())) == {}


def test_verify_follows_a_deploy(project):
    project.build(APP, POLICY)
    project.run("dist", "--output", "receipt=r.json")
    with nginx(TYPE, FALLBACK) as url:
        assert project.run("verify", url, "r.json").returncode == 0
        Path("dist", ENTRY).unlink()
        assert f"changed  {ENTRY}" in project.run("verify", url, "r.json").stdout

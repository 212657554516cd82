"""Asks `wrangler pages dev` and the model of Cloudflare Pages for the same URLs."""

import os
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from urllib.parse import unquote

import urllib3

from artifactcheck.files.walk import walk
from artifactcheck.site.hosts.cloudflare_pages import CloudflarePages

from . import rules

_OFFLINE = {
    "WRANGLER_SEND_METRICS": "false",
    "WRANGLER_SEND_ERROR_REPORTS": "false",
    "WRANGLER_HIDE_BANNER": "true",
    "CLOUDFLARE_CF_FETCH_ENABLED": "false",
}
_COMPARED = ("location", "cache-control", "x-a")


def _free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


@contextmanager
def _emulator(packages: Path, site: Path) -> Iterator[urllib3.HTTPConnectionPool]:
    port = _free_port()
    command: list[str | Path] = [packages / "node_modules/.bin/wrangler", "pages", "dev", site, "--ip", "127.0.0.1"]
    command += ["--port", port, "--inspector-port", _free_port(), "--compatibility-date", "2026-04-01"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=site.parent, env=os.environ | _OFFLINE, stdin=quiet, stdout=quiet, stderr=quiet, process_group=0
    ) as process:
        try:
            pool = urllib3.HTTPConnectionPool("127.0.0.1", int(port), timeout=60)
            pool.request("GET", "/", redirect=False, retries=urllib3.Retry(120, backoff_factor=0.25, backoff_max=0.5))
            yield pool
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def differences(packages: Path, site: Path, random: Random) -> Iterator[str]:
    """Write one random site, and yield each URL for which the two answer differently."""
    written = {name: name for name in (*rules.FILES, *random.sample(rules.OPTIONAL_FILES, random.randrange(3)))}
    configuration = {"_redirects": rules.redirects(random), "_headers": rules.headers(random)}
    for name, text in (written | configuration).items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(text.encode())
    model = CloudflarePages(walk(site), "/")
    with _emulator(packages, site) as pool:
        for url in rules.URLS:
            real, ours = pool.request("GET", url, redirect=False, retries=False), model.get(url, "document")
            body = "" if "location" in real.headers else real.data.decode()  # each file holds its own name
            theirs = [real.status, body, *(unquote(real.headers.get(name, "")) for name in _COMPARED)]
            foretold = [int(ours.status), ours.path, *(unquote(ours.headers.get(name, "")) for name in _COMPARED)]
            if theirs != foretold:
                yield f"{site} {url}: wrangler {theirs}, the model {foretold}"

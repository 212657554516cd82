"""Rehearses the example's release in a temporary folder, with a local server as its host. It needs Chromium."""

import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread


class Host(SimpleHTTPRequestHandler):
    """Serves a folder, and has browsers ask again for each file that has no hash in its name."""

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "max-age=31536000" if self.path.startswith("/assets/") else "no-cache")
        super().end_headers()

    def log_message(self, *_: object) -> None:
        pass


def step(title: str, arguments: str) -> None:
    """Show a command and run it. If it fails, the rehearsal ends with its exit code."""
    print(f"\n# {title}\n$ artifactcheck {arguments}", flush=True)
    if status := subprocess.call([sys.executable, "-m", "artifactcheck", *shlex.split(arguments)]):
        sys.exit(status)


def rehearse() -> None:
    # The last release was the same app with one island.
    shutil.copytree("dist", "last-release")
    Path("last-release/islands.json").write_text('[{ "name": "Gannet", "seed": 3 }]', encoding="utf-8")

    step("After each build", "dist --control dist-harness")
    step("In a pull request", "dist --control dist-harness --previous last-release")
    step(
        "Before the release",
        "dist -p release.toml --strict --browser --control dist-harness --previous last-release"
        " --output receipt=receipt.json",
    )
    shutil.make_archive("site", "gztar", "dist")
    step("Before the upload", "verify site.tar.gz receipt.json")

    shutil.copytree("dist", "deployed")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory="deployed")) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        step("After the deploy: does the host serve the build well?", f"dist --control dist-harness --live {url}")
        step("After the deploy: does it send the bytes that were checked?", f"verify {url} receipt.json")
        server.shutdown()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copytree(Path(__file__).parent, ".", ignore=shutil.ignore_patterns("node_modules"), dirs_exist_ok=True)
        rehearse()

"""Checks that the newest bundlers' output is still understood. Needs Node and npm.

Builds app/ with each bundler. Each build must have no finding, and without any one file a finding must name that file.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import artifactcheck

HERE = Path(__file__).parent
WORK = HERE.parents[1] / "build" / "bundlers"
BUNDLERS = ("webpack", "@rspack/core", "vite", "esbuild")
PLUGINS = ("html-webpack-plugin", "mini-css-extract-plugin", "css-loader")


def build_all() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    shutil.copytree(HERE, WORK)
    newest = [f"{package}@latest" for package in (*BUNDLERS, *PLUGINS)]
    subprocess.run(["npm", "install", "--prefix", WORK, "--ignore-scripts", "--no-audit", *newest], check=True)
    subprocess.run(["npm", "list", "--prefix", WORK], check=True)
    subprocess.run(["node", "build.mjs"], cwd=WORK, check=True)


def needed_files(build: Path) -> list[Path]:
    """Return the files that the app loads. esbuild also writes a sheet for a lazy chunk, which nothing loads."""
    files = sorted(path for path in build.rglob("*") if path.suffix in (".js", ".mjs", ".css", ".svg"))
    return [path for path in files if not (build.name.startswith("esbuild") and path.match("cart*.css"))]


def faults_of(build: Path) -> Iterator[str]:
    """Yield each false alarm, and each file whose absence goes unreported."""
    whole = artifactcheck.check(build, policy="recommended", jobs=1)
    yield from (f"false alarm: {finding.message}" for finding in whole.findings)
    for path in needed_files(build):
        content = path.read_bytes()
        path.unlink()
        try:
            report = artifactcheck.check(build, policy="recommended", jobs=1)
        finally:
            path.write_bytes(content)
        if not any(re.search(rf"\b{re.escape(path.name)}", finding.message) for finding in report.findings):
            yield f"not named: {path.relative_to(build)}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.bundlers", description=__doc__)
    parser.add_argument("--again", action="store_true", help="check the last run's builds, without building")
    if not parser.parse_args().again:
        build_all()
    failed = False
    for build in sorted((WORK / "out").iterdir()):
        faults = list(faults_of(build))
        print(f"{build.name}: {len(needed_files(build))} files", *faults, sep="\n  ")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

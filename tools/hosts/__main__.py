"""Holds the model of Cloudflare Pages to wrangler's emulator, and the reading of Netlify's files to its parsers.

Needs Node and npm. The emulator runs on 127.0.0.1, with its telemetry off.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

from . import cloudflare, netlify, rules

WORK = Path(__file__).parents[2] / "build" / "hosts"
PEERS = ("wrangler@4.86", "@netlify/redirect-parser", "@netlify/headers-parser")  # that wrangler runs on Node 20
NETLIFY_SITES = 500


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.hosts", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sites", type=int, default=20, help="how many to serve with wrangler")
    arguments = parser.parse_args()
    random, sites = Random(arguments.seed), WORK / "sites"
    shutil.rmtree(sites, ignore_errors=True)
    sites.mkdir(parents=True)
    if not (WORK / "node_modules").exists():
        subprocess.run(["npm", "install", "--prefix", WORK, "--no-audit", *PEERS], check=True)
    parsed = list(netlify.differences(WORK, [sites / f"netlify-{number}" for number in range(NETLIFY_SITES)], random))
    print(*parsed, f"Netlify: {len(parsed)} of {2 * NETLIFY_SITES} files are read differently", sep="\n", flush=True)
    folders = (sites / f"cloudflare-{number}" for number in range(arguments.sites))
    served = [each for folder in folders for each in cloudflare.differences(WORK, folder, random)]
    print(*served, f"Cloudflare Pages: {len(served)} of {arguments.sites * len(rules.URLS)} answers differ", sep="\n")
    return int(bool(parsed or served))


if __name__ == "__main__":
    sys.exit(main())

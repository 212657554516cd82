"""Reads the same files with Netlify's parsers and with ours."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from random import Random
from urllib.parse import unquote

from artifactcheck.site.headers import HeadersFile
from artifactcheck.site.redirects import netlify_rules

from . import rules

_SCRIPT = """
import { parseAllRedirects } from "@netlify/redirect-parser";
import { parseAllHeaders } from "@netlify/headers-parser";
const read = async (site) => [
  (await parseAllRedirects({ redirectsFiles: [`${site}/_redirects`], configRedirects: [], minimal: true })).redirects,
  (await parseAllHeaders({ headersFiles: [`${site}/_headers`], configHeaders: [], minimal: true })).headers,
];
const results = [];
for (const site of process.argv.slice(1)) results.push(await read(site));
console.log(JSON.stringify(results));
"""


def differences(packages: Path, sites: list[Path], random: Random) -> Iterator[str]:
    """Write random files into each folder, and yield each that the two read differently. Repeats do not count."""
    for site in sites:
        site.mkdir(parents=True)
        (site / "_redirects").write_bytes(rules.redirects(random).encode())
        (site / "_headers").write_bytes(rules.headers(random).encode())
    printed = subprocess.check_output(["node", "--input-type=module", "--eval", _SCRIPT, *sites], cwd=packages)
    for site, (redirects, blocks) in zip(sites, json.loads(printed), strict=True):
        theirs = {
            (
                *(unquote(each["from"]), each["to"], each.get("status", 301), each["force"]),
                bool(each["query"] or each["conditions"] or each["from"].startswith("http")),
            )
            for each in redirects
        }
        if theirs != (ours := {rule[:5] for rule in netlify_rules((site / "_redirects").read_text())[0]}):
            yield f"{site}/_redirects: only Netlify {theirs - ours}, only we {ours - theirs}"
        sent = {
            (block["for"], name.lower(), value)
            for block in blocks
            for name, values in block["values"].items()
            for value in values.split(", ")
        }
        file = HeadersFile((site / "_headers").read_text())
        read = {(block.line.text, name, value) for block in file.blocks for name, value, _ in block.values}
        if sent != read:
            yield f"{site}/_headers: only Netlify {sent - read}, only we {read - sent}"

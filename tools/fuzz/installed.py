"""The target that reads an installed package: its package.json, its licence and its sources, as a map names them."""

import json
from functools import cache
from pathlib import Path

from artifactcheck.commands.check import run_check
from artifactcheck.commands.packages import PACKAGES_VIEWS
from artifactcheck.commands.packages.listing import Listing
from artifactcheck.findings.redaction import Redactor
from artifactcheck.policy.loading import load_policy
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy

from .builds import as_input, files_in, folder_with

_PRIVATE = "a file of no package"
_MAP = b'{"version":3,"sources":["../node_modules/a/i.js","webpack://b/./node_modules/a/src/j.ts?5f3a"],'
_MAP += b'"sourcesContent":["a();","b();"],"mappings":"AAAA,ICAA"}'
_PROJECT = {
    ".git/HEAD": b"",
    "private.txt": _PRIVATE.encode(),
    "package.json": b'{"dependencies":{"a":"1"}}',
    "dist/a.js": b"a();b();",
    "dist/a.js.map": _MAP,
    "dist/a.png": b"png",
    "dist/NOTICES.txt": b"a@1.0.0",
    "node_modules/a/package.json": b'{"name":"a","version":"1.0.0","license":"MIT"}',
    "node_modules/a/i.js": b"a();\n//# sourceMappingURL=i.js.map",
    "node_modules/a/i.js.map": b'{"sources":["src/j.ts"],"sourcesContent":["b();"]}',
    "node_modules/a/a.png": b"png",
    "node_modules/a/LICENSE": b"Copyright",
}
SEEDS = [
    as_input({"dist/a.js.map": _MAP}),
    as_input({name: _PROJECT[name] for name in ("package.json", "node_modules/a/i.js.map", "node_modules/a/LICENSE")}),
    *(
        as_input({"node_modules/a/package.json": b'{"name":"@s/a","version":"1.0.0-b+c",%s}' % fields})
        for fields in (
            b'"license":"(MIT OR GPL-2.0+) AND Apache-2.0 WITH LLVM-exception"',
            b'"licenses":[{"type":"ISC"},"LicenseRef-a"],"dependencies":{"b":"1"}',
            b'"license":"SEE LICENSE IN ../../private.txt"',
        )
    ),
]


@cache
def _policy() -> Policy:
    """Return a policy with every key of `licenses`."""
    rule = b'[rules.R]\nkind = "licenses"\nallow = ["MIT"]\ndeny = ["GPL-*"]\nnotices = "NOTICES.txt"'
    with folder_with({"policy.toml": rule}) as folder:
        return load_policy(folder / "policy.toml")


def fuzz_installed(data: bytes) -> None:
    """Check and list a project in which the input replaces some files."""
    with folder_with({**_PROJECT, **files_in(data)}) as project:
        report = run_check(Path(project, "dist"), _policy(), Options(allow_stale=True, snapshot=True))
        if report.snapshot and report.snapshot.packages:
            listing = Listing("dist", report.snapshot.packages, Redactor())
            outputs = {name: view(listing) for name, view in PACKAGES_VIEWS.items()}
            assert _PRIVATE not in outputs["notices"]
            purls = [component["purl"] for component in json.loads(outputs["cyclonedx"])["components"]]
            assert len(set(purls)) == len(purls)

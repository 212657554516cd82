"""The target that reads a receipt, for `verify` and as the previous release."""

import json
from pathlib import Path

from artifactcheck.commands.check import run_check
from artifactcheck.commands.verify import VERIFY_VIEWS, verify_build
from artifactcheck.policy.discovery import find_policy
from artifactcheck.policy.options import Options
from artifactcheck.reports import format_named

from .builds import folder_with

_EARLIEST = (Path(__file__).parents[2] / "tests" / "commands" / "receipt_1.json").read_bytes()
_FOR_THE_NEXT_RELEASE = {
    "loading": {
        "at_start": {"index.html": 90},
        "lazy": list(json.loads(_EARLIEST)["predicate"]["files"]),
        "reloader": "SvelteKit",
        "service_workers": ["sw.js"],
        "code_digests": {"a.js": "0" * 64},
    },
    "hosts": [{"host": "a.test", "use": "load"}],
    "packages": [{"name": "a", "bytes": 1}],
    "findings": [
        {
            "rule": "secrets",
            "severity": "error",
            "subject": "a",
            "message": "b",
            "fingerprint": "c",
            "was_observed": False,
        }
    ],
}


def _with_later_fields(receipt: bytes) -> bytes:
    """Return the earliest receipt with what today's add to it."""
    statement = json.loads(receipt)
    statement["predicate"] |= _FOR_THE_NEXT_RELEASE
    return json.dumps(statement).encode()


SEEDS = [_EARLIEST, _with_later_fields(_EARLIEST)]
_BUILD = {"dist/a.js": b'fetch("https://b.test")', "dist/index.html": b'<script src="a.js"></script>'}


def fuzz_receipt(data: bytes) -> None:
    """Read the input as a receipt, but without `--sources`, which would read any folder that it names."""
    with folder_with({"receipt.json": data, **_BUILD}) as folder:
        dist, receipt = folder / "dist", folder / "receipt.json"
        result = verify_build(dist, receipt, with_sources=False, policy=None, previous=[receipt])
        report = run_check(dist, find_policy(dist, "recommended")[0], Options(previous=str(receipt), snapshot=True))
    for view in VERIFY_VIEWS.values():
        view(result)
    for name in ("text", "json", "markdown", "html"):
        format_named(name).render(report)
    if result.ok:
        assert json.loads(data)["predicate"]["verdict"] == "OK"

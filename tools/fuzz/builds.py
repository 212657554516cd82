"""Targets that write a small build and check it whole, so that a file meets every reader and rule of its type."""

import gzip
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import brotli

from artifactcheck.commands.check import run_check
from artifactcheck.findings.run_context import RunContext
from artifactcheck.languages.document import Document
from artifactcheck.model.report import Finding, Report, UncheckedPlace
from artifactcheck.policy.loading import load_policy
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy
from artifactcheck.reports import format_named
from artifactcheck.rules._base import Problem, Unchecked

from .spans import assert_within

Files = Mapping[str, bytes]

_NAME = rb"\.?[\w@][\w@.\[\]-]{0,60}"  # never `..`
_FILE_HEADER = re.compile(rb"\n-- ((?:%s/){0,6}%s) --\n" % (_NAME, _NAME))  # -- assets/a.js --
_FORMATS = ("text", "json", "sarif", "junit", "github", "gitlab")
_PAGE = b'<!doctype html><script type="module" src="/a.js"></script><link rel="stylesheet" href="/a.css">'
_SITE = {
    "index.html": _PAGE,
    "a.js": b'import {b} from "./b.js"; export const a = b;',
    "b.js": b"export const b = 1;",
    "a.css": b"body { color: red }",
}


def as_input(files: Files) -> bytes:
    """Return a build's files as one input."""
    return b"".join(b"\n-- %s --\n%s" % (name.encode(errors="replace"), content) for name, content in files.items())


def files_in(data: bytes) -> Files:
    """Return the files that an input holds."""
    _, *pieces = _FILE_HEADER.split(data)
    return dict(zip(map(bytes.decode, pieces[::2]), pieces[1::2], strict=True))


@contextmanager
def folder_with(files: Files) -> Iterator[Path]:
    """Provide a temporary folder that holds the files."""
    with TemporaryDirectory(prefix="fuzz-") as folder:
        for name, content in files.items():
            with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):  # both `a` and `a/b`
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(content)
        yield Path(folder)


class _AssertingContext(RunContext):
    """The real one puts up with a span that lies outside the text."""

    def findings(self, problems: list[tuple[str, Problem]], document: Document | None) -> Iterator[Finding]:
        """Return the findings, after asserting that their spans lie in the text."""
        if spans := [problem.span for _, problem in problems if problem.span]:
            assert_within(document.text if document else b"", spans)
        return super().findings(problems, document)

    def unchecked(self, things: list[tuple[str, Unchecked]], document: Document | None) -> Iterator[UncheckedPlace]:
        """Return the unchecked places, after asserting that their spans lie in the text."""
        if spans := [thing.span for _, thing in things if thing.span]:
            assert_within(document.text if document else b"", spans)
        return super().unchecked(things, document)


@cache
def _every_kind() -> Policy:
    """Return the policy that has a rule of every kind."""
    return load_policy(Path(__file__).with_name("policy.toml"))


def check(files: Files, policy: Policy | None = None) -> Report:
    """Check a build of these files."""
    with folder_with(files) as dist, patch("artifactcheck.commands.check.RunContext", _AssertingContext):
        report = run_check(dist, policy or _every_kind(), Options(allow_stale=True))
    format_named(_FORMATS[sum(map(len, files.values())) % len(_FORMATS)]).render(report)
    return report


def fuzz_script(data: bytes) -> None:
    """Check a build whose script is the input."""
    check({"index.html": b'<script type="module" src="a.js"></script>', "a.js": data, "b.js": b"export let b"})


def fuzz_page(data: bytes) -> None:
    """Check a build whose page is the input."""
    check(_SITE | {"index.html": data})


def fuzz_build(data: bytes) -> None:
    """Check the build that the input holds."""
    check({"index.html": _PAGE, **files_in(data)})


def fuzz_stored(data: bytes) -> None:
    """Check a build with compressed files. Mutations seldom leave one whole, so plain ones are compressed first."""
    files = dict(files_in(data))
    for name, content in files.items():
        if content.isascii() and name.endswith((".gz", ".br")):
            files[name] = gzip.compress(content, mtime=0) if name.endswith(".gz") else brotli.compress(content)
    check({"index.html": _PAGE, **files})

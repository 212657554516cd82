"""The data that a receipt adds to a report: run metadata and digests."""

from datetime import datetime
from typing import NamedTuple

from artifactcheck.model.snapshot import Digests, Snapshot

STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
RECEIPT_TYPE = "urn:artifactcheck:receipt:v1"
RECEIPT_VERSION = 1


class RunMetadata(NamedTuple):
    """When a check ran, on what, and how. What could not be told is empty."""

    made: datetime  # in UTC
    app: str  # the name and version in package.json
    commit: str
    has_changes: bool  # that are not committed
    options: tuple[str, ...]  # those that bear on the verdict, as words of a command line


class Sources(NamedTuple):
    """The source files that a build was made from. Paths start at the policy's folder."""

    patterns: list[tuple[str, str]]  # each after the folder that it starts from
    left_out: list[str]  # the build, and each report that a wide pattern would match
    files: Digests
    times_compared: bool


class ReceiptDigests(NamedTuple):
    """The digests of all that a verdict rests on: the build, the policy and the sources."""

    snapshot: Snapshot  # with the ignored files too
    policy_path: str  # from the repository's root; empty for a built-in policy
    policy_files: Digests  # with all that it extends; from the policy's folder, or by a built-in's name
    sources: Sources | None

"""Reads a stored receipt. Fields that it does not know are passed over, so that later releases can add some."""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from artifactcheck.model import limits
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.links import Use
from artifactcheck.model.packages import PackageList, ShippedPackage
from artifactcheck.model.receipt import RECEIPT_TYPE, RECEIPT_VERSION, STATEMENT_TYPE
from artifactcheck.model.snapshot import HostUse, Loading, PastFinding, Snapshot
from artifactcheck.policy.chain import read_bytes

_Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
_HOW_TO_MAKE_ONE = "Write one with `artifactcheck DIST --output receipt=FILE`."


class _Pattern(BaseModel):
    folder: str
    pattern: str


class StoredSources(BaseModel):
    patterns: list[_Pattern] = Field(min_length=1)
    left_out: list[str]
    times_compared: bool
    files: dict[str, _Sha256]


class _StoredPolicy(BaseModel):
    name: str
    path: str | None
    files: dict[str, _Sha256]


class _Loading(BaseModel):
    at_start: dict[str, int]
    lazy: list[str]
    reloader: str
    service_workers: list[str]
    code_digests: dict[str, _Sha256]

    @property
    def as_loading(self) -> Loading:
        at_start, workers = tuple(self.at_start.items()), tuple(self.service_workers)
        return Loading(at_start, tuple(self.lazy), self.reloader, workers, self.code_digests)


class _Host(BaseModel):
    host: str
    use: Use


class _Package(BaseModel):
    name: str
    bytes: int


class _Finding(BaseModel):
    rule: str
    severity: str
    subject: str
    message: str
    fingerprint: str
    was_observed: bool


class Receipt(BaseModel):
    """The predicate of a run that had a verdict."""

    verdict: Literal["OK", "PARTIAL", "FAILED"]
    made: str
    policy: _StoredPolicy
    sources: StoredSources | None
    files: dict[str, _Sha256] = Field(min_length=1)
    rules: dict[str, str] = {}
    # For `--previous`. The earliest receipts lack these.
    loading: _Loading | None = None
    hosts: list[_Host] = []
    packages: list[_Package] | None = None
    findings: list[_Finding] | None = None

    @property
    def snapshot(self) -> Snapshot:
        """Return the build as far as a receipt stores it: hosts and packages have no places."""
        packages = tuple(ShippedPackage(each.name, each.bytes, (), ()) for each in self.packages or ())
        return Snapshot(
            self.files,
            hosts=tuple(HostUse(each.host, each.use, False, 0, "", 0, 0, None) for each in self.hosts),
            packages=None if self.packages is None else PackageList(packages, 0, 0, 0, ()),
            loading=self.loading.as_loading if self.loading else None,
            findings=None if self.findings is None else tuple(PastFinding(**dict(each)) for each in self.findings),
        )


class _Digest(BaseModel):
    sha256: _Sha256
    dirHash: _Sha256 | None = None  # only the earliest receipts have it


class _Subject(BaseModel):
    digest: _Digest


class _Statement(BaseModel):
    subject: list[_Subject] = Field(min_length=1, max_length=1)
    predicate: Receipt


def read_receipt(path: Path) -> Receipt | None:
    """Return the stored receipt, or None if its run had no verdict."""
    try:
        stored = read_bytes(path, limits.RECEIPT_BYTES)
    except ValueError as error:
        raise ArtifactCheckError(f"the receipt {error}", _HOW_TO_MAKE_ONE) from None
    try:
        return _parsed(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].lower()}"
    except (json.JSONDecodeError, UnicodeError, RecursionError):
        cause = "it is not JSON"
    except ValueError as error:
        cause = str(error)
    raise ArtifactCheckError(f"{path.as_posix()} is no receipt that can be used: {cause}", _HOW_TO_MAKE_ONE)


def read_previous_receipt(path: Path) -> Receipt:
    """Return the receipt of an earlier release, whether that passed or not."""
    if (receipt := read_receipt(path)) is None:
        raise ArtifactCheckError(f"--previous: {path.as_posix()} is of a run that had no verdict, and lists no files")
    return receipt


def _parsed(stored: bytes) -> Receipt | None:
    document = json.loads(stored)
    if not isinstance(document, dict) or document.get("_type") != STATEMENT_TYPE:
        raise ValueError("it is not an in-toto Statement v1")
    kind, predicate = str(document.get("predicateType")), document.get("predicate")
    if kind.rpartition(":")[0] != RECEIPT_TYPE.rpartition(":")[0] or not isinstance(predicate, dict):
        raise ValueError(f"it is a statement of another kind, {kind}")
    if kind != RECEIPT_TYPE or predicate.get("version") != RECEIPT_VERSION:
        raise ValueError(f"this release reads only version {RECEIPT_VERSION}; upgrade artifactcheck")
    if predicate.get("verdict") == "ERROR":
        return None
    statement = _Statement.model_validate(document, strict=True)
    digest = statement.subject[0].digest
    # The subject is what a signature is looked up by, so it must stand for the same files.
    if {digest.sha256, digest.dirHash or digest.sha256} != {Snapshot(statement.predicate.files).digest}:
        raise ValueError("its files do not add up to the digest of its subject, so it was edited")
    return statement.predicate

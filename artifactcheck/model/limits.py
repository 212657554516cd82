"""Bounds far above real builds. Past one there is no verdict. docs/architecture.md lists them."""

from artifactcheck.model.errors import LimitError

MIB = 1024 * 1024
TEXT_BYTES = 128 * MIB
POLICY_BYTES = MIB
NESTING = 100
FILES = 500_000
FINDINGS_IN_FILE = 200_000


def too_deep() -> LimitError:
    return LimitError(f"a value is nested deeper than the limit of {NESTING} levels")

"""Bounds far above real builds. Past one there is no verdict. docs/limits.md lists them."""

from artifactcheck.model.errors import LimitError

MIB = 1024 * 1024
TEXT_BYTES = 128 * MIB
POLICY_BYTES = MIB
NESTING = 100
FILES = 500_000
FINDINGS_IN_FILE = 200_000
RECEIPT_BYTES = 256 * MIB
ARCHIVE_BYTES = 8192 * MIB
ARCHIVE_RATIO = 100  # builds pack to a third or a tenth, and a bomb to a thousandth
ARCHIVE_BYTES_AT_ANY_RATIO = 256 * MIB


def unpacked_bytes(compressed: int) -> int:
    """Return the most that an archive of this size may unpack to."""
    return min(ARCHIVE_BYTES, max(ARCHIVE_BYTES_AT_ANY_RATIO, ARCHIVE_RATIO * compressed))


def too_deep() -> LimitError:
    return LimitError(f"a value is nested deeper than the limit of {NESTING} levels")

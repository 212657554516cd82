"""The built-in formats of secrets as entries of a `text` rule, and how a match of one is reported."""

import hashlib
from collections.abc import Iterator, Sequence

from artifactcheck.languages.document import Document
from artifactcheck.rules._base import Problem
from artifactcheck.rules._markers import Hit
from artifactcheck.rules._options import Entry
from artifactcheck.rules._secrets.matches import SecretFormat, SecretReader, secret_formats

SECRET_FORMATS = "@secret-formats"
REVOKE = "revoke it, and keep the new one on a server: everything in a build is public"


def short_digest(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()[:8]


def with_secret_formats(written: Sequence[Entry]) -> list[Entry | SecretFormat]:
    """Expand `@secret-formats`. Newer formats go last: `redact` names an entry by its number, which must not move."""
    entries: list[Entry | SecretFormat] = []
    added: list[SecretFormat] = []
    for entry in written:
        if entry.match != SECRET_FORMATS:
            entries.append(entry)
            continue
        entries += (each for each in secret_formats() if each.original)
        added = [each for each in secret_formats() if not each.original]
    return [*entries, *added]


def leaks_of(known: SecretFormat, hit: Hit, reader: SecretReader, scanned: Document, redact: bool) -> Iterator[Problem]:
    """Yield a problem for each real secret at a match of a built-in format."""
    for match in reader.matches(known, hit.span_in_holder):
        if not match.is_real:
            continue
        identity = hit.text if match.identity is None else match.identity
        mark = match.variable or (short_digest(identity) if identity else "")
        yield Problem(
            f"{known.name} {mark}" if redact and mark else known.name,
            f"the build ships {known.name}" + (f": {match.variable}" if match.variable else ""),
            known.help or REVOKE,
            match.span if hit.holder is scanned else hit.span,
            group=known.name,
        )

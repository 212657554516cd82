"""Hashes as `integrity` attributes and Content Security Policies write them: `sha256-47DEQpj8…`."""

import base64

from artifactcheck.model.regexes import lazy_regex

_HASH = lazy_regex(r"(?i)(?<!\S)sha(?:256|384|512)-[\w+/-]+")  # sha384-oqVuAfXRKap7


def comparable_hash(written: str) -> str:
    """Normalize a hash, so that its base64url and base64 forms compare equal."""
    algorithm, _, digest = written.partition("-")
    return f"{algorithm.lower()}-{digest.replace('-', '+').replace('_', '/').rstrip('=')}"


def hash_source(algorithm: str, digest: bytes) -> str:
    return f"{algorithm}-{base64.b64encode(digest).decode()}"


def integrity_hashes(attribute: str) -> set[str]:
    """Return the hashes that an `integrity` attribute lists, in their comparable form."""
    return set(map(comparable_hash, _HASH.findall(attribute)))

"""Hashes as `integrity` attributes and Content Security Policies write them: `sha256-47DEQpj8…`."""

import base64


def comparable_hash(written: str) -> str:
    """Normalize a hash, so that its base64url and base64 forms compare equal."""
    algorithm, _, digest = written.partition("-")
    return f"{algorithm.lower()}-{digest.replace('-', '+').replace('_', '/').rstrip('=')}"


def hash_source(algorithm: str, digest: bytes) -> str:
    return f"{algorithm}-{base64.b64encode(digest).decode()}"

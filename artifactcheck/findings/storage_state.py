"""Keeps the values of `browser.storage-state` out of every output."""

from urllib.parse import quote

from artifactcheck.findings.redaction import MASK, Redactor
from artifactcheck.policy.tables import Policy


class SignedInRedactor(Redactor):
    """A redactor that also masks what the pages were given, as it is and as a URL would carry it."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        given = policy.browser.state.secrets
        encoded = (quote(value, safe, errors="replace") for value in given for safe in ("", "!*'()", "!*'()/:@=+,"))
        self._given = sorted({*given, *encoded}, key=lambda value: (-len(value), value))

    def cleaned(self, words: str) -> str:
        for value in self._given:
            words = words.replace(value, MASK)
        return super().cleaned(words)

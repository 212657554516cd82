"""Keeps the values of `browser.storage-state` and of `--header` out of every output."""

from urllib.parse import quote

from artifactcheck.findings.redaction import MASK, Redactor
from artifactcheck.policy.tables import Policy


def given_secrets(policy: Policy) -> list[str]:
    live = policy.deployment.live
    return [*policy.browser.state.secrets, *(live.secrets if live else ())]


class SignedInRedactor(Redactor):
    """A redactor that also masks what the pages or the site were given, as it is and as a URL would carry it."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        given = given_secrets(policy)
        encoded = (quote(value, safe, errors="replace") for value in given for safe in ("", "!*'()", "!*'()/:@=+,"))
        self._given = sorted({*given, *encoded}, key=lambda value: (-len(value), value))

    def cleaned(self, words: str) -> str:
        for value in self._given:
            words = words.replace(value, MASK)
        return super().cleaned(words)

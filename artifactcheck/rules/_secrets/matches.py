"""The formats in `policies/secrets/formats.toml`, and whether a match is a real secret and which part to hide."""

import binascii
import tomllib
from base64 import urlsafe_b64decode
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from artifactcheck.languages.escapes import as_line_regex, past_escape
from artifactcheck.languages.search import Searches
from artifactcheck.model.built_in import FOLDER
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._secrets import lookalikes
from artifactcheck.rules._secrets.env_objects import EnvObjects, is_machine_environment, secret_variables

_SLASH = r"(?:\\*/|%2[Ff]|\\+u002[Ff])"  # what `{/}` stands for: /, \/, %2F or \u002F
_SERVICE_ROLE = lazy_regex(rb'"role"\s*:\s*"service_role"')
_LOCAL_ISSUER = b'"supabase-demo"'  # of the keys that every local Supabase has
_AWS_SECRET_KEY = lazy_regex(rb"[A-Za-z0-9+/]{40}")
_UP_TO_LAST_SLASH = lazy_regex(rb"(?s).*(?:/|%2[Ff]|u002[Ff])")  # the slash may be escaped
_DATABASE_URL = lazy_regex(rb"[^:]*:(?P<user>[^:]*):(?P<password>.*)@(?P<host>.*)")  # mysql://app:pw@db.example.com


class SecretFormat(NamedTuple):
    """One row of the table, whose first lines explain the fields."""

    name: str
    match: str
    reader: str = "token"
    sample: str = ""
    help: str = ""
    source: str = ""
    original: bool = False


@cache
def secret_formats() -> list[SecretFormat]:
    rows = tomllib.loads((FOLDER / "secrets" / "formats.toml").read_text("utf-8"))["formats"]
    return [SecretFormat(**row | {"match": row["match"].replace("{/}", _SLASH)}) for row in rows]


@cache
def formats_by_pattern() -> dict[str, SecretFormat]:
    """Return the formats, keyed by the pattern that a rule searches for."""
    return {as_line_regex(each.match): each for each in secret_formats()}


class SecretMatch(NamedTuple):
    span: Span
    is_real: bool
    hidden: Sequence[Span]
    identity: bytes | None = None  # what a subject digests in place of the match: never a password, which is guessable
    variable: str = ""  # the name that it ships under


@cache
def _known_formats() -> Searches:
    return Searches(list(formats_by_pattern()))


class SecretReader:
    """Judges the matches of secret formats in one text. A format's `reader` names one of its methods."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._env_objects = EnvObjects(text)

    def matches(self, known: SecretFormat, span: Span) -> Iterable[SecretMatch]:
        readers = {
            "token": self._token,
            "aws-key-id": self._aws_key_id,
            "private-key": self._private_key,
            "temporary-aws-key-id": self._temporary_aws_key_id,
            "aws-secret-key": self._aws_secret_key,
            "webhook": self._webhook,
            "service-role": self._service_role,
            "database-url": self._database_url,
            "web-url": self._web_url,
            "process-env": self._process_env,
            "env-object": self._env_object,
        }
        matches = readers[known.reader](span)
        if known.sample and known.sample.encode() in self._text[span[0] : span[1]]:
            return [match._replace(is_real=False) for match in matches]
        return matches

    def _is_token(self, start: int, end: int) -> bool:
        value = self._text[start:end]
        if lookalikes.is_sample(value) or lookalikes.is_made_of_words(value):
            return False
        return not lookalikes.is_inside_base64(self._text, (start, end))

    def _token(self, span: Span) -> list[SecretMatch]:
        return [SecretMatch(span, self._is_token(past_escape(self._text, span[0]), span[1]), [span])]

    def _aws_key_id(self, span: Span) -> list[SecretMatch]:
        key_id = past_escape(self._text, span[0]), span[1]
        return [
            SecretMatch(span, self._is_token(*key_id) and not lookalikes.is_in_signed_link(self._text, key_id), [span])
        ]

    def _private_key(self, span: Span) -> list[SecretMatch]:
        body = self._text[span[0] : span[1]].rpartition(b"-----")[2]
        is_sample = lookalikes.is_sample(body) or lookalikes.is_shortened_key(self._text, span)
        return [SecretMatch(span, not is_sample, [span])]

    def _temporary_aws_key_id(self, span: Span) -> list[SecretMatch]:
        """Judge it as any key id, unless it has no digit: it starts with ASIA, so it may be a word."""
        return [] if self._text[past_escape(self._text, span[0]) : span[1]].isalpha() else self._aws_key_id(span)

    def _aws_secret_key(self, span: Span) -> list[SecretMatch]:
        key = _AWS_SECRET_KEY.search(self._text, *span)
        assert key
        return [SecretMatch(span, self._is_token(*key.span()), [key.span()], key[0])]

    def _webhook(self, span: Span) -> list[SecretMatch]:
        """Judge a webhook's URL. Only its last segment is hidden, so that other rules can still name the host."""
        address = _UP_TO_LAST_SLASH.match(self._text, *span)
        assert address
        token = address.end(), span[1]
        return [SecretMatch(span, self._is_token(*token), [token], self._text[token[0] : token[1]])]

    def _service_role(self, span: Span) -> list[SecretMatch]:
        """Match a Supabase service-role key. The public key is a JWT of the same shape, with another role."""
        _, payload, signature = self._text[span[0] : span[1]].split(b".")
        try:
            claims = urlsafe_b64decode(payload + b"==")
        except binascii.Error:
            return []
        if not _SERVICE_ROLE.search(claims):
            return []
        is_sample = _LOCAL_ISSUER in claims or lookalikes.is_sample(signature)
        return [SecretMatch(span, not is_sample, [span])]

    def _database_url(self, span: Span) -> list[SecretMatch]:
        url = _DATABASE_URL.match(self._text, *span)
        assert url
        is_real = lookalikes.is_real_password(url["password"], url["user"].rpartition(b"/")[2], url["host"])
        return [SecretMatch(span, is_real, [url.span("password")], url["user"] + b"@" + url["host"])]

    def _web_url(self, span: Span) -> list[SecretMatch]:
        """Judge it as a database's URL, but pass a manual's mere word, and a token, which has its own format."""
        [match] = self._database_url(span)
        password = self._text[slice(*match.hidden[0])]
        is_real = match.is_real and not lookalikes.is_only_words(password) and not _known_formats().occur_in(password)
        return [match._replace(is_real=is_real)]

    def _process_env(self, span: Span) -> list[SecretMatch]:
        """Match a build machine's whole environment, and hide all its values: any may be a secret."""
        variables = self._env_objects.take(span, "machine")
        if not is_machine_environment(variables):
            return []
        values = [each.span for each in variables if each.value]
        path = next((value for value in values if value[0] < span[1] <= value[1]), span)
        return [SecretMatch(path, True, values, b"")]

    def _env_object(self, span: Span) -> list[SecretMatch]:
        """Match each secret variable of an env object. Known formats and a whole `process.env` have other readers."""
        variables = self._env_objects.take(span, "public")
        if is_machine_environment(variables):
            return []
        return [
            SecretMatch(each.span, not _known_formats().occur_in(each.value), [each.span], variable=each.name)
            for each in secret_variables(variables)
        ]

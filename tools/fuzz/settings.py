"""The target for the files that a rule names: dotenv files and browserslist's output."""

from contextlib import suppress

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.policy.loading import load_policy

from .builds import check, folder_with

_DOTENV = b'[rules.R]\nkind = "env"\nforbid-files = ["input"]\nallow-files = ["allowed"]\n'
_BROWSERS = b'[rules.R]\nkind = "syntax"\nbrowsers-file = "input"\n'


def _check_with(policy: bytes, data: bytes, script: bytes) -> None:
    """Check a small build with these settings."""
    with folder_with({"policy.toml": policy, "input": data, "allowed": b"HOST=https://a.test/api\n"}) as folder:
        check({"index.html": b'<script src="a.js"></script>', "a.js": script}, load_policy(folder / "policy.toml"))


def fuzz_settings(data: bytes) -> None:
    """Read the input as a settings file. The build ships the dotenv file, so that its values are found."""
    with suppress(ArtifactCheckError):
        _check_with(_BROWSERS, data, b"class A { static { a?.b ?? /(?<=c)/v } }")
    _check_with(_DOTENV, data, data)

"""A target's seeds, from the builds that the tests write, and its dictionary, from the patterns of its readers."""

import ast
import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from .targets import TARGETS, Target

_REPOSITORY = Path(__file__).parents[2]
_LARGEST_SEED = 6000
_GROUP_OPENER, _CLASS, _COUNT = r"\(\?(?:P<\w+>|[a-z]*:|<?[=!])", r"\[(?:\\.|[^\]\\])+\]", r"\{[\d,]+\}"
# What parts the plain pieces of a regex, or the words of a list. An escaped sign such as `\.` is plain.
_NOT_PLAIN = re.compile(rf"(?<!\\)(?:{_GROUP_OPENER}|{_CLASS}|{_COUNT}|\\[A-Za-z]|[()|*+?^\s])")


def _keep(seed: bytes, corpus: Path) -> None:
    """Save a seed in the corpus."""
    if len(seed) <= _LARGEST_SEED:
        (corpus / hashlib.sha256(seed).hexdigest()[:12]).write_bytes(seed)


def write_seeds(name: str, corpus: Path) -> None:
    """Fill a new corpus with a target's own seeds and those from its tests."""
    corpus.mkdir(parents=True)
    for seed in TARGETS[name].seeds:
        _keep(seed, corpus)
    if tests := [str(path) for pattern in TARGETS[name].tests for path in _REPOSITORY.glob(f"tests/{pattern}.py")]:
        variables = os.environ | {"FUZZ_TARGET": name, "FUZZ_CORPUS": str(corpus.resolve())}
        command = [sys.executable, "-m", "pytest", "-qq", "-rN", "-p", __name__, *tests]
        subprocess.run(command, cwd=_REPOSITORY, env=variables, check=True)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Function) -> None:
    """Take the first build of a test as a seed, and skip the rest of it. This is a hook of pytest's."""
    if "project" not in item.funcargs or any(item.iter_markers("needs")):
        pytest.skip()
    project = item.funcargs["project"]

    def take_build(*_: object, **__: object) -> None:
        """Save the build's seeds, and end the test."""
        paths = [path for path in sorted(Path("dist").rglob("*")) if path.is_file()]
        files = {path.relative_to("dist").as_posix(): path.read_bytes() for path in paths[:30]}
        for seed in TARGETS[os.environ["FUZZ_TARGET"]].seeds_in(files):
            _keep(seed, Path(os.environ["FUZZ_CORPUS"]))
        pytest.skip()

    vars(project)["run"] = take_build
    item.funcargs["monkeypatch"].setattr("artifactcheck.check", take_build)  # type: ignore[attr-defined]


def _words_in(source: Path) -> Iterator[bytes]:
    """Yield the words in the strings of a module."""
    tree = ast.parse(source.read_bytes())
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes) and node not in docstrings:
            text = node.value if isinstance(node.value, str) else node.value.decode("latin-1")
            for word in _NOT_PLAIN.split(text):
                yield re.sub(r"\\(.)", r"\1", word).encode("latin-1", errors="replace")


def words_of(target: Target) -> list[bytes]:
    """Return the words of a target's readers. Patterns run in C, so the fuzzer would never find them itself."""
    sources = [source for pattern in target.readers for source in _REPOSITORY.glob(f"artifactcheck/{pattern}.py")]
    return sorted({word for source in sources for word in _words_in(source) if 1 < len(word) < 50})


def write_dictionary(words: list[bytes], path: Path) -> None:
    """Write the words as a dictionary for libFuzzer."""
    path.write_text("".join('"\\x{}"\n'.format(word.hex(" ").replace(" ", "\\x")) for word in words))

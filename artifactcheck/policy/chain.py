"""Reads a policy file and all that it extends."""

import hashlib
import os
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from artifactcheck.files.glob_variants import with_slashes
from artifactcheck.model import limits
from artifactcheck.model.built_in import built_in_policies
from artifactcheck.model.errors import ArtifactCheckError, suggest
from artifactcheck.policy.faults import fault, name_of


class Layer(NamedTuple):
    """One file in a chain of `extends`."""

    path: Path
    text: str
    table: dict[str, Any]
    sha256: str = ""  # empty for a draft that is not on disk


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most `limit` bytes, or raise ValueError with the cause."""
    try:
        if not path.is_file():
            raise ValueError(f"{name_of(path)} {'is not a file' if path.exists() else 'does not exist'}")
        if path.stat().st_size > limit:
            raise ValueError(f"{name_of(path)} is larger than the limit of {limit // limits.MIB} MiB")
        return path.read_bytes()
    except OSError as error:
        raise ValueError(f"{name_of(path)} cannot be read: {error.strerror}") from None


def locate(name: str, folder: Path) -> Path:
    """Return the path of a built-in policy or a file. Raise ValueError if `name` is neither."""
    built_in, path = built_in_policies(), Path(os.path.abspath(folder / with_slashes(name)))
    if name in built_in:
        return built_in[name]
    if Path(name).stem == name and not os.path.isfile(path):
        raise ValueError(f"there is no built-in policy or file `{name}`; {suggest(name, built_in)}")
    return path


def _read(path: Path) -> Layer:
    try:
        raw = read_bytes(path, limits.POLICY_BYTES)
        text = raw.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        return Layer(path, text, tomllib.loads(text), hashlib.sha256(raw).hexdigest())
    except UnicodeDecodeError:
        raise ValueError(f"{name_of(path)} is not UTF-8; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        from artifactcheck.policy.pasted import paste_fault

        raise ValueError(f"{name_of(path)} is not valid TOML: {paste_fault(text, str(error)) or error}") from None
    except RecursionError:
        raise ValueError(f"{name_of(path)}: {limits.too_deep()}") from None


def read_chain(path: Path, faults: list[str], text: str | None = None) -> list[Layer]:
    """Return each file once, after those that it extends. `text` stands in for a first file not yet written."""
    layers: dict[Path, Layer] = {}

    def add(path: Path, extended_by: tuple[Path, ...]) -> None:
        real = Path(os.path.realpath(path))
        if real in extended_by:
            raise ValueError(
                f"a cycle: {' extends '.join(map(name_of, (*extended_by[extended_by.index(real) :], real)))}"
            )
        if len(extended_by) > limits.NESTING:
            raise ValueError(f"the chain is longer than the limit of {limits.NESTING} files")
        if real in layers:
            return
        layer = _read(path) if extended_by or text is None else Layer(path, text, tomllib.loads(text))
        parents = layer.table.get("extends", [])
        if not isinstance(parents, list) or not all(isinstance(parent, str) for parent in parents):
            faults.append(fault(path, ("extends",), 'must be a list of strings, such as ["recommended"]'))
            parents = []
        for parent in parents:
            try:
                add(locate(parent, path.parent), (*extended_by, real))
            except ValueError as error:
                faults.append(fault(path, ("extends",), str(error)))
        layers[real] = layer

    try:
        add(path, ())
    except ValueError as error:
        raise ArtifactCheckError(f"the policy {error}") from None
    return list(layers.values())


def parsed_lines(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Parse each numbered line on its own, if it can be. tomllib keeps no positions, and stops at the first fault."""
    for number, line in lines:
        with suppress(tomllib.TOMLDecodeError):
            yield number, tomllib.loads(line)

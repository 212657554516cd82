"""The data in `policies/`: built-in policies and host lists."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the folder inside the package; a checkout, beside it.
FOLDER = _PACKAGE / "policies" if (_PACKAGE / "policies").is_dir() else _PACKAGE.parent / "policies"


def built_in_policies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}


@cache
def host_lists() -> dict[str, list[str]]:
    """Return the entries of each list, by its name in a policy, such as `@cdn`."""
    return {f"@{path.stem}": words_in(path) for path in sorted(FOLDER.glob("lists/*.txt"))}


def words_in(path: Path) -> list[str]:
    """Return the words of a data file, without its `#` comments."""
    return [word for line in path.read_text("utf-8").splitlines() for word in line.partition("#")[0].split()]

"""A rule's keys as the files of a chain add to them, and the rule that they make."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_origin

from pydantic import ValidationError

from artifactcheck.files.glob_variants import with_slashes
from artifactcheck.model import limits
from artifactcheck.model.built_in import FOLDER
from artifactcheck.model.errors import LimitError, suggest
from artifactcheck.policy.chain import read_bytes
from artifactcheck.policy.faults import Key, explained, fault, keys_of, name_of
from artifactcheck.policy.merging import EXTEND, Merged
from artifactcheck.rules import kind_named, kind_names
from artifactcheck.rules._base import AnyRule

# A flag adds its rule under the kind's name. A waiver may name that id, and a table with no `kind` sets its keys.
ADDED_BY_FLAG = {
    "browser": {"kind": "boots", "description": "Each page starts in a browser"},
    "live": {"kind": "serving", "description": "The host serves the build"},
    "previous": {"kind": "upgrade", "description": "Those who have the previous release can move to this one"},
}


def list_defaults(kind: type[AnyRule]) -> dict[str, list[Any]]:
    """Return the default of each key that `extend-` can add to."""
    fields = zip(keys_of(kind), kind.model_fields.values(), strict=True)
    return {key: field.default for key, field in fields if get_origin(field.annotation) is list}


class Draft(Merged):
    """A rule's merged keys, before they are validated."""

    def __init__(self, rule_id: str, kind: str) -> None:
        self._id = rule_id
        self._kind = kind_named(kind)
        self.needs_flag = False  # the policy only sets the keys of a rule that a flag adds
        self.displaced: Path | None = None  # the file of an inherited rule that had this id
        super().__init__(list_defaults(self._kind))

    def update(self, table: Mapping[str, Any], file: Path) -> None:
        super().update(table, file)
        self._last = file

    def notes(self, name: str) -> Iterator[str]:
        if self.is_off:
            return
        yield from super().notes(name)
        if self.displaced:
            yield f"{name}: it takes the place of the rule from {name_of(self.displaced)}; to keep both, rename it"

    @property
    def is_off(self) -> bool:
        return self.values.get("severity") == "off"

    def finish(self, faults: list[str]) -> AnyRule | None:
        """Return the validated rule, or add to `faults` and return None."""
        authors = {key: filter(None, files) for key, files in self.authors.items()}

        def read(key: str, name: str) -> bytes:
            """Read a file that the rule names, relative to the policy that named it. A list's entries come in order."""
            return read_bytes(next(authors[key]).parent / with_slashes(name), limits.TEXT_BYTES)

        valid = [*keys_of(self._kind), *(EXTEND + key for key in list_defaults(self._kind))]
        found: list[tuple[Key, str]] = []
        try:
            return self._kind.model_validate(self.values, context={"read": read})
        except ValidationError as error:
            found += explained(error, {(): valid})
        except LimitError as error:
            found.append(((), str(error)))
        for key, message in found:
            # A rule that is off may lack what it needs to run, but a mistyped key is still a mistake.
            if not self.is_off or message.startswith("unknown key"):
                file = self.files.get(key[0], self._last) if key else self._last
                faults.append(fault(file, ("rules", self._id, *key), message))
        return None


def add_table(drafts: dict[str, Draft], rule_id: str, table: dict[str, Any], file: Path) -> str | None:
    """Merge one rule's table into `drafts`. Return a fault if it names no valid kind and inherits none."""
    added = next((each for each in ADDED_BY_FLAG.values() if each["kind"] == rule_id), None)
    if added and rule_id not in drafts and "kind" not in table:
        drafts[rule_id] = Draft(rule_id, rule_id)
        drafts[rule_id].update(added, file)
        drafts[rule_id].needs_flag = True
    inherited = drafts[rule_id].values["kind"] if rule_id in drafts else None
    kind = table.get("kind", inherited)
    if kind is None:
        advice = f", and no inherited rule has this id; {suggest(rule_id, drafts)}" if drafts else ""
        return fault(file, ("rules", rule_id), f"it has no `kind`{advice}")
    if kind not in kind_names():
        return fault(file, ("rules", rule_id, "kind"), f"there is no kind `{kind}`; {suggest(str(kind), kind_names())}")
    author = drafts[rule_id].files["kind"] if rule_id in drafts else file
    if kind != inherited and file.parent == FOLDER and author.parent != FOLDER:
        drafts[rule_id].displaced = file  # the user's rule wins, whatever the order of `extends`
        return None
    if kind != inherited:
        drafts[rule_id] = Draft(rule_id, kind)
        drafts[rule_id].displaced = author if inherited else None
    drafts[rule_id].needs_flag &= "kind" not in table
    drafts[rule_id].update(table, file)
    return None

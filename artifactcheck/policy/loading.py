"""Merges a chain of policy files into one policy, and reports all its faults at once."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from artifactcheck.files.glob_variants import with_slashes
from artifactcheck.model.built_in import FOLDER
from artifactcheck.model.errors import ArtifactCheckError, suggest
from artifactcheck.model.wording import counted
from artifactcheck.policy.browser_table import BrowserTable, PageTable, Ready, browser_settings
from artifactcheck.policy.chain import Layer, parsed_lines, read_chain
from artifactcheck.policy.drafts import ADDED_BY_FLAG, Draft, add_table
from artifactcheck.policy.faults import Key, explained, fault, keys_of, name_of
from artifactcheck.policy.merging import Merged
from artifactcheck.policy.tables import BuildTable, Policy, PolicyFile, Source, Waiver
from artifactcheck.site.deployment import Deployment, base_of

_VALID_KEYS: dict[Key, list[str]] = {
    (): keys_of(PolicyFile),
    ("build",): keys_of(BuildTable),
    ("browser",): keys_of(BrowserTable),
    ("browser", "ready"): keys_of(Ready),
    ("browser", "pages"): keys_of(PageTable),
    ("browser", "pages", "ready"): keys_of(Ready),
    ("waivers",): keys_of(Waiver),
}


def _refuse(faults: list[str]) -> None:
    if faults:
        raise ArtifactCheckError(f"the policy has {counted(len(faults), 'fault')}:", *faults)


def _tables_in(value: object) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yield each table in a dict or a list, and skip the rest, so that one fault hides no other."""
    if not isinstance(value, dict | list):
        return iter(())
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return ((key, table) for key, table in members if isinstance(table, dict))


def load_policy(path: Path, text: str | None = None) -> Policy:
    """Return the policy at `path` with all that it extends. `text` stands in for a file not yet written."""
    faults: list[str] = []
    layers = read_chain(path, faults, text)
    _refuse(faults)
    files: list[tuple[Layer, PolicyFile]] = []
    drafts: dict[str, Draft] = {}
    ids: set[str] = set()
    for layer in layers:
        try:
            files.append((layer, PolicyFile.model_validate(layer.table)))
        except ValidationError as error:
            faults += (fault(layer.path, *each) for each in explained(error, _VALID_KEYS))
        for rule_id, table in _tables_in(layer.table.get("rules")):
            if isinstance(rule_id, str):
                ids.add(rule_id)
                faults += filter(None, [add_table(drafts, rule_id, table, layer.path)])
    rules = {rule_id: draft.finish(faults) for rule_id, draft in drafts.items()}
    faults += (each for layer in layers for each in _unknown_rules_waived(layer, sorted(ids)))
    _refuse(faults)
    on = {rule_id: rule for rule_id, rule in rules.items() if rule and rule.severity != "off"}
    active = {rule_id: rule for rule_id, rule in on.items() if not drafts[rule_id].needs_flag}
    if not active:
        _refuse([fault(path, (), 'no rule is active; add a [rules.NAME] table, or `extends = ["recommended"]`')])
    settings = _merged_settings(files)
    return Policy(
        name=name_of(path),
        path=path,
        digests={layer.path: layer.sha256 for layer in layers},
        rules=active,
        rules_off={rule_id: rule for rule_id, rule in rules.items() if rule_id not in on},
        rules_for_flags={rule_id: rule for rule_id, rule in on.items() if rule_id not in active},
        lines=dict(each for layer in layers for each in _rule_lines(layer)),
        waivers=[waiver for layer, file in files for waiver in _placed_waivers(layer, file.waivers)],
        files=[layer.path for layer in layers],
        written_settings=settings,
        written_rules=dict(drafts),
        notes=tuple(note for name, table in (*settings.items(), *drafts.items()) for note in table.notes(name)),
        **_settings(settings),
    )


def _unknown_rules_waived(layer: Layer, ids: list[str]) -> Iterator[str]:
    added = [table["kind"] for table in ADDED_BY_FLAG.values()]
    for index, waiver in _tables_in(layer.table.get("waivers")):
        if isinstance(rule_id := waiver.get("rule"), str) and rule_id not in (*ids, *added):
            yield fault(
                layer.path, ("waivers", index, "rule"), f"there is no rule `{rule_id}`; {suggest(rule_id, ids)}"
            )


def _headers(layer: Layer) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each table's header with its line."""
    return parsed_lines(each for each in enumerate(layer.text.split("\n"), 1) if each[1].lstrip().startswith("["))


def _rule_lines(layer: Layer) -> Iterator[tuple[str, tuple[Path, int]]]:
    if layer.path.parent != FOLDER:
        for number, header in _headers(layer):
            yield from (
                (rule_id, (layer.path, number)) for rule_id, keys in header.get("rules", {}).items() if not keys
            )


def _placed_waivers(layer: Layer, waivers: list[Waiver]) -> Iterator[Waiver]:
    """Give each waiver its file and line. Those in an inline array have no line."""
    numbers = [number for number, header in _headers(layer) if "waivers" in header] if waivers else []
    places = [f":{number}" for number in numbers] if len(numbers) == len(waivers) else [""] * len(waivers)
    name = name_of(layer.path)
    return (waiver.standing_at(name + place) for waiver, place in zip(waivers, places, strict=True))


def _merged_settings(files: list[tuple[Layer, PolicyFile]]) -> dict[str, Merged]:
    top, build, browser = Merged({}), Merged({key: [] for key in ("sources", "ignore", "mounts", "maps")}), Merged({})
    for layer, file in files:
        top.update({"dist": file.dist} if file.dist else {}, layer.path)
        build.update(layer.table.get("build", {}), layer.path)
        browser.update(layer.table.get("browser", {}), layer.path)
    return {"": top, "build": build, "browser": browser}


def _settings(merged: dict[str, Merged]) -> dict[str, Any]:
    """Return the settings as `Policy`'s fields. Each path starts at the folder of the file that wrote it."""
    top, written = merged[""], merged["build"]
    whole = PolicyFile.model_validate({"build": written.values, "browser": merged["browser"].values})
    build, browser = whole.build, whole.browser
    assert build and browser
    if build.url and build.base and not build.base.startswith(base_of(build.url)):
        _refuse([fault(written.files["url"], ("build", "url"), f"its path is not `build.base`, which is {build.base}")])
    return {
        "dist": top.files["dist"].parent / with_slashes(top.values["dist"]) if top.values else None,
        "command": build.command,
        "base": build.base or None,
        "deployment": Deployment(build.url, build.host),
        "ignore": build.ignore,
        "mounts": build.mounts,
        "sources": [Source(file.parent, _as_source(pattern)) for pattern, file in written.entries("sources")],
        "maps": [file.parent / with_slashes(name) for name, file in written.entries("maps")],
        "browser": browser_settings(browser, merged["browser"]),
    }


def _as_source(pattern: str) -> str:
    """Turn a Windows path's backslashes into slashes. With a slash, or before a bracket, they are escapes."""
    return pattern if re.search(r"/|\\\[", pattern) else with_slashes(pattern)

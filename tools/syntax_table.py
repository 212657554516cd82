"""Writes policies/compat/syntax.json from MDN's compatibility data, which its contributors publish under CC0.

npm install --prefix build/mdn @mdn/browser-compat-data
python tools/syntax_table.py build/mdn/node_modules/@mdn/browser-compat-data/data.json
"""

import argparse
import json
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from artifactcheck.rules.syntax.browsers import TABLE, version_of
from artifactcheck.rules.syntax.features import FEATURES, IMPORT_META_RESOLVE

# Browserslist's name for each of MDN's browsers.
BROWSERS = {
    "chrome": "chrome", "edge": "edge", "firefox": "firefox", "safari": "safari", "ios_saf": "safari_ios",
    "opera": "opera", "samsung": "samsunginternet_android", "android": "webview_android", "and_chr": "chrome_android",
    "and_ff": "firefox_android", "op_mob": "opera_android", "ie": "ie", "node": "nodejs",
}  # fmt: skip


def is_released(statement: dict[str, Any]) -> bool:
    """To everyone, and under its standard name."""
    has_a_catch = any(key in statement for key in ("flags", "prefix", "alternative_name"))
    return statement["version_added"] not in (False, "preview") and not has_a_catch


def first_version(support: list[dict[str, Any]]) -> str | None:
    """Since when every release parses the feature. Partial support counts; support behind a flag does not."""
    starts: dict[str | None, list[str]] = {}  # by the version that ended each period of support
    for each in filter(is_released, support):
        # "≤79" means that no one tried an older release, so none is known to fail.
        added = "0" if each["version_added"].startswith("≤") else each["version_added"]
        starts.setdefault(each.get("version_removed"), []).append(added)
    first = None  # from the period that has not ended, back through those that join it
    while first in starts:
        first = min(starts.pop(first), key=version_of)
    return first


def firsts_of(data: dict[str, Any], feature: str) -> dict[str, str]:
    support = reduce(getitem, feature.split("."), data["javascript"])["__compat"]["support"]
    firsts = {}
    for name, mdn in BROWSERS.items():
        statements = support.get(mdn, {"version_added": "0"})  # with no data, no release is known to fail
        if first := first_version(statements if isinstance(statements, list) else [statements]):
            firsts[name] = first
    return firsts


def described(data: dict[str, Any], mdn: str) -> dict[str, str]:
    browser = data["browsers"][mdn]
    return {"mdn": mdn, "title": browser["name"], "newest": max(browser["releases"], key=version_of)}


def table_text(data: dict[str, Any]) -> str:
    """One row on each line, so that an update is easy to review."""

    def rows(table: dict[str, dict[str, str]]) -> str:
        return ",\n".join(f"    {json.dumps(key)}: {json.dumps(row)}" for key, row in table.items())

    source = f"Made by tools/syntax_table.py from MDN's @mdn/browser-compat-data {data['__meta']['version']} (CC0)"
    browsers = rows({name: described(data, mdn) for name, mdn in BROWSERS.items()})
    keys = {IMPORT_META_RESOLVE, *(feature.mdn for feature in FEATURES)}
    features = rows({key: firsts_of(data, key) for key in sorted(keys)})
    return f'{{\n  "source": "{source}",\n  "browsers": {{\n{browsers}\n  }},\n  "features": {{\n{features}\n  }}\n}}\n'


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the package's data.json")
    TABLE.write_text(table_text(json.loads(parser.parse_args().data.read_bytes())), "utf-8")

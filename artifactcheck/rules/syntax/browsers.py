"""Browsers as browserslist names them, and the first version of each that parses a feature."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, TypedDict

from artifactcheck.model.built_in import FOLDER
from artifactcheck.model.errors import suggest
from artifactcheck.model.regexes import lazy_regex

TABLE = FOLDER / "compat" / "syntax.json"
Version = tuple[int, int, int]
NEVER: Version = (10**9, 0, 0)

WITHOUT_DATA = ("op_mini", "and_uc", "and_qq", "baidu", "kaios", "bb", "ie_mob")
_ALIASES = {
    "ios": "ios_saf", "ff": "firefox", "fx": "firefox", "explorer": "ie", "explorermobile": "ie_mob",
    "chromeandroid": "and_chr", "firefoxandroid": "and_ff", "operamobile": "op_mob", "operamini": "op_mini",
    "ucandroid": "and_uc", "qqandroid": "and_qq", "blackberry": "bb",
}  # fmt: skip
_VERSION = lazy_regex(r"(?P<oldest>[0-9]{1,5}(?:\.[0-9]{1,5}){0,2})(?:-[0-9.]+)?")  # 15, 15.2-15.3


class Described(TypedDict):
    mdn: str
    title: str
    newest: str


class Table(TypedDict):
    source: str
    browsers: dict[str, Described]
    features: dict[str, dict[str, str]]  # a browser with no such version is left out


@cache
def table() -> Table:
    loaded: Table = json.loads(TABLE.read_bytes())
    return loaded


def version_of(text: str) -> Version:
    major, minor, patch, *_ = (*map(int, text.split(".")), 0, 0)
    return major, minor, patch


def written(version: Version) -> str:
    return ".".join(map(str, version)).removesuffix(".0").removesuffix(".0")


class Browser(NamedTuple):
    """A browser, from this version on."""

    name: str
    version: Version

    def __str__(self) -> str:
        return f"{table()['browsers'][self.name]['title']} {written(self.version)}"

    @property
    def has_data(self) -> bool:
        return self.name not in WITHOUT_DATA

    @property
    def is_newer_than_table(self) -> bool:
        return self.version[0] > version_of(table()["browsers"][self.name]["newest"])[0]

    def first_with(self, *features: str) -> Version:
        """Return the first version that has them all."""
        firsts = (table()["features"][feature].get(self.name) for feature in features)
        return max((version_of(first) if first else NEVER for first in firsts), default=(0, 0, 0))

    def lacks(self, feature: str) -> bool:
        return self.version < self.first_with(feature)


def browser_of(name: str, version: str) -> Browser:
    """Return the browser with this name and version, or raise ValueError with the cause."""
    known = table()["browsers"]
    aliases = _ALIASES | {known[each]["mdn"]: each for each in known}
    canonical = aliases.get(name.lower(), name.lower())
    if canonical not in (*known, *WITHOUT_DATA):
        raise ValueError(f"there is no browser `{name}`; {suggest(name, (*known, *WITHOUT_DATA))}")
    if (canonical, version.lower()) == ("op_mini", "all"):
        return Browser(canonical, (0, 0, 0))
    if (canonical, version.lower()) == ("safari", "tp"):
        return Browser(canonical, version_of(known[canonical]["newest"]))
    number = _VERSION.fullmatch(version.strip())
    if not number:
        raise ValueError(f'`{version}` is no version of {name}; write the oldest that you support, such as "15.4"')
    return Browser(canonical, version_of(number["oldest"]))


def browsers_in(listing: str) -> Iterator[Browser]:
    """Yield the browsers in browserslist's output, such as `ios_saf 15.2-15.3`, or raise ValueError."""
    for number, line in enumerate(listing.splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        try:
            if len(words) != 2:
                raise ValueError("it is not a browser and a version")
            yield browser_of(*words)
        except ValueError as error:
            raise ValueError(f"line {number}: {error} (the file is what `npx browserslist` prints)") from None


def oldest_of(browsers: Iterable[Browser]) -> list[Browser]:
    """Return the oldest version of each browser."""
    return sorted({browser.name: browser for browser in sorted(browsers, reverse=True)}.values())

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Self

from pydantic import Field, field_validator, model_validator

from artifactcheck.files.wildcards import Wildcards
from artifactcheck.languages.document import Document
from artifactcheck.model.errors import suggest
from artifactcheck.model.packages import ASSET_TYPES, Composition, Copy, PackageList, ShippedPackage
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.wording import counted
from artifactcheck.packages import spdx
from artifactcheck.packages.attribution import MAPPED_TYPES, composition_of, package_list, with_assets
from artifactcheck.rules._base import Build, Conclusions, Problem, Rule, Summary, Unchecked, each_unchecked
from artifactcheck.rules._options import Filled, Globs, files_option
from artifactcheck.rules._selection import NO_MAPS

_NO_LICENSE = "UNLICENSED"  # npm's word for a package that grants no rights
_LIST_OF_IDS = "they are listed at https://spdx.org/licenses/"
# A whole name: neither `react-dom`, `@types/react` nor a URL names `react`.
_PACKAGE_NAME = lazy_regex(r"(?:(?<![\w./@-])|(?<=node_modules/))(?:@[\w.-]+/)?\w[\w.-]*")
_REPLACE = "replace the package (`npm explain {}` shows what needs it), or waive it if you may ship it"
_INSTALL = "check where the build's own dependencies are installed, as after `npm ci`; or read its licence and waive it"
_READ = "read the package's licence, and waive it if you may ship it"


class Licenses(Rule[Composition | None]):
    """Each npm package that ships has a licence that you accept, and the build's notices name it.

    Packages are read from [source maps](packages.md), and their licences from the project's `node_modules`. A font,
    image or wasm file that equals a dependency's file counts too. A build with no map that can be read fails, unless
    the rule is `optional`. This is no legal advice: it compares what each package.json declares.

    An entry is an [SPDX id](https://spdx.org/licenses/), in which `*` is a glob. `A OR B` needs one side to be
    accepted, and `A AND B` both. `A WITH exception` counts as `A`, and can be listed whole. `GPL-3.0` stands for both
    `GPL-3.0-only` and `GPL-3.0-or-later`. A licence that is unknown, or is no SPDX id, fails `allow`; with `deny` alone
    it is a note.

    Subject: the package.

    ```toml
    [rules.licenses]
    kind = "licenses"
    allow = ["MIT", "ISC", "Apache-2.0", "BSD-*", "0BSD", "OFL-1.1"]
    notices = "NOTICES.txt"
    ```
    """

    reads = (*MAPPED_TYPES, *ASSET_TYPES)

    files: Globs = files_option(*reads)
    allow: list[Filled] = Field([], description="The only licences that may ship.")
    deny: list[Filled] = Field([], description="Licences that must not ship, even if `allow` matches them.")
    notices: str = Field("", description="A file of the build that must name each package.")

    @field_validator("allow", "deny")
    @classmethod
    def _are_ids(cls, entries: list[str]) -> list[str]:
        for entry in entries:
            _pattern_of(entry)
        return entries

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not (self.allow or self.deny or self.notices):
            raise ValueError("it has none of `allow`, `deny` and `notices`, so it cannot fail")
        return self

    @cached_property
    def _allowed(self) -> Wildcards:
        return Wildcards(map(_pattern_of, self.allow))

    @cached_property
    def _denied(self) -> Wildcards:
        return Wildcards(map(_pattern_of, self.deny))

    def extract(self, document: Document, build: Build) -> Composition | None:
        return composition_of(document, build.maps) if document.type in MAPPED_TYPES else None

    def conclude(self, facts: Mapping[str, Composition | None], build: Build) -> Conclusions:
        listing = with_assets(package_list({path: each for path, each in facts.items() if each}), build.site, facts)
        for path in listing.without_map:
            noun = "script" if build.files.type_of(path) == "js" else "style sheet"
            yield Unchecked(noun, "with no source map that could be read", path=path)
        if listing.without_map and not listing.mapped_files and not self.optional:
            yield NO_MAPS
        is_blind = bool(listing.without_map) and not listing.mapped_files and not listing.packages
        yield Summary(counted(len(listing.packages), "package"), checked_nothing=is_blind)
        for package in listing.packages:
            yield from dict.fromkeys(filter(None, (self._breach(package, copy) for copy in package.installs)))
        if self.deny and not self.allow:
            unknown = [each.name for each in listing.packages if not all(map(self._is_decided, each.installs))]
            yield from each_unchecked("package", "with no known SPDX licence", unknown)
        if self.notices and not is_blind:
            yield from self._missing_notices(listing, build)

    def _is_not_denied(self, term: str) -> bool:
        return not _matches(self._denied, term)

    def _is_accepted(self, term: str) -> bool:
        is_allowed = _is_id(term) and (not self.allow or _matches(self._allowed, term))
        return is_allowed and self._is_not_denied(term)

    def _is_decided(self, copy: Copy) -> bool:
        """True if the licence is certainly accepted, or certainly denied."""
        declared = copy.license
        return declared is not None and (
            spdx.is_satisfied(declared, self._is_accepted) or not spdx.is_satisfied(declared, self._is_not_denied)
        )

    def _breach(self, package: ShippedPackage, copy: Copy) -> Problem | None:
        named, declared = f"{package.name} {copy.version or ''}".strip(), copy.license
        if declared and not spdx.is_satisfied(declared, self._is_not_denied):
            message = f"{named} ships under {declared}, which `deny` lists"
            return _problem(package, copy, message, _REPLACE.format(package.name))
        if not self.allow or (declared and spdx.is_satisfied(declared, self._is_accepted)):
            return None
        if not declared:
            message = f"the licence of {named} is unknown: {copy.why_no_license}"
            return _problem(package, copy, message, _READ if copy.on_disk else _INSTALL)
        if not all(map(_is_id, spdx.terms_of(declared))):
            message = f"the licence of {named} is unknown: {copy.folder}/package.json says `{declared}`, not an SPDX id"
            return _problem(package, copy, message, _READ)
        message = f"{named} ships under {declared}, which `allow` does not cover"
        return _problem(package, copy, message, f"add the licence to `allow`, or {_REPLACE.format(package.name)}")

    def _missing_notices(self, listing: PackageList, build: Build) -> Iterator[Problem]:
        name = self.notices.removeprefix("./").lstrip("/")
        advice = f"after the build, write `artifactcheck packages DIST --format notices` to DIST/{name}"
        path = build.files.file_for(name)
        if not path or not (file := build.files.stored(path)):
            yield Problem(name, f"the build has no {name}, which `notices` names from the build's root", advice)
            return
        named = {word.rstrip(".") for word in _PACKAGE_NAME.findall(file.text.decode().lower())}
        for package in listing.packages:
            if named.isdisjoint(each.lower() for each in (package.name, *(copy.name for copy in package.installs))):
                message, place = f"{package.name} ships, and {name} does not name it", package.paths[0]
                yield Problem(package.name, message, advice, path=place, group=name, cause=name)


def _is_id(term: str) -> bool:
    return spdx.is_standard(term) or term == _NO_LICENSE


def _without_range(key: str) -> str:
    return key.removesuffix("-only").removesuffix("-or-later")


def _matches(patterns: Wildcards, term: str) -> bool:
    key = term.partition(" WITH ")[0]
    return any(patterns.matching(name.lower()) for name in (term, key, _without_range(key)))


def _pattern_of(entry: str) -> str:
    """Return the entry as it is matched: under today's id, in lower case. Raises ValueError if it can match none."""
    if "*" in entry:
        pattern = Wildcards([entry.lower()])
        if not entry.startswith(spdx.OWN_PREFIX) and not any(_matches(pattern, key) for key in spdx.ids()):
            raise ValueError(f"`{entry}` matches no SPDX licence id")
        return entry.lower()
    term, *others = spdx.terms_of(entry)
    if others:
        raise ValueError(f"`{entry}` is an expression; give each licence its own entry")
    if not _is_id(term):
        hint = suggest(entry, sorted(spdx.ids()))
        raise ValueError(f"`{entry}` is not an SPDX licence id; {hint if hint.endswith('?') else _LIST_OF_IDS}")
    return entry.lower() if entry.lower() == _without_range(term).lower() else term.lower()


def _problem(package: ShippedPackage, copy: Copy, message: str, advice: str) -> Problem:
    declared = copy.license or "unknown"
    return Problem(package.name, message, advice, path=package.paths[0], group=declared, cause=declared)

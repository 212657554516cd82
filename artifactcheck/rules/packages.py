from collections.abc import Mapping
from typing import Self

from pydantic import Field, field_validator, model_validator

from artifactcheck.files.wildcards import Wildcards
from artifactcheck.languages.document import Document
from artifactcheck.model.packages import Composition, PackageList, ShippedPackage
from artifactcheck.model.wording import counted, human_size
from artifactcheck.packages.attribution import MAPPED_TYPES, composition_of, package_list
from artifactcheck.rules._base import Build, Conclusions, Problem, Rule, Summary, Unchecked, each_unchecked
from artifactcheck.rules._options import Entries, Entry, Globs, files_option
from artifactcheck.rules._selection import NO_MAPS

_DROP_IT = "remove the import, or load it only behind a build-time flag; `npm explain {}` shows what needs it"
_DEDUPE = "align the versions that `npm explain {}` lists, or set the bundler's `resolve.dedupe` or an alias"


class Packages(Rule[Composition]):
    """No forbidden npm package ships, and none of the listed ones ships twice.

    Packages are read from [source maps](packages.md), in the build or in `build.maps`. Only a source with mapped bytes
    counts, so a package that was shaken out does not ship. An entry is a package's name, in which `*` is a glob, as in
    `@aws-sdk/*`. A build with no map that can be read fails, unless the rule is `optional`.

    Subject: the package.

    ```toml
    [rules.dependencies]
    kind = "packages"
    forbid = ["moment", { match = "@faker-js/*", help = "import it only from tests" }]
    single = ["react", "react-dom"]
    ```
    """

    reads = MAPPED_TYPES

    files: Globs = files_option(*reads)
    forbid: Entries = Field([], description="Packages that must not ship.")
    single: Entries = Field([], description="Packages that must ship from one folder only.")

    @field_validator("forbid", "single")
    @classmethod
    def _are_names(cls, entries: list[Entry]) -> list[Entry]:
        for entry in entries:
            _check_name(entry.match)
        return entries

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.forbid and not self.single:
            raise ValueError("it has neither `forbid` nor `single`, so it cannot fail")
        return self

    def extract(self, document: Document, build: Build) -> Composition:
        return composition_of(document, build.maps)

    def conclude(self, facts: Mapping[str, Composition], build: Build) -> Conclusions:
        listing = package_list(facts)
        for path in listing.without_map:
            if build.files.type_of(path) == "js":
                yield Unchecked("script", "with no source map that could be read", path=path)
        if not listing.mapped_files and not self.optional:
            yield NO_MAPS
        measured = f"{counted(len(listing.packages), 'package')} in {counted(listing.mapped_files, 'mapped file')}"
        yield Summary(measured, checked_nothing=not listing.mapped_files)
        yield from self._breaches(listing)

    def _breaches(self, listing: PackageList) -> Conclusions:
        forbidden, single = _globs(self.forbid), _globs(self.single)
        compared: set[int] = set()  # the entries of `single` that a package matches
        for package in listing.packages:
            name, singles = package.name, single.matching(package.name.lower())
            compared.update(singles)
            if numbers := forbidden.matching(name.lower()):
                message = f"the build ships the package {name} ({human_size(package.bytes)})"
                yield _problem(package, message, self.forbid[numbers[0]].help or _DROP_IT.format(name))
            elif singles and package.copies > 1:
                places = (each.folder + (f" ({each.version})" if each.version else "") for each in package.installs)
                message = f"{name} ships {package.copies} times, from {' and '.join(places)}"
                yield _problem(package, message, self.single[singles[0]].help or _DEDUPE.format(name))
        absent = [entry.match for number, entry in enumerate(self.single) if number not in compared]
        if listing.mapped_files:
            yield from each_unchecked("package", "of `single`, not found in the maps", absent)


def _check_name(name: str) -> None:
    if name.startswith("@") and "/" not in name and "*" not in name:
        raise ValueError(f"`{name}` is a scope; for its packages, write `{name}/*`")
    if any(sign in name for sign in "^$|\\"):
        raise ValueError(f"`{name}` reads like a regex; give each package its own entry, with `*` as a glob")
    most_slashes = 1 if name.startswith(("@", "*")) else 0
    if name.count("/") > most_slashes or any(sign in name[1:] for sign in "@ {,"):
        raise ValueError(f"`{name}` is not a package's name; write it with no version and no path")


def _globs(entries: list[Entry]) -> Wildcards:
    return Wildcards(entry.match.lower() for entry in entries)


def _problem(package: ShippedPackage, message: str, advice: str) -> Problem:
    return Problem(package.name, message, advice, path=package.paths[0], group=package.name)

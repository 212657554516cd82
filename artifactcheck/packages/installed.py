"""One installed package: its package.json, its licence files, and whether it is what a map was built from."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from artifactcheck.files.contents import as_text
from artifactcheck.languages import jsontext
from artifactcheck.model import limits
from artifactcheck.model.errors import LimitError
from artifactcheck.model.packages import Copy
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.packages.source_map import SourceMap

_NAME = lazy_regex(r"(?:@[\w.~-]{1,214}/)?[\w~-][\w.~-]{0,213}")
_VERSION = lazy_regex(r"\d+\.\d+\.\d+(?:[-+][\w.+-]{1,200})?")
_LONGEST_LICENSE = 300
# LICENSE, LICENCE.md, LICENSE-MIT, MIT-LICENSE.txt, COPYING, NOTICE, OFL.txt; but not license.js
_LICENSE_FILE = lazy_regex(
    r"(?i)(?:\w+[-_])?(?:(?:un)?licen[cs]e|copying|notices?|ofl)(?:[-_.][\w.-]*)?(?<![.cm][jt]s)(?<!\.json)(?<!\.map)"
)
_SEE_FILE = lazy_regex(r"(?i)SEE LICEN[CS]E IN (.+)")
_MAP_COMMENT = b"# sourceMappingURL="


def comparable(text: bytes) -> bytes:
    """Return a source's text without what bundlers change: its BOM, its line ends and the link to its map."""
    if b"\r" in text or not text[:1].isascii():
        text = as_text(text)
    code, _, last_line = text.rstrip().rpartition(b"\n")
    link = last_line.rfind(_MAP_COMMENT)
    return (code + b"\n" + last_line[: max(0, link - len(b"//"))] if link >= 0 else text).strip()


def _declared_license(manifest: Mapping[str, object]) -> str | None:
    """Return `license`, also in npm's older forms: `{"type": "MIT"}`, and a list of choices in `licenses`."""
    value = manifest.get("license") or manifest.get("licenses")
    choices = [each.get("type") if isinstance(each, dict) else each for each in _as_list(value)]
    names = [" ".join(each.split()) for each in choices if isinstance(each, str) and each.strip()]
    declared = " OR ".join(names)
    return declared if len(names) == len(choices) and 0 < len(declared) <= _LONGEST_LICENSE else None


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]


class InstalledPackage:
    """A folder with a package.json. No path and no link makes it read a file outside that folder."""

    def __init__(self, folder: Path) -> None:
        """`folder` is a real path, with no link in it."""
        self.folder = folder
        self._prefix = os.path.join(folder, "")

    def read(self, path: str) -> bytes | None:
        """Return the bytes of a file of the package, or None if it has no such file that can be read."""
        with suppress(OSError, ValueError):
            file = os.path.normpath(os.path.join(self._prefix, path))
            if self._is_inside(file) and os.path.isfile(file) and os.path.getsize(file) <= limits.TEXT_BYTES:
                with open(file, "rb") as stream:
                    return stream.read()
        return None

    def _is_inside(self, file: str) -> bool:
        step = file
        while step.startswith(self._prefix):  # far cheaper than the real path of each source
            if os.path.islink(step):
                return os.path.realpath(file).startswith(self._prefix)
            step = os.path.dirname(step)
        return step != file

    def files(self, endings: tuple[str, ...]) -> Iterator[os.DirEntry[str]]:
        """Yield the package's files whose names end so, without those of the packages inside it."""
        folders = [os.fspath(self.folder)]
        for folder in folders:
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        folders += [entry.path] if entry.name != "node_modules" else []
                    elif entry.name.endswith(endings) and entry.is_file(follow_symlinks=False):
                        yield entry

    @cached_property
    def manifest(self) -> dict[str, object]:
        """Return its package.json, or {} if that is no JSON object."""
        with suppress(LimitError):
            value = jsontext.parse_or_unknown(as_text(self.read("package.json") or b""))
            return value if isinstance(value, dict) else {}
        return {}

    @property
    def version(self) -> str | None:
        version = self.manifest.get("version")
        return version if isinstance(version, str) and _VERSION.fullmatch(version) else None

    def dependencies(self, *keys: str) -> list[str]:
        """Return the names under these keys of its package.json."""
        tables = (table for key in keys if isinstance(table := self.manifest.get(key), dict))
        return [name for table in tables for name in table if _NAME.fullmatch(name)]

    def as_copy(self, name: str, folder: str) -> Copy:
        """Return what its package.json says. `name` and `folder` are those that the build knows it by."""
        published, declared = self.manifest.get("name"), _declared_license(self.manifest)
        fault = "names no licence" if self.manifest else "is empty or not a JSON object"
        name = published if isinstance(published, str) and _NAME.fullmatch(published) else name
        why = "" if declared else f"{folder}/package.json {fault}"
        return Copy(name, folder, self.version, declared, why, self.folder)

    def license_texts(self) -> list[str]:
        """Return the texts of its licence and notice files."""
        names = sorted(name for name in os.listdir(self.folder) if _LICENSE_FILE.fullmatch(name))
        if named := _SEE_FILE.fullmatch(_declared_license(self.manifest) or ""):
            names.insert(0, named[1])
        texts = (as_text(self.read(name) or b"").decode().strip("\n") for name in names)
        return list(dict.fromkeys(filter(None, texts)))

    def first_difference(self, sources: Mapping[str, bytes | None]) -> str | None:
        """Return a source that the package does not have, if any. `sources` has each one's `comparable` text, if known.

        Some bundlers follow a package's own maps, to sources that it does not publish. Those maps then have the text.
        """
        lacking = {path: text for path, text in sources.items() if not self._has_file(path, text)}
        stems = set(map(_stem, lacking))
        maps = sorted(self._maps, key=lambda path: (_stem(path) not in stems, len(path), path)) if lacking else []
        for path in maps:
            names, texts = self._sources_in(path)
            lacking = {
                source: text
                for source, text in lacking.items()
                if (os.path.basename(source) not in names if text is None else text not in texts)
            }
            if not lacking:
                break
        return min(lacking, default=None)

    def _has_file(self, path: str, text: bytes | None) -> bool:
        content = self.read(path)
        return content is not None and (text is None or content.strip() == text or comparable(content) == text)

    @cached_property
    def _maps(self) -> list[str]:
        return [each.path for each in self.files((".map",)) if ".d." not in each.name]

    def _sources_in(self, map_path: str) -> tuple[set[str], set[bytes]]:
        """Return the file names and the texts of the sources in one of the package's maps."""
        try:
            source_map = SourceMap(self.read(map_path) or b"", map_path)
            texts = {comparable(text.encode(errors="replace")) for text in source_map.texts.values()}
        except (ValueError, LimitError):
            return set(), set()
        return {os.path.basename(origin.source) for origin in source_map.modules}, texts

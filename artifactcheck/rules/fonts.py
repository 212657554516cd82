"""The `fonts` kind, and the check of a font's bytes by their signature and the lengths that they declare."""

import hashlib
import struct
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from pydantic import Field

from artifactcheck.graph.nodes import resolved_links
from artifactcheck.languages.data_urls import data_urls, decode
from artifactcheck.languages.document import Document
from artifactcheck.languages.topics import remote_topic
from artifactcheck.languages.urls import address_of
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.links import Link
from artifactcheck.model.wording import counted
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Problem, Rule, Summary, Unchecked
from artifactcheck.rules._links import broken_link
from artifactcheck.rules._options import Globs, files_option
from artifactcheck.site.build_site import BuildSite, Target

Format = Literal["woff2", "woff", "ttf", "otf", "eot"]

_SIGNATURES: dict[bytes, Format] = {
    b"wOF2": "woff2",
    b"wOFF": "woff",
    b"\0\1\0\0": "ttf",
    b"true": "ttf",
    b"ttcf": "ttf",
    b"OTTO": "otf",
}

_SELF_HOST = "add the font file to the project and point `@font-face` at it, so that the bundler ships it"
_RESTORE = "restore the file; if it lives in Git LFS, run `git lfs pull` before the build"


def font_format(content: bytes) -> Format:
    """Return the font's format by its content, as browsers tell it. Raise ValueError with what is wrong."""
    found = _SIGNATURES.get(content[:4], "eot" if content[34:36] == b"LP" else None)
    if found is None:
        if content.startswith(b"version https://git-lfs"):
            raise ValueError("it is a Git LFS pointer")
        raise ValueError("it has no font signature" if content else "it is empty")
    try:
        if found in ("woff2", "woff"):
            declared, tables = struct.unpack_from(">IH30x", content, 8)
        elif found == "eot":
            declared, tables = struct.unpack_from("<I", content)[0], 1
        else:
            directory = struct.unpack_from(">I", content, 12)[0] if content.startswith(b"ttcf") else 0
            tables = struct.unpack_from(">H", content, directory + 4)[0]
            ends = (sum(struct.unpack_from(">II", content, directory + 20 + 16 * index)) for index in range(tables))
            declared = max([len(content), *ends])
    except struct.error:
        raise ValueError("its header is cut short") from None
    if declared != len(content):
        raise ValueError(f"it declares {declared:,} bytes but has {len(content):,}")
    if not tables:
        raise ValueError("it has no tables")
    return found


class _SoundFont(NamedTuple):
    format: Format
    identity: str | bytes  # one font that is inlined into many pages counts once


class Fonts(Rule[set[_SoundFont]]):
    """Fonts ship with the build, and are sound.

    At least `min` sound fonts of the listed formats ship, as files or `data:` URLs. No font is corrupt: each has a
    font's signature and the length that it declares. Every `@font-face` URL in CSS or HTML is local and names a
    shipped file. A font's format is told by its content, as browsers do.

    Subject: the file of a corrupt font; the missing file or the remote URL of an `@font-face`; `min` for too few fonts.

    ```toml
    [rules.fonts-ship]
    kind = "fonts"
    min = 2
    ```
    """

    reads = ("font", "css", "html", "svg", "js")

    files: Globs = files_option(*reads)
    min: int = Field(1, ge=0, description="How many sound fonts must ship.")
    formats: list[Format] = Field(["woff2"], min_length=1, description="The formats that count towards `min`.")

    def scan(self, document: Document, build: Build) -> Diagnostics:
        if document.type == "font":
            try:
                font_format(document.content)
            except ValueError as fault:
                yield Problem(unhashed(document.path), f"the font {document.path} is corrupt: {fault}", _RESTORE)
        elif document.type != "js":
            for link, target in resolved_links(document, build.site):
                if _is_font_face(link):
                    yield from _face_problems(link, target, document, build.site)

    def extract(self, document: Document, build: Build) -> set[_SoundFont]:
        fonts: set[_SoundFont] = set()
        if not self.min:
            return fonts
        if document.type == "font":
            with suppress(ValueError):
                fonts.add(_SoundFont(font_format(document.content), document.path))
            return fonts
        for inlined in data_urls(document):
            with suppress(ValueError):
                fonts.add(_SoundFont(font_format(inlined.content), hashlib.sha256(inlined.content).digest()))
        return fonts

    def conclude(self, facts: Mapping[str, set[_SoundFont]], build: Build) -> Conclusions:
        fonts = {font for found in facts.values() for font in found}
        sound = sum(font.format in self.formats for font in fonts)
        shipped = counted(sound, f"sound {' or '.join(self.formats)} font")
        if self.min:
            yield Summary(shipped)
        if sound < self.min:
            others = f" (and {len(fonts) - sound} in other formats)" if len(fonts) > sound else ""
            yield Problem("min", f"the build has {shipped}{others}, and needs at least {self.min}", _SELF_HOST)


def _is_font_face(link: Link) -> bool:
    """True for the URL of an `@font-face`. A preload asks for a font too, but at once."""
    return (link.destination, link.timing, link.against) == ("font", "lazy", "file")


def _face_problems(link: Link, target: Target, document: Document, site: BuildSite) -> Diagnostics:
    url, span = link.url or "", link.evidence
    if (address := address_of(url)) and not site.is_own_host(url):
        message, topic = f"@font-face loads from {address.host}", remote_topic(address, link.destination)
        yield Problem(address.subject, message, _SELF_HOST, span, group=address.host, topic=topic)
    elif target.is_broken and not link.unchecked_reason:
        yield broken_link(link, target, site, _SELF_HOST, "the font {}")
    elif target.state == "dynamic":
        yield Unchecked("URL", "built at run time", span)
    elif (inlined := decode(url.encode(errors="replace"))) and "svg" not in inlined[0]:
        try:
            font_format(inlined[1])
        except ValueError as fault:
            yield Problem(unhashed(document.path), f"an inlined font is corrupt: {fault}", _RESTORE, span)

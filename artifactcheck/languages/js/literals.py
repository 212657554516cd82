"""The text that string and template literals make, joined across `+`, with a way back to the source."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from artifactcheck.languages.js.regions import Region
from artifactcheck.languages.js.script import Script
from artifactcheck.model.regexes import end_of, lazy_regex

PLACEHOLDER = b"\xff"  # stands for what is known only at run time; no UTF-8 text holds this byte

_ESCAPE = lazy_regex(
    rb"""\\(?: u(?P<high>[dD][89abAB]%(hex)s{2}) \\u(?P<low>[dD][c-fC-F]%(hex)s{2})    # \uD83D\uDE00
           | u(?P<unit>%(hex)s{4})                                                  # \u00e9
           | u\{0*(?P<point>(?:10|%(hex)s)?%(hex)s{1,4})\}                          # \u{1F600}
           | x(?P<byte>%(hex)s{2})                                                  # \xe9
           | (?P<octal>[0-3][0-7]{0,2}|[4-7][0-7]?)                                 # \351
           | [\n\r] | \xe2\x80[\xa8\xa9]                                            # a line continuation
           | (?P<letter>.) )"""
    % {b"hex": b"[0-9a-fA-F]"},
    re.DOTALL | re.VERBOSE,
)
_SHORT_ESCAPES = {b"n": b"\n", b"t": b"\t", b"r": b"\r", b"b": b"\b", b"f": b"\f", b"v": b"\v"}
_GAP = rb"(?>\s++|/\*(?s:.{0,2000}?)\*/|//[^\n]{0,2000}+\n)*+"  # white space and comments
SPACE = lazy_regex(_GAP)
_JOINT = lazy_regex(rb"%s(\+|\.concat\()%s" % (_GAP, _GAP))
# Inside `.concat(`, also a comma, `).concat(` and `)+`.
_JOINT_IN_CONCAT = lazy_regex(rb"%s(\+|,|(?:\)\s*+)?\.concat\(|\)\s*+\+)%s" % (_GAP, _GAP))
_NAME = lazy_regex(rb"[\w$.]{1,60}+")
_REGIONS_IN_JOINT = 12
_QUOTES = (b'"', b"'", b"`")


@dataclass
class JoinedString:
    """The value of literals that `+` joins, with a `PLACEHOLDER` for each part that is computed."""

    start: int
    end: int = 0
    text: bytes = b""
    pieces: list[int] = field(default_factory=list)  # where each string or template piece starts
    _marks: list[int] = field(default_factory=list)
    _sources: list[int] = field(default_factory=list)

    @property
    def is_fixed(self) -> bool:
        """True if no part of it is computed."""
        return PLACEHOLDER not in self.text

    def source_offset(self, index: int) -> int:
        """Return the offset in the script of a byte of the text."""
        mark = bisect_right(self._marks, index) - 1
        return self._sources[mark] + index - self._marks[mark]


def _unescaped(escape: re.Match[bytes]) -> bytes:
    """Return the bytes that an escape stands for."""
    if not escape.lastgroup:
        return b""
    if escape["letter"]:
        return _SHORT_ESCAPES.get(escape["letter"], escape["letter"])
    if escape["high"]:
        code = 0x10000 + (int(escape["high"], 16) - 0xD800 << 10) + int(escape["low"], 16) - 0xDC00
    else:
        code = int(escape[escape.lastgroup], 8 if escape["octal"] else 16)
    return chr(code).encode(errors="replace")


def _following(script: Script, region: Region, in_concat: bool = False) -> tuple[Region | None, bool, bool]:
    """Return the literal that continues `region`, whether something unknown comes first, and if it is in `concat()`."""
    text, position = script.text, region.end
    if region.kind == "template" and text.endswith(b"${", 0, position):
        return script.piece_after(region), True, in_concat
    for after_name in (False, True):
        joint = (_JOINT_IN_CONCAT if in_concat else _JOINT).match(text, position)
        if not joint:
            return None, after_name, in_concat
        in_concat = joint[1].endswith(b"(") or (in_concat and not joint[1].startswith(b")"))
        following = script.region_at(joint.end())
        if following.start == joint.end() and following.kind in ("string", "template"):
            return following, after_name, in_concat
        position = end_of(_NAME, text, joint.end())
    return None, True, in_concat


def _preceding(script: Script, region: Region) -> Region | None:
    """Return the literal that `region` continues."""
    if script.text[region.start] == ord("}"):
        return script.piece_before(region)
    candidate = region
    for _ in range(_REGIONS_IN_JOINT):
        candidate = script.region_at(candidate.start - 1)
        if candidate.kind in ("string", "template"):
            return candidate if _following(script, candidate)[0] == region else None
    return None


def _end_of_content(text: bytes, region: Region) -> int:
    """Return the offset of a literal's closing quote or `${`."""
    if text.endswith(b"${", 0, region.end):
        return region.end - len(b"${")
    return region.end - 1 if text.endswith(_QUOTES, region.start + 1, region.end) else region.end


def literal_from(script: Script, first: Region) -> JoinedString:
    """Return the text of `first` and of all that is joined to its end."""
    text, literal, joined = script.text, JoinedString(first.start), bytearray()

    def append(source: int, data: bytes) -> None:
        """Add `data`, which stands at the offset `source` in the script."""
        literal._marks.append(len(joined))
        literal._sources.append(source)
        joined.extend(data)

    region: Region | None = first
    in_concat = False
    while region:
        literal.pieces.append(region.start)
        literal.end = region.end
        position, end = region.start + 1, _end_of_content(text, region)
        for escape in _ESCAPE.finditer(text, position, end):
            append(position, text[position : escape.start()] + _unescaped(escape))
            position = escape.end()
        append(position, text[position:end])
        region, substitution, in_concat = _following(script, region, in_concat)
        if substitution:
            append(end, PLACEHOLDER)
    literal.text = bytes(joined)
    return literal


def literal_around(script: Script, region: Region) -> JoinedString:
    """Return the whole joined string that `region` is a piece of."""
    while preceding := _preceding(script, region):
        region = preceding
    return literal_from(script, region)


def literal_at(script: Script, offset: int) -> JoinedString | None:
    """Return the literal that is the next token at `offset`, with all that is joined to its end."""
    offset = end_of(SPACE, script.text, offset)
    while (region := script.region_at(offset)).kind == "comment":
        offset = end_of(SPACE, script.text, region.end)
    is_literal = region.kind in ("string", "template") and script.text.startswith(_QUOTES, offset)
    return literal_from(script, region) if is_literal and region.start == offset else None

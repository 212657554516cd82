"""Finds images that were damaged by being copied as text."""

import codecs
import re
from collections.abc import Iterator

from artifactcheck.languages.document import Document
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Problem

_REPLACEMENT = "\ufffd".encode()  # what a decoder puts for a byte that is no UTF-8
_RECODED_SIGNATURE = lazy_regex(
    rb"""(?:\xef\xbb\xbf)?
    (?: (?: \xef\xbf\xbd | \xc2\x89 | \xe2\x80\xb0 | \? )? PNG \r?\n \x1a  # PNG's 89, recoded or lost
      | (?: \xef\xbf\xbd ){3} | \xc3\xbf\xc3\x98\xc3\xbf | \?{4} .. (?:JFIF|Exif)  # JPEG's FF D8 FF, likewise
      | \xff\xfe .{2,6} P\0N\0G\0                                          # saved as UTF-16, as by PowerShell's `>`
    )""",
    re.VERBOSE | re.DOTALL,
)
_PNG_WITH_OTHER_LINE_ENDS = lazy_regex(
    rb"""\x89PNG             # a sound one goes on with \r\n\x1a\n
    (?: \n\x1a\n             # converted to LF
      | \r{1,2}\n\x1a\r\n    # converted to CRLF
    )""",
    re.VERBOSE,
)
_ASCII_SIGNATURE = lazy_regex(
    rb"""GIF8[79]a
    | RIFF             # WebP
    | \0\0\x01\0       # ICO
    | \0\0\0.ftyp      # AVIF
    """,
    re.VERBOSE | re.DOTALL,
)


def copied_as_text(image: Document) -> Iterator[Problem]:
    head = image.head()
    if _PNG_WITH_OTHER_LINE_ENDS.match(head):
        message = f"{image.path} had its line ends converted as if it were text, so browsers cannot show it"
        advice = "mark images as `binary` in .gitattributes, or transfer them in binary mode; then restore the file"
        yield Problem(unhashed(image.path), message, advice)
    elif _RECODED_SIGNATURE.match(head) or (_ASCII_SIGNATURE.match(head) and _was_decoded(image)):
        message = f"{image.path} was copied as text, which changed its bytes, so browsers cannot show it"
        advice = "copy it as bytes: keep it out of steps that replace text; in gulp 5, pass `encoding: false` to `src`"
        yield Problem(unhashed(image.path), message, advice)


def _was_decoded(image: Document) -> bool:
    """True if the image is valid UTF-8 with a U+FFFD in it, which only decoding it as text can cause."""
    decoder, has_replacement = codecs.getincrementaldecoder("utf-8")(), False
    try:
        for block in image.blocks():
            decoder.decode(block)
            has_replacement = has_replacement or _REPLACEMENT in block
    except UnicodeDecodeError:
        return False
    return has_replacement

import struct

import pytest

from artifactcheck.rules.fonts import font_format

TABLE = b"glyphs.."


def sfnt(signature, tables=2, offset=0):
    """A font with `tables` tables, which stands at `offset` in its file."""
    first = offset + 12 + 16 * tables
    records = (struct.pack(">4sIII", b"glyf", 0, first + len(TABLE) * index, len(TABLE)) for index in range(tables))
    return struct.pack(">4sH6x", signature, tables) + b"".join(records) + TABLE * tables


TTF, OTF = sfnt(b"\0\1\0\0"), sfnt(b"OTTO")
COLLECTION = struct.pack(">4sIII", b"ttcf", 0x10000, 1, 16) + sfnt(b"\0\1\0\0", offset=16)
EOT = struct.pack("<I30x2s", 36 + len(TTF), b"LP") + TTF


@pytest.mark.parametrize(
    ("content", "expected"),
    [(TTF, "ttf"), (TTF + b"\0\0", "ttf"), (sfnt(b"true"), "ttf"), (COLLECTION, "ttf"), (OTF, "otf"), (EOT, "eot")],
)
def test_a_whole_font_is_known_by_its_content(content, expected):
    assert font_format(content) == expected


@pytest.mark.parametrize("whole", [TTF, OTF, COLLECTION, EOT])
def test_a_font_that_lacks_its_last_byte_says_both_sizes(whole):
    with pytest.raises(ValueError, match=f"it declares {len(whole)} bytes but has {len(whole) - 1}"):
        font_format(whole[:-1])


@pytest.mark.parametrize("whole", [TTF, OTF, COLLECTION, EOT])
def test_no_cut_of_a_font_passes(whole):
    for end in range(len(whole)):
        with pytest.raises(ValueError):
            font_format(whole[:end])


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (TTF[:20], "its header is cut short"),
        (COLLECTION[:14], "its header is cut short"),
        (sfnt(b"OTTO", tables=0), "it has no tables"),
        (EOT + b"\n", f"it declares {len(EOT)} bytes but has {len(EOT) + 1}"),
        (EOT.replace(b"LP", b"PL"), "it has no font signature"),
    ],
)
def test_what_is_wrong_is_named(content, fault):
    with pytest.raises(ValueError, match=fault):
        font_format(content)

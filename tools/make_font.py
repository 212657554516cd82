"""Draws the example app's pixel font, so that the example ships nobody else's work.

Needs `pip install fonttools brotli`. Rebuild the example afterwards: the font's hash is part of its file name.
"""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

FONT_FILE = Path(__file__).resolve().parent.parent / "examples" / "src" / "island-pixel.woff2"
FAMILY = "Island Pixel"

# Font units.
PIXEL = 128
ASCENT = 7 * PIXEL
DESCENT = PIXEL

# 2000-01-01 in seconds since 1904. A fixed date makes each run write the same bytes.
CREATED = 3_029_529_600

# Only what the app's title needs; rows run from top to bottom.
BITMAPS = {
    " ": "... ... ... ... ...",
    "A": ".##. #..# #### #..# #..#",
    "D": "###. #..# #..# #..# ###.",
    "I": "### .#. .#. .#. ###",
    "L": "#... #... #... #... ####",
    "M": "#...# ##.## #.#.# #...# #...#",
    "N": "#..# ##.# #.## #..# #..#",
    "P": "###. #..# ###. #... #...",
    "S": ".### #... .##. ...# ###.",
}
MISSING_CHARACTER = "#### #..# #..# #..# ####"


def outline(bitmap: str) -> object:
    pen = TTGlyphPen(None)
    for row, pixels in enumerate(reversed(bitmap.split())):
        for column, pixel in enumerate(pixels):
            if pixel == "#":
                left, bottom = column * PIXEL, row * PIXEL
                pen.moveTo((left, bottom))
                pen.lineTo((left, bottom + PIXEL))
                pen.lineTo((left + PIXEL, bottom + PIXEL))
                pen.lineTo((left + PIXEL, bottom))
                pen.closePath()
    return pen.glyph()


def advance_width(bitmap: str) -> int:
    return (len(bitmap.split()[0]) + 1) * PIXEL


def main() -> None:
    glyph_names = {character: f"uni{ord(character):04X}" for character in BITMAPS}
    bitmaps = {".notdef": MISSING_CHARACTER} | {name: BITMAPS[character] for character, name in glyph_names.items()}

    builder = FontBuilder(unitsPerEm=ASCENT + DESCENT)
    builder.updateHead(created=CREATED, modified=CREATED)
    builder.setupGlyphOrder(list(bitmaps))
    builder.setupCharacterMap({ord(character): name for character, name in glyph_names.items()})
    builder.setupGlyf({name: outline(bitmap) for name, bitmap in bitmaps.items()})
    builder.setupHorizontalMetrics({name: (advance_width(bitmap), 0) for name, bitmap in bitmaps.items()})
    builder.setupHorizontalHeader(ascent=ASCENT, descent=-DESCENT)
    builder.setupNameTable({"familyName": FAMILY, "styleName": "Regular"})
    builder.setupOS2(sTypoAscender=ASCENT, sTypoDescender=-DESCENT, usWinAscent=ASCENT, usWinDescent=DESCENT, fsType=0)
    builder.setupPost()
    builder.font.flavor = "woff2"
    builder.save(FONT_FILE)


if __name__ == "__main__":
    main()

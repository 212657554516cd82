"""Bytes by source, held to a map whose every byte has a known owner."""

import json
import random
from collections import Counter

import pytest

from artifactcheck.packages import mappings
from artifactcheck.packages.source_map import SourceMap
from artifactcheck.packages.sources import package_of

DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
SOURCES = ["a.js", "b.js", None, "c.js"]


def vlq(number):
    value, digits = number << 1 if number >= 0 else (-number << 1) | 1, ""
    while value > 31:
        value, digits = value >> 5, digits + DIGITS[value & 31 | 32]
    return digits + DIGITS[value]


def generated(rng):
    """Code, its map, and each source's bytes."""
    sizes, code, lines, source = Counter(), [], [], 0
    for _ in range(rng.randrange(1, 5)):
        text, segments, column = " " * rng.randrange(3), [], 0
        for _ in range(rng.randrange(30)):
            piece, owner = rng.choice(["a;", "é=1;", "'😀';", "f(x);" * 9]), rng.choice([source, source, -1, *range(4)])
            step = len(text.encode("utf-16-le")) // 2 - column
            segments.append(vlq(step) + (vlq(owner - source) + "AA" if owner >= 0 else ""))
            text, column = text + piece, column + step
            if owner >= 0:
                source = owner
                sizes[SOURCES[owner]] += len(piece.encode())
        code.append(text)
        lines.append(",".join(segments))
    del sizes[None]
    contents = ['say "sourcesContent":["]"]', None]
    return "\n".join(code), {"sourcesContent": contents, "sources": SOURCES, "mappings": ";".join(lines)}, sizes


@pytest.mark.parametrize("seed", range(40))
def test_each_byte_goes_to_its_source_in_plain_and_index_maps(seed, monkeypatch):
    monkeypatch.setattr(mappings, "_BATCH", 20)
    (code, first, sizes), (more, second, more_sizes) = generated(random.Random(seed)), generated(random.Random(-seed))
    assert SourceMap(json.dumps(first).encode(), "a.js.map").bytes_by_source(code.encode()) == sizes
    offsets = ({"line": 0, "column": 0}, {"line": code.count("\n") + 1, "column": 0})
    index = {"sections": [{"offset": at, "map": each} for at, each in zip(offsets, (first, second), strict=True)]}
    both = SourceMap(json.dumps(index).encode(), "a.js.map").bytes_by_source(f"{code}\n{more}".encode())
    assert both == sizes + more_sizes


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("../../node_modules/a/node_modules/@s/b/lib/i.js", ("@s/b", None)),
        ("webpack://app/./node_modules/a/i.js?5f3a", ("a", None)),
        ("webpack://@s/app/./node_modules/css-loader/i.js!./node_modules/a/a.css", ("a", None)),
        ("..\\node_modules\\a\\i.js", ("a", None)),
        ("node_modules/.pnpm/@s+b@1.2.3-rc.1_react@19.0.0/node_modules/@s/b/i.js", ("@s/b", "1.2.3-rc.1")),
        ("node_modules/.pnpm/a@1.0.0/node_modules/a/node_modules/b/i.js", ("b", None)),
        ("../.yarn/cache/a-npm-4.17.21-6382451519-eb835a2e51.zip/node_modules/a/i.js", ("a", "4.17.21")),
        ("node_modules/.store/@s-b-c-npm-1.2.3-0a1b2c3d4e/package/i.js", ("@s/b-c", "1.2.3")),
        ("node_modules/.store/@radix-ui-react-slot-virtual-0a1b2c3d4e/package/i.js", ("@radix-ui/react-slot", None)),
        ("node_modules/.store/@s-react-virtual-virtual-0a1b2c3d4e/package/i.js", ("@s/react-virtual", None)),
        ("node_modules/.store/@s-virtual-core-npm-3.0.0-0a1b2c3d4e/package/i.js", ("@s/virtual-core", "3.0.0")),
        ("webpack://app/ignored|/app/node_modules/object-inspect|./util.inspect", None),
        ("ignored|C:\\app\\node_modules\\a\\lib|fs", None),
        ("turbopack:///[project]/node_modules/%40s/b/i.js", ("@s/b", None)),
        ("../src/node_modules.js", None),
        ("node_modules/.vite/deps/a.js", None),
    ],
)
def test_the_package_of_a_source(source, expected):
    package = package_of(source)
    assert (package and package[:2]) == expected

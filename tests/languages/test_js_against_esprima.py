"""The region scanner and the literal reader against a real parse."""

import random

import esprima
import pytest
from js_programs import Programs, esprima_regions

from artifactcheck.languages.js.literals import PLACEHOLDER, literal_around, literal_at
from artifactcheck.languages.js.script import Script

PIECES = [
    "a", "0", "/", "é", "😀", " ", "+", "$", "//", "/*", "\\n", "\\t", "\\r", "\\b", "\\f", "\\v", "\\/", "\\\\",
    "\\'", '\\"', "\\`", "\\q", "\\é", "\\x2f", "\\xE9", "\\u002F", "\\u2028", "\\u{2f}", "\\u{000002F}",
    "\\u{1F600}", "\\u{10FFFF}", "\\ud83d\\uDE00", "\\\n", "\\\r", "\\\u2028", "\\${",
]  # fmt: skip
OCTAL = ["\\0", "\\57", "\\057", "\\377", "\\400"]
JOINTS = ["+", "+", " + ", "\n  + ", "/* it's */+", "+/** a * b */", '+ // "a"\n', " " * 150 + "+"]


@pytest.mark.parametrize("seed", range(4))
def test_regions_are_those_of_a_parse(seed):
    programs = Programs(random.Random(seed))
    for _ in range(60):
        source = programs.program()
        regions = Script(source.encode()).regions()
        assert [region for region in regions if region.kind != "code"] == esprima_regions(source), source


def test_the_order_of_questions_does_not_change_the_answers():
    rng = random.Random(0)
    text = Programs(rng).program(60).encode()
    in_order = Script(text)
    answers = [in_order.region_at(offset) for offset in range(len(text))]
    shuffled = Script(text)
    for offset in rng.sample(range(len(text)), len(text)):
        assert shuffled.region_at(offset) == answers[offset]


def random_literal(rng):
    quote = rng.choice("\"'`")
    pieces = [*PIECES, "${a}", "${{a:'}'}}"] if quote == "`" else PIECES + OCTAL
    return quote + "".join(rng.choices(pieces, k=rng.randrange(6))) + quote


def value_of(node):
    if node.type == "BinaryExpression":
        return value_of(node.left) + value_of(node.right)
    if node.type == "Identifier":
        return PLACEHOLDER
    texts = [node.value] if node.type == "Literal" else [quasi.value.cooked for quasi in node.quasis]
    return PLACEHOLDER.join(text.encode("utf-16", "surrogatepass").decode("utf-16").encode() for text in texts)


@pytest.mark.parametrize("seed", range(2))
def test_joined_literals_have_the_value_of_a_parse_from_any_piece(seed):
    rng = random.Random(seed)
    for _ in range(300):
        source = random_literal(rng)
        for _ in range(rng.randrange(4)):
            source += rng.choice(JOINTS) + rng.choice(["", "", "", "name+"]) + random_literal(rng)
        script = Script(f'f("before",{source},"after")'.encode())
        literal = literal_at(script, len('f("before",'))
        assert literal.text == value_of(esprima.parseScript(f"({source})").body[0].expression), source
        assert script.text[literal.start : literal.end] == source.encode()
        for start in literal.pieces:
            assert literal_around(script, script.region_at(start)) == literal, source

"""What the npm packages dotenv, dotenv-expand (Vite's) and @next/env make of the same text."""

from functools import partial

import pytest

from artifactcheck.rules.env.dotenv import as_next_expands, as_vite_expands, read_dotenv


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("  export A = b c  # note\n", "b c"),
        ("A: b", "b"),
        ("A=abc#def", "abc"),
        ("A='abc#def' # it's", "abc#def"),
        ("A=`a'b\"c`", "a'b\"c"),
        ('A="a\\nb"', "a\nb"),
        ("A='a\\nb'", "a\\nb"),
        ('A="a\nB=b"', "a\nB=b"),
        ('A="a\\"b"', 'a\\"b'),
        ('A="a" b', '"a" b'),
        ('A="a', '"a'),
        ("A=1\n# A=2\njunk\nA=3", "3"),
        ("A=\n", ""),
    ],
)
def test_a_value_is_read_as_dotenv_reads_it(text, value):
    assert read_dotenv(text) == {"A": value}


@pytest.mark.parametrize(
    ("text", "by_vite", "by_next"),
    [
        ("B=b\nA='$B.${B}'", "b.b", "b.b"),
        ("B=b\nA=\\$B", "$B", "$B"),
        ("A=a$GONE.", "a.", "a."),
        ("B=b\nA=${GONE:-${B}}", "b", "b"),
        ("B=b\nA=${B:-c}", "b", "c"),
        ("A=<$B>\nB=b", "<b>", "<b>"),
        ("A=a$1", "a$1", "a"),
    ],
)
def test_references_are_expanded_as_each_tool_does(text, by_vite, by_next):
    values = read_dotenv(text)
    assert (as_vite_expands(values, {}, {})["A"], as_next_expands(values, {})["A"]) == (by_vite, by_next)


@pytest.mark.parametrize("expand", [partial(as_vite_expands, environment={}), as_next_expands])
def test_a_cycle_ends(expand):
    assert expand(read_dotenv("A=a$B\nB=b$A\nC=$C!"), {"C": "c"})["C"] == "c!"


def test_vite_lets_the_environment_win_over_the_file():
    assert as_vite_expands(read_dotenv("B=file\nA=<$B>"), {"B": "other"}, {"B": "shell"})["A"] == "<shell>"

import random

import pytest

from artifactcheck.languages.search import WORD_START, Search, Searches


def one_by_one(patterns, text):
    return [(number, span) for number, pattern in enumerate(patterns) for span in Search(pattern).spans(text)]


@pytest.mark.parametrize("seed", range(20))
def test_many_patterns_give_what_each_gives_alone(seed):
    chance = random.Random(seed)
    words = ["".join(chance.choices("abcé", k=chance.randint(3, 6))) for _ in range(60)]
    shapes = ["{}", r"\b{}\b", "(?m)^{}", "(?m){}$", "{}c+", "(?i){}|cab", "{}.*?;"]
    patterns = [chance.choice(shapes).format(word) for word in words] + words
    text = "".join(word + chance.choice(["", " ", "\n", ";"]) for word in chance.choices(words, k=120)).encode()
    assert list(Searches(patterns).spans(text)) == one_by_one(patterns, text)


@pytest.mark.parametrize("odd_one", ["[a-z]+", r"\b", r"\Qkey"])
def test_a_pattern_that_overlaps_itself_or_joins_no_other(odd_one):
    patterns = [odd_one, *(f"key{number};" for number in range(40))]
    text = "".join(patterns[1:]).encode() + b"a" * 2000 + b" a" * 2000
    assert list(Searches(patterns).spans(text)) == one_by_one(patterns, text)


def test_the_text_is_not_searched_once_for_each_of_many_patterns(monkeypatch):
    monkeypatch.delattr(Search, "spans")
    patterns = [f"key{number};" for number in range(500)]
    assert len(list(Searches(patterns).spans("".join(patterns).encode()))) == 500


@pytest.mark.parametrize("count", [3, 40])
def test_a_word_start_is_held_though_the_first_pass_ignores_it(count):
    patterns = [f"(?m){WORD_START}key{number};" for number in range(count)] + [f"{WORD_START}?lock"]
    inside_words = "".join(f"monkey{number};" for number in range(count)).encode()
    text = inside_words + rb" key1; \nkey2; unlock"
    assert not Searches(patterns).occur_in(inside_words)
    assert [number for number, _ in Searches(patterns).spans(text)] == [1, 2, count]


def test_the_schemes_of_a_url_are_held_though_the_first_pass_ignores_them():
    searches = Searches([f"{WORD_START}(?i:https?|socks[45])://a"])
    assert not searches.occur_in(b"ftp://a")
    assert list(searches.spans(b"ftp://a HTTP://a")) == [(0, (8, 16))]

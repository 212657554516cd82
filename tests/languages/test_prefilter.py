import random

from artifactcheck.languages.document import Document
from artifactcheck.languages.prefilter import Prefilter, RareSearch
from artifactcheck.languages.search import Searches


def sifted(text, prefilter):
    document = Document.holding("a.js", text)
    document.prefilter = prefilter
    return document


def test_a_sieve_changes_no_answer():
    pick = random.Random(1)
    for _ in range(200):
        words = ["".join(pick.choices("abc", k=3)) for _ in range(6)]
        rules = [Searches(words[:2]), Searches([]), Searches([rf"\b{word}" for word in words[1:]])]
        text = "".join(pick.choices("abc ", k=30)).encode()
        document = sifted(text, Prefilter(rules))
        for searches in rules:
            assert list(document.numbered_spans(searches)) == list(searches.spans(text))


def test_what_the_sieve_lacks_is_searched_for_on_its_own(monkeypatch):
    monkeypatch.setattr(RareSearch, "imported", [])
    early, many = RareSearch("early"), Searches([f"word{number};" for number in range(600)])
    prefilter = Prefilter([many])
    late = RareSearch("late")
    assert early in prefilter and late not in prefilter and many not in prefilter
    document = sifted(b"late word599;", prefilter)
    assert not document.may_hold(early)
    assert list(document.spans(late)) == [(0, 4)]
    assert list(document.numbered_spans(many)) == [(599, (5, 13))]

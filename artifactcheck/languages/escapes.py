"""Search patterns that still match once a build has escaped the text."""

from collections.abc import Sequence
from html.entities import codepoint2name
from unicodedata import normalize

from artifactcheck.languages.search import WORD_START, Search, Searches, literal
from artifactcheck.model.regexes import lazy_regex

_OFTEN_ESCAPED = "&<>/'\"`\\"
_BETWEEN_WORDS = lazy_regex(r"(?<=[^ ]) +(?=[^ ])")
# no-break too, and as references
_WHITE_SPACE = r"(?:\s|\x{a0}|\x{202f}|&nbsp;|&#0*(?:160|32|10);|(?i:&#x0*(?:a0|20|a);))+"
_LEADING_ESCAPE = lazy_regex(rb"\\[nrt]|%[0-9A-Fa-f]{2}")


def _encodings(char: str) -> str:
    if char.isascii() and char not in _OFTEN_ESCAPED:
        return literal(char)
    code, units = ord(char), char.encode("utf-16-be").hex(" ", 2).split()
    numeric = ["".join(rf"\\u{unit}" for unit in units), rf"\\u\{{0*{code:x}\}}", f"&#0*{code};", f"&#x0*{code:x};"]
    numeric += [rf"\\x{code:02x}"] if code < 0x100 else []
    name = "apos" if char == "'" else codepoint2name.get(code)
    exact = [char, name and f"&{name};", char.isascii() and "\\" + char]
    return f"(?:{'|'.join(literal(each) for each in exact if each)}|(?i:{'|'.join(numeric)}))"


def in_any_encoding(text: str) -> str:
    """Return a pattern for `text`, escaped or not (`é`, `\\xE9`, `&eacute;`), in both Unicode forms."""
    forms = dict.fromkeys((text, normalize("NFC", text), normalize("NFD", text)))
    patterns = ["".join(map(_encodings, form)) for form in forms]
    return patterns[0] if len(patterns) == 1 else f"(?:{'|'.join(patterns)})"


class Phrases(Searches):
    """Searches for plain texts, with any white space between their words."""

    def __init__(self, texts: Sequence[str]) -> None:
        super().__init__([_WHITE_SPACE.join(map(in_any_encoding, _BETWEEN_WORDS.split(text))) for text in texts])
        self._texts = texts
        self._exact: dict[int, Search] = {}

    def is_spaced_as_written(self, number: int, match: bytes) -> bool:
        if number not in self._exact:
            self._exact[number] = Search(in_any_encoding(self._texts[number]))
        return self._exact[number].occurs_in(match)

    def __reduce__(self) -> tuple[type[Searches], tuple[Sequence[str]]]:
        return Phrases, (self._texts,)


def after_any_escape(regex: str) -> str:
    """Make a leading `\\b` also match after an escape such as `\\n` or `%20`, which ends in a word character."""
    return WORD_START + regex[2:] if regex.startswith(r"\b") else regex


def past_escape(text: bytes, start: int) -> int:
    """Return where the word starts, in a match of `after_any_escape`."""
    escape = _LEADING_ESCAPE.match(text, start)
    return escape.end() if escape else start


def as_line_regex(regex: str) -> str:
    """Return a policy's regex as it is searched for: `^` and `$` match at each line."""
    return f"(?m){after_any_escape(regex)}"

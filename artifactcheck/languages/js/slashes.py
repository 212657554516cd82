"""Whether a `/` divides or starts a regex, which only the code before it can tell."""

import re

from artifactcheck.languages.js.regions import ScannedRegions
from artifactcheck.model.regexes import lazy_regex

_BEFORE_OPERAND = frozenset(
    b"return typeof instanceof in new delete void throw case do else yield await default extends".split()
)
_BEFORE_STATEMENT = frozenset((b"do", b"else", b"default", b"break", b"continue", b"debugger"))
_BEFORE_REGEX = b"(,=:[!&|?;{<>*%~^"
_LONGEST_WORD = 40
_BEFORE_CONDITION = frozenset((b"if", b"while", b"for", b"with"))

_NO_KEYWORD_BEFORE = b"".join(b"(?<!%s/)" % word for word in sorted({b"of", *_BEFORE_OPERAND}))
SURE_DIVISION = rb"/(?![/*])(?<=[\w$\]]/)" + _NO_KEYWORD_BEFORE  # a/2 and a[0]/2, but not return/a/

_LAST_WORD = lazy_regex(rb"[\w$#\x80-\xff]*\Z")
_OTHER_DOT = lazy_regex(rb"(?:\.\.|(?<![\w$.\x80-\xff])\d+)\.\Z")  # of a spread or a number
_BRACKET_OR_QUOTE = {ord(")"): lazy_regex(rb"""[()"'`]"""), ord("}"): lazy_regex(rb"""[{}"'`]""")}
# Read backwards: the `=(a+b)` or `max(a,f(b))` that most divisions follow. The `if(a)` of `if(a)/b/` is none.
_PLAIN_CODE = rb"""[^()"'`/\n\r\xe2]*+"""  # \xe2 starts Unicode's line separators
_PLAIN_BRACKETS = rb"\)%(code)s(?>\)%(code)s\(%(code)s)*+\(" % {b"code": _PLAIN_CODE}
# Five bytes must be in view, or the start of a keyword such as `while` could lie beyond the reach.
_NO_CONDITION = rb"(?=.{5})(?!%s)" % b"|".join(word[::-1] for word in sorted({b"await", *_BEFORE_CONDITION}))
_PLAIN_OPERAND = lazy_regex(_PLAIN_BRACKETS + _NO_CONDITION + rb"[\w$=(,:+*?\[-]")
_PLAIN_REACH = 100
_STEP_BACK = 128
_SPACE = frozenset(b" \t\n\r\v\f")
# Unicode's other spaces, in UTF-8.
_WIDE_SPACE = lazy_regex(
    rb"\xc2\xa0|\xe1\x9a\x80|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80|\xef\xbb\xbf"
)


class Slashes:
    def __init__(self, scanned: ScannedRegions) -> None:
        self._scanned = scanned
        self._text = scanned.text
        self._openers: dict[int, int] = {}

    def starts_regex(self, slash: int) -> bool:
        """True if the `/` at `slash` starts a regex rather than divides."""
        if self._text[slash - 1] in _BEFORE_REGEX:  # no comment ends so, and minified code needs no more than this
            return True
        text, end = self._text, self._token_end(slash)
        last = text[end - 1 : end]
        if end == 0 or last in _BEFORE_REGEX:
            return True
        if last == b")" and _PLAIN_OPERAND.match(text[max(0, end - _PLAIN_REACH) : end][::-1]):
            return False
        if last == b")":
            word, before = self._word_ending(self._token_end(self._opener(end - 1)))
            return word in _BEFORE_CONDITION or (word == b"await" and self._word_ending(before)[0] == b"for")
        if last == b"}":
            return not self._opens_value(self._opener(end - 1))
        if last in b"+-":
            signs = text[max(0, end - 4) : end]
            return (len(signs) - len(signs.rstrip(last))) % 2 == 1
        if last == b"/":
            return self._scanned.region_at(end - 1).kind != "regex"
        if last == b".":
            return text.endswith(b"...", 0, end)
        word, before = self._word_ending(end)
        if word == b"of":  # also a name that minifiers hand out
            binding = self._word_ending(before)[0]
            return text[before - 1 : before] in (b"]", b"}") or (bool(binding) and binding not in _BEFORE_OPERAND)
        return word in _BEFORE_OPERAND or word in _BEFORE_STATEMENT

    def _token_end(self, offset: int) -> int:
        """Return the end of the last token before `offset`."""
        while offset > 0:
            index = self._scanned.index_at(offset - 1)
            if self._scanned.kinds[index] == "comment":
                offset = self._scanned.bounds[index]
            elif self._text[offset - 1] in _SPACE:
                offset -= 1
            elif (space := _WIDE_SPACE.search(self._text, max(0, offset - 3), offset)) and space.end() == offset:
                offset = space.start()
            else:
                break
        return offset

    def _word_ending(self, end: int) -> tuple[bytes, int]:
        """Return the word that ends at `end`, with a dot if it names a property, and the end of the token before."""
        found = _LAST_WORD.search(self._text, max(0, end - _LONGEST_WORD), end)
        assert found
        word = _WIDE_SPACE.split(found[0])[-1]
        if not word:
            return b"", end
        before = self._token_end(end - len(word))
        is_property = self._text.endswith(b".", 0, before) and not _OTHER_DOT.search(
            self._text, max(0, before - _LONGEST_WORD), before
        )
        return b"." * is_property + word, before

    def _opens_value(self, brace: int) -> bool:
        """True if the `{` at `brace` belongs to an object, or to a function or class that is an expression.

        After a `:` or a `;` it is taken for a block: only a parser can tell, and no real program divides an object.
        """
        text, end = self._text, self._token_end(brace)
        if text.endswith(b")", 0, end):
            head = self._before_head(b"function", self._token_end(self._opener(end - 1)))
            if head is None:
                return False
            word, before = self._word_ending(head)
            end = before if word == b"async" else head
        elif (head := self._before_head(b"class", end)) is not None:
            end = head
        elif text.endswith(b"=>", 0, end):
            return False
        if end == 0 or text.endswith((b"++", b"--"), 0, end):
            return False
        if text.endswith((b"${", b"..."), 0, end) or text[end - 1] in b"(,=[!&|?<>+-*/%~^":
            return True
        return self._word_ending(end)[0] in _BEFORE_OPERAND - _BEFORE_STATEMENT

    def _before_head(self, keyword: bytes, end: int) -> int | None:
        """Return the end of the token before `keyword`, if that ends at `end`, with or without a `*` and a name."""
        for _ in range(2):
            if self._text.endswith(b"*", 0, end):
                end = self._token_end(end - 1)
            word, end = self._word_ending(end)
            if word == keyword:
                return end
        return None

    def _last_before(self, pattern: re.Pattern[bytes], end: int) -> int:
        """Return the last offset of that character before `end`, or -1."""
        while end > 0:
            start = max(0, end - _STEP_BACK)
            if found := pattern.search(self._text[start:end][::-1]):
                return end - 1 - found.start()
            end = start
        return -1

    def _opener(self, closer: int) -> int:
        """Return the bracket that `closer` closes, or 0. Each pair is walked only once."""
        pattern = _BRACKET_OR_QUOTE[self._text[closer]]
        region_start = self._scanned.bounds[self._scanned.index_at(closer)]
        position, waiting = closer, [] if closer in self._openers else [closer]
        while waiting and (position := self._last_before(pattern, position)) >= 0:
            char = self._text[position]
            if position < region_start or char in b"\"'`":
                region = self._scanned.region_at(position)
                if region.kind != "code":
                    position = region.start
                    continue
            if char in b"({":
                self._openers[waiting.pop()] = position
            elif position in self._openers:
                position = self._openers[position]
            else:
                waiting.append(position)
        self._openers.update(dict.fromkeys(waiting, 0))
        return self._openers[closer]

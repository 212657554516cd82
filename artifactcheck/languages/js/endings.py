"""Whether a script certainly stops before its end. Only one that looks unfinished is scanned."""

import re

from artifactcheck.languages.js.regions import PLAIN_LITERAL, Region
from artifactcheck.languages.js.script import Script
from artifactcheck.model.regexes import lazy_regex

_TAIL = 300
_LONGEST_EXPORTS = 100_000
_BUNDLE_END = lazy_regex(rb"(?:\}\)?\(\)\)?;|\}\]\);|\}\)\(\))\Z")  # })();  }());  }]);  })()
_LINE_END = lazy_regex(rb"(?:[;)}]|\*/)\n+\Z")  # a whole statement or comment, and a line break
_MAP_COMMENTS = (b"//# sourceMappingURL=", b"//# debugId=", b"//# sourceURL=")
_EXPORTS = lazy_regex(rb"export\s*+\{[\w$,\s]*+\};?\s*+\Z")  # export{a as b};
_WANTS_MORE = lazy_regex(
    rb"""(?: [,=?&|^~!<*%] | => | (?<!\+)\+ | (?<!-)- | [a-zA-Z_$)\]]\.       # but `a++` and `1.` are whole
           | (?:\A|[;}\n]) (?: (?:function|class)(?:\ [\w$]+)? | var | const | import | export )
    )\Z""",
    re.VERBOSE,
)
_OPENER_OF = dict(zip(b")]}", b"([{", strict=True))
_ALL_BUT_BRACKETS = bytes(set(range(256)).difference(b"()[]{}"))
_PLAIN_PASSES = 8


def ends_with_exports(text: bytes) -> bool:
    """True if the script ends with a whole `export {…}`."""
    start = text.rfind(b"export", max(0, len(text) - _LONGEST_EXPORTS))
    return start >= 0 and _EXPORTS.match(text, start) is not None


def _looks_whole(text: bytes) -> bool:
    """True if the script ends as a finished one does."""
    tail = text[-_TAIL:]
    line_start = text.rfind(b"\n", 0, len(text) - len(tail) + len(tail.rstrip())) + 1
    if text.startswith(_MAP_COMMENTS, line_start) or any(comment in tail for comment in _MAP_COMMENTS):
        return True
    if len(text) - line_start < _TAIL and text.startswith((b" ", b"\t"), line_start):
        return False  # an indented line of code that is not minified
    if ends_with_exports(text):
        return True
    # An inner function may end so too, and a cut there leaves braces open.
    return bool(_BUNDLE_END.search(tail) or _LINE_END.search(tail)) and text.count(b"{") <= text.count(b"}")


def unfinished(script: Script) -> str | None:
    """Return how a cut script ends, such as "inside a string". None if it is whole, or cannot be followed."""
    text = script.text
    if not text or _looks_whole(text):
        return None
    code, last = bytearray(), len(text) - 1 - text.endswith(b"\\")  # half an escape is no part of its string
    for kind, start, end in script.all_regions():
        if kind == "code":
            if text.startswith(b"/*", start):  # the scanner takes a comment with no end for code
                return "inside a comment"
            code += PLAIN_LITERAL.sub(b"0", text[start:end])
        elif kind == "template":
            code += b"}" * text.startswith(b"}", start) + (b"{" if text.endswith(b"${", start, end) else b"0")
        elif kind == "string" and end <= last and not PLAIN_LITERAL.fullmatch(text, start, end):
            return None  # a stray quote in the middle, as in JSX or a server's template
        elif kind != "comment":
            code += b"0"
    still_open = _open_brackets(bytes(code))
    if still_open is None:
        return None
    if _is_open_literal(script.region_at(last), text):
        return "inside a string"
    code = code.rstrip()
    if still_open:
        return f"with {still_open} {'bracket' if still_open == 1 else 'brackets'} open"
    return "in the middle of a statement" if _WANTS_MORE.search(code, max(0, len(code) - _TAIL)) else None


def _is_open_literal(last: Region, text: bytes) -> bool:
    """True if the last region is a string or a template with no closing quote."""
    if last.kind not in ("string", "template"):
        return False
    written = text[last.start : last.end]
    return not PLAIN_LITERAL.fullmatch(b"`" + written[1:] if last.kind == "template" else written)


def _open_brackets(code: bytes) -> int | None:
    """Return how many brackets stay open, or None if one closes what it did not open."""
    brackets = code.translate(None, _ALL_BUT_BRACKETS)
    for _ in range(_PLAIN_PASSES):  # they leave little for the slower loop
        brackets = brackets.replace(b"()", b"").replace(b"[]", b"").replace(b"{}", b"")
    still_open = bytearray()
    for bracket in brackets:
        if bracket not in _OPENER_OF:
            still_open.append(bracket)
        elif not still_open or still_open.pop() != _OPENER_OF[bracket]:
            return None
    return len(still_open)

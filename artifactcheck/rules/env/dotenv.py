"""Dotenv files, read as Vite and Next read them. python-dotenv differs on comments, backticks and single quotes."""

import re
from collections.abc import Callable, Mapping

from artifactcheck.model.regexes import end_of, lazy_regex

_QUOTES = "'\"`"
_ASSIGNMENT = lazy_regex(r"[^\S\n]*+(?:export[^\S\n]++)?(?P<name>[\w.-]++)(?:\s*+=|:(?=\s))", re.ASCII)  # A=, A: 1
_UNQUOTED = lazy_regex(r"[^#\n]*+")
_SPACE = lazy_regex(r"\s*+")
_NOTHING_MORE = lazy_regex(r"[^\S\n]*+(?:#|\n|\Z)")
_REST_OF_LINE = lazy_regex(r"[^\n]*+\n?")
_REFERENCE = lazy_regex(
    r"""(?<!\\) \$ (?: (?P<bare> [A-Za-z_]\w*+ )                                     # $HOST
                     | \{ (?P<braced> [^{}$:+-]++ )                                  # ${HOST}
                       (?: :?(?P<sign> [+-] ) (?P<other> [^{}]*+ ) )? \} )           # ${HOST:-a}, ${HOST:+a}
    """,
    re.VERBOSE | re.ASCII,
)
_NEXT_REFERENCE = lazy_regex(
    r"""(?<!\\) \$ \{? (?P<name> \w++ )       # $HOST, ${HOST}, and also $1
    (?: :- (?P<other> [^}\\$]*+ ) (?!\$)      # ${HOST:-a}; a reference inside the default goes first
      | (?!:-) ) \}?
    """,
    re.VERBOSE | re.ASCII,
)
_DEEPEST = 10  # references inside references
_LONGEST = 20_000  # characters in a value


def _quoted_end(text: str, start: int) -> int | None:
    """Return where a quoted value ends: at the last quote that ends a line, up to the first unescaped one."""
    quote, position, end = text[start], start, None
    while (position := text.find(quote, position + 1)) > 0:
        if _NOTHING_MORE.match(text, position + 1):
            end = position + 1
        if text[position - 1] != "\\":
            break
    return end


def _unquoted(value: str) -> str:
    inner = value[1:-1] if len(value) > 1 and value[0] in _QUOTES and value[0] == value[-1] else value
    return inner.replace("\\n", "\n").replace("\\r", "\r") if value.startswith('"') else inner


def read_dotenv(text: str) -> dict[str, str]:
    """Return each variable's last value, with its references as written.

    A line that is no assignment is passed over.
    """
    values, position = {}, 0
    while position < len(text):
        if assignment := _ASSIGNMENT.match(text, position):
            start = assignment.end()
            first = end_of(_SPACE, text, start)
            is_quoted = text.startswith(tuple(_QUOTES), first)
            position = (_quoted_end(text, first) if is_quoted else None) or end_of(_UNQUOTED, text, start)
            values[assignment["name"]] = _unquoted(text[start:position].strip())
        position = end_of(_REST_OF_LINE, text, position)
    return values


def _expanded(value: str, pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str]) -> str:
    """Expand the references in a value. Raise ValueError if it grows past the limit."""
    for _ in range(_DEEPEST):
        pieces, size, position = [], 0, 0
        for reference in pattern.finditer(value):
            pieces += [value[position : reference.start()], replacement(reference)]
            position, size = reference.end(), size + len(pieces[-1])
            if size > _LONGEST:
                raise ValueError(f"a value expands past the limit of {_LONGEST:,} characters")
        if not pieces:
            break
        value = "".join(pieces) + value[position:]
    return value.replace("\\$", "$")


def as_vite_expands(
    values: Mapping[str, str], other_files: Mapping[str, str], environment: Mapping[str, str]
) -> dict[str, str]:
    """Expand `$NAME` as Vite does: from the environment, then the whole file, then the other files."""
    done = dict(values)

    def replacement(reference: re.Match[str]) -> str:
        name, other = reference["bare"] or reference["braced"], reference["other"] or ""
        value = environment.get(name) or done.get(name) or other_files.get(name, "")
        if reference["sign"] == "+":
            return other if value else ""
        return value or other

    for name, value in values.items():
        done[name] = ""  # so that a value which names itself gets another file's
        done[name] = _expanded(value, _REFERENCE, replacement)
    return done


def as_next_expands(values: Mapping[str, str], outside: Mapping[str, str]) -> dict[str, str]:
    """Expand `$NAME` as Next does: from its default if it has one, then the whole file, then `outside`."""
    done = dict(values)

    def replacement(reference: re.Match[str]) -> str:
        return reference["other"] or done.get(reference["name"]) or outside.get(reference["name"], "")

    for name, value in values.items():
        done[name] = ""  # so that a value which names itself gets the outside one
        done[name] = _expanded(value, _NEXT_REFERENCE, replacement)
    return done

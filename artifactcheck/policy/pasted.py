"""Names what copying from a web page has put into a policy that is not valid TOML."""

import re
import unicodedata

_CURLY_QUOTES = "\u2018\u2019\u201c\u201d\u201e"


def paste_fault(text: str, error: str) -> str | None:
    """Return the cause and its remedy, if the place that tomllib's `error` names has such a mark."""
    place = re.search(r"at line (\d+), column (\d+)", error)
    lines = text.split("\n")
    number, column = map(int, place.groups()) if place else (len(lines), len(lines[-1]) + 1)  # else at the end
    line = lines[number - 1]
    sign = line[column - 1 : column]
    if line.lstrip().startswith(("```", "~~~")):
        return f"line {number} is a Markdown code fence; remove the fences round the policy"
    # A string that ends in a curly quote goes on, and fails only later in the line.
    is_left_open = bool(re.search(f"""["'][^"']*[{_CURLY_QUOTES}]""", line)) and (line.count('"') + line.count("'")) % 2
    if (sign and sign in _CURLY_QUOTES) or is_left_open:
        return f'line {number} has curly quotes, as text from a web page may; type straight ones, "like these"'
    if sign and not sign.isascii() and unicodedata.category(sign) in ("Zs", "Cf"):
        name = f"{unicodedata.name(sign).lower()} (U+{ord(sign):04X})"
        return f"line {number} has a {name} in column {column}, as text from a web page may; type a plain space"
    return None

"""Tells a real secret from what only has its shape: a sample, a class name, a piece of base64."""

import binascii
import re
from itertools import pairwise
from urllib.parse import unquote_to_bytes

from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex

_SAMPLE_WORD = lazy_regex(
    rb"""example | placeholder | redacted | change[-_]?me | replace[-_]?(?:me|this|with) | x{8} | 0{12}
    | your[-_]?(?:\w{1,12}[-_])?(?:api|access|key|token|secret|pass)   # YOUR_GITHUB_TOKEN
    | (?:key|token|secret)[-_]?(?:goes[-_]?)?here
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SHORTEST_RUN = 4
_WORD = lazy_regex(
    rb"""(?: [A-Z]?[a-z]{2,14} (?:[A-Z][a-z]{2,14}|A[st]|By|I[dfnst]|O[fnr]|To|Up)*   # sidebar, navItem, goToPage
    | [A-Z]{2,12} ) [0-9]{0,2}   # HEADER, col12
    """,
    re.VERBOSE,
)

_AROUND = 200  # bytes on each side of a match
_LONG_RUN = 80
_SLASH_OR_PLUS = lazy_regex(rb"\\++/|%2[BbFf]")  # escaped: \/, %2F, %2B
_LINE_BREAK = lazy_regex(rb"\\++[nr]|\n")  # also as a string writes it
# Base64 and base64url, by the two signs in which they differ.
_ALPHABETS = {b"+/": lazy_regex(rb"[A-Za-z0-9+/\n]*"), b"-_": lazy_regex(rb"[\w-]*")}

_KEY_ID_PARAMETER = lazy_regex(
    rb"""(?:X-Amz-Credential|AWSAccessKeyId)
    (?: = | %(?:25)?3D | \\+u003D | \\+x3D | &\#x3D; | &\#61; ) \Z    # `=` in any escaping
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CREDENTIAL_SCOPE = lazy_regex(rb"(?:\\*/|%2F)\d{8}(?:\\*/|%2F)")  # /20260101/, as in a signed upload form

_OMISSION = lazy_regex(
    rb"""[\[(<{]? \s* (?: \.{3} | \xe2\x80\xa6 | &hellip; | \*{3}    # ... or [...]
    | (?:snip|truncated|redacted|omitted)\b )                        # <snip>
    """,
    re.VERBOSE | re.IGNORECASE,
)
_KEY_LINE = 76

_PLACEHOLDER = lazy_regex(
    rb"""\$\{ | \{\{ | \#\{ | \$\( | &lt;                      # ${password}
    | \.{3} | \*{3} | \xe2\x80[\xa2\xa6]                       # ***, bullets, an ellipsis
    | \A (?: [\[({<].*[\])}>] | \$[A-Za-z_]+ | \$\d | :\w+     # [PASSWORD], $PASS
    | %\w+% | %s | %\(\w+\)s | __\w+__ ) \Z
    """,
    re.VERBOSE,
)
# Such as mysecretpassword, p@ssw0rd and admin123.
_STAND_IN = lazy_regex(
    rb"""(?: [-_.!] | p[a@][s$]{2}(?:w[o0]?r?d)? | pwd? | s[e3]cr[e3]t | user | name | here
    | postgres | mysql | mongo | redis | db | admin | root | test | demo | dev | guest
    | my | your | the | some | super | very | top | strong | secure | random | new
    | foo | bar | baz | john | doe | tiger | hunter2 | qwerty | abc | xyz | x | 1(?:234?5?6?7?8?9?)? )++
    """,
    re.VERBOSE | re.IGNORECASE,
)
_STAND_IN_HOST = lazy_regex(
    rb"""[\w-]+ | 127\.0\.0\.1                                      # localhost, db
    | (?:.*\.)? (?:example|host(?:name)?) \. (?:com|org|net)        # db.example.com
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SHORTEST_PASSWORD, _SHORTEST_GENERATED = 4, 10


def _share_in_runs(value: bytes) -> float:
    """Return the share of characters that stand in runs such as `abcd`, `7890` or `AAAA`."""
    in_runs, run = 0, 1
    for one, following in pairwise(value.lower() + b"\0"):
        if following - one in (0, 1) or (one, following) == tuple(b"90"):
            run += 1
            continue
        in_runs += run if run >= _SHORTEST_RUN else 0
        run = 1
    return in_runs / len(value)


def is_sample(value: bytes) -> bool:
    """True for a value such as `ghp_1234567890abcdefghijklmnopqrstuvwxyz` or `sk-proj-YOUR_API_KEY_HERE`."""
    return bool(_SAMPLE_WORD.search(value)) or _share_in_runs(value) > 2 / 3


def is_made_of_words(value: bytes) -> bool:
    """True for a value such as the class name `sk-admin-sidebar-navItem__3xK9a`."""
    parts = re.split(rb"[-_]+", value)
    return sum(len(part) for part in parts if _WORD.fullmatch(part)) > 0.75 * sum(map(len, parts))


def is_only_words(value: bytes) -> bool:
    """True for a value with no digit, such as `ACCESS_TOKEN` or `app-key`."""
    return not re.search(rb"[0-9]", value) and is_made_of_words(value)


def _unescaped(text: bytes) -> bytes:
    return _LINE_BREAK.sub(b"\n", _SLASH_OR_PLUS.sub(b"/", text))


def is_inside_base64(text: bytes, span: Span) -> bool:
    """True if the match lies in base64 data, where a `+`, `/` or `-` happens to look like a word boundary."""
    start, end = span
    before, after = _unescaped(text[max(0, start - _AROUND) : start]), _unescaped(text[end : end + _AROUND])
    for signs, alphabet in _ALPHABETS.items():
        joins = any(edge and edge in signs for edge in (before[-1:], after[:1]))
        if not joins or not alphabet.fullmatch(text, start, end):
            continue
        leading, trailing = (alphabet.findall(side)[0] for side in (before[::-1], after))
        if before[: len(before) - len(leading)].endswith(b";base64,"):
            return True
        run = leading + trailing
        capitals = len(re.findall(rb"[A-Z]", run))  # a long path has few
        if len(run) >= _LONG_RUN and capitals > len(run) / 5:
            return True
    return False


def is_in_signed_link(text: bytes, span: Span) -> bool:
    """True if the key id stands in a signed link, where AWS itself puts it."""
    start, end = span
    return bool(_KEY_ID_PARAMETER.search(text, max(0, start - 40), start) or _CREDENTIAL_SCOPE.match(text, end))


def is_shortened_key(text: bytes, span: Span) -> bool:
    """True for a PEM block that breaks off in `...`, or ends after the first line of a longer key."""
    start, end = span
    if _OMISSION.match(text, end):
        return True
    body = b"".join(_unescaped(text[start:end].rpartition(b"-----")[2]).split())
    if len(body) > _KEY_LINE or not text.startswith(b"-----END", end):
        return False
    try:
        # DER gives a length of more than 255 bytes, which no line can hold, after these two.
        return binascii.a2b_base64(body[:4]).startswith(b"\x30\x82")
    except binascii.Error:
        return False


def is_stand_in(password: bytes) -> bool:
    """True for what a form, a template or a manual has in place of a password."""
    if len(password) < _SHORTEST_PASSWORD or _PLACEHOLDER.search(password):
        return True
    return bool(_STAND_IN.fullmatch(password)) or is_sample(password)


def is_real_password(password: bytes, user: bytes, host: bytes) -> bool:
    """True if a database URL's password seems real. On a host such as `localhost`, it must look generated."""
    decoded = unquote_to_bytes(password)
    if password == user or is_stand_in(password) or is_stand_in(decoded):
        return False
    if b"password" in decoded.lower() and is_made_of_words(decoded):  # DB_PASSWORD
        return False
    if not _STAND_IN_HOST.fullmatch(host):
        return True
    is_one_word = decoded.isalpha() and decoded.islower()
    return len(decoded) >= _SHORTEST_GENERATED and not is_one_word and not is_made_of_words(decoded)

"""What a build leaves where a variable had no value, told apart from text that only speaks of it."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from artifactcheck.languages.code_samples import code_samples
from artifactcheck.languages.document import Document, Part, covers
from artifactcheck.languages.js.evaluation import COMPUTED
from artifactcheck.languages.prefilter import RareSearch
from artifactcheck.languages.script_loads import loads_in
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex

NO_VALUE = "undefined"
PRERENDER_ORIGIN = "sveltekit-prerender"

_VARIABLE = r"PUBLIC_URL|(?:VITE|REACT_APP)_\w+|sveltekit\.[\w.]+"
_VOID = "(?:void 0|undefined)"
_UNFOLDED = (  # `${void 0}/a`   void 0+"/a"   "".concat(void 0,"/a")
    rf"""`\$\{{{_VOID}\}}/|\b{_VOID}\)? ?\+ ?["'`]/|["']{{2}}\.concat\({_VOID}, ?["']/"""
)
_NAMES = rf"%(?:25)?(?:{_VARIABLE})%|https?:\\?/\\?/{PRERENDER_ORIGIN}\b"  # %VITE_A%, also with its % encoded
# Those names; undefined/a and https://undefined/a; and what a minifier did not fold.
_HITS = RareSearch(rf"{_NAMES}|(?:\b(?:http|ws)s?://)?\b{NO_VALUE}\\?/|{_UNFOLDED}")
_NAME = lazy_regex(f"{_VARIABLE}|{PRERENDER_ORIGIN}".encode())
_IS_UNFOLDED = lazy_regex(_UNFOLDED.encode())
_REST_OF_URL = lazy_regex(rb"""(?:[^\s"'`<>()\\$]|\\/){0,200}""")
_URL_END = lazy_regex(rb"""\s*["'`<>)\n]|\$\{|\s[\d.]+[wx]\b|\Z""")  # or the size in a `srcset`
# Prose, such as "undefined/null".
_OTHER_VALUE = lazy_regex(rb"(?i)undefined\\?/(?:null|nan|empty|false|true|void|object|string|none|unknown|missing)\b")

# Each matches up to where a URL starts.
_IN_TAG = lazy_regex(rb"""(?i)[\s"':](?:href|src|srcset|poster|(?:form)?action|data)\s*=\s*["']?\s*\Z""")
_IN_META = lazy_regex(rb"""(?i)\s(?:content|data-[\w-]+)\s*=\s*["']?(?:\d+;\s*url=)?\Z""")  # content="0; url=
_IN_SHEET = lazy_regex(rb"""(?i)(?:url\(|@import)\s*["']?\Z""")  # url("
# <loc>, <link href=" and `Sitemap: `
_IN_LIST = lazy_regex(rb"""(?i)(?:<(?:\w+:)?(?:loc|link|guid|url)\b[^<>]*>|\s(?:href|url)=["']|sitemap:)\s*\Z""")
# Each matches the code before a string.
_TAKES_URL = lazy_regex(rb"""(?i)(?:\b(?:src|href|action)|url)["']? ?[:=]\Z|\bfetch\(\Z""")
# a ===, a.includes(
_COMPARES = lazy_regex(
    rb"(?:[=!]==?|\bcase|\.(?:startsWith|endsWith|includes|indexOf|replace(?:All)?|split|match)\(|RegExp\()\Z"
)
_TESTS_FOR_PERCENT = lazy_regex(
    rb"""[=!]==?\s*["'`]% | %["'`]\s*[=!]=                  # v !== "%VITE_X%"
    | \.(?:startsWith|includes|indexOf)\(\s*["'`]% | /\^%   # v.startsWith("%")""",
    re.VERBOSE,
)
_TAG = lazy_regex(rb"<[^<>]*+>")
_REACH = 80


class Unfilled(NamedTuple):
    text: str
    span: Span
    is_in_page: bool
    is_tested: bool = False  # its script seems to handle the lack


def unfilled_in(document: Document) -> Iterator[Unfilled]:
    """Yield each placeholder that was not filled in, and each URL that starts with `undefined/`."""
    written = list(_written_in(document))
    yield from written
    spans = [each.span for each in written]
    for part in document.parts:
        unset = (each for each in _unset_loads(part) if not covers(spans, each[1][0])) if part.language == "js" else ()
        yield from (Unfilled(url, span, document.type == "html") for url, span in unset)


def _unset_loads(part: Part) -> Iterator[tuple[str, Span]]:
    """Yield each loaded URL that starts with an unset constant. A direct `{}.VITE_API` is left to `unset_reads`."""
    for load in loads_in(part):
        if load.is_unset and not _NAME.search(part.text, load.start, load.evidence[1]):
            url = load.value.partition(COMPUTED)[0] if isinstance(load.value, str) else NO_VALUE
            yield url.encode(errors="replace").decode(), part.in_file(*load.evidence)


def _written_in(document: Document) -> Iterator[Unfilled]:
    """Yield what shows in the text itself, with no constant to follow."""
    reader = _Reader(document)
    for start, end in document.spans(_HITS):
        if document.in_comment(start):
            continue
        name = _NAME.search(document.text, start, end)
        if found := reader.placeholder(name[0], start, end) if name else reader.url(start, end):
            yield found


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._text = document.text
        self._is_page = document.type == "html"
        self._tests: dict[Part, bool] = {}
        self._load_starts = cache(lambda part: {load.evidence[0] for load in loads_in(part)})

    def placeholder(self, name: bytes, start: int, end: int) -> Unfilled | None:
        """Return the `%NAME%` in this span, unless the page only speaks of it."""
        written = PRERENDER_ORIGIN if name.decode() == PRERENDER_ORIGIN else f"%{name.decode()}%"
        found, part = Unfilled(written, (start, end), self._is_page), self._document.part_at(start)
        if not self._is_page:
            return found if self._starts_url(start, is_url_like=False) else None
        if self._is_in_tag(_IN_TAG, start):
            return found
        if name in self._names_shown:
            return None
        if not part or part.language != "js":
            return found
        if part not in self._tests:
            self._tests[part] = _TESTS_FOR_PERCENT.search(part.text) is not None
        return found._replace(is_tested=self._tests[part])

    def url(self, start: int, end: int) -> Unfilled | None:
        """Return the URL that starts with `undefined` in this span, unless it is prose."""
        text, rest = self._text, _REST_OF_URL.match(self._text, end)
        assert rest
        is_unfolded = _IS_UNFOLDED.fullmatch(text, start, end) is not None
        if is_unfolded:
            url, counts = NO_VALUE.encode() + b"/" + rest[0], self._is_code(start)
        else:
            url = text[start : rest.end()]
            counts = not _OTHER_VALUE.match(url) and self._starts_url(start, bool(_URL_END.match(text, rest.end())))
        written = url.replace(b"\\/", b"/").decode(errors="replace")
        return Unfilled(written, (start, rest.end()), self._is_page) if counts else None

    @cached_property
    def _names_shown(self) -> set[bytes]:
        """Return the names in the page's code samples, also where highlighting splits one.

        A page that explains a name also has it in its title, its summary and its data.
        """
        samples = [self._text[start:end] for start, end in code_samples(self._document)]
        return {name for sample in samples for text in (sample, _TAG.sub(b"", sample)) for name in _NAME.findall(text)}

    def _follows(self, opening: re.Pattern[bytes], start: int) -> bool:
        """True if `opening` matches just before `start`."""
        return opening.search(self._text, max(0, start - _REACH), start) is not None

    def _is_in_tag(self, attribute: re.Pattern[bytes], start: int) -> bool:
        """True if the value of such an attribute starts here."""
        return self._follows(attribute, start) and covers(self._document.markup, start)

    def _is_code(self, start: int) -> bool:
        """True in code and at the start of a literal, false inside one."""
        part = self._document.part_at(start)
        if not part or part.language != "js":
            return False
        region = part.script.region_at(start - part.start)
        return region.kind == "code" or region.start == start - part.start

    def _starts_url(self, start: int, is_url_like: bool) -> bool:
        """True if a URL starts here. If the text `is_url_like` by itself, any string may hold it."""
        part = self._document.part_at(start)
        if part is None:
            return self._is_in_tag(_IN_TAG, start) or (is_url_like and self._is_in_tag(_IN_META, start))
        if part.language == "css":
            return self._follows(_IN_SHEET, start)
        if part.language in ("text", "html"):
            return not self._is_page and self._follows(_IN_LIST, start)
        if not self._text.endswith((b'"', b"'", b"`"), 0, start):
            return False
        quote = start - 1 - part.start
        region = part.script.region_at(quote)
        if region.kind not in ("string", "template") or region.start != quote:
            return False
        before = part.script.code_before(quote, _REACH)
        if _COMPARES.search(before):
            return False
        return is_url_like or bool(_TAKES_URL.search(before)) or quote + 1 in self._load_starts(part)

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

from pydantic import Field, JsonValue, model_validator

from artifactcheck.languages import jsontext
from artifactcheck.languages.data_urls import inlined_documents
from artifactcheck.languages.document import Document, Part
from artifactcheck.languages.js.brackets import TOP
from artifactcheck.languages.js.literals import literal_around
from artifactcheck.languages.js.values import Values
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Build, Conclusions, Problem, Rule, Summary
from artifactcheck.rules._options import Attached, Filled, Globs, files_option

_PLAIN_KEY = lazy_regex(r"\w[\w-]*", re.ASCII)
# Round a key, in code or in a string that holds JSON: {a:   ,"a":   \n  \"a\":   {a}
_BEFORE_KEY, _AFTER_KEY = r"""(?:[{,"'`/\n]|\\[nrt])\s*""", r"""\\*["'`]?\s*[:,}]"""
_SPLIT = Search(r"""["'`]\.split\(["'`].["'`]\)""")  # ".split(".")
_DESTRUCTURES = lazy_regex(rb"\}\s*=(?![=>])")  # the end of {a, b} = c
_FEW_PLACES = 20


class _Candidate(NamedTuple):
    difference: str | None
    likeness: int
    span: Span


class InlinedJson(Rule[_Candidate | None]):
    """A JSON value is inlined in the JS or HTML, not fetched.

    The build carries a value equal to the JSON file `source`, or an object that holds `contains` and has `keys`. It
    is compared as a value, in the forms that bundlers write: an object literal, minified or not; one split over
    variables; `JSON.parse` of a string; a `data:` URL; a JSON script element. A failure names the first difference
    from the nearest value.

    Subject: `source`, or `contains`.

    ```toml
    [rules.style-inlined]
    kind = "inlined-json"
    contains = { version = 8, name = "Night" }
    keys = ["sources", "layers"]
    ```
    """

    reads = ("js", "html")

    files: Globs = files_option(*reads)
    source: Attached | None = Field(None, description="A JSON file whose whole value must ship.")
    contains: dict[str, JsonValue] = Field({}, description="Keys and values that the object must hold.")
    keys: list[Filled] = Field([], description="Keys that the object must have, with any value.")

    @model_validator(mode="after")
    def _names_one_value(self) -> Self:
        """Refuse options that name no value, or two."""
        if bool(self.source) == bool(self.contains or self.keys):
            raise ValueError("write either `source`, or `contains` and `keys`")
        if self.source and not (isinstance(self._wanted, dict | list) and self._wanted):
            raise ValueError(f"{self.source.name} must hold an object or an array that is not empty")
        return self

    @cached_property
    def _wanted(self) -> object:
        """Return the value that must ship."""
        try:
            return jsontext.parse(self.source.text) if self.source else self.contains
        except ValueError as error:
            raise ValueError(f"`source` is not JSON: {error}") from None

    @cached_property
    def _required(self) -> list[str]:
        """Return the keys that the wanted object must have."""
        return [*self._wanted, *self.keys] if isinstance(self._wanted, dict) else []

    @cached_property
    def _anchors(self) -> list[Search]:
        """Return searches whose matches end inside the wanted value's outer brackets."""
        plain = [key for key in self._required if _PLAIN_KEY.fullmatch(key)][:6]
        if plain:
            return [Search(_BEFORE_KEY + key + _AFTER_KEY) for key in plain]
        return [Search(r"(?s)\{." if self._required else r"(?s)\[.")]

    @cached_property
    def _longest_string(self) -> bytes:
        """Return the longest string of the wanted object, which a file that carries it mostly has as it is."""
        values = self._wanted.values() if isinstance(self._wanted, dict) else ()
        return max((each.encode(errors="replace") for each in values if isinstance(each, str)), key=len, default=b"")

    def policy_warnings(self) -> Iterator[str]:
        if len(self.keys) == 1 and not self.contains:
            yield f"any object with the key `{self.keys[0]}` satisfies it; add more `keys`, or `contains`"

    def extract(self, document: Document, build: Build) -> _Candidate | None:
        return self._nearest_in(document) if self._longest_string in document.text else None

    def _nearest_in(self, document: Document) -> _Candidate | None:
        """Return the wanted value, or else the one that is most like it."""
        nearest = None
        for value, span in self._values_in(document):
            if candidate := self._compared(value, span):
                if candidate.difference is None:
                    return candidate
                if candidate.likeness > (nearest.likeness if nearest else 0):
                    nearest = candidate
        return nearest

    def _values_in(self, document: Document) -> Iterator[tuple[object, Span]]:
        """Yield each value in a document that may be the wanted one, with its span."""
        for part in document.parts:
            if part.language == "js":
                for value, span in chain(self._values_in_script(part), self._split_strings(part)):
                    yield value, part.in_file(*span)
            elif part.language in ("json", "metadata"):
                for value in jsontext.containers_in(jsontext.parse_or_unknown(part.text)):
                    yield value, (part.start, part.end)
        for inlined, inner in inlined_documents(document):
            yield from ((value, (inlined.start, inlined.end)) for value, _ in self._values_in(inner))

    def _values_in_script(self, part: Part) -> Iterator[tuple[object, Span]]:
        """Yield the objects, arrays and JSON strings round the matches of an anchor."""
        text, seen, values = part.text, set[int](), Values(part.script, part.brackets)
        parses_json = b"JSON" in text
        for _, end in self._places_of_a_rare_anchor(text):
            region = part.script.region_at(end - 1)
            if region.kind in ("string", "template") and region.start not in seen:
                literal = literal_around(part.script, region)
                seen.update(literal.pieces)
                if literal.text.lstrip().startswith((b"{", b"[")) and parses_json:
                    for value in jsontext.containers_in(jsontext.parse_or_unknown(literal.text)):
                        yield value, (literal.start, literal.end)
            if region.kind == "code" or region.start == end - 1:
                opener = part.brackets.enclosing(end - 1)
                if opener != TOP and opener not in seen:
                    seen.add(opener)
                    yield self._value_at(opener, part, values), (opener, part.brackets.closer(opener) + 1)

    def _places_of_a_rare_anchor(self, text: bytes) -> list[Span]:
        """Return the matches of the anchor that has fewest. The wanted value has every anchor."""
        tried = []
        for anchor in self._anchors:
            tried.append(list(anchor.spans(text)))
            if len(tried[-1]) <= _FEW_PLACES:
                break
        return min(tried, key=len)

    def _split_strings(self, part: Part) -> Iterator[tuple[object, Span]]:
        """Yield each array that a minifier wrote as `"a.b".split(".")`, which has no bracket to anchor on."""
        if not isinstance(self._wanted, list):
            return
        for start, end in _SPLIT.spans(part.text):
            if (region := part.script.region_at(start)).kind in ("string", "template") and region.end == start + 1:
                yield Values(part.script, part.brackets).at((region.start, end)), (region.start, end)

    def _value_at(self, opener: int, part: Part, values: Values) -> object:
        """Return as much of the value at `opener` as it takes to compare it, or None if its shape is wrong."""
        wanted, closer, bracket = self._wanted, part.brackets.closer(opener), part.text[opener : opener + 1]
        if isinstance(wanted, list) and bracket == b"[" and len(list(part.brackets.items(opener))) == len(wanted):
            return values.at((opener, closer + 1))
        if isinstance(wanted, dict) and bracket == b"{" and not _DESTRUCTURES.match(part.text, closer):
            members = values.members(opener)
            if all(key in members for key in self._required):
                return {key: values.at(span) if key in wanted else None for key, span in members.items()}
        return None

    def _compared(self, value: object, span: Span) -> _Candidate | None:
        """Return how a value differs from the wanted one, or None if its shape is wrong."""
        wanted, loosely = self._wanted, self.source is None
        if isinstance(wanted, dict) and isinstance(value, dict) and all(key in value for key in self._required):
            pairs = [(value[key], wanted[key]) for key in wanted]
        elif isinstance(wanted, list) and isinstance(value, list) and len(value) == len(wanted):
            pairs = list(zip(value, wanted, strict=True))
        else:
            return None
        likeness = sum(jsontext.difference(*pair, loosely) is None for pair in pairs)
        return _Candidate(jsontext.difference(value, wanted, loosely), likeness, span)

    def conclude(self, facts: Mapping[str, _Candidate | None], build: Build) -> Conclusions:
        if not any(candidate and candidate.difference is None for candidate in facts.values()):
            # The longest string may be escaped, or be the very thing that differs.
            facts = {path: found or self._nearest_in(build.site.open(path)) for path, found in facts.items()}
        candidates = [(path, candidate) for path, candidate in facts.items() if candidate]
        if holders := [path for path, candidate in candidates if candidate.difference is None]:
            yield Summary(f"in {holders[0]}")
            return
        members = [*(f"{key} = {jsontext.shown(value)}" for key, value in self.contains.items()), *self.keys]
        what = f"the value of {self.source.name}" if self.source else f"an object with {', '.join(members)}"
        problem = Problem(
            self.source.name if self.source else "contains",
            f"no script or page carries {what}",
            "import the JSON file instead of fetching it, so that the bundler inlines it",
        )
        if candidates:
            path, nearest = max(candidates, key=lambda each: each[1].likeness)
            message = f"{problem.message}; in the nearest value, {nearest.difference}"
            problem = Problem(problem.subject, message, "build again, or import the right file", nearest.span, path)
        yield problem

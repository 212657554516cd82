from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from artifactcheck.files.contents import holds_text, looks_like_text
from artifactcheck.files.globs import Patterns
from artifactcheck.languages.data_urls import BASE64_URL, content_of
from artifactcheck.languages.document import Document
from artifactcheck.languages.escapes import Phrases, as_line_regex
from artifactcheck.languages.search import Search, Searches
from artifactcheck.model.errors import LimitError
from artifactcheck.model.links import Span
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Problem, Unchecked, in_each_piece
from artifactcheck.rules._markers import Hit, MarkerRule
from artifactcheck.rules._options import Entries, Entry, Globs, files_option
from artifactcheck.rules._policy_warnings import about_plain_text, cancels, has_backspace
from artifactcheck.rules._secrets.matches import SecretFormat, SecretReader
from artifactcheck.rules._selection import TEXT_FILES
from artifactcheck.rules.text.leaks import REVOKE, SECRET_FORMATS, leaks_of, short_digest, with_secret_formats

_REMOVE = "remove it from the sources, or keep it behind a build-time flag"


class Text(MarkerRule[set[int]]):
    """Text is absent from the build, or present in it.

    No entry of `forbid` occurs in a selected file, and each entry of `require` occurs in at least one, outside
    comments. Plain text is also found where the build has escaped it, as in `\\xE9`, `&amp;` or `\\/`; in a page's
    words, any white space matches a space. If `files` selects source maps, inline ones are searched too. With
    `redact = true`, what `forbid` matches appears in no output, even as part of an excerpt.

    With `regex = true`, entries are RE2 patterns, which take linear time and have no look-around or back-references.
    They see escapes as written, though a leading `\\b` also matches after `\\n` or `%20`. `^` and `$` match at each
    line.

    In `files`, `@text` is every file that holds text, whatever its name, and any such file in a base64 `data:` URL. A
    binary file is searched only if another pattern selects it. With `regex = true`, the entry `@secret-formats` of
    `forbid` is the built-in list of secret keys and tokens. Their look-alikes pass: a sample or a placeholder, a name
    made of words, a key's shape inside base64, and the key id in a signed link.

    Subject: the entry's name; under `redact`, with a short digest of the match, or a secret variable's name.

    ```toml
    [rules.no-staging]
    kind = "text"
    regex = true
    forbid = [{ match = 'staging-[0-9]+', name = "a staging server" }]
    ```
    """

    files: Globs = files_option("html", "js", "css", "json", "svg")
    regex: bool = Field(False, description="Read the entries as RE2 patterns.")
    redact: bool = Field(False, description="Hide what `forbid` matches in every output.")
    forbid: Entries = Field([], description="Text that must occur nowhere.")
    require: Entries = Field([], description="Text that must occur somewhere.")
    unless: Entries = Field([], description="A forbidden match that holds one of these, such as `EXAMPLE`, passes.")

    @field_validator("forbid", "require", "unless")
    @classmethod
    def _compile(cls, entries: list[Entry], info: ValidationInfo) -> list[Entry]:
        if not info.data.get("regex"):
            return entries
        faults = []
        for entry in entries:
            if has_backspace(entry.match):
                typed = entry.match.replace("\b", r"\b")
                faults.append(rf"in double quotes, TOML reads \b as a backspace; use single quotes: '{typed}'")
                continue
            try:
                if Search(entry.match).occurs_in(b""):
                    faults.append(f"the regex `{entry.match}` also matches empty text")
            except ValueError as error:
                faults.append(f"`{entry.match}` is not an RE2 regex: {error}")
        if faults:
            raise ValueError("; ".join(faults))
        return entries

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.forbid and not self.require:
            raise ValueError("it has neither `forbid` nor `require`, so it cannot fail")
        if not self.require and len(self._cancelled()) == len(self.forbid):
            advice = "`unless` is looked for inside the forbidden match: narrow it, or widen `forbid` with a regex"
            raise ValueError(f"`unless` excuses all that `forbid` matches, so it cannot fail; {advice}")
        return self

    def _cancelled(self) -> list[Entry]:
        return [
            entry for entry in self.forbid if any(cancels(each.match, entry.match, self.regex) for each in self.unless)
        ]

    def policy_warnings(self) -> Iterator[str]:
        named = [
            (entry, f"entry {number} of `forbid`" if self.redact else f"`{entry.match}`")
            for number, entry in enumerate(self.forbid, 1)
        ]
        if not self.regex:
            yield from about_plain_text(named, "set `regex = true`, in single quotes")
        cancelled = self._cancelled()
        for entry, name in named:
            if entry in cancelled:
                yield f"{name} forbids nothing: `unless` excuses each match of it"
            if entry.match == SECRET_FORMATS and not self.regex:
                yield f"`{SECRET_FORMATS}` stands for the built-in formats only with `regex = true`"

    @cached_property
    def _selection(self) -> Patterns:
        return Patterns(["*" if pattern == TEXT_FILES else pattern for pattern in self.files])

    @cached_property
    def _selection_by_name(self) -> Patterns:
        return Patterns([pattern for pattern in self.files if pattern != TEXT_FILES])

    def _reads(self, document: Document) -> bool | None:
        """True if the file is to be searched. None if only `@text` selects it, and it cannot be unpacked."""
        if TEXT_FILES not in self.files or self._selection_by_name.match(document.path):
            return True
        try:
            return holds_text(document)
        except LimitError:
            return None

    def held_by(self, document: Document) -> list[tuple[Span, Document]]:
        held = super().held_by(document)
        if TEXT_FILES not in self.files:
            return held
        known = {start for (start, _), _ in held}
        for start, end in document.spans(BASE64_URL):
            if start not in known and looks_like_text(content := content_of(document.text[start:end])):
                held.append(((start, end), Document.inlined("txt", content)))
        return held

    @cached_property
    def _forbidden_entries(self) -> list[Entry | SecretFormat]:
        return with_secret_formats(self.forbid) if self.regex else list(self.forbid)

    def _markers(self, entries: Sequence[Entry | SecretFormat]) -> Searches:
        texts = [entry.match for entry in entries]
        return Searches(list(map(as_line_regex, texts))) if self.regex else Phrases(texts)

    @cached_property
    def _forbidden(self) -> Searches:
        return self._markers(self._forbidden_entries)

    @cached_property
    def _required(self) -> Searches:
        return self._markers(self.require)

    @cached_property
    def _unless(self) -> Searches:
        return self._markers(self.unless)

    @property
    def searches(self) -> list[Searches]:
        return [self._forbidden, self._required]

    @property
    def secrets(self) -> Sequence[str]:
        return self._forbidden.patterns if self.redact else ()

    def scan(self, document: Document, build: Build) -> Diagnostics:
        is_read = self._reads(document)
        if is_read is None:
            yield Unchecked("compressed text file", "that cannot be unpacked")
        elif is_read:
            yield from in_each_piece(document, self._forbidden_in)

    def _forbidden_in(self, document: Document) -> Iterator[Problem]:
        reader_of = cache(lambda holder: SecretReader(holder.text))
        for hit in self.hits(self._forbidden, document):
            if self._unless.occur_in(hit.text):
                continue
            entry = self._forbidden_entries[hit.entry]
            if isinstance(entry, Entry):
                yield self._problem(entry, hit)
            else:
                yield from leaks_of(entry, hit, reader_of(hit.holder), document, self.redact)

    def _problem(self, entry: Entry, hit: Hit) -> Problem:
        name = subject = entry.label
        what = entry.name or f"`{entry.match}`"
        if self.redact:
            name = what = entry.name or f"forbidden text {hit.entry + 1}"
            subject = f"{name} {short_digest(hit.text)}"
        advice = entry.help or (REVOKE if self.redact else _REMOVE)
        return Problem(subject, f"the build ships {what}", advice, hit.span, group=name)

    def extract(self, document: Document, build: Build) -> set[int]:
        """Return the number of each required entry that the file holds."""
        if not self.require or not self._reads(document):
            return set()
        return {hit.entry for piece in document.pieces() for hit in self.hits(self._required, piece)}

    def conclude(self, facts: Mapping[str, set[int]], build: Build) -> Conclusions:
        found = {number for each in facts.values() for number in each}
        for number, entry in enumerate(self.require):
            if number not in found:
                advice = entry.help or "check that the code which holds it is imported, and is not in a comment"
                yield Problem(
                    entry.label, f"no file holds {entry.name or f'`{entry.match}`'}", advice, group=entry.label
                )

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Self

from pydantic import Field, model_validator

from artifactcheck.files.wildcards import Wildcards
from artifactcheck.languages.document import Document
from artifactcheck.languages.search import Searches
from artifactcheck.model.links import Span
from artifactcheck.model.wording import counted
from artifactcheck.rules._base import (
    Build,
    Conclusions,
    Diagnostics,
    Problem,
    Rule,
    Summary,
    Unchecked,
    each_unchecked,
    in_each_piece,
)
from artifactcheck.rules._options import Attached, Filled
from artifactcheck.rules.env.dotenv import read_dotenv
from artifactcheck.rules.env.variables import (
    SHORTEST_VALUE,
    Variable,
    dotenv_variables,
    environment_variables,
    is_distinctive,
    value_pattern,
)

_LARGEST_SEARCH = 1_000_000  # characters of pattern that RE2 holds with room to spare: a letter takes 5, a sign 100


def _problem(variable: Variable, span: Span) -> Problem:
    if variable.file is None:
        message = f"the build ships the value of the environment variable {variable.name}"
        advice = "keep it out of the bundler's `define` and its public prefix; replace it if this build was served"
    else:
        message = f"the build ships the value that {variable.name} has in {variable.file}"
        advice = (
            "rebuild in the right mode, with no cached output; "
            "if the value is meant to ship, add it to a file of `allow-files`"
        )
    return Problem(variable.name, message, advice, span, group=variable.name)


class _SpanSet:
    """A set of spans, which may overlap."""

    def __init__(self, spans: list[Span]) -> None:
        self._starts = sorted(start for start, _ in spans)
        self._reaches = list(accumulate((end for _, end in sorted(spans)), max))

    def holds(self, span: Span) -> bool:
        index = bisect_right(self._starts, span[0])
        return index > 0 and span[1] <= self._reaches[index - 1]


class Env(Rule[None]):
    """No value ships from another environment's dotenv file, or from a secret variable.

    The rule looks for each value that a file of `forbid-files` has and none of `allow-files` has, and for the value of
    each environment variable that `variables` matches. It also finds a value that is escaped, percent-encoded or in
    base64, in any type of file. Where a dotenv value is only a part of an allowed value that ships, it passes. A
    finding names the variable, and no output of any rule shows the value.

    Dotenv files are read as Vite and Next read them, and a value is looked for both as written and with `$NAME`
    expanded. A name is looked up in its own file, the rule's other files and the environment, which wins for Vite.
    Paths are relative to the policy, and a missing file is exit 2.

    Values of under 8 characters, and the words `production` and `development`, would match by chance: they are left
    out, in a note. With nothing to look for, as when CI has not passed its secrets to this step, the rule fails unless
    it is `optional`.

    Subject: the variable's name.

    ```toml
    [rules.no-leaks]
    kind = "env"
    forbid-files = [".env.staging"]
    allow-files = [".env.production"]
    variables = ["DEPLOY_*", "SENTRY_AUTH_TOKEN"]
    ```
    """

    forbid_files: list[Attached] = Field([], description="Dotenv files whose values must not ship.")
    allow_files: list[Attached] = Field([], description="Dotenv files whose values may ship, though those have them.")
    variables: list[Filled] = Field([], description="Environment variables whose values must not ship; `*` is a glob.")

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.forbid_files and not self.variables:
            raise ValueError("it has neither `forbid-files` nor `variables`, so it cannot fail")
        if sum(map(len, (*self._searches.patterns, *self._allowed_searches.patterns))) > _LARGEST_SEARCH:
            raise ValueError("its values are too long to search for at once; name fewer files or variables")
        return self

    @cached_property
    def _allowed(self) -> set[str]:
        return {value for variable in dotenv_variables(self.allow_files) for value in variable.values}

    @cached_property
    def _forbidden(self) -> list[Variable]:
        forbidden = []
        for variable in dotenv_variables(self.forbid_files, self.allow_files):
            values = tuple(value for value in variable.values if value not in self._allowed)
            forbidden.append(variable._replace(values=values))
        return [*forbidden, *environment_variables(self.variables)]

    @cached_property
    def _by_value(self) -> dict[str, list[Variable]]:
        """Map each value to look for to the variables that have it."""
        wanted: dict[str, list[Variable]] = {}
        for variable in self._forbidden:
            for value in filter(is_distinctive, variable.values):
                wanted.setdefault(value, []).append(variable)
        return wanted

    @cached_property
    def _searches(self) -> Searches:
        return Searches([value_pattern(value) for value in self._by_value])

    @cached_property
    def _allowed_searches(self) -> Searches:
        """Return searches for the allowed values that contain a forbidden one."""
        wider = [allowed for allowed in self._allowed if any(value in allowed for value in self._by_value)]
        return Searches([value_pattern(value) for value in sorted(wider)])

    @property
    def secrets(self) -> Sequence[str]:
        return self._searches.patterns

    def scan(self, document: Document, build: Build) -> Diagnostics:
        return in_each_piece(document, self._values_in) if self._by_value else ()

    def _values_in(self, document: Document) -> Iterator[Problem]:
        """Yield a problem at the first place of each variable's value."""
        hits = list(self._searches.spans(document.text))
        if not hits:
            return
        allowed = _SpanSet([span for _, span in self._allowed_searches.spans(document.text)])
        owners = list(self._by_value.values())  # by the number of each search
        firsts: dict[str, Problem] = {}
        for number, span in sorted(hits, key=lambda hit: hit[1]):
            for variable in owners[number]:
                if variable.name not in firsts and not (variable.file and allowed.holds(span)):
                    firsts[variable.name] = _problem(variable, span)
        yield from firsts.values()

    def conclude(self, facts: Mapping[str, None], build: Build) -> Conclusions:
        yield from self._gaps()
        if self._by_value or self.optional:
            names = {variable.name for variables in self._by_value.values() for variable in variables}
            yield Summary(f"looked for {counted(len(names), 'variable')}" if names else "no value to look for")
            return
        message = (
            f"the rule checked nothing: it has no forbidden value of {SHORTEST_VALUE} characters or more to look for"
        )
        advice = (
            "set the `variables` in this step too, check that `forbid-files` differ from `allow-files`, "
            "or set `optional = true`"
        )
        yield Problem("no values", message, advice, waivable=False)

    def _gaps(self) -> Iterator[Unchecked]:
        left_out = [each for each in self._forbidden if each.values and not any(map(is_distinctive, each.values))]
        set_names = [each.name for each in self._forbidden if each.file is None and each.values]
        unset = [entry for entry in self.variables if not any(map(Wildcards([entry]).matching, set_names))]
        empty = [file.name for file in self.forbid_files if not read_dotenv(file.text.decode())]
        left_out_names = list(dict.fromkeys(each.name for each in left_out))
        yield from each_unchecked("value", "too short or too common to tell", left_out_names)
        yield from each_unchecked("variable", "with no value in this environment", unset)
        yield from each_unchecked("dotenv file", "with no variable", empty)

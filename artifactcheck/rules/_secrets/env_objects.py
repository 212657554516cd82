"""Objects that a bundler has written in place of `process.env` or `import.meta.env`."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from artifactcheck.languages.search import Search
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._secrets.lookalikes import is_stand_in

# One member, such as `HOME:"/root"`, `"DEV": false` or, inside another string, `\"CI\":\"true\"`.
_GAP = r"(?:\s|\\[nrt])*"
_NAME = r"""(?:[\w$]+|\\?"[^"\\\n]+\\?"|'[^'\\\n]+')"""  # HOME, "HOME", \"HOME\", 'HOME'
_DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_SINGLE_QUOTED = r"'(?:[^'\\\n]|\\.)*'"
_TEMPLATE = r"`(?:[^`\\]|\\.)*`"
_ESCAPE_IN_STRING = r'\\\\\\.|\\\\[^\\"\n]|\\[^\\"\n]'  # \\\" and \\n of the inner string, \n of the outer
_STRING_IN_STRING = rf'\\"(?:[^"\\\n]|{_ESCAPE_IN_STRING})*\\"'  # \"true\"
_NO_STRING = r"void 0|\{\}|!?[\w.]+"  # also !0, 1.5, true
_VALUE = rf"(?:{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|{_TEMPLATE}|{_STRING_IN_STRING}|{_NO_STRING})"
_MEMBER = rf"{_NAME}{_GAP}:{_GAP}{_VALUE}"
_COMMA = rf"{_GAP},{_GAP}"
_ANY_QUOTE = r"""(?:\\?["'])?"""
_TYPICAL_MEMBER = rf"{_ANY_QUOTE}\b(?:PATH|Path|PROD|NODE_ENV){_ANY_QUOTE}{_GAP}:{_GAP}{_VALUE}"  # PROD:!0
_NEXT_MEMBER = lazy_regex(rf"(?P<name>{_NAME}){_GAP}:{_GAP}(?P<value>{_VALUE})(?:{_COMMA})?".encode())

# Emscripten and shells that run in a browser make up an environment, but not one with these.
_OF_A_BUILD = {
    *("npm_lifecycle_event", "npm_execpath", "npm_node_execpath", "npm_config_user_agent", "npm_package_json"),
    *("INIT_CWD", "GITHUB_RUN_ID", "GITHUB_ACTIONS", "RUNNER_TEMP", "CI_JOB_ID", "CIRCLE_BUILD_NUM", "JENKINS_URL"),
    *("BUILD_BUILDID", "CODEBUILD_BUILD_ID", "VERCEL_URL", "NETLIFY", "CF_PAGES", "YARN_VERSION", "NVM_DIR"),
    *("SSH_AUTH_SOCK", "XDG_RUNTIME_DIR", "XPC_SERVICE_NAME", "PROCESSOR_IDENTIFIER"),
}
_OF_A_SHELL = {"HOME", "PWD", "OLDPWD", "SHELL", "SHLVL", "USER", "HOSTNAME", "USERPROFILE", "APPDATA", "ComSpec"}
_OF_A_BUNDLER = {"MODE", "BASE_URL", "NODE_ENV"}

_SECRET_NAME = lazy_regex(
    r"""(?: PASSWORD | PASSWD | PASSPHRASE | _PASS | _PWD | SECRET | PRIVATE_?KEY | SERVICE_ROLE )
    (?: _? (?:ACCESS|API|KEY|TOKEN|VALUE|PROD|PRODUCTION|STAGING|LIVE|DEV|TEST|V?\d+) )* \Z   # not PASSWORD_MIN_LENGTH
    """,
    re.VERBOSE,
)
_VERBS = "FORGOT|RESET|CHANGE|SHOW|HIDE|ENABLE|DISABLE|ALLOW|REQUIRE|USE|HAS|IS"
_FEATURE_NAME = lazy_regex(rf"(?:\A|_)(?:{_VERBS})_")  # VITE_SHOW_PASSWORD
_SETTING = lazy_regex(
    rb"""true | false | null | none | undefined | enabled | disabled
    | (?:https?:|/) [a-z0-9/._:-]*   # /account/password
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Variable(NamedTuple):
    name: str
    value: bytes  # as written, with no quotes; empty if it is no string
    span: Span


@cache
def _runs_of_members() -> Search:
    """Return the search for an object's members around one such as `PATH` or `NODE_ENV`."""
    return Search(rf"(?:{_MEMBER}{_COMMA})*{_TYPICAL_MEMBER}(?:{_COMMA}{_MEMBER})*")


def _length_of_quote(value: bytes) -> int:
    if value.startswith(b'\\"'):
        return 2
    return 1 if value.startswith((b'"', b"'", b"`")) else 0


class EnvObjects:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._taken: set[tuple[int, str]] = set()

    @cached_property
    def _runs(self) -> list[Span]:
        return list(_runs_of_members().spans(self._text))

    def take(self, member: Span, purpose: str) -> list[Variable]:
        """Return the variables of the object that holds `member`, once for each `purpose`; after that, []."""
        last_byte = member[1] - 1
        number = bisect_right(self._runs, last_byte, key=lambda run: run[0]) - 1
        if number < 0 or last_byte >= self._runs[number][1] or (number, purpose) in self._taken:
            return []
        self._taken.add((number, purpose))
        return list(self._variables(*self._runs[number]))

    def own_values(self) -> list[Span]:
        """Return where each string stands that the project, not the bundler, has put in one of these objects."""
        if b"NODE_ENV" not in self._text and b"PROD" not in self._text:
            return []
        objects = (list(self._variables(*run)) for run in self._runs)
        inlined = (each for each in objects if any(variable.name in _OF_A_BUNDLER for variable in each))
        return [
            each.span for variables in inlined for each in variables if each.value and each.name not in _OF_A_BUNDLER
        ]

    def _variables(self, position: int, end: int) -> Iterator[Variable]:
        while member := _NEXT_MEMBER.match(self._text, position, end):
            quote = _length_of_quote(member["value"])
            first, last = member.start("value") + quote, member.end("value") - quote
            name = member["name"].strip(b"\\\"'").decode(errors="replace")
            yield Variable(name, self._text[first:last] if quote else b"", (first, last))
            position = member.end()


def is_machine_environment(variables: list[Variable]) -> bool:
    """True if the variables are a build machine's whole `process.env`, not one that a library makes up."""
    values = {each.name: each.value for each in variables if each.value}
    path = values.get("PATH") or values.get("Path")
    if not path:
        return False
    of_a_build = len(_OF_A_BUILD & values.keys()) + (b"node_modules" in path)
    return of_a_build > 0 and of_a_build + len(_OF_A_SHELL & values.keys()) > 1


def secret_variables(variables: list[Variable]) -> Iterator[Variable]:
    """Yield the variables of a bundler's object that are named as a password or a secret, and hold one."""
    if not any(each.name in _OF_A_BUNDLER for each in variables):
        return
    for each in variables:
        if not each.name.isidentifier() or not _SECRET_NAME.search(each.name) or _FEATURE_NAME.search(each.name):
            continue
        is_own_name = each.name.encode() in each.value.upper()  # a table of names, or a placeholder
        if not is_own_name and not is_stand_in(each.value) and not _SETTING.fullmatch(each.value):
            yield each

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated

from pydantic import AfterValidator, Field

from artifactcheck.languages.document import Document
from artifactcheck.languages.search import Searches
from artifactcheck.model.hashes import unhashed
from artifactcheck.rules._base import Build, Diagnostics, Problem, Rule
from artifactcheck.rules._options import Globs, files_option
from artifactcheck.rules.stubs.globals import Replacements

_OFTEN_STUBBED = "fetch XMLHttpRequest WebSocket EventSource Worker Date localStorage sessionStorage indexedDB".split()


def _checked_name(name: str) -> str:
    """Return the name, or raise ValueError if it is no identifier."""
    if not name.replace("$", "_").isidentifier():
        raise ValueError(f"`{name}` is not the bare name of a global, such as `fetch`")
    return name


class Stubs(Rule[None]):
    """No script replaces a global, such as `fetch`.

    It finds a write to `window`, `self` or `globalThis` by dot, bracket, `Object.defineProperty` or `Object.assign`,
    and a page's bare `fetch = …`. An alias counts too, as in `const w = window; w.fetch = f`, except in
    `Object.assign`. A polyfill that assigns only when the global is missing is no stub. Healthy libraries wrap `fetch`,
    so the default `files` is HTML; add `*.js` if your bundler moves inline scripts into the bundle, as Vite does with
    modules.

    Subject: the global and the file, as in `fetch in index.html`.

    ```toml
    [rules.no-stubs]
    kind = "stubs"
    globals = ["fetch", "XMLHttpRequest"]
    ```
    """

    reads = ("html", "js", "svg")

    files: Globs = files_option("html")
    globals: list[Annotated[str, AfterValidator(_checked_name)]] = Field(
        ["fetch"], min_length=1, description="Globals that no script may replace."
    )

    @cached_property
    def _replacements(self) -> dict[str, Replacements]:
        """Return the finder of writes for each global."""
        return {name: Replacements(name) for name in self.globals}

    @cached_property
    def _writes(self) -> Searches:
        """Return the search that says whether a script may write to any of the globals."""
        return Searches([replacements.writes.pattern for replacements in self._replacements.values()])

    @property
    def searches(self) -> list[Searches]:
        return [self._writes]

    def policy_warnings(self) -> Iterator[str]:
        for name in self.globals:
            meant = next((each for each in _OFTEN_STUBBED if each.lower() == name.lower()), name)
            if meant != name:
                yield f"browsers have no global `{name}`; did you mean `{meant}`?"

    def scan(self, document: Document, build: Build) -> Diagnostics:
        if document.type == "js" and not document.occurring(self._writes):
            return
        advice = "move the stub into the tests' set-up, or behind a build-time flag"
        for part in document.parts:
            if part.language != "js":
                continue
            for name, replacements in self._replacements.items():
                for span in replacements.find(part):
                    subject = f"{name} in {unhashed(document.path)}"
                    yield Problem(subject, f"a script replaces the global `{name}`", advice, part.in_file(*span))

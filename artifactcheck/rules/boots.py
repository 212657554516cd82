from artifactcheck.files.filetypes import type_of
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.links import CODE
from artifactcheck.model.observations import Request, Thrown, Visit
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.wording import clipped
from artifactcheck.rules._base import BrowserRule, Build, Diagnostics, Problem, Unchecked

_FEEDS_CODE = (*CODE, "fetch", "unknown")
# No answer to any request would have defined these.
_NODE_GLOBALS = "process|global|Buffer|exports|module|__dirname"
_BUILD_CONSTANT = r"__\w+__"  # __APP_VERSION__
_UNDEFINED_GLOBAL = lazy_regex(rf"ReferenceError: (?:{_NODE_GLOBALS}|{_BUILD_CONSTANT}) is not")
_CONSOLE_LINES = 5
_OPEN_IT = "serve the built folder and open the page: the browser's console has the whole stack"


class Boots(BrowserRule):
    """In a browser, each page throws nothing, shows something, breaks no CSP and gets ready in time.

    It runs only with [`--browser`](browser.md), which adds a rule of this kind, `boots`, to a policy that has none.
    `[browser]` names the pages, the signal that one is ready, and the timeout. An error's place goes through source
    maps. A drawn canvas counts as something shown.

    An error or a blank page that a blocked or unanswered request could have caused is a warning that names the request.
    So is a dialog or a download at start. A page that is not ready in time fails, with the console lines that did come.

    Subject: the error's first line; `CSP blocks` and what it blocked; or `blank`, `not ready`, `dialog` or `download`
    and the page.

    ```toml
    [rules.boots]
    kind = "boots"
    ```
    """

    def observe(self, visit: Visit, build: Build) -> Diagnostics:
        page = visit.page
        failed = [each for each in visit.requests if each.outcome != "answered" and each.destination in _FEEDS_CODE]
        for thrown in visit.thrown:
            yield _thrown(thrown, visit, failed)
        for violation in visit.violations:
            what = unhashed(violation.url.partition("?")[0])
            message = f"on {page}, the Content Security Policy's `{violation.directive}` blocks {what}"
            advice = "allow it in the policy, or take out what needs it"
            yield Problem(f"CSP blocks {what}", message, advice, observation=violation)
        if visit.stall:
            yield _stalled(visit, failed)
        elif visit.shows_something is False and not visit.thrown and not visit.violations:
            advice = "check that the entry script runs and mounts the app; if it draws late, set `browser.ready`"
            yield _softened_by(failed, Problem(f"blank {page}", f"{page} stays blank", advice))
        for what, seen in (("dialog", visit.dialogs), ("download", visit.downloads)):
            if seen:
                message = f"{page} starts a {what} as it loads: {clipped(seen[0], 200)}"
                yield Problem(f"{what} {page}", message, "wait for the visitor to ask for it", is_warning=True)
        for listing in visit.overflowed:
            yield Unchecked("list", f"of a page's {listing}, past its limit")


def _first_failure(requests: list[Request]) -> str:
    first = requests[0]
    fate = "was blocked" if first.outcome == "blocked" else "got no answer"
    others = f" (and {len(requests) - 1:,} more failed)" if len(requests) > 1 else ""
    return f"{clipped(first.url.partition('?')[0], 120)} {fate}{others}"


def _softened_by(failed: list[Request], problem: Problem) -> Problem:
    """Lower the problem to a warning if a request that was blocked or left unanswered may be its cause."""
    if not failed:
        return problem
    message = f"{problem.message}, perhaps because {_first_failure(failed)}"
    advice = "no request leaves this check: have the app handle a failed one, or open the page with its server"
    return problem._replace(message=message, help=advice, is_warning=True)


def _thrown(thrown: Thrown, visit: Visit, failed: list[Request]) -> Problem:
    headline = clipped(thrown.message.partition("\n")[0], 200)
    blank = " and stays blank" if visit.shows_something is False else ""
    problem = Problem(headline, f"{visit.page} throws `{headline}`{blank}", _OPEN_IT, observation=thrown)
    # A page may be a server's template, and JSON may be an answer that did not come.
    in_script = thrown.place is not None and type_of(thrown.place.path) == "js"
    cannot_be_parsed = in_script and headline.startswith("SyntaxError") and "JSON" not in headline
    is_certain = cannot_be_parsed or _UNDEFINED_GLOBAL.search(headline)
    return problem if is_certain else _softened_by(failed, problem)


def _stalled(visit: Visit, failed: list[Request]) -> Problem:
    assert visit.stall
    lines = [f"`{clipped(line.text, 60)}`" for line in visit.console[-_CONSOLE_LINES:]]
    message = f"{visit.page} {visit.stall.detail}; its console said {', '.join(lines) or 'nothing'}"
    if failed:
        message += f"; {_first_failure(failed)}"
    return Problem(f"not ready {visit.page}", message, "mend the page, or set `browser.ready` and `browser.timeout`")

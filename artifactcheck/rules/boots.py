from collections.abc import Iterator

from artifactcheck.files.filetypes import type_of
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.observations import ErrorScreen, Place, Request, Thrown, Visit
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.wording import clipped
from artifactcheck.rules._base import BrowserRule, Build, Diagnostics, Problem, Unchecked

# No answer to any request would have defined these.
_NODE_GLOBALS = "process|global|Buffer|exports|module|__dirname"
_BUILD_CONSTANT = r"__\w+__"  # __APP_VERSION__
_UNDEFINED_GLOBAL = lazy_regex(rf"ReferenceError: (?:{_NODE_GLOBALS}|{_BUILD_CONSTANT}) is not")
# What `fetch`, `import()` and `json()` reject with when no answer comes.
_FAILED_FETCH = lazy_regex(r"TypeError: Failed to fetch|SyntaxError: .*(?:'json' on 'Response'|end of JSON input)")
_UNDEFINED_NAME = lazy_regex(r"ReferenceError: \S+ is not defined")
_GLOBAL_READ = lazy_regex(
    r"\b(?:window|globalThis|self)(?:\??\.|\[[\"'`])([\w$]+)"  # window.Stripe
    r"|[\"'`]([\w$]+)[\"'`]\s*in (?:window|globalThis|self)\b"  # "Stripe" in window
    r"|\btypeof ([\w$]{3,}|[$L_])(?![\w$.])"  # typeof Stripe; other short names are a minifier's
)
_BARE_GLOBAL = lazy_regex(r"(?<![\w$./])[A-Z]\w{2,}(?=[.(])")  # Stripe(key)
_BROWSER_GLOBALS = {
    "window", "self", "globalThis", "document", "location", "history", "navigator", "console", "localStorage",
    "sessionStorage", "addEventListener", "removeEventListener", "setTimeout", "matchMedia", "fetch", "onload",
}  # fmt: skip
_TEMPLATE_TAG = lazy_regex(r"\{[{%]|<[%?]")  # {{ a }}, {% a %}, <%= a %>, <?php
_NEARBY, _PAST_PLACE, _PAST_CALL = 200, 10, 60  # characters before a stack frame's place, and after it
_LONGEST_SUBJECT, _LONGEST_QUOTE = 200, 300
_CONSOLE_LINES = 5
_OPEN_IT = "serve the built folder and open the page: the browser's console has the whole stack"
_ANSWER_IT = "no request leaves this check: have the app handle a failed one, or answer it in `browser.responses`"


class Boots(BrowserRule):
    """In a browser, each page throws nothing, shows something, breaks no CSP and gets ready in time.

    It runs only with [`--browser`](browser.md), which adds a rule of this kind, `boots`, to a policy that has none.
    `[browser]` names the pages, the signal that one is ready, and what it must show. An error's place goes through
    source maps. A drawn canvas counts as something shown.

    A crash that an error boundary logs counts as thrown, and a service worker must install. An error or a blank page
    that a blocked or unanswered request [could have caused](browser.md#without-your-api) is a warning that names the
    request. So is a dialog or a download at start, and a lazy module that throws when it is imported. A page that is
    not ready in time fails, with the console lines that did come.

    Subject: the error's first line; `CSP blocks` and what it blocked; `service worker` and its URL; or `blank`,
    `error screen`, `not ready`, `expect`, `dialog` or `download` and the page.

    ```toml
    [rules.boots]
    kind = "boots"
    ```
    """

    def observe(self, visit: Visit, build: Build) -> Diagnostics:
        page, failed = visit.page, [each for each in visit.requests if each.fails_code]
        crashes = [
            problem for each in visit.thrown if each.is_crash for problem in _crashed(each, visit, failed, build)
        ]
        yield from crashes
        if visit.error_screen and not crashes:
            yield _softened_by(failed, _error_screen(page, visit.error_screen))
        for logged in visit.thrown:
            if not logged.is_crash:
                yield Unchecked("logged error", f"that the app may have foreseen: `{_quote(logged)}`")
        for violation in visit.violations:
            what = unhashed(violation.url.partition("?")[0])
            message = f"on {page}, the Content Security Policy's `{violation.directive}` blocks {what}"
            advice = "allow it in the policy, or take out what needs it"
            yield Problem(f"CSP blocks {what}", message, advice, observation=violation)
        if visit.stall and visit.stall.reason == "left" and visit.settings.is_crawled:
            yield Unchecked("page", f"that {visit.stall.detail}")
        elif visit.stall:
            yield _stalled(visit, failed)
        elif visit.has_expected is False:
            message = f"{page} is ready, but has no element `{visit.settings.expect}`"
            yield Problem(f"expect {page}", message, "mend the page, or its `expect` in `browser.pages`")
        elif visit.shows_something is False and not crashes and not visit.violations:
            advice = "check that the entry script runs and mounts the app; if it draws late, set `browser.ready`"
            yield _softened_by(failed, Problem(f"blank {page}", f"{page} stays blank", advice))
        for what, seen in (("dialog", visit.dialogs), ("download", visit.downloads)):
            if seen:
                message = f"{page} starts a {what} as it loads: {clipped(seen[0], 200)}"
                yield Problem(f"{what} {page}", message, "wait for the visitor to ask for it", is_warning=True)
        yield from _lazy_chunks(visit)
        for listing in visit.overflowed:
            yield Unchecked("list", f"of a page's {listing}, past its limit")


def _subject(thrown: Thrown) -> str:
    return clipped(thrown.message.partition("\n")[0], _LONGEST_SUBJECT)


def _quote(thrown: Thrown) -> str:
    return clipped(" ".join(thrown.message.split()), _LONGEST_QUOTE)


def _first_failure(requests: list[Request]) -> str:
    first = requests[0]
    fate = "was blocked" if first.outcome == "blocked" else "got no answer"
    others = f" (and {len(requests) - 1:,} more failed)" if len(requests) > 1 else ""
    return f"{first.url.partition('?')[0]} {fate}{others}"


def _softened_by(failed: list[Request], problem: Problem) -> Problem:
    """Lower the problem to a warning if a request that was blocked or left unanswered may be its cause."""
    if not failed:
        return problem
    message = f"{problem.message}, perhaps because {_first_failure(failed)}"
    return problem._replace(message=message, help=_ANSWER_IT, is_warning=True)


def _crashed(thrown: Thrown, visit: Visit, failed: list[Request], build: Build) -> Iterator[Problem]:
    causes = _possible_causes(thrown, visit, failed, build)
    if causes and thrown.logged_class and _FAILED_FETCH.match(thrown.message):
        return  # the app handled a failed request, and logged it
    if thrown.service_worker:
        subject, advice = f"service worker {unhashed(thrown.service_worker)}", "see that all it precaches ships"
        message = f"on {visit.page}, the service worker {thrown.service_worker} cannot install: `{_quote(thrown)}`"
    else:
        blank = " and stays blank" if visit.shows_something is False else ""
        caught = ", which the app catches and logs" if thrown.logged_class and not blank else ""
        subject, message, advice = _subject(thrown), f"{visit.page} throws `{_quote(thrown)}`{caught}{blank}", _OPEN_IT
    yield _softened_by(causes, Problem(subject, message, advice, observation=thrown))


def _possible_causes(thrown: Thrown, visit: Visit, failed: list[Request], build: Build) -> list[Request]:
    """Return the failed requests that may have caused the error."""
    # A page may be a server's template, and JSON may be an answer that did not come.
    in_script = thrown.place is not None and type_of(thrown.place.path) == "js"
    cannot_be_parsed = in_script and thrown.message.startswith("SyntaxError") and "JSON" not in thrown.message
    if (
        visit.reload is None
        or (cannot_be_parsed and not thrown.logged_class)
        or _UNDEFINED_GLOBAL.match(thrown.message)
    ):
        return []
    if thrown not in visit.reload.repeated or _is_in_a_template(thrown, build):
        return failed
    scripts = [each for each in failed if each.url in visit.reload.failed_scripts]
    return [each for each in scripts if _may_lack_a_global(thrown, each.url, build)]


def _is_in_a_template(thrown: Thrown, build: Build) -> bool:
    """True for a syntax error in a line of a page that the app's server would have filled in."""
    path, line, _ = thrown.place or ("", 0, 0)
    if not thrown.message.startswith("SyntaxError") or path not in build.files.pages:
        return False
    return any(map(_TEMPLATE_TAG.search, build.site.open(path).text.decode().split("\n")[line - 1 : line]))


def _may_lack_a_global(thrown: Thrown, script_url: str, build: Build) -> bool:
    """True if the error has a visible tie to what the script would have defined, or its code cannot be seen."""
    if thrown.service_worker:  # it has none of the page's globals
        return False
    if _UNDEFINED_NAME.match(thrown.message) or not thrown.place or thrown.place.path not in build.files.sizes:
        return True
    place, *callers = (each for each in thrown.stack if each.path in build.files.sizes)
    # The caller counts, since a helper may throw for it: `assert(window.Pay)`.
    frames = [(place, _PAST_PLACE), *((each, _PAST_CALL) for each in callers[:1])]
    return any(_reads_a_global(each, reach, script_url.lower(), thrown.message, build) for each, reach in frames)


def _reads_a_global(place: Place, reach: int, script_url: str, message: str, build: Build) -> bool:
    """True if the code near the place reads a global, or its file reads one that the URL or the message names."""
    path, line, column = place
    text = build.site.open(path).text.decode()
    lines = text.split("\n")
    offset = sum(len(each) + 1 for each in lines[: line - 1]) + column
    nearby = text[max(0, offset - _NEARBY) : offset + reach]
    if _globals_in(nearby) or any(name.lower() in script_url for name in _BARE_GLOBAL.findall(nearby)):
        return True
    names = (name for name in _globals_in(text) if len(name) > 2)
    return any(name.lower() in script_url or (name[0].isupper() and name in message.split()) for name in names)


def _globals_in(code: str) -> set[str]:
    """Return the globals that the code reads or tests for, less the commonest of the browser's own."""
    return {"".join(groups) for groups in _GLOBAL_READ.findall(code)} - _BROWSER_GLOBALS


def _lazy_chunks(visit: Visit) -> Diagnostics:
    told = {each.message for each in visit.thrown}  # a module that imports a broken one throws its error again
    for path, thrown in visit.lazy.thrown:
        if thrown.message not in told and not _FAILED_FETCH.match(thrown.message):
            told.add(thrown.message)
            message = f"{path}, which no page ran, throws `{_quote(thrown)}` when it is imported"
            advice = "mend the module; if it needs a page of its own, add that to `browser.pages`"
            yield Problem(_subject(thrown), message, advice, path=path, is_warning=True, observation=thrown)
    for path in visit.lazy.never_ran:
        yield Unchecked("lazy chunk", "that no page ran", path=path)


def _error_screen(page: str, screen: ErrorScreen) -> Problem:
    """Without a stack trace it is a warning: a router says "not found" to a link that the app's server may answer."""
    message = f"{page} shows an error screen: `{clipped(' '.join(screen.text.split()[-40:]), _LONGEST_QUOTE)}`"
    advice = _OPEN_IT if screen.has_stack else "correct the link to this page, or add its route"
    return Problem(f"error screen {page}", message, advice, is_warning=not screen.has_stack)


def _stalled(visit: Visit, failed: list[Request]) -> Problem:
    assert visit.stall
    lines = [f"`{clipped(line.text, 60)}`" for line in visit.console[-_CONSOLE_LINES:]]
    pending = f", and was still loading {', '.join(visit.stall.pending)}" if visit.stall.pending else ""
    message = f"{visit.page} {visit.stall.detail}{pending}; its console said {', '.join(lines) or 'nothing'}"
    if failed:
        message += f"; {_first_failure(failed)}"
    return Problem(f"not ready {visit.page}", message, "mend the page, or set `browser.ready` and `browser.timeout`")

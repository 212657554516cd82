import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from artifactcheck.files.filetypes import type_of
from artifactcheck.languages.document import Document
from artifactcheck.languages.topics import remote_topic
from artifactcheck.languages.urls import address_of
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.links import Span
from artifactcheck.model.observations import Observation, Violation
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.report import Finding
from artifactcheck.model.wording import counted
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Problem, Rule, Summary, Unchecked
from artifactcheck.rules._options import Globs, files_option
from artifactcheck.rules.csp.inline import Meta, metas_in
from artifactcheck.rules.csp.loads import Blocked, Entry, FileLoads, file_loads_of
from artifactcheck.rules.csp.page import PageJudge
from artifactcheck.rules.csp.policies import HEADER_NAME, Policy, policies_in
from artifactcheck.rules.csp.refusals import DIRECTIVES, WASM, Inline, hash_of, sent_with
from artifactcheck.rules.csp.remedies import ignores_hosts, remedy, source_to_add
from artifactcheck.rules.csp.walk import Walk
from artifactcheck.rules.csp.wasm import LIKELY
from artifactcheck.site.build_site import BuildSite

_NOUNS = {
    "style": "style sheet",
    "sharedworker": "shared worker",
    "serviceworker": "service worker",
    "iframe": "frame",
    "fetch": "request",
    "base": "<base> URL",
    "audio": "sound",
}
_POLICY_SOURCES = {
    "<meta>": "the page's <meta>",
    "_headers": "_headers",
    "header": "the rule's `header`",
    "live": "the site's header",
}
_DIRECTIVE = lazy_regex(r"[^;,]+")
_LEFT_TO_SERVER = lazy_regex(r"(?i)'nonce-|[{<$]|%\w{3,}%|\s__\w+__(?!\S)")  # a nonce, {{ a }}, $a, %NONCE%, __A__


def _checked_header(text: str) -> str:
    if text.lstrip().lower().startswith(HEADER_NAME):
        raise ValueError("write the header's value alone, without its name")
    names = {directive.name for policy in policies_in(text, "header") for directive in policy.directives}
    if text and names.isdisjoint(name for chain in DIRECTIVES.values() for name in chain):
        raise ValueError("it has no directive that governs a load, such as `default-src 'self'`, so it cannot fail")
    return text


def _as_filled_in(directive: re.Match[str]) -> str:
    """Return a CSP directive that allows whatever its nonce or placeholder could, since a server fills those in."""
    if not _LEFT_TO_SERVER.search(directive[0]):
        return directive[0]
    name, *sources = directive[0].split()
    evals = [source for source in sources if source.lower().endswith("unsafe-eval'")]
    return " ".join([name, "* data: blob: 'unsafe-inline'", *evals])


class FileFacts(NamedTuple):
    """What `conclude` needs of one file. A script or a style sheet has only `loads`."""

    loads: FileLoads | None = None
    metas: tuple[Meta, ...] = ()
    is_governed: bool = False
    blocked: tuple[Blocked, ...] = ()
    entries: tuple[Entry, ...] = ()
    sent: frozenset[Policy] = frozenset()  # in headers


class Csp(Rule[FileFacts]):
    """No Content Security Policy blocks what its page loads or runs inline.

    Policies come from a page's `<meta>`, which governs only what follows it, from the build's `_headers`, and from
    `header`; under `--live`, the header that the site sends replaces the last two.
    With none, the rule fails, unless it is `optional`. It judges each page's tags, its inline scripts,
    styles, handlers and `javascript:` URLs, and all that [the load graph](load-graph.md) leads to, by CSP level 3:
    fallbacks, hashes, nonces and `'strict-dynamic'`. A worker has the policy that `_headers` sends with its own file.
    A JSON import is held to `connect-src`, a CSS import to `style-src`, and compiling WebAssembly needs
    `'wasm-unsafe-eval'`. A keyword without its single quotes, as in `script-src self`, is an error.
    `files` selects the pages, and the files whose loads count.

    Only what is surely blocked is an error, and the finding gives the source or hash to add. The rest is counted in a
    note, and `-v` gives its places:

    - A `url()` in a CSS rule that may not be used. The background and the font of `html`, `body` or `:root` surely
      are, unless the font is named through `var()`.
    - A script's request to another host, unless it is a static import or a call at the top of the script.
    - A call that compiles WebAssembly, unless it is at the top of the script. It is a warning if the script names a
      `.wasm` file that ships.
    - An icon, a preload, one source of several, and what stands in a `<template>` or a `<noscript>`.
    - Without `build.url`, a local file under a host source. Likewise an absolute URL under `'self'`, if it is on the
      host of the canonical link or, on a page with none, names a file of the build.
    - What Netlify and Cloudflare Pages would not both block, since they read `_headers` differently.

    It does not see `eval`, elements that code creates, `sandbox`, `form-action` or Trusted Types. A report-only policy
    blocks nothing. A nonce in `header` stands for any that a tag has.

    Subject: what is blocked, with its file, URL or hash, as in `script assets/index-[hash].js`; or a directive
    and its keyword without quotes.

    ```toml
    [rules.fits-our-csp]
    kind = "csp"
    header = "default-src 'self'; img-src 'self' data:"
    ```
    """

    reads = ("html", "css", "js")
    needs = ("graph",)

    files: Globs = files_option("html", "css", "js")
    header: Annotated[str, AfterValidator(_checked_header)] = Field(
        "", description="The Content-Security-Policy header that your server sends with each page."
    )

    @property
    def page_headers(self) -> Mapping[str, str]:
        return {HEADER_NAME: _DIRECTIVE.sub(_as_filled_in, self.header)} if self.header else {}

    def extract(self, document: Document, build: Build) -> FileFacts:
        if document.type != "html":
            return FileFacts(file_loads_of(document, build.site))
        metas = tuple(metas_in(document))
        sent = sent_with(document.path, build.site).with_policies(
            policies_in("" if build.site.live else self.header, "header")
        )
        if sent.is_empty and not any(meta.is_in_head and meta.policies for meta in metas):
            return FileFacts(metas=metas)
        judge = PageJudge(document, build.site, sent)
        loads = file_loads_of(document, build.site) if any(entry.span for entry in judge.entries) else None
        return FileFacts(
            loads, metas, True, tuple(judge.blocked), tuple(judge.entries), frozenset().union(*sent.variants)
        )

    def conclude(self, facts: Mapping[str, FileFacts], build: Build) -> Conclusions:
        for path, file in facts.items():
            yield from _unread_metas(path, file.metas)
            for meta in file.metas:
                yield from _unquoted_keywords(meta.policies if meta.is_in_head else (), path, meta.span)
        configuration = "_headers" if "_headers" in build.files.sizes else None
        sent = {policy for file in facts.values() for policy in file.sent}
        yield from _unquoted_keywords((each for each in sent if each.delivery == "_headers"), configuration)
        yield from _unquoted_keywords(each for each in sent if each.delivery != "_headers")
        pages = [file for file in facts.values() if file.is_governed]
        if not pages:
            if not self.optional:
                message = "the rule checked nothing: no page has a Content Security Policy"
                advice = "set `header` to the policy that your server sends, or set `optional = true`"
                yield Problem("no policy", message, advice, waivable=False)
            yield Summary("no page has a policy", checked_nothing=True)
            return
        walk = Walk(
            build.graph,
            {path: file.loads for path, file in facts.items() if file.loads},
        )
        blocked = [each for page in pages for each in page.blocked]
        blocked += walk.blocked_after(entry for page in pages for entry in page.entries)
        for each in _once_each(blocked):
            if each.path in facts or type_of(each.path) == "json":  # a web manifest counts with its page
                is_unsure = each.unchecked_reason not in ("", LIKELY)
                yield _note(each, build.site) if is_unsure else _problem(each, build.site)
        for path, span in walk.run_time_urls:
            yield Unchecked("URL", "built at run time", span, path)
        yield Summary(f"{counted(len(pages), 'page')} with a policy")

    def findings_about(self, observation: Observation, findings: Sequence[Finding], build: Build) -> list[Finding]:
        if not isinstance(observation, Violation):
            return []
        if observation.url == "wasm-eval":
            return [each for each in findings if each.subject.startswith(WASM) and each.severity == "error"]
        if observation.url == "inline":
            place = observation.place
            return [each for each in findings if place and (each.path, each.line) == (place.path, place.line)]
        name = _name_of(observation.url, build.site.resolve_from("/", observation.url).path)
        return [each for each in findings if each.subject.endswith(f" {name}")]


def _name_of(url: str, file: str) -> str:
    """Return what a subject calls a blocked URL, which may lead to a `file` of the build."""
    address = address_of(url)
    return address.subject if address else unhashed(file or url)


def _once_each(blocked: list[Blocked]) -> Iterable[Blocked]:
    """Return each load once, though several pages make it: as an error if one of them surely blocks it."""
    by_load: dict[tuple[object, ...], Blocked] = {}
    for each in sorted(blocked, key=lambda each: not each.unchecked_reason):  # the sure ones come last, and win
        what = each.what
        identity = (what.kind, what.text) if isinstance(what, Inline) else (what.destination, what.url)
        by_load[each.path, each.span, identity] = each
    return by_load.values()


def _unread_metas(path: str, metas: tuple[Meta, ...]) -> Diagnostics:
    for meta in metas:
        if not meta.is_in_head:
            yield Unchecked("<meta> tag", "with a policy outside <head>, where a browser ignores it", meta.span, path)
        elif any(policy.is_template for policy in meta.policies):
            yield Unchecked("<meta> tag", "with a policy that a server fills in", meta.span, path)


def _unquoted_keywords(policies: Iterable[Policy], path: str | None = None, span: Span | None = None) -> Diagnostics:
    """Report each keyword that lacks its quotes. A bare `none` still blocks all, so it is only a warning."""
    directives = ((policy.delivery, directive) for policy in policies for directive in policy.directives)
    for delivery, name, word in sorted({(by, each.name, word) for by, each in directives for word in each.unquoted}):
        message = f"`{name}` in {_POLICY_SOURCES[delivery]} has {word} without single quotes, so it is no keyword"
        yield Problem(f"{name} {word}", message, f"write '{word}'", span, path, is_warning=word.lower() == "none")


def _noun(blocked: Blocked) -> str:
    what = blocked.what
    return what.kind if isinstance(what, Inline) else _NOUNS.get(what.destination, what.destination)


def _note(blocked: Blocked, site: BuildSite) -> Unchecked:
    has_source = blocked.what.kind == WASM if isinstance(blocked.what, Inline) else not ignores_hosts(blocked)
    lack = f" for lack of {source_to_add(blocked, site)}" if has_source else ""
    which = f"that `{blocked.refusal.directive.name}` may block{lack} ({blocked.unchecked_reason})"
    return Unchecked(_noun(blocked), which, blocked.span, blocked.path)


def _subject_and_phrase(blocked: Blocked) -> tuple[str, str]:
    """Return the blocked thing's name for a waiver, and its name for a message."""
    what, noun = blocked.what, _noun(blocked)
    if isinstance(what, Inline):
        name = unhashed(blocked.path) if what.text is None else hash_of(what.text)
        return f"{noun} {name}", f"this {noun}"
    shown = what.url.partition("?")[0] if address_of(what.url) else blocked.file or what.url
    return f"{noun} {_name_of(what.url, blocked.file)}", f"the {noun} {shown}"


def _problem(blocked: Blocked, site: BuildSite) -> Problem:
    subject, phrase = _subject_and_phrase(blocked)
    directive, source = blocked.refusal.directive.name, source_to_add(blocked, site)
    message = f"`{directive}` in {_POLICY_SOURCES[blocked.refusal.delivery]} blocks {phrase}: it lacks {source}"
    problem = Problem(
        subject,
        message,
        remedy(blocked, source),
        blocked.span,
        blocked.path,
        group=directive,
        is_warning=bool(blocked.unchecked_reason),
    )
    if not isinstance(blocked.what, Inline) and (address := address_of(blocked.what.url)):
        # If another rule forbids the URL, it is no remedy to let it through the policy.
        return problem._replace(topic=remote_topic(address, blocked.what.destination), is_side_effect=True)
    return problem

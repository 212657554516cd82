from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from artifactcheck.files.filetypes import type_of
from artifactcheck.graph.links import remote_links
from artifactcheck.languages.document import Document
from artifactcheck.languages.host_lists import HostList, shipped_list
from artifactcheck.languages.remote_urls import URL_HOLDERS, address_in, is_dummy_base
from artifactcheck.languages.topics import is_font_service, remote_topic
from artifactcheck.languages.urls import Address, address_of
from artifactcheck.model.built_in import host_lists
from artifactcheck.model.links import CODE, Link, Use
from artifactcheck.model.observations import Visit
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.wording import counted
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Problem, Rule, Summary, Unchecked
from artifactcheck.rules._options import Globs, files_option
from artifactcheck.rules.hosts.libraries import library_of
from artifactcheck.site.build_site import BuildSite

_SHARD = lazy_regex(r"^[a-z]\d?\.(?=.+\.)")  # the `a.` of a.tile.example.org
_VERBS = {"load": "loads from", "string": "names", "mention": "mentions"}
_LANGUAGES = {"js": "JavaScript", "html": "HTML", "css": "CSS", "svg": "SVG", "json": "JSON"}
_BROAD = ("*", "@loopback")
_CODE_HOSTS = ("raw.githubusercontent.com", "gist.githubusercontent.com", "raw.github.com")
_SELF_HOST = {
    "font": "add the font to the project, for example from an @fontsource package, so that the bundler ships it",
    "image": "copy the file into the project and import it, so that the bundler ships it",
}
_INSTALL_IT = "install the package and import it, so that the bundler ships it"


class _Lists(NamedTuple):
    allowed: HostList
    by_name: HostList  # what the policy itself spells out in `deny`
    listed: HostList
    broad: HostList  # these pass over dummy bases


def _is_loopback(address: Address) -> bool:
    return shipped_list("@loopback").names(address)


def _may_be_sample_data(link: Link) -> bool:
    """True for a string that names something on a code host other than a script, a style sheet, a font or wasm."""
    address = address_in(link)
    is_asset = type_of(address.path) in ("js", "css", "font", "wasm")
    return link.use == "string" and address.host in _CODE_HOSTS and not is_asset


def _checked_host(entry: str) -> str:
    HostList([entry])
    return entry


_Hosts = list[Annotated[str, AfterValidator(_checked_host)]]


class Hosts(Rule[set[str]]):
    """No URL is on a denied host.

    An entry of `deny` or `allow` is a host, which covers its subdomains; `=host`, which does not; either with a port
    or a path prefix (`storage.googleapis.com/workbox-cdn/`); a network (`10.0.0.0/8`); `*`; or a shipped list,
    such as `@cdn`, `@loopback` or `@private`. A URL with no port has its scheme's. `allow` wins, so `deny = ["*"]`
    makes an allow list; but a host that `deny` spells out wins over a wider `allow`. `*` passes over a declared mount.
    `*` and `@loopback` pass over strings such as `http://localhost` and `https://a`, which libraries use as dummy
    bases, unless they have a port.

    A URL has one of three uses:

    - `load`: a script, stylesheet, preload, preconnect, image, `srcset` or import map in HTML; `url()` and `@import`;
      `import`, `import()`, `fetch()`, `new Worker`, `importScripts`, `.src =`, a `link` element's `href` and a
      compiled JSX `src`, also through a constant of the same script.
    - `string`: any other string in JS or JSON. Libraries keep the CDN that they really load in a default value.
    - `mention`: a comment, `<a href>` and page text (in JSX too), JSON-LD, an XML namespace; and a URL that cannot be
      fetched where it stands: a schema's `$schema`, `$id` or `$ref`, what a string is compared with or searched for, a
      URL in another's query.

    A site names its own domain in a canonical link, an `og:` or `twitter:` URL, a meta refresh, a sitemap, a feed and
    `_redirects`. There a URL is a load if it is a loopback address, and otherwise no more than a mention.

    A finding in a [known library](policies.md#known-libraries) names it, with the setting that self-hosts its files. A
    URL that the library never fetches is no finding. `optional-features = "warning"` lowers three kinds of URL: one
    that such a library fetches only for an optional feature; its default, where the build visibly overrides that; and a
    string on a code host, such as `raw.githubusercontent.com`, that names no script, style, font or wasm.

    URLs are read as a browser would: without a scheme, in upper case, escaped, joined by `+`, as the head of a
    template literal, or in CSS and HTML that a JS string holds.

    Subject: the host, port and path, with content hashes written `[hash]`.

    ```toml
    [rules.known-hosts-only]
    kind = "hosts"
    deny = ["*"]
    allow = ["api.example.com"]
    uses = ["load"]
    ```
    """

    reads = URL_HOLDERS

    files: Globs = files_option(*reads)
    deny: _Hosts = Field([], description="Hosts that no URL may name.")
    allow: _Hosts = Field([], description="Exceptions to `deny`.")
    uses: list[Use] = Field(["load", "string"], min_length=1, description="Any of `load`, `string` and `mention`.")
    fallback: bool = Field(False, description="Leave out URLs that another `hosts` rule reports at least as severely.")
    optional_features: Literal["error", "warning"] = Field(
        "error", description="`warning` lowers a CDN's URL that may never be fetched, as described above."
    )

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.deny or "*" in self.allow:
            raise ValueError('no host is denied, so it cannot fail; for an allow list, write `deny = ["*"]`')
        return self

    @property
    def defers_to(self) -> str | None:
        return self.kind if self.fallback else None

    @cached_property
    def _lists(self) -> _Lists:
        narrow = [entry for entry in self.deny if entry not in _BROAD]
        return _Lists(
            HostList(self.allow),
            HostList(entry for entry in narrow if not entry.startswith("@")),
            HostList(entry for entry in narrow if entry.startswith("@")),
            HostList(entry for entry in self.deny if entry in _BROAD),
        )

    def _denies(self, link: Link, site: BuildSite) -> bool:
        lists, address = self._lists, address_in(link)
        allowing, denying = list(lists.allowed.covering(address)), lists.by_name.covering(address)
        if any(all(allowed.is_wider_than(denied) for allowed in allowing) for denied in denying):
            return True
        return not allowing and self._is_listed(link, site)

    def _is_listed(self, link: Link, site: BuildSite) -> bool:
        lists, address = self._lists, address_in(link)
        is_third_party = lists.broad.everything and not site.is_own_host(link.url or "")
        if site.own_path(link.url or ""):
            return False
        return lists.listed.names(address) or (
            (is_third_party or lists.broad.names(address)) and not is_dummy_base(link)
        )

    def scan(self, document: Document, build: Build) -> Diagnostics:
        for link in remote_links(document, build.site):
            if link.use not in self.uses:
                continue
            if not address_in(link).host:
                yield Unchecked("URL", "whose host is built at run time", link.evidence)
            elif self._denies(link, build.site):
                problem = self._problem(link, _LANGUAGES.get(document.type, document.path))
                yield from self._adjusted(problem, link, document, build.site)

    def observe(self, visit: Visit, build: Build) -> Diagnostics:
        for request in visit.requests if "load" in self.uses else ():
            link = Link(request.url, "load", request.destination, "start", "page", (0, 0))
            if address_of(request.url) and self.selects(visit.referrer_of(request)) and self._denies(link, build.site):
                problem = self._problem(link, f"the page {visit.page}")._replace(observation=request)
                is_data = request.destination not in (*CODE, "style", "font")
                # A map asks for dozens of tiles, and one step mends them all.
                yield problem._replace(topic=f"data of {_SHARD.sub('', problem.group)}") if is_data else problem

    def extract(self, document: Document, build: Build) -> set[str]:
        """Return the hosts that pass only through `allow`."""
        if not self.allow:
            return set()
        passing = set()
        for link in remote_links(document, build.site):
            if link.use not in self.uses or not self._lists.allowed.names(address := address_in(link)):
                continue
            is_listed = self._lists.by_name.names(address) or self._is_listed(link, build.site)
            if is_listed and not self._denies(link, build.site):
                passing.add(address.host)
        return passing

    def conclude(self, facts: Mapping[str, set[str]], build: Build) -> Conclusions:
        if hosts := set[str]().union(*facts.values()):
            yield Summary(f"{counted(len(hosts), 'host')} let through by `allow`")

    def policy_warnings(self) -> Iterator[str]:
        for entry in self.deny:
            if f"@{entry}" in host_lists():
                yield f"`{entry}` is read as a host; the list is `@{entry}`"

    def _problem(self, link: Link, referrer: str) -> Problem:
        address = address_in(link)
        place, advice = self._place_and_remedy(link, address)
        is_own_address = link.use == "load" and link.destination in ("none", "document") and _is_loopback(address)
        verb = "points to" if is_own_address else _VERBS[link.use]
        message, topic = f"{referrer} {verb} {place}", remote_topic(address, link.destination)
        return Problem(address.subject, message, advice, link.evidence, group=address.host, topic=topic)

    def _adjusted(self, problem: Problem, link: Link, document: Document, site: BuildSite) -> Iterator[Problem]:
        """Yield the problem, reworded or lowered by what is known of its URL, or nothing if that is never fetched."""
        address, lowers = address_in(link), self.optional_features == "warning"
        is_cdn = link.use != "mention" and shipped_list("@cdn").names(address)
        library = library_of(link, document) if is_cdn else None
        if library is None:
            is_lowered = lowers and _may_be_sample_data(link) and not self._lists.by_name.names(address)
            yield problem._replace(is_warning=is_lowered)
        elif lowers and library.is_overridden_in(site):
            message = f"{problem.message}, in {library.name}, as a default that the build overrides"
            advice = "see that the override applies wherever the library is used, then waive this"
            yield problem._replace(message=message, help=advice, is_warning=True)
        elif library.fetched != "never":
            yield problem._replace(
                message=f"{problem.message}, in {library.name}, which fetches it when {library.when}",
                help=library.remedy,
                is_warning=lowers and library.fetched == "optionally",
            )

    def _place_and_remedy(self, link: Link, address: Address) -> tuple[str, str]:
        host = address.subject.partition("/")[0]
        if shipped_list("@hijacked").names(address):
            history = "which was reported in 2024 as hijacked to serve malware"
            return f"{host}, {history}", "remove it now; if the app needs the script, bundle it from its own package"
        if shipped_list("@typosquats").names(address):
            return f"{host}, a look-alike of a CDN's name", "remove it now, and bundle the package itself"
        if shipped_list("@cdn").names(address):
            return f"the CDN {host}", _SELF_HOST.get("font" if is_font_service(host) else link.destination, _INSTALL_IT)
        if _is_loopback(address):
            return f"the visitor's own machine, {host}", "set this address for production when you build"
        if shipped_list("@private").names(address):
            return f"the private address {host}", "visitors cannot reach it: set the public address when you build"
        if self._lists.by_name.names(address) or self._lists.listed.names(address):
            return host, "the policy denies this host: build with the production settings, or take the URL out"
        return host, "serve it from the build, or add the host to the rule's `allow`"

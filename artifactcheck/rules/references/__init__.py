from collections.abc import Mapping

from pydantic import Field

from artifactcheck.files.filetypes import extension_of
from artifactcheck.graph.import_map_faults import import_map_faults
from artifactcheck.graph.links import TYPES_WITH_LINKS, may_have_links
from artifactcheck.graph.manifests import MANIFESTS
from artifactcheck.graph.nodes import awaits_import_map, resolved_links
from artifactcheck.languages.document import Document
from artifactcheck.languages.jsontext import UNKNOWN, parse_or_unknown
from artifactcheck.model.hashes import is_hashed, unhashed
from artifactcheck.model.links import PAGES, Link
from artifactcheck.model.observations import Visit
from artifactcheck.model.wording import counted
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Note, Problem, Rule, Summary, Unchecked
from artifactcheck.rules._links import broken_link
from artifactcheck.rules._options import Globs, files_option
from artifactcheck.rules.references.anchors import Anchors, anchors_of, likely_dead_links, placed
from artifactcheck.rules.references.exports import missing_exports
from artifactcheck.rules.references.own_address import base_on_own_domain, foreign_sitemaps, preview_images
from artifactcheck.rules.references.paths import likely_missing_files
from artifactcheck.rules.references.requests import judge_requests
from artifactcheck.site.build_site import BuildSite, Target

_ADD_IT = "correct the URL, or have the bundler ship the file: import it, or put it in the public folder"
_KEEP_IT = "the bundler wrote this file: see that no later step drops it, and that all files come from one build"
_BUNDLE_IT = "let the bundler take the package in (is it marked external?), or add it to the page's import map"
_ONE_BUILD = "the two files come from different builds: build into an empty folder, and ship all of it"
_UNCHECKED = {
    "dynamic": "built at run time",
    "remote": "on another host",
    "served": "that a server answers",
}


class References(Rule[Anchors]):
    """Every file that the app can ask for ships, in exact letter case.

    It holds each link of [the load graph](load-graph.md) to the build: the loads of HTML, CSS and JS, the chunks and
    assets that a bundler's runtime names, precache lists, a bundler's or an extension's manifest, and the icons of a
    web manifest that a page links. `fetch("/api")` is none, since a server may answer it. A script that a page reaches
    must not import a package that no import map resolves, or a name that the other file does not export. An import
    map must be one that browsers accept. `files` selects the files that ask.

    What is [likely missing](load-graph.md#likely-missing) is a warning: a path in a string, and, unless `links` is
    set, a dead link between pages.

    URLs resolve against `<base>`, the base path, the mounts and `_redirects`, decoded, without query or fragment. A
    root-absolute URL outside the base path is broken. A link to `/about` may be `about.html` or `about/index.html`.
    What cannot be followed is counted in a note, and `-v` gives its places. A missing font that a `fonts` rule
    reports is not reported again.

    With [`build.url`](host.md#the-sites-address), an absolute URL under it resolves into the build, as does an
    `og:image`, and a sitemap that lists another origin is an error. Without it, an inferred base path beside a `CNAME`
    file is a warning, since GitHub Pages serves such a build at the root.

    Subject: the missing file, or the package; for a name, `export of` and the file; `import map`; `sitemap of` and the
    origin; `base` and its path. Each file is a cause of its own, also where several share a subject.

    ```toml
    [rules.no-dead-links]
    kind = "references"
    links = true
    ```
    """

    reads = (*TYPES_WITH_LINKS, "json")
    needs = ("graph",)

    files: Globs = files_option(*TYPES_WITH_LINKS, also=MANIFESTS)
    links: bool | None = Field(
        None,
        description="With `true`, a dead `<a href>` or meta refresh is an error. With `false`, none is looked at.",
    )

    @property
    def defers_to(self) -> str | None:
        return "fonts"

    def scan(self, document: Document, build: Build) -> Diagnostics:
        if not may_have_links(document):
            return
        unresolved = placed(document, anchors_of(document, build.site).unresolved) if self.links else ()
        for link, target in (*resolved_links(document, build.site), *unresolved, *preview_images(document, build.site)):
            if target.state != "found" and not awaits_import_map(link, target):
                yield from self._judged(link, target, build.site)
        for fault in import_map_faults(document):
            message = f"browsers reject {'this' if fault.is_whole else 'an entry of this'} import map: {fault.reason}"
            yield Problem("import map", message, fault.remedy, fault.span)
        yield from likely_missing_files(document, build.site)

    def observe(self, visit: Visit, build: Build) -> Diagnostics:
        requests = [request for request in visit.requests if self.selects(visit.referrer_of(request))]
        return judge_requests(requests, visit, build)

    def extract(self, document: Document, build: Build) -> Anchors:
        may_be_static_site = len(build.files.pages) > 1 and not build.site.has_router
        looks = may_be_static_site if self.links is None else self.links
        return anchors_of(document, build.site) if looks else Anchors()

    def conclude(self, facts: Mapping[str, Anchors], build: Build) -> Conclusions:
        manifests = {
            edge.path for path in facts for edge in build.graph.edges_from(path) if edge.destination == "manifest"
        }
        for path in sorted(manifests.intersection(build.files.sizes)):
            if parse_or_unknown(build.site.open(path).text) is UNKNOWN:
                yield Unchecked("web manifest", "that is not JSON", path=path)
        referrers = manifests.union(facts)
        for path in referrers.intersection(build.graph.unresolved_after_linking):
            for link, target in build.graph.unresolved_after_linking[path]:
                yield from (each._replace(path=path) for each in self._judged(link, target, build.site))
        for path, imported in missing_exports(build.graph):
            if path in referrers:
                names = ", ".join(f"`{name.decode(errors='replace')}`" for name in imported.names[:5])
                message = f"{imported.path} does not export {names}, which {path} imports"
                subject = f"export of {unhashed(imported.path)}"
                yield Problem(subject, message, _ONE_BUILD, imported.evidence, path, cause=imported.path)
        yield from foreign_sitemaps(build.site)
        yield from base_on_own_domain(build.site)
        if self.links is None:
            yield from likely_dead_links(facts, build.site)
        loads = sum(len({edge.path for edge in build.graph.edges_from(path)}) for path in referrers)
        resolved = loads + sum(anchors.found for anchors in facts.values())
        yield Summary(f"{counted(resolved, 'URL')} resolved")
        if not resolved and "files" in self.model_fields_set:
            yield Note("resolved no URL in what `files` selects: those are the files that ask, not those asked for")

    def _judged(self, link: Link, target: Target, site: BuildSite) -> Diagnostics:
        if target.state in ("found", "no-file"):
            return
        is_route = link.destination in PAGES and not extension_of((link.url or "").partition("?")[0])
        if link.unchecked_reason and target.state != "remote":
            yield Unchecked("URL", link.unchecked_reason, link.evidence)
        elif target.state in _UNCHECKED:
            yield Unchecked("URL", _UNCHECKED[target.state], link.evidence)
        elif target.state == "bare":
            message = f"a browser cannot resolve the import of `{target.path}`: no import map has it"
            yield Problem(target.path, message, _BUNDLE_IT, link.evidence)
        elif is_route and (link.timing == "precache" or not self.links):
            yield Unchecked("URL", "of a route, which a server may answer", link.evidence)
        else:
            is_emitted = link.against == "public path" or link.timing == "precache" or is_hashed(target.path)
            yield broken_link(link, target, site, _KEEP_IT if is_emitted else _ADD_IT)

from collections.abc import Iterator

from pydantic import Field

from artifactcheck.model.hashes import unhashed
from artifactcheck.model.wording import counted
from artifactcheck.readers.document import Document
from artifactcheck.readers.references import Reference, manifest_icons, references_in
from artifactcheck.readers.site import Site, Target
from artifactcheck.rules._base import Conclusions, Facts, Problem, Rule, Summary, Unseen
from artifactcheck.rules._options import Globs, files_option

_ADD_IT = "correct the URL, or have the bundler ship the file: import it, or put it in the public folder"


class References(Rule):
    """Every local asset URL names a shipped file, in exact letter case.

    An asset URL is a load in HTML or CSS; an icon or screenshot in a web manifest that a page links; or, in JS, a
    relative or root-absolute `import`, `import()`, `new Worker`, `importScripts` or `new URL(…, import.meta.url)`.
    `fetch("/api")` is none, since a server may answer it.

    URLs resolve against `<base>` and the base path, decoded, without query or fragment. A root-absolute URL outside
    the base path is broken. A link to `/about` may be `about.html` or `about/index.html`. A URL that is built at run
    time, or has a template hole, is counted in the report's notes.

    Subject: the missing file.

    ```toml
    [rules.no-dead-links]
    kind = "references"
    links = true
    ```
    """

    reads = ("html", "css", "js", "svg")

    files: Globs = files_option(*reads)
    links: bool = Field(False, description="Check `<a href>` too. Leave it off if a router or a server has the pages.")

    def scan(self, document: Document, site: Site) -> Iterator[Problem | Unseen | str | int]:
        """Also yields the web manifests that the document links, and how many of its URLs name a file."""
        found = 0
        for reference in references_in(document):
            target = site.resolve(document, reference)
            found += target.state == "found"
            if target.state == "found" and reference.role == "manifest":
                yield target.path
            yield from _problems(reference, target, document, site)
        if self.links and document.page:
            folder = site.folder_of(document)
            for url, start, end in document.page.links():
                target = site.resolve_from(folder, url, may_be_page=True)
                if target.state == "found":
                    found += 1
                else:
                    yield from _problems(Reference(url, "link", start, end), target, document, site)
        yield found

    def conclude(self, facts: Facts, site: Site) -> Conclusions:
        found = [fact for each in facts.values() for fact in each]
        resolved = sum(fact for fact in found if isinstance(fact, int))
        for path in sorted({fact for fact in found if fact in site.tree.sizes}):
            manifest = site.open(path)
            for icon in manifest_icons(manifest):
                target = site.resolve(manifest, icon)
                resolved += target.state == "found"
                yield from _problems(icon, target, manifest, site)
        yield Summary(f"{counted(resolved, 'URL')} resolved")


def _problems(reference: Reference, target: Target, document: Document, site: Site) -> Iterator[Problem | Unseen]:
    if target.state == "dynamic":
        yield Unseen("URL", "built at run time")
    elif target.state in ("missing", "outside"):
        advice = _ADD_IT if target.state == "missing" else site.BASE_HELP
        message = f"{target.path} {site.explain(target)}"
        yield Problem(unhashed(target.path), message, advice, (reference.start, reference.end), document.path)

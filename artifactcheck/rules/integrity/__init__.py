from collections.abc import Mapping
from typing import NamedTuple

from artifactcheck.graph.load_graph import LoadGraph
from artifactcheck.languages.document import Document
from artifactcheck.model import limits
from artifactcheck.model.hashes import is_hashed
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Problem, Rule, Unchecked
from artifactcheck.rules.integrity import any_file, conflicts, hashes, images, pages, precache, scripts, sheets, wasm
from artifactcheck.site.build_site import BuildSite

_NOT_LOADED = "that looks broken, but that nothing is seen to load"


class FileFacts(NamedTuple):
    """What `conclude` needs to know of one file."""

    if_loaded: list[Problem]  # no fault in a source file that ships beside what was made of it
    script: scripts.Shape | None = None
    page: pages.Scripts | None = None


class Integrity(Rule[FileFacts | None]):
    """Each file is whole, and is what its name says.

    - **Any file** is no Git LFS pointer. A `.gz` or `.br` beside a file unpacks to that file.
    - **Fonts, images and wasm** are not empty. Neither they nor scripts, styles and JSON are an HTML error page or a
      storage service's XML error. No image was copied as text, and no wasm is cut short.
    - **No text or wasm** has the zero bytes that an interrupted write leaves.
    - **Scripts** are not cut short: none ends inside a bracket, a string, a comment or a statement. None is
      uncompiled TypeScript, as a file or as a `data:` URL, and no `.jsx`, `.tsx`, `.vue` or `.svelte` file is loaded
      as one.
    - **Pages** do not end inside a tag or a script, and the entry page is not empty.
      They run no `import`, `export` or `import.meta` as a classic script, nor a top-level `await` in one of up to
      20 kB (after an async function, only one outside all brackets is seen). A
      page with no content of its own has a script that is not empty, if it has any. A hash in `integrity=` or in an
      import map matches the shipped file, by the strongest algorithm that it lists.
    - **Style sheets** hold no uncompiled `@tailwind`, `@apply`, `@theme` or `@import "tailwindcss"`, and nothing that
      browsers drop in silence: an `@import` after a rule, or a rule after a byte order mark in the middle.
    - **Precache lists** fit their files: Angular's `hashTable`, and Workbox's revisions for names with no hash.
    - **No merge conflict** is left in a page, a script, a sheet, JSON or SVG, outside comments and code samples.

    A source file may ship beside what was made of it. So for a faulty sheet, and for a script that stops at the end of
    a line, there is only a note if no page leads to the file and its name has no hash.

    Subject: the faulty file.

    ```toml
    [rules.intact]
    kind = "integrity"
    ```
    """

    needs = ("graph",)

    def scan(self, document: Document, build: Build) -> Diagnostics:
        if problem := any_file.wrong_content(document, build.site):
            yield problem
        elif document.type == "image":
            yield from images.copied_as_text(document)
        elif document.type == "wasm":
            yield from wasm.cut_short(document)
        elif not _has_text(document, build.site):
            return
        elif conflict := conflicts.first_in(document):
            yield conflict
        else:
            if document.type == "js" and not scripts.may_be_fragment(document):
                yield from scripts.cut_short(document)
            if document.type in ("js", "html"):
                yield from scripts.uncompiled(document, build.site)
            if document.type == "html":
                yield from pages.cut_short(document, build.site)
                yield from hashes.outdated_in_page(document, build.site)
                yield from pages.modules_run_inline(document)
                yield from sheets.faults_in(document, build.site)
            yield from precache.outdated_entries(document, build.site)

    def extract(self, document: Document, build: Build) -> FileFacts | None:
        if not _has_text(document, build.site) or any_file.wrong_content(document, build.site):
            return None
        if document.type == "html":
            return FileFacts([], page=pages.scripts_of(document, build.site))
        if document.type == "css":
            return FileFacts(list(sheets.faults_in(document, build.site)))
        if document.type == "js":
            cuts = scripts.cut_short(document) if scripts.may_be_fragment(document) else ()
            return FileFacts(list(cuts), script=scripts.shape_of(document))
        return None

    def conclude(self, facts: Mapping[str, FileFacts | None], build: Build) -> Conclusions:
        known = {path: each for path, each in facts.items() if each}
        shapes = {path: each.script for path, each in known.items() if each.script}
        scripts_by_page = {path: each.page for path, each in known.items() if each.page}
        yield from pages.modules_run_as_classic(scripts_by_page, shapes, build.site)
        yield from pages.empty_entries(scripts_by_page, shapes, build.site)
        yield from _where_loaded({path: each.if_loaded for path, each in known.items() if each.if_loaded}, build.graph)


def _has_text(document: Document, site: BuildSite) -> bool:
    if any_file.original_of(document, site):
        return False
    is_data = document.type in ("json", "svg") and document.size <= limits.TEXT_BYTES
    return is_data or document.type in ("js", "html", "css")


def _where_loaded(problems_by_file: dict[str, list[Problem]], graph: LoadGraph) -> Conclusions:
    if not problems_by_file:
        return
    # With no page, a server's templates load the files.
    starts = graph.files.pages or problems_by_file
    loaded = set(graph.reached_from(starts, lambda edge: edge.timing != "precache"))
    for path, problems in problems_by_file.items():
        if path in loaded or is_hashed(path):
            yield from (problem._replace(path=path) for problem in problems)
        else:
            yield Unchecked("file", _NOT_LOADED, problems[0].span, path)

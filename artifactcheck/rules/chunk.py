from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import AfterValidator, Field

from artifactcheck.files.globs import file_matcher
from artifactcheck.graph.load_graph import Edge, LoadGraph
from artifactcheck.languages.document import Document
from artifactcheck.model.hashes import hashes_in
from artifactcheck.model.links import Link
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Problem, Rule, Summary, Unchecked
from artifactcheck.rules._links import broken_link
from artifactcheck.rules._options import Filled, Globs, files_option

_BUNDLE_IT = "let the bundler build it with its imports: `new Worker(new URL(…, import.meta.url))`, or Vite's `?worker`"
_FIRST_WILDCARD = lazy_regex(r"[-_.]?(?:\[hash\]|\*)")  # -[hash], *


def _checked_name(name: str) -> str:
    file_matcher(name)
    return name


class Chunk(Rule[None]):
    """A chunk, such as a worker, ships under a hashed name, is used and can load.

    A file matches `name`; it is not empty; another JS or HTML file names it or its hash outside a comment; and its
    static imports resolve, transitively. In `name`, `*` is a glob, `{js,mjs}` a choice and `[hash]` is 8 to 32 of
    `A-Za-z0-9_-`. A name without `/` matches in any folder. `files` selects the files that may use the chunk.

    Subject: `name`; for an import that does not resolve, the missing file.

    ```toml
    [rules.worker]
    kind = "chunk"
    name = "assets/map-worker-[hash].js"
    ```
    """

    reads = ("js", "html")
    needs = ("graph",)

    files: Globs = files_option(*reads)
    name: Annotated[Filled, AfterValidator(_checked_name)] = Field(description="The chunk's path in the build.")

    def conclude(self, facts: Mapping[str, None], build: Build) -> Conclusions:
        candidates = list(filter(file_matcher(self.name), build.files.sizes))
        if not candidates:
            yield self._nothing_matches(build.graph)
            return
        used = [path for path in candidates if self._is_used(path, facts, build.graph)]
        yield Summary(", ".join(used))
        for path in sorted(set(candidates).difference(used)):
            if used:
                yield Unchecked("file", f"matching {self.name} that nothing uses", path=path)
            else:
                advice = "it may be left from an older build: import it from the app, and build into an empty folder"
                yield Problem(self.name, f"no script or page uses {path}", advice, path=path)
        for path in used:
            if _is_empty(build.site.open(path)):
                yield Problem(self.name, f"{path} is empty", _BUNDLE_IT, path=path)
        for path in build.graph.reached_from(used, _is_static_import):
            yield from _unresolved_imports(path, build.graph)

    def _nothing_matches(self, graph: LoadGraph) -> Problem:
        stem = _FIRST_WILDCARD.split(self.name.rpartition("/")[2])[0].lower()
        near = next((path for path in graph.files.sizes if stem and stem in path.lower()), None)
        return Problem(
            self.name, f"no file matches {self.name}" + (f"; the build has {near}" if near else ""), _BUNDLE_IT
        )

    def _is_used(self, chunk: str, users: Mapping[str, None], graph: LoadGraph) -> bool:
        def holders() -> Iterator[str]:
            yield from graph.referrers_of(chunk)
            for word in (chunk.rpartition("/")[2], *hashes_in(chunk, self.name)):
                yield from graph.names.files_naming(word)

        return any(path != chunk and path in users for path in holders())


def _is_static_import(link: Edge | Link) -> bool:
    return (link.destination, link.timing) == ("script", "start")


def _unresolved_imports(path: str, graph: LoadGraph) -> Diagnostics:
    if path not in graph.nodes:
        return
    for link, target in graph.nodes[path].unresolved:
        if not _is_static_import(link):
            continue
        if target.is_broken:
            problem = broken_link(link, target, graph.site, _BUNDLE_IT, f"{path} imports {{}}, which")
            yield problem._replace(path=path)
        elif target.state != "bare":
            yield Unchecked("import", "from another host or built at run time", link.evidence, path)
        elif graph.has_import_map:
            yield Unchecked("import", "of a package, which is left to the import map", link.evidence, path)
        else:
            message = f"{path} imports the package `{target.path}`, which a browser cannot resolve"
            yield Problem(target.path, message, _BUNDLE_IT, link.evidence, path)


def _is_empty(document: Document) -> bool:
    """True if the file has no code. A bundler adds its `sourceMappingURL` comment to an empty chunk too."""
    return document.parts[0].script.is_blank() if document.type == "js" else not document.raw.strip()

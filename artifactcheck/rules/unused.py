from collections.abc import Mapping

from artifactcheck.files.filetypes import COMPANIONS, type_of
from artifactcheck.graph.reach import reach
from artifactcheck.model.hashes import is_hashed, unhashed
from artifactcheck.model.wording import counted, human_size
from artifactcheck.rules._base import Build, Conclusions, Note, Problem, Rule, Summary, Unchecked
from artifactcheck.rules._selection import NO_PAGES

_CLEAN = "it may be left from an older build: build into an empty folder. `artifactcheck why` traces any file"


class Unused(Rule[None]):
    """No file with a content hash ships that no page leads to.

    Such a file is most often left from an older build. A file is reached if a page loads it, at any depth; if a reached
    file holds its name or its hash outside a comment, which is the trace of a loader that could not be followed; or if
    it is the `.map`, `.LICENSE.txt`, `.gz` or `.br` of a reached file. `files` selects the files that must be reached.

    A build with no page fails, unless the rule is `optional`. If a page leads to a file that `build.ignore` leaves out,
    what that file loads is unknown, so files that are not reached are only counted in a note.

    Subject: the file.

    ```toml
    [rules.no-leftovers]
    kind = "unused"
    ```
    """

    needs = ("graph",)

    def conclude(self, facts: Mapping[str, None], build: Build) -> Conclusions:
        files = build.files
        if not files.pages:
            if not self.optional:
                yield NO_PAGES
            yield Summary("no page to start from")
            return
        hashed = [path for path in facts if is_hashed(path.rpartition("/")[2])]
        if not hashed:
            yield Note("found no file with a content hash to look for")
        reached = reach(build.graph, set(hashed))
        unused = [path for path in hashed if path not in reached]
        yield Summary(f"{len(hashed) - len(unused):,} of {counted(len(hashed), 'hashed file')} reached")
        has_blind_spot = any(
            type_of(path) == "html" or (path in reached and type_of(path) in ("js", "css")) for path in files.ignored
        )
        leftovers = set(unused)
        for path in unused:
            if any(path.removesuffix(ending) in leftovers for ending in COMPANIONS if path.endswith(ending)):
                continue  # a leftover's map or copy has the same cause
            if has_blind_spot:
                yield Unchecked("hashed file", "that only an ignored file could load", path=path)
            else:
                message = f"no page leads to {path} ({human_size(files.sizes[path])})"
                yield Problem(unhashed(path), message, _CLEAN, path=path, cause=path)

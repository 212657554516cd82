"""`Link`, the record of one URL that a file refers to, and the types of its fields."""

from typing import Literal, NamedTuple, Self

Span = tuple[int, int]  # offsets in a file's text

Use = Literal["load", "string", "mention"]
USES: tuple[Use, ...] = ("load", "string", "mention")

# The Fetch standard's names, and three more. `fetch` is its empty destination. `unknown` is a file whose use the code
# does not show. `none` fetches no file: a preconnect, a form's action, a namespace.
Destination = Literal[
    "script", "worker", "sharedworker", "serviceworker", "worklet",
    "style", "font", "image", "audio", "video", "track", "manifest",
    "document", "iframe", "object", "embed",
    "fetch", "unknown", "none",
]  # fmt: skip
WORKERS: tuple[Destination, ...] = ("worker", "sharedworker", "serviceworker", "worklet")
CODE: tuple[Destination, ...] = ("script", *WORKERS)
PAGES: tuple[Destination, ...] = ("document", "iframe", "object")

Timing = Literal["start", "lazy", "precache"]

# What a relative URL is resolved against. The public path is where a bundler's output folder is served. A bare module
# name needs an import map. Inside a `data:` URL there is nothing to resolve against.
Against = Literal["file", "page", "public path", "import map", "nothing"]


class Link(NamedTuple):
    """A URL in a file: how it is used, what it is fetched as and when, and where it is written (`evidence`)."""

    url: str | None  # None if it is built at run time
    use: Use
    destination: Destination
    timing: Timing
    against: Against
    evidence: Span
    is_module: bool = False  # an `import` or `import()`, which an import map may redirect
    unchecked_reason: str = ""  # why it may be right that no file answers; ends "could not check 2 URLs ..."

    def at(self, start: int, end: int) -> Self:
        return self._replace(evidence=(start, end))

    def moved(self, offset: int) -> Self:
        return self.at(self.evidence[0] + offset, self.evidence[1] + offset)

"""URLs that start with a variable which an inlined environment lacks: `{}.VITE_API + "/cart"`.

Vite 4 and Create React App write a variable that is set as its value, and any other as a read from an object literal.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.languages.document import Document, Part
from artifactcheck.languages.prefilter import RareSearch
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex

_READS = RareSearch(r"\}\)?\.(?:VITE|REACT_APP)_\w+")  # }).VITE_A
_JOINED_TO_PATH = lazy_regex(rb"""\s*\+\s*["'`]/|\}/""")  # +"/cart", or the end of a template's ${…}
_PATH_AS_ARGUMENT = lazy_regex(rb""",\s*["']/""")
_CONCAT = lazy_regex(rb"""["']{2}\.concat\(\(?\Z""")
_LONGEST_OBJECT = 20_000


class UnsetRead(NamedTuple):
    name: str
    span: Span


def unset_reads(document: Document) -> Iterator[UnsetRead]:
    """Yield each such read. A variable that is also read in another way may be tested there, and is left out."""
    part = document.parts[0]
    reads_by_name: dict[bytes, list[Span]] = defaultdict(list)
    for start, end in document.spans(_READS):
        if part.script.region_at(start).kind == "code":
            reads_by_name[part.text[start:end].rpartition(b".")[2]].append((start, end))
    for name, reads in reads_by_name.items():
        if all(_starts_url_and_is_unset(name, part, *read) for read in reads):
            yield from (UnsetRead(name.decode(), part.in_file(end - len(name), end)) for _, end in reads)


def _starts_url_and_is_unset(name: bytes, part: Part, closer: int, end: int) -> bool:
    """True if the object that ends at `closer` is an environment without the name, and a path follows."""
    text, opener = part.text, part.brackets.enclosing(closer)
    if opener < 0 or closer - opener > _LONGEST_OBJECT:
        return False
    keys = text[opener + 1 : closer]
    is_environment = not keys.strip() or b"NODE_ENV" in keys or b"BASE_URL" in keys
    if not is_environment or name in keys or b"..." in keys:
        return False
    if _JOINED_TO_PATH.match(text, end):
        return True
    return bool(_PATH_AS_ARGUMENT.match(text, end) and _CONCAT.search(text, max(0, opener - 20), opener))

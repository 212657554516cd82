"""Compares a page's `integrity` hashes with the files that a browser receives."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

from artifactcheck.files.compression import unpacked
from artifactcheck.graph.resolver import base_url_of, resolve
from artifactcheck.languages.document import Document, Part
from artifactcheck.languages.html.sri import comparable_hash, hash_source, integrity_hashes
from artifactcheck.languages.jsontext import parse_or_unknown, strings_in
from artifactcheck.model.errors import LimitError
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Diagnostics, Problem, Unchecked
from artifactcheck.site.build_site import BuildSite, Target

_URL_LIKE = lazy_regex(r"(?i)\.{0,2}/|https?:")  # /a.js, ../a.js, https://…; browsers pass over other keys


def digests_of(path: str, algorithm: str, site: BuildSite) -> Iterator[bytes]:
    """Yield the digest of the file's bytes and then, if it ships compressed, of what they decompress to."""
    yield site.digest_of(path, algorithm)
    with suppress(LimitError):
        content, encoding = unpacked(site.open(path).raw)
        if encoding:
            yield hashlib.new(algorithm, content).digest()


def outdated_in_page(document: Document, site: BuildSite) -> Diagnostics:
    if document.page is None:
        return
    for offset, tag in document.page.tags:
        if "integrity" in tag.attributes and tag.name in ("script", "link") and tag.links:
            target, span = resolve(document, tag.links[0], site), (offset, offset + tag.size)
            yield from _compared(tag.attributes["integrity"], target, span, "the `integrity=` hash", site)
    for part in document.parts:
        if part.language == "importmap":
            yield from _outdated_in_import_map(part, base_url_of(document, site), site)


def _outdated_in_import_map(part: Part, folder: str, site: BuildSite) -> Diagnostics:
    import_map = parse_or_unknown(part.text)
    table = import_map.get("integrity") if isinstance(import_map, dict) else None
    if not isinstance(table, dict):
        return
    spans = dict(strings_in(part.text, table.values()))
    for url, listed in table.items():
        if isinstance(listed, str) and _URL_LIKE.match(url):
            target, span = site.resolve_from(folder, url), part.in_file(*spans.get(listed, (0, 0)))
            yield from _compared(listed, target, span, "the import map's `integrity` hash", site)


def _compared(listed: str, target: Target, span: Span, what: str, site: BuildSite) -> Diagnostics:
    hashes = integrity_hashes(listed)
    if not hashes or target.path not in site.files.sizes:
        yield Unchecked("`integrity=` attribute", "with no hash, or for a file outside the build", span)
        return
    strongest = max(hashes).partition("-")[0]
    actual = ""
    for digest in digests_of(target.path, strongest, site):
        actual = hash_source(strongest, digest)
        if comparable_hash(actual) in hashes:
            return
    message = f"{what} of {target.path} is outdated, so browsers refuse the file"
    advice = f"compute it after the last step that changes the file; it is now {actual}"
    yield Problem(unhashed(target.path), message, advice, span)

"""Compares the hashes in a service worker's precache list with the files."""

from artifactcheck.graph.bundlers import angular, bundlers_by_part, workbox
from artifactcheck.graph.resolver import base_url_of, resolve
from artifactcheck.languages.document import Document
from artifactcheck.languages.jsontext import parse_or_unknown, strings_in
from artifactcheck.model.hashes import is_hashed, unhashed
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Diagnostics, Problem, Unchecked
from artifactcheck.rules.integrity.hashes import digests_of
from artifactcheck.site.build_site import BuildSite, Target

_MD5 = lazy_regex(r"[0-9a-f]{32}")


def outdated_entries(document: Document, site: BuildSite) -> Diagnostics:
    if document.path.rpartition("/")[2] == angular.FILE_NAME:
        return _of_angular(document, site)
    if document.type == "js" and workbox in bundlers_by_part(document)[document.parts[0]]:
        return _of_workbox(document, site)
    return ()


def _is_readable(target: Target, site: BuildSite) -> bool:
    return target.state == "found" and target.path in site.files.sizes


def _fits(path: str, algorithm: str, listed: str, site: BuildSite) -> bool:
    return any(digest.hex() == listed.lower() for digest in digests_of(path, algorithm, site))


def _of_workbox(worker: Document, site: BuildSite) -> Diagnostics:
    """Report outdated revisions. One may be any string, so they count only if one is its file's MD5."""
    outdated, has_match = [], False
    for link, revision in workbox.precache_list(worker.parts[0]):
        # Not as a page: the revision of a route may be that of its templates.
        target = resolve(worker, link._replace(destination="fetch"), site)
        if not revision or not _MD5.fullmatch(revision) or not _is_readable(target, site):
            continue
        if _fits(target.path, "md5", revision, site):
            has_match = True
        elif not is_hashed(target.path):  # a new name renews the cache anyway
            outdated.append((target.path, link.evidence))
    if outdated and not has_match:
        yield Unchecked("precache list", "in which no revision is its file's MD5", outdated[0][1])
        return
    for path, span in outdated:
        message = f"the precache revision of {path} does not fit the file, so returning visitors can keep an old copy"
        yield Problem(unhashed(path), message, "write the service worker after the last step that changes files", span)


def _of_angular(document: Document, site: BuildSite) -> Diagnostics:
    manifest = parse_or_unknown(document.text)
    table = manifest.get("hashTable") if isinstance(manifest, dict) else None
    if not isinstance(table, dict):
        yield Unchecked("precache list", "with no `hashTable` that can be read")
        return
    folder, spans = base_url_of(document, site), dict(strings_in(document.text, table.values()))
    for url, listed in table.items():
        target = site.resolve_from(folder, url)
        path = target.path
        if isinstance(listed, str) and _is_readable(target, site) and not _fits(path, "sha1", listed, site):
            message = f"the hash of {path} in {document.path} is outdated, so the service worker refuses this version"
            advice = "run `ngsw-config` again after the last step that changes files"
            yield Problem(unhashed(path), message, advice, spans.get(listed))

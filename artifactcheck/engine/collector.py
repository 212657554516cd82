"""Collects a `Snapshot` of a build while the pipeline reads its files."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from artifactcheck.files.filetypes import TEXT_TYPES
from artifactcheck.findings.locating import places_of
from artifactcheck.findings.run_context import RunContext
from artifactcheck.graph.links import remote_links
from artifactcheck.graph.load_graph import LoadGraph
from artifactcheck.graph.open_tabs import lazy_files, reloader_in, service_workers
from artifactcheck.languages.document import Document
from artifactcheck.languages.host_lists import shipped_list
from artifactcheck.languages.remote_urls import URL_HOLDERS, address_in, is_dummy_base
from artifactcheck.languages.urls import address_of
from artifactcheck.model.hashes import is_hashed
from artifactcheck.model.links import USES, Span, Use
from artifactcheck.model.observations import Place, Visit
from artifactcheck.model.snapshot import HostUse, Loading, ShippedFile, Snapshot
from artifactcheck.model.wording import counted
from artifactcheck.packages.attribution import MAPPED_TYPES, composition_of, package_list, with_assets
from artifactcheck.packages.map_files import code_digest
from artifactcheck.project.builds import ignored_note

_BUILT_AT_RUN_TIME = ""  # the host of such URLs


class Collected(NamedTuple):
    """One file's part of a snapshot."""

    file: ShippedFile
    digest: str
    hosts: list[HostUse]
    code_digest: str = ""
    reloader: str = ""


class SnapshotCollector(NamedTuple):
    """What to collect besides each file's size."""

    digests: bool = True
    gzip: bool = False
    lists_hosts: bool = True
    packages: bool = False
    loading: bool = False  # it needs the load graph

    def collect(self, document: Document, context: RunContext) -> Collected:
        digest = document.digest("sha256").hex() if self.digests else ""
        collected = Collected(self._file(document, context), digest, self._hosts(document, context))
        if not self.loading:
            return collected
        is_hashed_code = document.type in MAPPED_TYPES and is_hashed(document.path)
        return collected._replace(
            code_digest=code_digest(document) if is_hashed_code else "", reloader=reloader_in(document)
        )

    def _file(self, document: Document, context: RunContext) -> ShippedFile:
        gzip_size = document.measured("gzip") if self.gzip else None
        composition = None
        if self.packages and document.type in MAPPED_TYPES:
            composition, cleaned = composition_of(document, context.build.maps), context.redactor.cleaned
            shares = (
                each._replace(name=cleaned(each.name), folder=cleaned(each.folder)) for each in composition.shares
            )
            composition = composition._replace(shares=tuple(shares))
        is_code = document.type in ("html", "js", "css", "wasm")
        return ShippedFile(document.path, document.size, gzip_size, composition, is_code)

    def _hosts(self, document: Document, context: RunContext) -> list[HostUse]:
        if not self.lists_hosts or document.type not in URL_HOLDERS:
            return []
        spans: dict[tuple[str, Use, bool], list[Span]] = defaultdict(list)
        for link in remote_links(document, context.build.site):
            address = address_in(link)
            if address.host == _BUILT_AT_RUN_TIME or not is_dummy_base(link):
                spans[address.host, link.use, shipped_list("@cdn").names(address)].append(link.evidence)
        if not spans:
            return []
        places = places_of([each[0][0] for each in spans.values()], document, context.build.maps)
        secrets, cleaned = context.redactor.secrets_in(document), context.redactor.cleaned
        rows = []
        for (host, use, is_cdn), each in spans.items():
            line, column, origin = places[each[0][0]]
            origin = context.redactor.origin(origin) if origin else None
            package = origin.package if origin else None
            # A host is in lower case, so a pattern may no longer match the secret in it.
            shown = cleaned(secrets.without_parts(host, each[0]))
            rows.append(HostUse(shown, use, is_cdn, len(each), document.path, line, column, package, origin))
        return rows

    def snapshot(self, collected: list[Collected], visits: list[Visit] | None, context: RunContext) -> Snapshot:
        """Join the files' parts. With `visits`, each host says whether a running page asked for it."""
        hosts, files = [use for each in collected for use in each.hosts], tuple(each.file for each in collected)
        dynamic = sum(use.places for use in hosts if use.host == _BUILT_AT_RUN_TIME)
        notes = [f"not listed: {counted(dynamic, 'URL')} whose host is built at run time"] if dynamic else []
        named = _merged_rows(use for use in hosts if use.host != _BUILT_AT_RUN_TIME)
        listing = package_list({file.path: file.composition for file in files if file.composition})
        return Snapshot(
            digests={each.file.path: each.digest for each in collected if each.digest},
            files=files,
            hosts=tuple(named if visits is None else _with_contacts(named, visits, context)),
            packages=with_assets(listing, context.build.site) if listing.mapped_files else None,
            notes=(*notes, *ignored_note(context.build.files)),
            loading=_loading(collected, context.build.graph) if self.loading else None,
        )


def _loading(collected: list[Collected], graph: LoadGraph) -> Loading:
    files, lazy = graph.files, lazy_files(graph)
    groups = list(graph.loads_at_start())
    at_start = next(([files.entry, *loaded] for pages, loaded in groups if files.entry in pages), [])
    # A script that no page leads to may be left from another release.
    running = lazy.union(files.pages, *(loaded for _, loaded in groups)) if groups else files.sizes
    return Loading(
        at_start=tuple((path, _transfer_size(graph.site.open(path))) for path in at_start if path in files.sizes),
        lazy=tuple(sorted(lazy)),
        reloader=next((each.reloader for each in collected if each.reloader and each.file.path in running), ""),
        service_workers=tuple(service_workers(graph)),
        code_digests={
            each.file.path: each.code_digest for each in collected if each.code_digest not in ("", each.digest)
        },
    )


def _transfer_size(document: Document) -> int:
    """Return the size in gzip. Images, fonts and media are compressed already."""
    return document.measured("gzip" if document.type in (*TEXT_TYPES, "wasm") else "raw")


def _merged_rows(uses: Iterable[HostUse]) -> list[HostUse]:
    """Merge the rows into one for each host and use. Loads come first, and CDNs first among them."""
    rows: dict[tuple[str, Use], HostUse] = {}
    for use in uses:
        first = rows.get((use.host, use.use))
        rows[use.host, use.use] = (
            first._replace(places=first.places + use.places, cdn=first.cdn or use.cdn) if first else use
        )
    return sorted(rows.values(), key=lambda row: (USES.index(row.use), not row.cdn, row.host))


def _with_contacts(hosts: list[HostUse], visits: list[Visit], context: RunContext) -> list[HostUse]:
    """Mark the hosts that a running page asked for, and add a load for each that no file shows as one."""
    contacts: dict[str, HostUse] = {}
    for visit in visits:
        for request in visit.requests:
            if (address := address_of(request.url)) and request.outcome != "unanswered":
                host, is_cdn = context.redactor.cleaned(address.host), shipped_list("@cdn").names(address)
                path, line, column = request.place or Place(visit.path)
                first = contacts.get(host) or HostUse(host, "load", is_cdn, 0, path, line, column, None)
                contacts[host] = first._replace(places=first.places + 1)
    loaded = {row.host for row in hosts if row.use == "load"}
    rows = _merged_rows([*hosts, *(row for row in contacts.values() if row.host not in loaded)])
    return [row._replace(contacted=row.host in contacts) for row in rows]

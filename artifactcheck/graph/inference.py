"""Infers a build's base path and mounts from its entry page, or with no page from its manifest and its sheets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from urllib.parse import unquote

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import type_of
from artifactcheck.graph.links import links_in
from artifactcheck.graph.manifests import FEDERATION, is_manifest, listed_files
from artifactcheck.graph.resolver import base_url_of, declared_base, resolve
from artifactcheck.languages.document import Document
from artifactcheck.languages.host_lists import shipped_list
from artifactcheck.languages.json_paths import values_at
from artifactcheck.languages.jsontext import parse_or_unknown
from artifactcheck.languages.urls import address_of, has_placeholder, without_query
from artifactcheck.model.hashes import is_hashed
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.site.build_site import BuildSite, Target
from artifactcheck.site.deployment import Deployment
from artifactcheck.site.mounts import Mount, base_placeholder, is_placeholder, is_unfilled
from artifactcheck.site.server_routes import ServerRoutes

_DEEPEST_PREFIX = 50
_MOST_SHEETS = 20
_PREFIX_END = lazy_regex(r"/|(?:\}|%>|\?>)(?![/}])")  # {{ base }}a.js has no slash


def site_for(
    files: BuildFiles,
    base: str | None,
    mounts: Sequence[str] = (),
    routes: ServerRoutes | None = None,
    deployment: Deployment | None = None,
) -> BuildSite:
    """Return the build's site. With neither a `base` nor `mounts`, both are inferred from the entry page."""
    is_declared, inferred = base is not None, set()
    if files.entry:
        at_root = BuildSite(files)
        entry = at_root.open(files.entry)
        if base is None and not mounts:
            base = _inferred_base(entry, at_root)
            inferred.update(_inferred_mounts(entry, BuildSite(files, base)))
        elif base and not mounts and deployment and deployment.urls:  # an address says nothing of an asset host
            site = BuildSite(files, base, deployment=deployment)
            inferred.update(
                each for each in _inferred_mounts(entry, site) if address_of(each) and not site.own_path(each)
            )
        if placeholder := base_placeholder(declared_base(entry) or ""):
            inferred.add(placeholder)
    elif base is None and not mounts:
        base = _base_without_a_page(BuildSite(files))
    further = [Mount(prefix, is_inferred=True) for prefix in sorted(inferred.difference(mounts, [base]))]
    return BuildSite(files, base or "/", [*map(Mount, mounts), *further], is_declared, routes, deployment)


def _base_without_a_page(at_root: BuildSite) -> str:
    """Return the public path of a federation manifest, else the prefix under which the sheets' URLs name files."""
    files = at_root.files
    if FEDERATION in files.sizes:
        for path in values_at(parse_or_unknown(at_root.open(FEDERATION).text), "metaData.publicPath"):
            if path.startswith("/") and not address_of(path):
                return path.rstrip("/") + "/"
    manifests = map(at_root.open, filter(is_manifest, files.sizes))
    listed = {link.url for manifest in manifests for link in listed_files(manifest, files)}
    sheets = islice((path for path in files.sizes if files.type_of(path) == "css"), _MOST_SHEETS)
    urls = {link.url for sheet in sheets for link in links_in(at_root.open(sheet)) if link.url}
    targets = (at_root.resolve_from("/", url) for url in urls if url.startswith("/"))
    # A name at the top of the build says too little: /img/logo.png may be the server's own logo.png.
    return _most_voted(_votes(targets, lambda path: path in listed or _is_telling(path, files)))


def _is_telling(path: str, files: BuildFiles) -> bool:
    return bool(files.file_for(path)) and ("/" in path or is_hashed(path))


def _votes(targets: Iterable[Target], is_file: Callable[[str], object]) -> Counter[str]:
    """Count, for each prefix, the targets that name a file once it is stripped."""
    votes = Counter({"/": 0})
    for target in targets:
        if target.state in ("found", "missing"):
            names = target.path.split("/")[:_DEEPEST_PREFIX]
            for depth in range(len(names)):
                if is_file("/".join(names[depth:])):
                    votes["/".join(["", *names[:depth], ""])] += 1
    return votes


def _most_voted(votes: Counter[str]) -> str:
    return min(votes, key=lambda prefix: (-votes[prefix], len(prefix), prefix))


def _inferred_base(entry: Document, at_root: BuildSite) -> str:
    """Return the prefix under which most of the entry page's root-absolute URLs name a file; `/` wins a tie."""
    folder = base_url_of(entry, at_root) if (declared_base(entry) or "").startswith("/") else None
    urls = {link.url for link in links_in(entry) if link.url and link.use == "load"}
    targets = (at_root.resolve_from(folder or "/", url) for url in urls if folder or url.startswith("/"))
    votes = _votes(targets, at_root.files.file_for)
    if folder and not votes.total() and not address_of(folder) and not has_placeholder(folder):
        return unquote(folder)
    return _most_voted(votes)


def _inferred_mounts(entry: Document, site: BuildSite) -> list[str]:
    """Return the prefixes that, once stripped, make the entry page's unresolved URLs name a file."""
    files: dict[str, set[str]] = defaultdict(set)
    has_plain_loads, folder = False, base_url_of(entry, site)
    for link in links_in(entry):
        if not link.url or link.use != "load" or link.against != "file":
            continue
        state = resolve(entry, link, site).state
        has_plain_loads |= state == "found" and link.destination == "script"
        is_under_base = (
            state == "dynamic" and (has_placeholder(folder) or address_of(folder)) and not link.url.startswith("/")
        )
        url = folder.rstrip("/") + "/" + link.url if is_under_base else link.url
        if state not in ("found", "no-file") and (split := _split_at_a_file(url, site.files)):
            files[split[0]].add(split[1])
    return sorted(prefix for prefix in files if _is_mount(prefix, files[prefix], has_plain_loads, site.files))


def _split_at_a_file(url: str, files: BuildFiles) -> tuple[str, str] | None:
    """Return the shortest prefix that leaves the path of a file, and that path."""
    url = url.strip().removeprefix("./")
    for end in islice(_PREFIX_END.finditer(url), _DEEPEST_PREFIX):
        if (path := unquote(without_query(url[end.end() :])).removeprefix("./")) and files.file_for(path):
            return url[: end.end()], path
    return None


def _is_mount(prefix: str, files: set[str], has_plain_loads: bool, build_files: BuildFiles) -> bool:
    """True if there is enough evidence that `prefix` serves the build. A wrong guess would hide a wrong URL."""
    has_hashed = any(map(is_hashed, files))
    if is_unfilled(prefix):
        return False
    if address := address_of(prefix):
        is_third_party = shipped_list("@cdn").names(address) or shipped_list("@loopback").names(address)
        return not is_third_party and (has_hashed or (not has_plain_loads and "js" in map(type_of, files)))
    if has_placeholder(prefix) or is_placeholder(prefix):
        return True
    first = prefix.partition("/")[0]
    if first in ("", "..", "src", "public", build_files.folder.name) or first in build_files.folders or ":" in first:
        return False
    return not has_plain_loads and (has_hashed or len(files) > 1)

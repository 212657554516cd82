"""Lists the links of a page, a style sheet, a script or a web manifest."""

from collections.abc import Iterator

from artifactcheck.files.filetypes import extension_of
from artifactcheck.graph.bundlers import bundlers_by_part, hashed_names
from artifactcheck.graph.manifests import is_manifest
from artifactcheck.graph.resolver import linked_manifests
from artifactcheck.languages.data_urls import decode
from artifactcheck.languages.document import Document, Part, covers, shared
from artifactcheck.languages.import_maps import links_in_import_map
from artifactcheck.languages.jsontext import containers_in, parse_or_unknown, strings_in
from artifactcheck.languages.remote_urls import remote_links_in
from artifactcheck.languages.script_loads import links_in_script
from artifactcheck.model.links import CODE, Link
from artifactcheck.site.build_site import BuildSite

TYPES_WITH_LINKS = ("html", "css", "js", "svg")

_IN_TEMPLATE = "in a <template>, which a script may fill in"


def may_have_links(document: Document) -> bool:
    return document.type in TYPES_WITH_LINKS or is_manifest(document.path)


@shared
def links_in(document: Document) -> list[Link]:
    """Return a document's links, except `<a href>`, which a large site has by the hundred thousand."""
    links = [part.placed(link) for part in document.parts for link in _links_in_part(part, document)]
    if page := document.page:
        links += (link.moved(offset) for offset, tag in page.tags for link in tag.links)
        if page.templates:
            links = [
                link._replace(unchecked_reason=_IN_TEMPLATE) if _is_template_placeholder(link, page.templates) else link
                for link in links
            ]
    links = [link for link in links if link.destination != "none" and link.use != "mention"]
    return [*links, *(inner for link in links if not document.is_inlined for inner in _imports_of_inlined(link))]


def _is_template_placeholder(link: Link, templates: list[tuple[int, int]]) -> bool:
    return covers(templates, link.evidence[0]) and not extension_of((link.url or "").partition("?")[0])


def _links_in_part(part: Part, document: Document) -> Iterator[Link]:
    if part.language == "css":
        yield from part.sheet.links
    elif part.language == "importmap":
        yield from links_in_import_map(part)
    elif part.language == "html":
        if document.is_inlined:
            yield Link(None, "load", "iframe", "start", "page", (0, 0), unchecked_reason="in a `srcdoc` inside another")
        else:
            yield from links_in(Document.inlined("html", part.text))
    elif part.language == "json" and document.page:
        yield from hashed_names.links_in_json(part)
    elif part.language == "js":
        readers = (
            links_in_script(part),
            *(bundler.links_in(part) for bundler in bundlers_by_part(document)[part]),
        )
        by_start: dict[int, Link] = {}
        for link in (link for reader in readers for link in reader):
            # Where two readers see one string, a load says more than a string, and otherwise the first knows best.
            if link.evidence[0] not in by_start or by_start[link.evidence[0]].use == "string":
                by_start[link.evidence[0]] = link
        yield from by_start.values()


def _imports_of_inlined(link: Link) -> Iterator[Link]:
    """Yield the imports of a script in a `data:` URL. A bundler may inline a small worker unbundled."""
    if link.destination not in CODE or not link.url or not link.url.startswith("data:"):
        return
    inlined = decode(link.url.encode(errors="replace"))
    if inlined and inlined[0].endswith("javascript"):
        for inner in links_in(Document.inlined("js", inlined[1])):
            if inner.destination == "script" and (inner.timing == "start" or inner.against == "file"):
                yield inner._replace(against="nothing", is_module=False, evidence=link.evidence)


@shared
def manifest_images(document: Document) -> list[Link]:
    """Return the icons and screenshots of `document`, read as a web manifest."""
    if b'"icons"' not in document.text and b'"screenshots"' not in document.text:
        return []
    sources = [
        image.get("src")
        for table in containers_in(parse_or_unknown(document.text))
        if isinstance(table, dict)
        for key in ("icons", "screenshots")
        if isinstance(table.get(key), list)
        for image in table[key]
        if isinstance(image, dict)
    ]
    return [Link(url, "load", "image", "lazy", "file", span) for url, span in strings_in(document.text, sources)]


@shared
def remote_links(document: Document, site: BuildSite) -> list[Link]:
    """Return a document's links to other hosts. The icons of a linked web manifest count as loads."""
    links = remote_links_in(document)
    if document.type != "json" or not links:
        return links
    icons = {link.evidence[0] for link in manifest_images(document)}
    if not any(link.evidence[0] in icons for link in links) or document.path not in linked_manifests(site):
        return links
    return [link._replace(use="load", destination="image") if link.evidence[0] in icons else link for link in links]

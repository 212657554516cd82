"""Finds pages that are empty or cut short, run a module as a classic script, or have only empty scripts."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from artifactcheck.graph.resolver import base_url_of
from artifactcheck.languages.document import Document, Part, covers, shared
from artifactcheck.languages.html.attributes import JAVASCRIPT_TYPE
from artifactcheck.languages.html.tags import Tag
from artifactcheck.languages.js.module_syntax import first_module_syntax
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Diagnostics, Problem, Unchecked
from artifactcheck.rules.integrity.any_file import BUILD_AGAIN
from artifactcheck.rules.integrity.scripts import HANDWRITTEN_BYTES, Shape, top_level_await
from artifactcheck.site.build_site import BuildSite

_CONTENT_TAGS = rb"h[1-6]|p|a|li|article|table|form"
_CONTENT_OR_NOSCRIPT = lazy_regex(rb"(?i)<(?P<name>%s|/?noscript)[\s>]" % _CONTENT_TAGS)  # <h1>, </noscript>
_OPEN_TAG = lazy_regex(rb"(?i)<(?!/(?:body|html)\b)/?[a-z]")  # a last `</html` with no `>` loses nothing
_AS_A_MODULE = 'load it with `<script type="module">`, or build it in a classic format such as `iife`'


class Scripts(NamedTuple):
    """The files that a page's `<script>` tags run."""

    files: list[str]
    classic: list[str]
    has_others: bool  # inline, or from outside the build


class _ScriptTag(NamedTuple):
    tag: Tag
    inline: Part | None

    @property
    def is_classic(self) -> bool:
        is_module = self.tag.attributes.get("type", "").strip().lower() == "module"
        return not is_module and "nomodule" not in self.tag.attributes  # today's browsers skip that one


@shared
def _script_tags(document: Document) -> list[_ScriptTag]:
    """Return the `<script>` tags that a browser runs."""
    page = document.page
    if page is None:
        return []
    found = []
    for offset, tag in page.tags:
        if tag.name != "script" or covers(page.templates, offset):
            continue
        if JAVASCRIPT_TYPE.fullmatch(tag.attributes.get("type", "").strip().lower()):
            found.append(_ScriptTag(tag, None if "src" in tag.attributes else document.part_at(offset + tag.size)))
    return found


def scripts_of(document: Document, site: BuildSite) -> Scripts:
    folder = base_url_of(document, site)
    files, classic, has_others = [], [], False
    for script in _script_tags(document):
        url = script.tag.attributes.get("src", "").strip()
        target = site.resolve_from(folder, url)
        if target.state == "found":
            files.append(target.path)
            if script.is_classic:
                classic.append(target.path)
        elif not has_others:
            has_others = bool(url) or (script.inline is not None and not script.inline.script.is_blank())
    return Scripts(files, classic, has_others)


def cut_short(document: Document, site: BuildSite) -> Iterator[Problem]:
    """Report a page that ends inside a tag or a script, and an empty entry page. Other pages may be blank."""
    path, text = document.path, document.text
    if not text.strip():
        if path == site.files.entry and path.rpartition("/")[2].lower().startswith("index."):
            yield Problem(unhashed(path), f"{path} is empty, so visitors get a blank page", BUILD_AGAIN)
        return
    last = document.part_at(len(text) - 1)
    tag = _OPEN_TAG.search(text, text.rfind(b">") + 1)
    if last and last.language != "css":
        message = f"{path} ends inside a <script> that is never closed, so that script does not run"
        yield Problem(
            unhashed(path), message, f"close it with </script>, or {BUILD_AGAIN}", (last.start, last.start + 1)
        )
    elif tag and not last and not document.in_comment(tag.start()):
        yield Problem(unhashed(path), f"{path} is cut short: it ends inside a tag", BUILD_AGAIN, tag.span())


def modules_run_inline(document: Document) -> Iterator[Problem]:
    for script in _script_tags(document):
        part = script.inline
        if not part or not script.is_classic:
            continue
        may_be_module = b"import" in part.text or b"export" in part.text
        if syntax := (first_module_syntax(part.script) if may_be_module else None) or top_level_await(part):
            message = f"a classic script in {document.path} holds `{syntax.name}`, so none of that script runs"
            advice = 'give the script `type="module"`'
            yield Problem(unhashed(document.path), message, advice, part.in_file(*syntax.span))


def modules_run_as_classic(pages: Mapping[str, Scripts], shapes: Mapping[str, Shape], site: BuildSite) -> Diagnostics:
    first_pages = {path: page for page in reversed(list(pages)) for path in pages[page].classic}
    for path, page in first_pages.items():
        if path not in shapes or not (shapes[path].may_be_module or site.files.sizes[path] <= HANDWRITTEN_BYTES):
            continue
        part = site.open(path).parts[0]
        if syntax := first_module_syntax(part.script) or top_level_await(part):
            message = f"{path} holds `{syntax.name}`, but {page} loads it as a classic script, so none of it runs"
            yield Problem(unhashed(path), message, _AS_A_MODULE, syntax.span, path)


def empty_entries(pages: Mapping[str, Scripts], shapes: Mapping[str, Shape], site: BuildSite) -> Diagnostics:
    """Report empty scripts that leave a page blank. With other content it is a note: they may import only styles."""
    blank = {path for path, shape in shapes.items() if shape.is_blank}
    needed_by: dict[str, str | None] = {}  # for each empty entry, the first page that is blank without it
    for page, scripts in pages.items():
        if scripts.files and not scripts.has_others and blank.issuperset(scripts.files):
            entry = scripts.files[-1]
            if not needed_by.get(entry):
                needed_by[entry] = None if _has_content(site.open(page)) else page
    for path, blank_page in needed_by.items():
        if blank_page is None:
            yield Unchecked("empty script", "of a page that has content of its own, and may need none", path=path)
            continue
        message = f"{path} has no code, and {blank_page} has no other script, so the app never starts"
        advice = 'build it again; if it stays empty, see that `"sideEffects": false` does not drop the entry\'s imports'
        yield Problem(unhashed(path), message, advice, path=path)


def _has_content(page: Document) -> bool:
    in_noscript = False
    for tag in _CONTENT_OR_NOSCRIPT.finditer(page.text):
        name = tag["name"].lower()
        if page.in_comment(tag.start()) or page.part_at(tag.start()):
            continue
        if name.endswith(b"noscript"):
            in_noscript = name == b"noscript"
        elif not in_noscript:
            return True
    return False

"""Which browsers a page hands each script to. One that ignores a script does not parse it."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from artifactcheck.languages.document import Document, Part
from artifactcheck.languages.html.tags import Tag
from artifactcheck.model.links import Span
from artifactcheck.rules.syntax.browsers import NEVER, Browser
from artifactcheck.rules.syntax.features import FEATURES, IMPORT_META_RESOLVE, MODULES
from artifactcheck.rules.syntax.finder import Finder, Source

# Vite's legacy plug-in sets this in a module that only a modern browser can run, and loads the legacy build without it.
_VITE_TEST = (b"__vite_is_modern_browser=", b"__vite_is_dynamic_import_support=")


class Audience(NamedTuple):
    """The browsers that have all the features of `having`, and not all of `lacking`."""

    having: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()

    def oldest(self, browser: Browser) -> Browser | None:
        """Return the first version, from the given one on, that belongs to it."""
        version = max(browser.version, browser.first_with(*self.having))
        end = browser.first_with(*self.lacking) if self.lacking else NEVER
        return browser._replace(version=version) if version < end else None


EVERYONE = Audience()

NO_ONE = Audience(having=(MODULES.mdn,), lacking=(MODULES.mdn,))


class Element(NamedTuple):
    """A `<script>` with its content, or a `<link>`."""

    span: Span
    audience: Audience
    is_module: bool


def _is_module(tag: Tag) -> bool:
    if tag.name == "link":
        return "modulepreload" in tag.attributes.get("rel", "").lower()
    return tag.name == "script" and tag.attributes.get("type", "").strip().lower() == "module"


def _is_fallback(tag: Tag) -> bool:
    return tag.name == "script" and "nomodule" in tag.attributes and not _is_module(tag)


@cache
def _every_feature() -> Finder:
    return Finder(FEATURES)


def _tested_by(part: Part) -> Iterator[str]:
    if any(mark in part.text.replace(b" ", b"") for mark in _VITE_TEST):
        yield from (feature.mdn for feature, _ in _every_feature().uses_in(Source(part.script)))
        if b"import.meta.resolve" in part.text:
            yield IMPORT_META_RESOLVE


def gated_elements(document: Document) -> list[Element]:
    """Return the page's modules and `nomodule` scripts, in order.

    Without a `nomodule` script, the modules are all that an old browser could get, so they are meant for everyone.
    """
    if document.page is None:
        return []
    tags = document.page.tags
    contents = {part.start: part for part in document.parts if part.language == "js"}
    modern = legacy = EVERYONE
    has_fallback = any(_is_fallback(tag) for _, tag in tags)
    if has_fallback:
        tested = (MODULES.mdn, *(feature for part in contents.values() for feature in _tested_by(part)))
        modern, legacy = Audience(having=tested), Audience(lacking=tested)
    elements = []
    for start, tag in tags:
        tag_end = start + tag.size
        span = (start, contents[tag_end].end) if tag_end in contents else (start, tag_end)
        if _is_module(tag):
            elements.append(Element(span, modern, is_module=True))
        elif _is_fallback(tag):
            elements.append(Element(span, legacy, is_module=False))
        elif tag.name == "link" and has_fallback:
            elements.append(Element(span, NO_ONE, is_module=False))  # a preload fetches a script, and runs nothing
    return elements


class Use(NamedTuple):
    """One use of a syntax feature in a script."""

    name: str
    mdn: str
    is_regex: bool
    span: Span
    audience: Audience  # for a file, only the whole build can narrow it


@cache
def _finder_for(browsers: tuple[Browser, ...]) -> Finder:
    return Finder([feature for feature in FEATURES if any(browser.lacks(feature.mdn) for browser in browsers)])


def element_at(elements: list[Element], offset: int) -> Element | None:
    index = bisect_right(elements, offset, key=lambda element: element.span[0])
    return elements[index - 1] if index and offset < elements[index - 1].span[1] else None


def uses_in(document: Document, elements: list[Element], browsers: tuple[Browser, ...]) -> Iterator[Use]:
    """Yield each use of a feature that one of the `browsers` lacks."""
    for part in document.parts:
        if part.language != "js":
            continue
        if element := element_at(elements, part.start):
            is_module, audience = element.is_module, element.audience
        else:
            is_module, audience = document.path.lower().endswith(".mjs"), EVERYONE
        for feature, span in _finder_for(browsers).uses_in(Source(part.script, is_module)):
            yield Use(feature.name, feature.mdn, feature.stands_in == "regex", part.in_file(*span), audience)

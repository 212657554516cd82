"""What the HTML standard says of each attribute that holds a URL: whether it is fetched, as what, and when."""

import re
from collections.abc import Iterator
from typing import cast, get_args

from artifactcheck.languages.host_lists import use_of_own_address
from artifactcheck.languages.urls import address_of
from artifactcheck.model.links import Destination, Link, Timing, Use
from artifactcheck.model.regexes import lazy_regex

Attributes = dict[str, str]

JAVASCRIPT_TYPE = lazy_regex(r"|module|(?:text|application)/(?:x-)?(?:java|ecma|j)script.*")  # or none
_SRCSET_ITEM = lazy_regex(
    r"""(?P<url> [^\s,] (?:\S*[^\s,])? )    # a.png, or data:image/gif;base64,AA with its comma
    (?: ,+(?!\S) | [^,]* )                 # the comma that ends it, or its size: 2x
    """,
    re.VERBOSE,
)
_REFRESH = lazy_regex(r"""(?i)[\d.]+[\s;,]+(?:url\s*=\s*)?["']?(?P<url>[^"']+)""")  # 0; url='/en/'

_BY_ATTRIBUTE: dict[tuple[str, str], Destination] = {
    **{(name, "src"): "image" for name in ("img", "image", "input")},
    **{(name, key): "image" for name in ("use", "image", "feimage") for key in ("href", "xlink:href")},
    **{(name, "background"): "image" for name in ("body", "table", "td", "th")},
    **{("script", key): "script" for key in ("src", "href", "xlink:href")},
    ("video", "poster"): "image",
    ("video", "src"): "video",
    ("source", "src"): "video",
    ("audio", "src"): "audio",
    ("track", "src"): "track",
    ("embed", "src"): "embed",
    ("iframe", "src"): "iframe",
    ("frame", "src"): "iframe",
    ("object", "data"): "object",
    ("base", "href"): "none",
}
_BY_RELATION: dict[str, tuple[Destination, Timing]] = {
    "stylesheet": ("style", "start"),
    "icon": ("image", "lazy"),
    "apple-touch-icon": ("image", "lazy"),
    "apple-touch-icon-precomposed": ("image", "lazy"),
    "apple-touch-startup-image": ("image", "lazy"),
    "mask-icon": ("image", "lazy"),
    "preload": ("unknown", "start"),
    "modulepreload": ("script", "start"),
    "manifest": ("manifest", "lazy"),
    "prefetch": ("document", "lazy"),
    "prerender": ("document", "lazy"),
    "preconnect": ("none", "start"),
    "dns-prefetch": ("none", "start"),
}


def _link(url: str, use: Use, destination: Destination, timing: Timing = "lazy") -> Link:
    return Link(url, use, destination, timing, "file", (0, 0))


def links_of_attribute(tag: str, key: str, attributes: Attributes) -> Iterator[Link]:
    """Yield the attribute's URLs, without their positions."""
    value = attributes[key].strip()
    if not value:
        return
    if key in ("srcset", "imagesrcset"):  # a browser takes only one of them
        yield from (_link(item["url"], "load", "image") for item in _SRCSET_ITEM.finditer(value))
    elif (tag, key) == ("meta", "content"):
        yield from _by_meta(value, attributes)
    elif _names_an_entry(tag, key, attributes):
        yield _link(value, "load", "script")
    elif (tag, key) == ("link", "href"):
        yield _by_relation(value, attributes)
    elif destination := _BY_ATTRIBUTE.get((tag, key)):
        if destination == "script" and not JAVASCRIPT_TYPE.fullmatch(attributes.get("type", "").strip().lower()):
            destination = "unknown"  # such as text/babel, which a library fetches
        is_deferred = "nomodule" in attributes or attributes.get("loading", "").lower() == "lazy"
        yield _link(value, "load", destination, "lazy" if is_deferred else "start")
    elif key in ("href", "xlink:href") and tag in ("a", "area"):
        yield _link(value, "mention", "document")
    elif key in ("src", "action", "formaction", "ping"):
        yield _link(value, "string", "none")


def _names_an_entry(tag: str, key: str, attributes: Attributes) -> bool:
    """True for the attributes in which Astro and Vite's legacy plug-in keep a URL that a script imports."""
    if tag == "astro-island":
        return key in ("component-url", "renderer-url", "before-hydration-url")
    return key == "data-src" and attributes.get("id") == "vite-legacy-entry"


def _own_address(url: str, destination: Destination) -> Link:
    return _link(url, use_of_own_address(url), destination)


def _by_meta(content: str, attributes: Attributes) -> Iterator[Link]:
    name = (attributes.get("property") or attributes.get("name", "")).lower()
    if attributes.get("http-equiv", "").lower() == "refresh":
        if refresh := _REFRESH.match(content):
            yield _own_address(refresh["url"].strip(), "document")
    elif name.startswith(("og:", "twitter:")) and " " not in content and address_of(content):
        yield _own_address(content, "none")


def _by_relation(url: str, attributes: Attributes) -> Link:
    relations = attributes.get("rel", "").lower().split()
    relation = next((each for each in relations if each in _BY_RELATION), None)
    if relation is None:
        return _own_address(url, "none") if "canonical" in relations else _link(url, "mention", "none")
    destination, timing = _BY_RELATION[relation]
    wanted_as = attributes.get("as", "").lower()
    if wanted_as == "fetch" and "." not in url.rpartition("/")[2]:
        destination = "none"  # a call to the server
    elif relation == "preload" and wanted_as in get_args(Destination):
        destination = cast(Destination, wanted_as)
    return _link(url, "load", destination, timing)

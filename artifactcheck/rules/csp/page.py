"""Judges the tags of one page, each by the policies that stand before it."""

from collections.abc import Iterator
from functools import partial

from artifactcheck.graph.resolver import base_url_of, resolve
from artifactcheck.languages.document import Document
from artifactcheck.languages.html.tags import Tag
from artifactcheck.languages.urls import address_of, has_placeholder
from artifactcheck.model.links import Link, Span
from artifactcheck.rules.csp.inline import inline_code_of, metas_in, why_tag_may_not_run
from artifactcheck.rules.csp.loads import Blocked, Context, Entry, is_data, may_be_own, prefix_of, short_url
from artifactcheck.rules.csp.policies import Policy
from artifactcheck.rules.csp.refusals import (
    DIRECTIVES,
    Inline,
    PoliciesInEffect,
    Request,
    refusal_of_inline,
    refusal_of_load,
)
from artifactcheck.site.build_site import BuildSite

_ONE_OF_SEVERAL = "a browser may pick another source"
_BEFORE_META = "the file that asks for it stands before the <meta>"
_SERVERS_PREFIX = "a server fills in where the files come from"


def _own_hosts(tags: list[Tag]) -> Iterator[str]:
    for tag in tags:
        if tag.attributes.get("rel", "").lower() == "canonical" or tag.attributes.get("property") == "og:url":
            yield from (address.host for link in tag.links if (address := address_of(link.url or "")))


def _has_trusted_preload(document: Document, tags: list[Tag]) -> bool:
    """True if a preload or an import map may give a module its nonce or its `integrity`."""
    if any(tag.name == "link" and {"nonce", "integrity"} & tag.attributes.keys() for tag in tags):
        return True
    return any(part.language == "importmap" and b'"integrity"' in part.text for part in document.parts)


def _why_load_is_unsure(tag: Tag, link: Link, neighbours: list[Tag]) -> str:
    """Return why a browser may not make this load, or "". `neighbours` are the tags before and after."""
    attributes = tag.attributes
    if tag.name == "link":
        relations = attributes.get("rel", "").lower().split()
        if "stylesheet" in relations:
            return "it is turned off" if "disabled" in attributes else ""
        return "" if "manifest" in relations else "a browser can do without an icon or a preload"
    if tag.name in ("use", "track", "input"):
        return f"not every <{tag.name}> fetches it"
    if tag.name == "source":
        has_choice = "srcset" in attributes or any(each.name == "source" for each in neighbours)
    else:
        has_choice = "srcset" in attributes and len(tag.links) > 1
    is_in_picture = tag.name == "img" and neighbours[0].name == "source"
    return _ONE_OF_SEVERAL if has_choice or is_in_picture else link.unchecked_reason


class PageJudge:
    """Judges one page. `blocked` is what its policies refuse, and `entries` the files and code that they allow."""

    def __init__(self, document: Document, site: BuildSite, sent: PoliciesInEffect) -> None:
        assert document.page
        self._document, self._site = document, site
        self._folder = base_url_of(document, site)
        self.blocked: list[Blocked] = []
        self.entries: list[Entry] = []
        tags = [tag for _, tag in document.page.tags]
        if not any("nonce" in tag.attributes for tag in tags):
            sent = sent.mapped(_left_to_server)
        metas = (meta for meta in metas_in(document) if meta.is_in_head)
        self._whole = sent.with_policies(tuple(policy for meta in metas for policy in meta.policies))
        self._context = Context(
            sent, own_hosts=frozenset(_own_hosts(tags)), has_trusted_preload=_has_trusted_preload(document, tags)
        )
        self._inherited: dict[str, PoliciesInEffect] = {}
        self._read(document, sent, None, "")

    def _read(self, document: Document, in_effect: PoliciesInEffect, frame: Span | None, outer_reason: str) -> None:
        """Judge each tag. For a `srcdoc`, which inherits the policies, `frame` is its place in the page."""
        assert document.page
        tags = document.page.tags
        metas = {meta.span[0]: meta.policies for meta in metas_in(document) if meta.is_in_head}
        for index, (start, tag) in enumerate(tags):
            if start in metas:
                in_effect = in_effect.with_policies(metas[start])
            reason = outer_reason or why_tag_may_not_run(document.page, start, tag)
            for inline in inline_code_of(document, start, tag):
                placed = inline._replace(span=frame or inline.span, unchecked_reason=reason or inline.unchecked_reason)
                if self._judge_inline(placed, in_effect) and not frame and _may_load(inline):
                    context = self._context_for(inline.nonce, in_effect, reason)
                    self.entries.append(Entry(context, document.path, inline.span))
            neighbours = [each for _, each in (*tags[index - 1 : index], *tags[index + 1 : index + 2])] or [tag]
            for link in tag.links:
                link = link.at(*frame) if frame else link.moved(start)
                self._judge_load(tag, link, in_effect, reason or _why_load_is_unsure(tag, link, neighbours))
            for code in tag.code:
                if code.language == "html" and tag.name == "iframe" and not frame:
                    inner = Document.inlined("html", code.text)
                    self._read(inner, in_effect, (start + code.start, start + code.end), reason)

    def _judge_inline(self, inline: Inline, in_effect: PoliciesInEffect) -> bool:
        """Record the code if it is blocked, and return True if it may run."""
        refusal = in_effect.refusal(partial(refusal_of_inline, inline=inline))
        if refusal is None:
            return True
        self.blocked.append(
            Blocked(
                self._document.path, inline.span, inline, refusal, inline.unchecked_reason or refusal.unchecked_reason
            )
        )
        return bool(refusal.unchecked_reason)

    def _context_for(self, nonce: str, in_effect: PoliciesInEffect, reason: str) -> Context:
        if nonce not in self._inherited:
            self._inherited[nonce] = self._whole.mapped(lambda policy: policy.for_loads_of(nonce))
        is_early = len(in_effect.variants[0]) < len(self._whole.variants[0])
        if is_early and not reason:
            reason = _BEFORE_META
        return self._context._replace(in_effect=self._inherited[nonce], unchecked_reason=reason)

    def _judge_load(self, tag: Tag, link: Link, in_effect: PoliciesInEffect, reason: str) -> None:
        destination = "base" if tag.name == "base" else link.destination
        if destination not in DIRECTIVES or not link.url:
            return
        target, url = resolve(self._document, link, self._site, self._folder), link.url
        if has_placeholder(url) and not is_data(url):
            reason = _SERVERS_PREFIX
        if not address_of(url) and not is_data(url):
            if target.state in ("no-file", "dynamic"):
                return
            if address_of(self._folder) or has_placeholder(self._folder):
                reason = reason or "it is read against a <base> on another host"
            url = target.path if target.state == "outside" else self._site.base + target.path
        nonce = tag.attributes.get("nonce", "")
        file = target.path if target.state == "found" else ""
        request = Request(
            destination,
            short_url(url),
            by="code" if _is_entry_of_a_loader(tag) else "tag",
            nonce=nonce,
            integrity=tag.attributes.get("integrity", ""),
            may_be_own=may_be_own(url, self._context.own_hosts, self._site) or destination == "base",
        ).on(self._site)
        if refusal := in_effect.refusal(partial(refusal_of_load, request=request)):
            blocked = Blocked(
                self._document.path, link.evidence, request, refusal, reason or refusal.unchecked_reason, file
            )
            self.blocked.append(blocked)
        if file and _is_followed(tag, destination) and (refusal is None or refusal.unchecked_reason):
            if tag.attributes.get("media", "").lower() not in ("", "all", "screen"):
                reason = reason or "its style sheet is only for some media"
            context = self._context_for(nonce, in_effect, reason)._replace(prefix=prefix_of(url, file))
            self.entries.append(Entry(context, file))


def _is_followed(tag: Tag, destination: str) -> bool:
    """True if the browser goes on to load what the file asks for. It does not for a preload."""
    is_preload = tag.name == "link" and "stylesheet" not in tag.attributes.get("rel", "").lower()
    return destination == "manifest" or (destination in ("script", "style") and not is_preload)


def _is_entry_of_a_loader(tag: Tag) -> bool:
    """True for Astro's islands and Vite's legacy entry, which name a script that other code loads."""
    return tag.name == "astro-island" or (tag.name == "script" and "data-src" in tag.attributes)


def _left_to_server(policy: Policy) -> Policy:
    """Mark a header's nonces as filled in by the server, which puts them into the page's tags too."""
    return policy.with_nonces_left_to_server() if policy.delivery == "header" else policy


def _may_load(inline: Inline) -> bool:
    is_styled = inline.kind == "style attribute" and b"url(" in (inline.text or b"").lower()
    return is_styled or inline.kind in ("inline script", "inline style")

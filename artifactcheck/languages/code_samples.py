"""The elements of a page that show code rather than run it."""

from artifactcheck.languages.document import Document, shared
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex

# <pre, </code
_SAMPLE_TAG = lazy_regex(rb"(?i)<(?P<closing>/?)(?P<name>pre|code|kbd|samp|tt|var|xmp|textarea)(?=[\s>])")


@shared
def code_samples(document: Document) -> list[Span]:
    """Return the spans of the outermost `<pre>`, `<code>` and the like. An unclosed one runs to the page's end."""
    if not document.page:
        return []
    samples: list[Span] = []
    name, start, depth = b"", 0, 0
    for tag in _SAMPLE_TAG.finditer(document.text):
        if document.part_at(tag.start()) or document.in_comment(tag.start()):
            continue
        if not depth and not tag["closing"]:
            name, start, depth = tag["name"].lower(), tag.start(), 1
        elif depth and tag["name"].lower() == name:
            depth += -1 if tag["closing"] else 1
            if not depth:
                samples.append((start, tag.start()))
    return [*samples, (start, len(document.text))] if depth else samples

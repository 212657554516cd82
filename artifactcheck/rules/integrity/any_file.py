"""Finds wrong content in any file: a Git LFS pointer, a server's error, or an outdated compressed copy."""

import hashlib
import re

from artifactcheck.files.compression import ENCODINGS, decompress
from artifactcheck.files.filetypes import extension_of
from artifactcheck.languages.document import Document, shared
from artifactcheck.model import limits
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.rules._base import Problem
from artifactcheck.site.build_site import BuildSite

_BOM = rb"(?:\xef\xbb\xbf)?"
_LFS_POINTER = lazy_regex(_BOM + rb"version https://git-lfs\.github\.com/spec/v1\s")
_SPACE_AND_COMMENTS = rb"(?:\s|<!--(?s:.*?)-->)*+"
_FIRST_TAG = rb"<(?:!doctype html|html|head|body)\b"
_HTML = lazy_regex(_BOM + _SPACE_AND_COMMENTS + _FIRST_TAG, re.IGNORECASE)  # <!-- a licence --> <!DOCTYPE html>
_XML_DECLARATION = rb"(?:<\?xml[^>]*+>\s*+)?"
_ERROR_WITH_CODE = rb"<Error\b[^>]*+>\s*+<Code>(?P<code>\w++)<"
# As S3, Google Cloud Storage and Azure answer: <?xml version="1.0"?><Error><Code>AccessDenied</Code>
_STORAGE_ERROR = lazy_regex(_BOM + rb"\s*+" + _XML_DECLARATION + _ERROR_WITH_CODE)
_ASSETS = ("font", "image", "svg", "wasm")
_TEXTS = ("js", "css", "json", "svg")
_FETCH_AGAIN = "a download saved an error page: fetch it again"
BUILD_AGAIN = "build it again, and look for a full disk, or a copy that began before the build had ended"
_ZEROS = bytes(16)


def original_of(document: Document, site: BuildSite) -> str | None:
    """Return the shipped file of which this is a `.gz` or `.br` copy."""
    plain = document.path.rpartition(".")[0]
    return plain if extension_of(document.path) in ("gz", "br") and plain in site.files.sizes else None


@shared
def wrong_content(document: Document, site: BuildSite) -> Problem | None:
    """Return a problem if the file is not what its name says."""
    path = document.path
    if _LFS_POINTER.match(document.head()):
        advice = "fetch the real file before the build: `git lfs pull`, or `lfs: true` in the checkout step"
        return Problem(unhashed(path), f"{path} is a Git LFS pointer, not the file", advice)
    if plain := original_of(document, site):
        is_macos_metadata = path.rpartition("/")[2].startswith("._")
        if is_macos_metadata or _unpacks_to(document, site.open(plain)):
            return None
        advice = "compress as the last step of the build: servers send this copy in place of the file"
        return Problem(unhashed(path), f"{path} does not unpack to {plain}", advice)
    if _is_unwritten(document):
        return Problem(unhashed(path), f"{path} holds zero bytes in place of its content", BUILD_AGAIN)
    if document.type not in (*_ASSETS, *_TEXTS):
        return None
    is_text = document.type in _TEXTS and document.size <= limits.TEXT_BYTES
    head = document.text[:1024] if is_text else document.head()
    if document.type in _ASSETS and not head:
        return Problem(unhashed(path), f"{path} is empty", "restore the file, or remove it")
    if _HTML.match(head):
        return Problem(unhashed(path), f"{path} is an HTML page", _FETCH_AGAIN)
    if error := _STORAGE_ERROR.match(head):
        message = f"{path} is a storage service's error, {error['code'].decode()}, not the file"
        return Problem(unhashed(path), message, _FETCH_AGAIN)
    return None


def _is_unwritten(document: Document) -> bool:
    """True if a text starts or ends with zeros, or wasm starts so. An interrupted write leaves them."""
    if document.type not in (*_TEXTS, "html", "wasm"):
        return False
    is_text = document.type != "wasm" and document.size <= limits.TEXT_BYTES
    if is_text and document.text.endswith(_ZEROS) and not document.in_comment(len(document.text) - 1):
        return True
    return document.head().startswith(_ZEROS)


def _unpacks_to(copy: Document, original: Document) -> bool:
    digest, size = hashlib.sha256(), 0
    try:
        for block in decompress(b"".join(copy.blocks()), ENCODINGS[extension_of(copy.path)]):
            digest.update(block)
            if (size := size + len(block)) > original.size:
                return False
    except ValueError:
        return False
    return digest.digest() == original.digest("sha256")

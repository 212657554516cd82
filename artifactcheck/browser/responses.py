"""The files that stand in for an API: `browser.responses`."""

from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path
from urllib.parse import unquote

from artifactcheck.browser.origin import without_origin
from artifactcheck.files.contents import File
from artifactcheck.files.wildcards import Wildcards
from artifactcheck.site import Response
from artifactcheck.site.headers import known_types


class Responses:
    def __init__(self, responses: Sequence[tuple[str, Path]]) -> None:
        self._responses = responses
        self._globs = Wildcards(unquote(glob) for glob, _ in responses)
        self._used: set[int] = set()

    def get(self, url: str) -> Response | None:
        """Return the answer of the longest glob that matches the URL, with its query or without."""
        url = without_origin(url)
        matching = self._globs.matching(unquote(url)) + self._globs.matching(unquote(url.partition("?")[0]))
        if not matching:
            return None
        self._used.update(matching)
        path = self._responses[max(matching, key=lambda number: len(self._responses[number][0].replace("*", "")))][1]
        headers = {
            "content-type": known_types().guess_type(path.name)[0] or "application/octet-stream",
            "cross-origin-resource-policy": "cross-origin",
        }
        return Response(HTTPStatus.OK, headers, File(path.parent, path.name, path.stat().st_size))

    def unused(self) -> list[str]:
        return [glob for number, (glob, _) in enumerate(self._responses) if number not in self._used]

"""What answers a URL: the base path, mounts, redirects and headers."""

from typing import NamedTuple, Protocol

from artifactcheck.files.contents import File
from artifactcheck.model.links import Destination


class Response(NamedTuple):
    """One answer of a site. A redirect is not followed: it has a `location` header."""

    status: int
    headers: dict[str, str]  # by name in lower case
    body: File | None = None
    path: str = ""  # the file of the build that answered, or that is missing


class Site(Protocol):
    """Anything that answers requests for a build's URLs."""

    def get(self, url: str, destination: Destination) -> Response:
        """Answer a GET for a path from the root, or for an absolute URL. `destination` is what the browser wants."""

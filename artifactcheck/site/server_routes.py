"""The paths that a server answers, though no file of the build has them."""

from collections.abc import Iterable
from functools import cache

from artifactcheck.model.built_in import FOLDER, words_in
from artifactcheck.site.redirects import Redirects


@cache
def _host_prefixes() -> tuple[str, ...]:
    return tuple(words_in(FOLDER / "hosts" / "own-paths.txt"))


def is_hosts_own(path: str) -> bool:
    """True for a path that a host serves itself, such as `/_vercel/insights/script.js`."""
    return path.startswith(_host_prefixes())


class ServerRoutes:
    """The routes of a framework's server, each written as in `_redirects`: `/blog/:slug` or `/api/*`."""

    def __init__(self, pages: Iterable[str], handlers: Iterable[str], image_route: str = "") -> None:
        """`pages` answer with HTML, and `handlers` with anything. `image_route` resizes the image in its `?url=`."""
        self._pages, self._handlers = (Redirects.of_sources(routes) for routes in (pages, handlers))
        self.image_route = image_route

    def answer(self, path: str, may_be_page: bool) -> bool:
        """True if a route takes the path. A page is no answer to a request for a script or an image."""
        return bool(self._handlers.first_for(path) or (may_be_page and self._pages.first_for(path)))

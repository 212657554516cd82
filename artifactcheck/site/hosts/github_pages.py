"""GitHub Pages, from its docs: "GitHub Pages limits", and "About GitHub Pages and Jekyll"."""

from collections.abc import Iterator
from http import HTTPStatus

from artifactcheck.files.filetypes import HEADERS, REDIRECTS
from artifactcheck.model.wording import human_size
from artifactcheck.site import Line, Response, url_path
from artifactcheck.site.hosts._host import ForetoldHost, UploadFault

_MOST_BYTES = 1 << 30


class GitHubPages(ForetoldHost):
    name, title = "github-pages", "GitHub Pages"
    usual_headers = {"cache-control": "max-age=600"}  # noqa: RUF012

    def answer(self, path: str, query: str) -> Response:
        names = [f"{path}index.html"] if path.endswith("/") else [path, f"{path}.html"]
        if found := next(filter(None, map(self.file_at, names)), None):
            return self.sent(found)
        if self.file_at(f"{path}/index.html"):
            return Response(HTTPStatus.MOVED_PERMANENTLY, {"location": f"{url_path(path)}/{query}"})
        return self.sent(self.file_at(f"{self.base}404.html"), HTTPStatus.NOT_FOUND)

    def why_left_out(self, path: str) -> UploadFault | None:
        names = path.split("/")
        skipped = [name for name in names if name.startswith(("_", ".", "#")) or name.endswith("~")]
        skipped += [name for name in names[:-1][:1] if name in ("node_modules", "vendor")]
        if not skipped or self.files.ships(".nojekyll"):
            return None
        message = f"{self.title} leaves out {path} if it publishes from a branch, since Jekyll skips `{skipped[0]}`"
        return UploadFault("Jekyll", message, "ship an empty file named .nojekyll", path, is_certain=False)

    def refusals(self) -> Iterator[UploadFault]:
        if (size := sum(self.files.sizes.values())) > _MOST_BYTES:
            message = f"the build has {human_size(size)}, and {self.title} takes 1 GB"
            yield UploadFault("size of the site", message, "serve the large files from another host")

    def dropped_lines(self) -> Iterator[tuple[Line, str]]:
        for name in (REDIRECTS, HEADERS):
            lines = (Line(name, number, text.strip()) for number, text in enumerate(self.text_of(name).split("\n"), 1))
            if first := next((line for line in lines if line.text and not line.text.startswith("#")), None):
                yield first, f"it does not read {name} at all"

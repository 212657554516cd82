"""The targets for `_headers`, `_redirects`, a Content Security Policy, the hosts' models and a site's headers."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from artifactcheck.files.walk import walk
from artifactcheck.languages.document import Document
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.rules.csp.policies import policies_in
from artifactcheck.rules.csp.refusals import Inline, Request, refusal_of_inline, refusal_of_load
from artifactcheck.rules.serving.caching import long_caching
from artifactcheck.site import Response, follow, url_path
from artifactcheck.site.deployment import checked_live
from artifactcheck.site.headers import HeadersFile
from artifactcheck.site.hosts.cloudflare_pages import CloudflarePages
from artifactcheck.site.hosts.github_pages import GitHubPages
from artifactcheck.site.hosts.netlify import Netlify
from artifactcheck.site.redirects import Redirects, netlify_rules


def fuzz_headers(data: bytes) -> None:
    """Read the input as `_headers` and `_redirects`. Its first line is the URL that is asked for."""
    url, _, text = Document.holding("_headers", data).text.decode().partition("\n")
    Redirects(netlify_rules(text)[0]).first_for(url)
    file = HeadersFile(text)
    sent = [*file.headers_for(url, "netlify").values(), *file.headers_for(url, "cloudflare", True).values()]
    for policy in policies_in(",".join(sent), "header"):
        for refusal in (
            refusal_of_load(policy, Request("script", url, "tag", nonce="a", integrity="sha256-a")),
            refusal_of_load(policy, Request("image", "https://b.a.test/b/c.png", "sheet")),
            refusal_of_inline(policy, Inline("inline script", b"a()", (0, 3))),
        ):
            assert refusal is None or refusal.directive in policy.directives


def fuzz_hosts(data: bytes) -> None:
    """Serve the input as each host's configuration. Its first line is a URL, and also a header's value."""
    first, _, text = Document.holding("_headers", data).text.decode().partition("\n")
    for name in ("cache-control", "expires"):
        long_caching(Response(200, {name: first}))
    with suppress(ArtifactCheckError):
        checked_live(first, [first])
    with TemporaryDirectory() as scratch, suppress(ArtifactCheckError):
        folder = Path(scratch)
        for name in ("index.html", "a.js", "_headers", "_redirects", "netlify.toml"):
            (folder / name).write_bytes(text.encode())
        files = walk(folder)
        for host in (CloudflarePages(files, "/"), Netlify(files, "/"), GitHubPages(files, "/")):
            list(host.dropped_lines())
            for url in ("/", "/a.js", "/" + url_path(first).lstrip("/")):
                response = follow(host, url, "document").response
                assert response.body is None or response.path in files.sizes
        follow(Netlify(files, "/", folder / "netlify.toml"), "/a", "document")

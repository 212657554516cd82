"""The target that calls the readers of `_headers`, `_redirects` and a Content Security Policy directly."""

from artifactcheck.languages.document import Document
from artifactcheck.rules.csp.policies import policies_in
from artifactcheck.rules.csp.refusals import Inline, Request, refusal_of_inline, refusal_of_load
from artifactcheck.site.headers import HeadersFile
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

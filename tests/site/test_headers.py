import pytest

from artifactcheck.site.headers import HeadersFile

TWO_BLOCKS = "# all\n/*\n  A: 1\n  # B: 0\n  B: x\n\n/admin/*\n  a: 2\n  ! B\nhttps://example.com/*\n  C: y\n"


def test_the_dialects_differ_where_two_blocks_match():
    headers = HeadersFile(TWO_BLOCKS)
    assert headers.headers_for("/admin/a", "netlify") == {"a": "2", "b": "x"}
    assert headers.headers_for("/admin/a", "cloudflare") == {"a": "1, 2"}
    assert headers.headers_for("/", "netlify") == headers.headers_for("/", "cloudflare") == {"a": "1", "b": "x"}


def test_only_cloudflare_knows_hosts():
    headers = HeadersFile(TWO_BLOCKS)
    assert headers.headers_for("/", "cloudflare", on_named_hosts=True)["c"] == "y"
    assert "c" not in headers.headers_for("/", "netlify", on_named_hosts=True)


@pytest.mark.parametrize(
    ("pattern", "path", "on_netlify", "on_cloudflare"),
    [
        ("/", "/", True, True),
        ("/", "/a", False, False),
        ("/a", "/a/", True, False),
        ("/a/*", "/a", True, False),
        ("/a/*", "/ab", False, False),
        ("/*.html", "/a/b.html", True, True),
        ("/:lang/about", "/en/about", True, True),
        ("/:lang/about", "/en/us/about", False, False),
        ("/a%20(b)", "/a (b)", True, True),
    ],
)
def test_patterns(pattern, path, on_netlify, on_cloudflare):
    headers = HeadersFile(f"{pattern}\n\tA: https://example.com")
    assert bool(headers.headers_for(path, "netlify")) == on_netlify
    assert bool(headers.headers_for(path, "cloudflare")) == on_cloudflare

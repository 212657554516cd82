import pytest
from samples import CDN, subjects

URL = "https://unpkg.com/a/"


def denied(project, deny, allow, *urls):
    code = "".join(f'fetch("{url}");' for url in urls)
    return subjects(project.rule("hosts", f"deny = {deny}\nallow = {allow}", {"a.js": code}))


def test_a_url_with_no_port_has_its_schemes(project):
    urls = ("https://a.org/1", "https://a.org:443/2", "//a.org/3", "http://a.org/4", "https://a.org:8443/5")
    assert denied(project, ["a.org:443"], [], *urls) == ["a.org/1", "a.org/2", "a.org/3"]
    assert denied(project, ["*"], ["a.org:443"], *urls) == ["a.org/4", "a.org:8443/5"]


def test_an_exact_entry_covers_no_subdomain(project):
    assert denied(project, ["*"], ["=a.org"], "https://A.org/x", "https://qa.a.org/x") == ["qa.a.org/x"]


@pytest.mark.parametrize(
    ("deny", "allow", "is_denied"),
    [
        ("qa.a.org", "a.org", True),
        ("qa.a.org/x", "qa.a.org", True),
        ("=qa.a.org", "qa.a.org", True),
        ("qa.a.org", "qa.a.org", False),
        ("a.org", "qa.a.org", False),
        ("qa.a.org", "a.org/x", False),
    ],
)
def test_the_narrower_of_deny_and_allow_wins(project, deny, allow, is_denied):
    assert bool(denied(project, [deny], [allow], "https://qa.a.org/x")) == is_denied


def test_a_network_is_wider_than_its_address_but_a_list_never_wins(project):
    assert denied(project, ["10.0.0.7"], ["10.0.0.0/8"], "http://10.0.0.7/", "http://10.0.0.8/") == ["10.0.0.7/"]
    assert denied(project, ["@cdn"], ["googleapis.com"], "https://fonts.googleapis.com/css") == []


@pytest.mark.parametrize(
    ("deny", "url", "words"),
    [
        ("qa.a.org", "https://qa.a.org/", "the policy denies this host"),
        ("*", "https://qa.a.org/", "add the host to the rule's `allow`"),
        ("@cdn", "https://fonts.googleapis.com/css", "@fontsource"),
        ("@cdn", "https://cdn.polyfill.io/v3/polyfill.js", "2024 as hijacked"),
        ("@cdn", "https://cdn.jsdeliver.net/a.js", "look-alike"),
    ],
)
def test_the_words_fit_the_cause(project, deny, url, words):
    [finding] = project.rule("hosts", f'deny = ["{deny}"]', {"a.js": f'fetch("{url}")'}).findings
    assert words in finding.message + finding.help


@pytest.mark.parametrize(
    "code",
    [
        's={$id:"URL"}', 's={"$ref": "URL"}', 'u==="URL"&&f()', '"URL"!=u', 'switch(u){case"URL":f()}',
        'u.startsWith("URL")', "u.includes(`URL`)", 'u.replaceAll("URL","/")', 'a="/view?x=1&url=URL"',
        "q('link[href^=\"URL\"]')",
    ],
)  # fmt: skip
def test_a_url_that_cannot_be_fetched_where_it_stands_is_a_mention(project, code):
    files = {"a.js": code.replace("URL", URL)}
    assert project.check(files, CDN).findings == ()
    assert subjects(project.check(files, CDN + 'uses = ["mention"]')) == ["unpkg.com/a/"]
    waiver = '[[waivers]]\nrule = "R"\nsubject = "unpkg.com/a/"\nreason = "From the first release"'
    report = project.check(files, CDN + waiver, strict=True)
    assert (report.findings, report.waived) == ((), ())


@pytest.mark.parametrize(
    "code", ['u.replace("/","URL")', 'location.replace("URL")', 'a=b==c?"URL":d', 'a={id:"URL"}', 'a=x==1||"URL"']
)
def test_a_url_beside_such_code_is_still_a_string(project, code):
    assert subjects(project.check({"a.js": code.replace("URL", URL)}, CDN)) == ["unpkg.com/a/"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.html", '<link rel=canonical href="URL">'),
        ("p.html", '<meta property="og:image" content="URL">'),
        ("p.html", '<meta content="URL" name="twitter:url">'),
        ("p.html", '<meta http-equiv=refresh content="0; url=URL">'),
        ("sitemap-0.xml", "<urlset><url><loc>\n URL</loc></url></urlset>"),
        ("feed.rss", "<rss><channel><link><![CDATA[URL]]></link></channel></rss>"),
        ("atom.xml", '<feed><link rel="self" href="URL"/></feed>'),
        ("_redirects", "# http://localhost:1/\n/api/* id=:id URL 200"),
    ],
)
def test_where_a_site_names_itself_only_a_loopback_address_is_a_load(project, name, text):
    [finding] = project.check({name: text.replace("URL", "http://localhost:3000/a")}).findings
    assert (finding.rule, finding.subject) == ("localhost", "localhost:3000/a")
    assert project.check({name: text.replace("URL", "https://example.org/")}, 'extends = ["offline"]').findings == ()


def test_a_tutorial_may_link_to_localhost(project):
    link = '<a href="http://localhost:3000/">a</a><link href="http://localhost:3000/a.css">'
    feed = f"<feed><content type='xhtml'>{link}</content><x><![CDATA[{link}]]></x></feed>"
    assert project.check({"feed.xml": feed, "pom.xml": "<url>http://localhost:1/</url>"}).findings == ()


def test_an_address_in_a_sitemap_a_feed_or_a_redirect_is_a_mention(project):
    files = {
        "_redirects": "/a https://old.example.net/a 301",
        "atom.xml": '<feed><link href="https://old.example.net/b"/></feed>',
        "sitemap.xml": "<urlset><url><loc>https://old.example.net/c</loc></url></urlset>",
    }
    report = project.rule("hosts", 'deny = ["old.example.net"]\nuses = ["mention"]', files)
    assert [finding.path for finding in report.findings] == list(files)
    assert project.rule("hosts", 'deny = ["old.example.net"]', files).ok

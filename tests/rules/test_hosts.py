import base64

import pytest
from samples import subjects

U = "https://unpkg.com/a.js"
LOADS = [
    ("a.js", f'fetch?.("{U}")'),
    ("a.js", f'(0,fetch)("{U}")'),
    ("a.js", f's.src=live?"{U}":"/a.js"'),
    ("a.js", f's.src = !live ? "/a.js" : "{U}"'),
    ("a.js", f"(0,j.jsx)(`script`,{{async:!0,src:`{U}`}})"),
    *(
        ("p.html", markup)
        for markup in (
            f'<script src="{U}"></script>',
            f"<SCRIPT SRC={U.upper().replace('A.JS', 'a.js')}></SCRIPT>",
            '<script src="//unpkg.com/a.js"></script>',
            '<script src=" https:&#47;&#x2f;unpkg&period;com/a.js "></script>',
            '<script src="https:\\\\unpkg.com\\a.js"></script>',
            '<script src="https://user:pw@unpkg.com.:443/a.js?v=1#x"></script>',
            '<script src="https://unp\nkg.com/a.js"></script>',
            '<script src="https://%75npkg.com/a.js"></script>',
            f'<link href="{U}" rel="Alternate StyleSheet">',
            f'<link rel=modulepreload href="{U}">',
            f'<link rel=preconnect href="{U}">',
            f'<link rel=preload as=image imagesrcset="b.png 1x,{U} 2x">',
            f'<picture><source srcset="{U} 640w"></picture>',
            f'<video poster="{U}"></video>',
            f'<iframe src="{U}"></iframe>',
            f'<noscript><img src="{U}"></noscript>',
            f'<template><img src="{U}"></template>',
            f'<svg><use href="{U}#i"/></svg>',
            f'<p style="background:url(&quot;{U}&quot;)">',
            f'<script type=importmap>{{"imports":{{"a":"{U}"}}}}</script>',
            f'<script type=module>import a from "{U}"</script>',
            f"<body onload=\"fetch('{U}')\">",
            f"<iframe srcdoc=\"&lt;script src='{U}'>&lt;/script>\"></iframe>",
        )
    ),
    ("a.css", f"@import '{U}';"),
    ("a.css", f"@IMPORT URL( {U} ) screen;"),
    ("a.css", r"a{background:url(https://unpkg\2e com/a.js)}"),
    ("a.css", f'a{{background:image-set("{U}" 1x)}}'),
    ("a.css", f'a{{content:"/*"}}b{{background:url({U})}}c{{content:"*/"}}'),
    ("a.svg", f'<svg xmlns="http://www.w3.org/2000/svg"><image xlink:href="{U}"/></svg>'),
    *(
        ("a.js", code)
        for code in (
            f'import"{U}"',
            f'export*from"{U}"',
            f'import(/* @vite-ignore */ "{U}")',
            f"await fetch(`{U}?${{v}}`)",
            f'new Worker(new URL("{U}"))',
            f'importScripts("b.js","{U}")',
            f"s.src='{U}'",
            f's.setAttribute("src","{U}")',
            f'x.open("GET","{U}")',
            f'e.textContent="@import url({U});"',
            f"e.innerHTML='<img src=\"{U}\">'",
            f'e.innerHTML="<script src=\\"{U}\\"><\\/script>"',
            'fetch("https://"+"unpkg"+".com/a.js")',
            'fetch("https://".concat("unpkg.com","/a.js"))',
        )
    ),
]
STRINGS = [
    ("a.js", f'player({{src:"{U}"}})'),
    ("a.js", f'const config={{url:"{U}"}}'),
    ("a.js", f'jsx("link",{{href:"{U}"}})'),
    ("a.CJS", r'x="https:\u002F\u002Funpkg.com\x2fa.js"'),
    ("a.js", "x=`${protocol}//unpkg.com/a.js`"),
    ("a.js", 'x=location.protocol+"//unpkg.com/a.js"'),
    ("a.js", r"""x=JSON.parse('{"u":"https:\\/\\/unpkg.com\\/a.js"}')"""),
    ("a.js", f'x=`${{a?`{U}`:""}}`'),
    ("a.js", f'x=a/2;y="{U}";z=b/3'),
    ("a.json", r'{"u":"https:\/\/unpkg.com\/a.js"}'),
    ("a.webmanifest", f'{{"icons":[{{"src":"{U}"}}]}}'),
    ("p.html", f'<script type="application/json">{{"u":"{U}"}}</script>'),
    ("p.html", f'<img data-src="{U}">'),
    ("a.js", f'w="data:text/javascript;base64,{base64.b64encode(f"u={U!r}".encode()).decode()}"'),
]
MENTIONS = [
    ("a.js", f"// {U}\nx=1"),
    ("a.js", f"x=`${{1/* {U} */}}`"),
    ("a.js", f"x=1\n//# sourceMappingURL={U}"),
    ("a.js", f"e.innerHTML='<a href=\"{U}\">a</a>'"),
    ("a.js", f'(0,r.jsx)("a",{{className:"x",href:"{U}"}})'),
    ("a.js", f"h(`a`, {{ href: `{U}` }})"),
    ("a.css", f"/* {U} */"),
    ("a.css", f"@namespace x url({U});"),
    ("a.json", f'{{"$schema":"{U}"}}'),
    ("p.html", f'<a href="{U}">a</a>'),
    ("p.html", f'<link rel=canonical href="{U}">'),
    ("p.html", f"<pre>&lt;script src=&quot;{U}&quot;&gt;</pre>"),
    ("p.html", f'<textarea><script src="{U}"></script></textarea>'),
    ("p.html", f'<!-- <script src="{U}"></script> -->'),
    ("p.html", f'<script type="application/ld+json">{{"url":"{U}"}}</script>'),
]


@pytest.mark.parametrize(
    ("use", "name", "content"),
    [(use, *each) for use, all in (("load", LOADS), ("string", STRINGS), ("mention", MENTIONS)) for each in all],
)
def test_a_url_is_found_once_and_has_one_use(project, use, name, content):
    uses = ("load", "string", "mention")
    policy = "".join(f'[rules.{each}]\nkind = "hosts"\ndeny = ["@cdn"]\nuses = ["{each}"]\n' for each in uses)
    report = project.check({name: content}, policy)
    assert [(finding.rule, finding.subject) for finding in report.findings] == [(use, "unpkg.com/a.js")]


@pytest.mark.parametrize(
    ("entry", "url", "denied"),
    [
        ("example.com", "https://a.b.example.com/", True),
        ("Example.COM", "wss://EXAMPLE.com:8443", True),
        ("example.com", "https://notexample.com/", False),
        ("example.com", "https://example.com.evil.net/", False),
        ("example.com", "https://example.com@other.net/", False),
        ("example.com", "https://other.net/example.com", False),
        ("example.com/lib/", "https://example.com/lib/a.js", True),
        ("example.com/lib/", "https://example.com/x/../lib/a.js", True),
        ("example.com/lib", "https://example.com/library/a.js", False),
        ("example.com:8080", "https://example.com/", False),
        ("bücher.example", "https://xn--bcher-kva.example/", True),
        ("10.0.0.0/8", "http://10.2.3.4/api", True),
        ("@cdn", "https://api.iconify.design/", True),
        ("@cdn", "https://storage.googleapis.com/our-bucket/", False),
        ("@loopback", "http://localhost", False),
        ("@loopback", "ws://localhost:5173", True),
        ("@loopback", "http://[::1]:3000/", True),
        ("@loopback", "http://127.0.0.2:80/", True),
        ("*", "https://a", False),
        ("*", "http://www.w3.org/1999/xhtml", False),
    ],
)
def test_what_an_entry_covers(project, entry, url, denied):
    assert project.rule("hosts", f'deny = ["{entry}"]', {"a.js": f'x="{url}"'}).ok != denied


def test_a_bare_localhost_counts_when_it_is_loaded(project):
    report = project.rule("hosts", 'deny = ["@loopback"]', {"a.js": 'fetch("http://localhost/api")'})
    assert subjects(report) == ["localhost/api"]


def test_allow_wins_over_deny(project):
    code = 'f("https://a.example.com/x","https://b.example.com/x")'
    report = project.rule("hosts", 'deny = ["*"]\nallow = ["a.example.com"]', {"a.js": code})
    assert subjects(report) == ["b.example.com/x"]


def test_a_host_built_at_run_time_is_noted(project):
    report = project.rule("hosts", 'deny = ["*"]', {"a.js": "fetch(`https://${host}/a`)"})
    assert report.ok
    assert "R: could not check 1 URL whose host is built at run time" in report.notes


def test_source_maps_are_not_searched(project):
    assert project.rule("hosts", 'deny = ["@cdn"]', {"a.js.map": f'{{"sourcesContent":["fetch(\'{U}\')"]}}'}).ok


def test_a_fallback_rule_leaves_out_what_another_reports(project):
    report = project.check({"a.js": f'fetch("{U}");fetch("https://api.example.net/v1")'})
    assert [(each.rule, each.subject) for each in report.findings] == [
        ("cdn-hosts", "unpkg.com/a.js"),
        ("third-party-loads", "api.example.net/v1"),
    ]


def test_a_file_of_a_type_that_is_not_read_is_noted(project):
    files = {"links.txt": U, "a/b.png": "x"}
    report = project.rule("hosts", 'deny = ["@cdn"]\nfiles = ["*.{html,txt}", "a/"]', files)
    assert "R: could not check 1 file of a type that the kind `hosts` does not read" in report.notes


@pytest.mark.parametrize(
    ("entry", "advice"),
    [
        ("https://*.example.net/*", "write `example.net/`"),
        (".example.net", "write `example.net`"),
        ("example.net/lib/*.js", "write a host such as `example.com`"),
        ("cdn.*", "write a host such as `example.com`"),
    ],
)
def test_a_bad_entry_gets_advice_that_would_match(project, entry, advice):
    assert advice in project.refusal(policy=f'[rules.R]\nkind = "hosts"\ndeny = ["{entry}"]')


@pytest.mark.parametrize(
    ("value", "severity"),
    [
        ('location.hostname==="localhost"?"http://localhost:3000":""', "warning"),
        ('"localhost"!==window.location.hostname?"":"http://localhost:3000"', "warning"),
        ('location.host.includes("localhost")||location.hostname=="127.0.0.1"?"http://localhost:3000":""', "warning"),
        ('["localhost","127.0.0.1"].includes(location.hostname)?"http://localhost:3000":""', "warning"),
        ('l?"http://localhost:3000":""', "warning"),
        ('location.hostname==="localhost"?"":"http://localhost:3000"', "error"),
        ('window.beta?"http://localhost:3000":""', "error"),
    ],
)
def test_an_address_for_a_developers_own_machine_is_no_load(project, value, severity):
    report = project.check({"a.js": f'const l=location.hostname==="localhost",n={value};fetch(`${{n}}/cart`)'})
    assert {each.severity for each in report.findings} == {severity}

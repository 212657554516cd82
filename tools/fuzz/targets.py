"""Every target, with where its seeds and its dictionary come from."""

import pkgutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

import artifactcheck
from artifactcheck.model.errors import ArtifactCheckError

from . import archives, builds, hosting, installed, projects, receipts, scripts, settings, tokens
from .builds import Files, as_input

Seeder = Callable[[Files], Iterable[bytes]]


def _whole(files: Files) -> Iterable[bytes]:
    """Return a whole build as one seed."""
    return [as_input(files)]


def _each(*suffixes: str) -> Seeder:
    """Return a seeder that takes each file with one of the suffixes."""
    return lambda files: (content for name, content in files.items() if name.endswith(suffixes))


def _runtime_functions(files: Files) -> Iterable[bytes]:
    """Return the functions of a build's webpack runtimes as seeds."""
    return (function for script in _each(".js")(files) for function in scripts.runtime_functions(script))


def _after_a_path(files: Files) -> Iterable[bytes]:
    """Return a build's `_headers` and `_redirects` as seeds, each after a URL."""
    return (b"/a.js\n" + text for text in _each("_headers", "_redirects")(files))


class Target(NamedTuple):
    read: Callable[[bytes], None]
    seeds: list[bytes]
    readers: list[str]  # globs of modules in artifactcheck/, for the dictionary
    tests: tuple[str, ...] = ()  # globs of modules in tests/, for more seeds
    seeds_in: Seeder = _whole

    def run(self, data: bytes) -> None:
        """Read one input. A clear refusal is no failure."""
        with suppress(ArtifactCheckError):
            self.read(data)


def import_readers() -> None:
    """Import every reader now. Many are imported at their first use, which is too late for atheris."""
    for module in pkgutil.walk_packages(artifactcheck.__path__, "artifactcheck."):
        if module.name.split(".")[1] not in ("__main__", "browser", "cli"):
            import_module(module.name)


_SCRIPT = b'import {c} from "./b.js"; fetch(`https://a.test/${c?.d}`, [1, /(?<=a)b/]) // end'
_LOADS = (
    b'var e;const a={}.VITE_A||"https://a.test",u=new URL("/b",a);e=`${a}/c`;((n,{d:[k]=1})=>fetch(n?u.href:e+"/"))()',
    b'const S=["/a.css",x?"b.js":"".concat(y,"/c")];caches.open(1).then(c=>c.addAll(S));class Worker{}new Worker("a")',
    b'(l=document.createElement("link")).rel="icon",l.href="//a.test/";jsx("img",{src:"a.png",children:["//a.test"]})',
    b'if(typeof fetch>"u"){self.fetch=a}else"fetch"in self||(self.fetch=self.fetch?self.fetch:b)',
    b'const w=window,c=Object.freeze({d:"https://a.b"});w.fetch=a;(function(v){v.fetch=b})(self);fetch(c.d)',
)
_PAGE = b'<meta http-equiv="Content-Security-Policy" content="img-src a"><img src="b.png"><script>f("%A%")</script>'
_NAMER = b'e=>1===e?"a.js":`${{2:"b"}[e]||e}.`+r.h().slice(0,4)+".js"'
_SERVED = {
    "index.html": b'<script type="importmap">{"imports":{"a/":"/old/"},"scopes":{"/b/":{}}}</script>'
    b'<script type="module">import "a/a.js"</script><link rel="manifest" href="m.json">',
    "_headers": b"/*\n  Content-Security-Policy: default-src 'self' https://*.a.test:443/b/\n/:a\n  ! Link",
    "_redirects": b"/old/* /:splat 200\n/:a/b https://a.test/:a 301",
    "m.json": b'{"icons":[{"src":"/old/a.png"}]}',
    "a.js": b"",
}
_DOTENVS = [
    b"export A=\"one\\ntwo three\" # c\nB: '${A:-other}/path'\nC=`$HOST/v1 ${B:+x}`\nD=\\$1 & more\r\n",
    b"A=https://a.test/\nB=$A$A$A\nC=$B$B$B\nD='a long\n\xc3\xa9 value'",
]
_BROWSERS = b"ios_saf 15.2-15.3\nop_mini all\nsafari TP # next\nie 11\nkaios 2.5\nchrome 999\n"
_MAP = b'{"version":3,"sourceRoot":"","sources":["a.js","../node_modules/react/b.js"],"mappings":"AAAA,ECCA,E;ADAA"}'
_INDEX_MAP = b'{"version":3,"sections":[{"offset":{"line":0,"column":1},"map":%s}]}' % _MAP
_OF_RULES = ("rules/test_*", "graph/test_[bmw]*", "site/test_*", "policy/test_recommended")

TARGETS = {
    "js": Target(
        tokens.fuzz_js,
        [_SCRIPT, *_LOADS],
        ["languages/js/*", "languages/script_loads", "rules/stubs/*"],
        _OF_RULES,
        _each(".js"),
    ),
    "html": Target(tokens.fuzz_html, [_PAGE], ["languages/html/*"], _OF_RULES, _each(".html")),
    "css": Target(
        tokens.fuzz_css,
        [b"a{color:red;mask:url(a.png)}"],
        ["languages/css", "rules/css_tokens/colours"],
        _OF_RULES,
        _each(".css"),
    ),
    "script": Target(
        builds.fuzz_script,
        [_SCRIPT],
        ["languages/js/*", "languages/*url*", "graph/bundlers/**/*", "rules/integrity/*script*"],
        _OF_RULES,
        _each(".js", ".mjs"),
    ),
    "page": Target(
        builds.fuzz_page,
        [_PAGE],
        ["languages/html/*", "languages/*url*", "rules/csp/*", "rules/placeholders/*", "rules/integrity/pages"],
        _OF_RULES,
        _each(".html"),
    ),
    "bundlers": Target(
        builds.fuzz_build,
        [as_input({"a.js": _SCRIPT, "b.js": b"export let b"})],
        ["graph/bundlers/**/*", "languages/js/modules", "languages/js/evaluation"],
        ("graph/test_[bw]*", "graph/test_modules", "rules/test_chunk", "rules/test_unused"),
    ),
    "evaluation": Target(
        scripts.fuzz_evaluation,
        [_NAMER],
        [
            "languages/js/evaluation",
            "graph/bundlers/webpack/chunk_names",
            "graph/bundlers/webpack/tracing",
            "languages/js/regions",
            "rules/syntax/features",
        ],
        ("graph/test_[bw]*",),
        _runtime_functions,
    ),
    "syntax": Target(
        scripts.fuzz_syntax,
        [_SCRIPT],
        ["languages/js/*", "rules/syntax/f*", "languages/js/modules", "rules/placeholders/*"],
        ("rules/test_syntax", "rules/test_placeholders", "rules/test_integrity_scripts", "graph/test_[mw]*"),
        _each(".js", ".mjs"),
    ),
    "served": Target(
        builds.fuzz_build,
        [as_input(_SERVED)],
        ["site/*", "rules/csp/*", "*/import_maps", "graph/links", "graph/resolver"],
        ("graph/test_modules", "site/test_*", "rules/test_csp", "rules/test_references"),
    ),
    "stored": Target(
        builds.fuzz_stored,
        [as_input({"a.js.gz": _SCRIPT, "a.css.br": b"a{}", "b.html": b'<meta charset="shift_jis">\x83\x5c'})],
        ["files/[cf]*", "rules/integrity/*", "rules/fonts", "rules/_secrets/*"],
        ("files/test_as_stored", "rules/test_integrity*", "rules/test_fonts", "rules/test_secret*"),
    ),
    "archive": Target(archives.fuzz_archive, archives.SEEDS, ["files/archive_members", "files/unpacking"]),
    "settings": Target(
        settings.fuzz_settings,
        [*_DOTENVS, _BROWSERS],
        ["rules/env/*", "rules/syntax/browsers"],
    ),
    "headers": Target(
        hosting.fuzz_headers,
        [b"/old/a.js\n" + _SERVED["_headers"] + b"\n" + _SERVED["_redirects"]],
        ["site/*", "rules/csp/*"],
        ("site/test_headers", "rules/test_csp", "rules/test_references"),
        _after_a_path,
    ),
    "hosts": Target(
        hosting.fuzz_hosts,
        [
            b"old/a.js\n" + _SERVED["_headers"] + b"\n" + _SERVED["_redirects"],
            b'max-age=9\n[[redirects]]\nfrom = "/*"\nto = "/"\n[[headers]]\nfor = "/*"\nvalues = { a = ["b"] }',
        ],
        ["site/*", "site/hosts/*", "rules/serving/caching"],
        ("site/test_headers", "rules/test_serving"),
        _after_a_path,
    ),
    "receipt": Target(
        receipts.fuzz_receipt, receipts.SEEDS, ["reports/receipt/reader", "commands/verify", "rules/upgrade/*"]
    ),
    "project": Target(
        projects.fuzz_project, projects.SEEDS, ["project/[fhs]*", "policy/browser_files", "browser/frontier"]
    ),
    "installed": Target(installed.fuzz_installed, installed.SEEDS, ["packages/[ins]*", "rules/licenses"]),
    "sourcemap": Target(tokens.fuzz_sourcemap, [_MAP, _INDEX_MAP], ["packages/source*"], _OF_RULES, _each(".map")),
}

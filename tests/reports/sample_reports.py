"""Reports for the tests of the output formats."""

import hashlib
import re
from dataclasses import replace
from datetime import date

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.packages import Origin
from artifactcheck.model.report import Excerpt, Finding, Report, RuleResult, Waived
from artifactcheck.model.snapshot import HostUse, ShippedFile, Snapshot

MARKUP = [
    "<script>document.title='ran'</script><img src=x onerror=alert(1)>",
    '"><b id="injected">]]></pre></style><!--',
    "[link](https://example.test) ![image](x.png) www.example.test",
    "`a` ``b`` **c** _d_ ~~e~~ | f \\| &amp; $g$ \\",
    "# 1. {0} 100%0A, a: b",
]
ACTING = [
    "::error::forged",
    "a\n::stop-commands::x\r\n  ::warning::forged",
    "##[error]forged ##vso[task.complete]",
    "\x1b[2J\0\x85\u2028\u202e\udcff\ud800\uffff",
    "artifactcheck: OK",
]
HOSTILE = MARKUP + ACTING
MISSING_BUILD = ArtifactCheckError("web/dist is missing", "run `npm run build` first")

CDN = Finding(
    "BA1",
    "error",
    "unpkg.com/rtl.js",
    "JavaScript names the CDN unpkg.com",
    help="install the package",
    path="assets/index-C3IQ0GJt.js",
    line=812,
    column=40,
    excerpt=Excerpt("load(`https://", "unpkg.com", "/rtl.js`)"),
    origin=Origin("src/main.js", 13, None, "../src/main.js"),
    group="unpkg.com",
)
CDN_AGAIN = replace(CDN, path="index.html", line=3, column=7, origin=None)
NO_FONT = Finding("BA2", "error", "woff2", "no woff2 font ships")
MAP = Finding("source-maps", "warning", "app.js.map", "a source map ships", path="app.js.map")
WAIVED = Waived(replace(CDN, subject="cdn.jsdelivr.net/monaco"), "an unused default", date(2031, 6, 30))


def rule(rule_id, status="pass", **changes):
    plain = RuleResult(rule_id, "hosts", status, f"{rule_id} holds", "", "", ("index.html",), None, 0.25, None)
    return replace(plain, **changes)


def snapshot(sizes, hosts=()):
    digest = hashlib.sha256().hexdigest()
    return Snapshot(
        dict.fromkeys(sizes, digest), tuple(ShippedFile(*each, None) for each in sizes.items()), tuple(hosts)
    )


def report_of(*findings, **changes):
    failed = {finding.rule for finding in findings if finding.severity == "error"}
    rule_ids = dict.fromkeys(finding.rule for finding in findings)
    rules = (*(rule(each, "fail" if each in failed else "warn") for each in rule_ids), rule("references"))
    return replace(Report("dist", "arah2", "/", 6, False, (), rules, findings, (), "web/dist", "index.html"), **changes)


def dirty_report(**changes):
    return report_of(CDN, CDN_AGAIN, NO_FONT, MAP, waived=(WAIVED,), notes=("freshness was not checked",), **changes)


def report_saying(text):
    """Holds `text` wherever a build or a policy can put some."""
    name = text.replace("\ud800", "")  # a source map can hold this surrogate, but a file name cannot
    origin = Origin(text, 1, text, text)
    finding = Finding(text, "error", text, text, text, text, 1, 1, Excerpt(text, text, text), origin, text)
    return report_of(
        finding,
        finding,
        dist=text,
        policy=text,
        base=text,
        notes=(text,),
        rules=(rule(text, "fail", description=text, help=text, summary=text),),
        waived=(Waived(finding, text, None),),
        snapshot=snapshot({name: 10, f"a.{name}": 20}, [HostUse(text, "load", True, 1, text, 1, 1, text)]),
    )


def flood(count, rule_id="references", **changes):
    plain = replace(CDN, rule=rule_id, group="")
    return [replace(plain, subject=f"{number}.png", message=f"no {number}.png", **changes) for number in range(count)]


def what_acts_in_a_log(output):
    """Lone surrogates count too, since they cannot be written."""
    acting = r"(?m)^\s*::|##\[|##vso\[|artifactcheck: OK|[\0-\t\v-\x1f\x7f-\x9f\u2028\u202e\ud800-\udfff]"
    return re.findall(acting, output)

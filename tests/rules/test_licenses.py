import pytest
from installs import built_from, installed, shipping
from samples import subjects

ALLOW, DENY = 'allow = ["MIT", "apache-2.0", "BSD-*"]', 'deny = ["AGPL*", "GPL-3.0"]'


@pytest.mark.parametrize(
    ("options", "declared", "says"),
    [
        (ALLOW, "mit", None),
        (ALLOW, "(GPL-3.0-only OR BSD-3-Clause)", None),
        (ALLOW, "MIT AND (ISC OR Apache-2.0)", None),
        (ALLOW, "Apache-2.0 WITH LLVM-exception", None),
        (ALLOW, "MIT AND ISC", "left 1.2.3 ships under MIT AND ISC, which `allow` does not cover"),
        (ALLOW, "MIT-0", "does not cover"),
        (ALLOW, "UNLICENSED", "does not cover"),
        (ALLOW, "BSD-like", "says `BSD-like`, not an SPDX id"),
        (ALLOW, "MIT AND ()", "not an SPDX id"),
        (ALLOW, None, "unknown: node_modules/left/package.json names no licence"),
        ('allow = ["*"]', "SEE LICENSE IN a.md", "not an SPDX id"),
        ('allow = ["LicenseRef-Ours"]', "LicenseRef-Ours", None),
        ('allow = ["GPL-2.0 WITH Classpath-exception-2.0"]', "GPL-2.0-only WITH Classpath-exception-2.0", None),
        ('allow = ["GPL-2.0 WITH Classpath-exception-2.0"]', "GPL-2.0-only", "does not cover"),
        ('allow = ["GPL-2.0-only"]', "GPL-2.0", None),
        (DENY, "AGPL-3.0", "which `deny` lists"),
        (DENY, "AGPLv3", "which `deny` lists"),
        (DENY, "MIT AND GPL-3.0+", "which `deny` lists"),
        (DENY, "GPL-3.0-only WITH GCC-exception-3.1", "which `deny` lists"),
        (DENY, "MIT OR GPL-3.0-only", None),
        (DENY, "LGPL-3.0", None),
        ('allow = ["BSD-*"]\ndeny = ["BSD-4-Clause"]', "BSD-4-Clause OR ISC", "does not cover"),
    ],
)
def test_a_licence_is_judged_as_an_expression(project, options, declared, says):
    report = project.rule("licenses", options, shipping(license=declared))
    assert [(each.subject, says in each.message) for each in report.findings] == ([("left", True)] if says else [])
    assert not report.unchecked


def test_what_is_unknown_fails_allow_and_is_a_note_with_deny(project):
    files = shipping("odd", license="Ours") | built_from({"../node_modules/gone/i.js": "a();"}) | {"a.css": "a{}"}
    gone, _ = project.rule("licenses", ALLOW, files).findings
    assert gone.message == "the licence of gone is unknown: node_modules/gone is not installed in the build's project"
    report = project.rule("licenses", DENY)
    assert report.ok and {each.which for each in report.unchecked} == {
        "with no known SPDX licence: gone, odd",
        "with no source map that could be read",
    }


def test_each_copy_and_each_font_is_judged(project):
    nested = "node_modules/kit/node_modules/left"
    files = (
        shipping()
        | installed("left", nested, version="0.9.0", license="ISC")
        | built_from({f"../{nested}/i.js": "a();"})
    )
    files |= installed("font", files={"a.woff2": "font"}, license="OFL-1.1") | {"f.woff2": "font"}
    report = project.rule("licenses", ALLOW, files | {"../package.json": '{"dependencies": {"font": "1"}}'})
    assert [(each.path, each.message.partition(",")[0]) for each in report.findings] == [
        ("a.js", "left 0.9.0 ships under ISC"),
        ("f.woff2", "font 1.2.3 ships under OFL-1.1"),
    ]
    [twice] = project.rule("packages", 'single = ["left"]').findings
    assert twice.message.endswith(f"{nested} (0.9.0) and node_modules/left (1.2.3)")


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        (None, ["legal/n.txt"]),
        ("", ["@s/a", "ms"]),
        ("\ufeffms@2.1.3\r\n## @s/a - 1.0.0 (MIT)", []),
        ('[{"name": "@s/a"}] and MS.'.encode("utf-16"), []),
        ("node_modules/@s/a/i.js:\nms/index.js:", []),
        ("terms ms-utils ms.js @types/ms https://a.test/ms @s/ab", ["@s/a", "ms"]),
    ],
)
def test_the_notices_must_name_each_package_whole(project, text, missing):
    files = shipping("ms") | shipping("@s/a") | ({} if text is None else {"legal/n.txt": text})
    assert sorted(subjects(project.rule("licenses", 'notices = "legal/n.txt"', files))) == missing


def test_a_build_with_no_maps_fails_unless_the_rule_is_optional(project):
    assert subjects(project.rule("licenses", ALLOW, {"a.js": "a()"})) == ["no source maps"]
    assert "every rule was skipped" in project.refusal(policy=f'[rules.R]\nkind = "licenses"\noptional = true\n{ALLOW}')


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "cannot fail"),
        ('allow = ["Apache2"]', "did you mean `Apache-2.0`?"),
        ('deny = ["anything that is copyleft"]', "listed at"),
        ('deny = ["GPL"]', "not an SPDX licence id"),
        ('deny = ["APGL-*"]', "matches no SPDX licence id"),
        ('allow = ["MIT OR ISC"]', "its own entry"),
    ],
)
def test_an_entry_that_can_match_no_licence_is_refused(project, options, cause):
    assert cause in project.refusal(policy=f'[rules.R]\nkind = "licenses"\n{options}')


def test_a_package_with_a_wrong_licence_and_no_notice_shows_both(project):
    project.rule("licenses", f'{ALLOW}\nnotices = "n.txt"', shipping(license="ISC") | {"n.txt": "None."})
    shown = project.run("dist").stdout
    assert "does not cover" in shown and "does not name it" in shown

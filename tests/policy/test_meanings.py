"""What looks right gets its one sensible meaning, a refusal or a note, and never checks nothing in silence."""

import pickle

import pytest
from samples import CDN, MOCK, PAGE, source_map, statuses, subjects

from artifactcheck.files.globs import Patterns
from artifactcheck.languages.escapes import Phrases
from artifactcheck.policy import chain

EXTENDS = 'extends = ["recommended"]\n'


def notes_of(report, rule_id="R"):
    return [note for note in report.notes if note.startswith(f"{rule_id}: ") and "could not check" not in note]


@pytest.mark.parametrize("others", [0, 40])
@pytest.mark.parametrize(
    ("pattern", "meant", "not_meant"),
    [
        (r"admin\debug.html", "admin/debug.html", "debug.html"),
        (r"admin\*.html", "admin/a.html", "a.html"),
        ("admin\\", "admin/a.html", "admins/a.html"),
        ("admin\test.html", "admin/test.html", "admin/est.html"),
        (r".\a/b\c.js", "a/b/c.js", "a/c.js"),
        (r"/a\*.js", "a*.js", "a/b.js"),
        ("*.{psd, ai}", "a.ai", "a.air"),
        ("*.{psd}", "a.psd", "a.ps"),
        ("*.@(psd|ai)", "a.ai", "a.p"),
        ("art/*.PSD", "art/a.psd", "a.psd"),
        ("pages/[id].js", "pages/[id].js", "pages/id.js"),
        ("pages/[user-id]-[hash].js", "pages/[user-id]-C3IQ0GJt.js", "pages/[user-id].js"),
        ("[[...slug]].js", "a/[[...slug]].js", "slug.js"),
        ("v[0-9].js", "v1.js", "va.js"),
        ("my%20notes.txt", "my notes.txt", "mynotes.txt"),
        ("assets/**.map", "assets/a/b.map", "b.map"),
        (" *.map", "a.map", "a.js"),
        (" ./a.js", "a.js", "b/a.js"),
        ("ΟΔΟΣ*", "ΟΔΟΣΑ.html", "ΟΔΟΙ.html"),  # a sigma's lower case depends on what follows it
    ],
)
def test_a_pattern_gets_its_meaning(pattern, meant, not_meant, others):
    patterns = Patterns([*(f"other-{number}" for number in range(others)), pattern])
    assert (patterns.match(meant), patterns.match(not_meant)) == (pattern, None)


@pytest.mark.parametrize(
    ("pattern", "source", "is_found"),
    [
        ("../src/mock/**", "../../src/mock/a.js", True),
        (r"..\\src\\mock\\**", "../src/mock/a.js", True),
        ("webpack://app/./src/mock/**", "webpack://app/./src/mock/a.js", True),
        ("@/mock/**", "../src/mock/a.js", True),
        ("src/mock/**", "/home/ci/app/src/mock/a.js", True),
        ("src/mock/**", r"C:\ci\app\src\mock\a.js", True),
        ("src/mock/**", "file:///home/ci/app/src/mock/a.js", True),
        ("node_modules/msw/**", "../node_modules/.pnpm/msw@2/node_modules/msw/a.js", True),
        ("@faker-js/faker", "../node_modules/@faker-js/faker/a.js", True),
        ("src/mock/**", "/home/ci/app/node_modules/lib/src/mock/a.js", False),
        ("src/mock/**", "../vendor/src/mock/a.js", False),
        ("ci/**", "/home/ci/app/src/a.js", False),
    ],
)
def test_a_module_is_named_from_any_starting_point(project, pattern, source, is_found):
    files = {"a.js": "a()", "a.js.map": source_map(source, "/home/ci/app/node_modules/react/i.js")}
    assert project.rule("symbols", f'modules = ["{pattern}"]', files).ok != is_found


@pytest.mark.parametrize("kind", ["text", "symbols"])
@pytest.mark.parametrize(
    ("markup", "is_found"),
    [("<p>Lorem\r\n  ipsum", True), ("<p>Lorem&nbsp;ipsum", True), ("<script>Lorem\nipsum</script>", False)],
)
def test_in_a_pages_words_any_white_space_is_a_space(project, kind, markup, is_found):
    files = {"index.html": PAGE + markup, "a.js": "Lorem\nipsum"}
    assert project.rule(kind, 'forbid = ["Lorem ipsum"]', files).ok != is_found


def test_phrases_reach_a_worker_as_they_are():
    assert not pickle.loads(pickle.dumps(Phrases(["a b"]))).is_spaced_as_written(0, b"a\nb")


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ('regex = true\nforbid = ["\\bdebugger\\b"]', r"single quotes: '\bdebugger\b'"),
        ('forbid = ["TODO:"]\nunless = ["TODO"]', "cannot fail"),
        ("regex = true\nforbid = ['staging-\\d+']\nunless = ['staging']", "cannot fail"),
        ("regex = true\nforbid = ['a|b']\nunless = ['.']", "cannot fail"),
    ],
)
def test_what_cannot_be_meant_is_refused(project, options, remedy):
    assert remedy in project.refusal(policy=f'[rules.R]\nkind = "text"\n{options}')


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        ("text", r"forbid = ['staging-\d+']", "set `regex = true`"),
        ("text", "forbid = ['@secret-formats']", "only with `regex = true`"),
        ("text", "forbid = ['TODO', 'FIXME']\nunless = ['TODO']", "`TODO` forbids nothing"),
        ("text", "redact = true\nforbid = ['hunter|2x']", "entry 1 of `forbid` reads"),
        ("symbols", "forbid = ['__MOCK_*']", "reads like a pattern"),
        ("symbols", "forbid = ['a1']\nfiles = ['*.html', 'js/*.js']", "`js/*.js` in `files` selects no file"),
        ("symbols", "forbid = ['a1']\nfiles = ['*.html', '@text']", "`@text` in `files` selects no file"),
        ("files", "forbid = ['.psd']", "the build has art/Logo.psd"),
        ("files", "forbid = ['../art/']", "can match nothing"),
        ("files", r"forbid = ['\.map$']", "reads like a regex"),
        ("files", "forbid = ['*.ai, *.map']", "is one pattern"),
        ("hosts", "deny = ['cdn']", "the list is `@cdn`"),
        ("stubs", "globals = ['XMLHTTPRequest']", "did you mean `XMLHttpRequest`"),
        ("css-tokens", "tokens = 'src\\tokens.css'", "no colour to compare"),
        ("unused", "", "no file with a content hash"),
        ("references", "files = ['*.html']", "resolved no URL"),
        ("inlined-json", "keys = ['name']", "any object with the key"),
    ],
)
def test_what_may_check_nothing_is_a_note(project, kind, options, words):
    files = {"art/Logo.psd": "", "a.js": "f({name:1})", "../src/tokens.css": "a{color:red}"}
    report = project.rule(kind, options, files, strict=True, base="/app/")
    assert report.ok and any(words in note for note in notes_of(report))


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("text", "forbid = ['console.log(', '[MSW]', '/api/', 'a || b']\nfiles = ['*.html', '*.mjs', '/index.html']"),
        ("text", "regex = true\nforbid = ['key-\\w+', 'ab?', \"[\\u0000-\\b]\"]\nunless = ['EXAMPLE', 'ab', 'key-$']"),
        ("files", "forbid = ['*.{ai, eps}', '.git', '/Logo.psd', 'stats.html', '*.map', '!keep.map']"),
        ("hosts", "deny = ['localhost', 'internal', 'ru', '@private']"),
    ],
)
def test_a_sound_rule_has_no_note(project, kind, options):
    assert notes_of(project.rule(kind, options, {"art/Logo.psd": ""})) == []


@pytest.mark.parametrize("entry", ["dist/*.js", "./dist/**/*.js", r"..\dist\*.js", "dist/"])
def test_files_that_start_with_the_builds_folder_fail(project, entry):
    policy = MOCK + f"optional = true\nfiles = ['*.html', '{entry}']"
    assert subjects(project.check({"a.js": "a()"}, policy)) == [entry]


def test_a_folder_in_the_build_may_have_the_builds_name(project):
    assert project.check({"dist/a.js": "a()"}, MOCK + "files = ['dist/*.js']").ok


def test_a_folder_that_is_gone_may_have_had_the_builds_name(project):
    assert project.check({}, MOCK + "files = ['*.html', 'vendor/dist/*.js']", strict=True).ok


def test_an_empty_option_changes_nothing_or_is_refused(project):
    assert project.check(policy=MOCK + 'control = true\n[build]\nbase = "/my%20app"', base="").base == "/my app/"
    assert "--control: the path is empty" in project.refusal(control="")
    assert "not a base path" in project.refusal(base="/%2e%2e/")


@pytest.mark.parametrize(
    ("host", "is_private"), [("172.31.0.1", True), ("[fd00::1]", True), ("172.32.0.1", False), ("[2001:db8::1]", False)]
)
def test_private_addresses(project, host, is_private):
    assert project.rule("hosts", 'deny = ["@private"]', {"a.js": f'f("http://{host}:8080/")'}).ok != is_private


@pytest.mark.parametrize(
    ("name", "is_near"),
    [
        *((name, True) for name in (".artifactcheck.toml", "artifactcheck.toml.txt", "artifact-check.toml")),
        *((name, True) for name in (".artifactcheckrc", "artifactcheck.yml", "dist/artifactcheck.toml")),
        *((name, False) for name in ("artifactcheck.json", "artifactcheck.schema.json", "artifactcheck.staging.toml")),
    ],
)
def test_a_policy_under_a_near_name_is_a_note(project, name, is_near):
    report = project.check({f"../{name}": MOCK}, CDN)
    assert any(note.startswith(f"{name} was not read") for note in report.notes) == is_near


def test_the_verdict_says_when_no_policy_was_found(project):
    project.build()
    assert "no policy file found" in project.run("dist", "-q").stdout
    assert "no policy" not in project.run("dist", "-q", "-p", "recommended").stdout


def test_rules_that_are_off_and_lists_that_were_replaced_are_named(project):
    project.build(policy=EXTENDS + '[rules.secrets]\nseverity = "off"\n[rules.cdn-hosts]\ndeny = ["a.example"]')
    report = project.json("dist")
    assert report["rules_off"] == ["secrets"] and "rules that are off: secrets" in report["notes"]
    assert "replaces the list from recommended; to add to it, write `extend-deny`" in report["notes"][0]


@pytest.mark.parametrize("extends", ['["recommended", "own.toml"]', '["own.toml", "recommended"]'])
def test_an_own_rule_of_another_kind_replaces_a_built_in_one(project, monkeypatch, extends):
    project.write({"shipped/recommended.toml": '[rules.later]\nkind = "symbols"\nforbid = ["z"]'})
    monkeypatch.setattr("artifactcheck.policy.drafts.FOLDER", project.root / "shipped")
    monkeypatch.setattr(chain, "built_in_policies", lambda: {"recommended": project.root / "shipped/recommended.toml"})
    project.write({"own.toml": '[rules.later]\nkind = "text"\nforbid = ["a.b"]'})
    assert statuses(project.check({"a.js": "aXb(z)"}, f"extends = {extends}")) == {"later": "pass"}
    assert subjects(project.check({"a.js": "a.b(z)"})) == ["a.b"]

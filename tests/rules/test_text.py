import pytest
from samples import subjects


def test_plain_text_is_no_regex_and_needs_no_word_edges(project):
    report = project.rule("text", 'forbid = ["a.b(", "TODO"]', {"a.js": "axb(1);xTODOx"})
    assert subjects(report) == ["TODO"]


def test_comments_count_only_when_asked(project):
    files = {"a.js": "// TODO", "a.css": "/* TODO */", "p.html": "<!-- TODO -->"}
    assert project.rule("text", 'forbid = ["TODO"]', files).ok
    assert len(project.rule("text", 'forbid = ["TODO"]\ncomments = true', files).findings) == 3


def test_required_text_may_be_in_any_file_but_not_in_a_comment(project):
    report = project.rule("text", 'require = ["one", "two"]', {"a.js": "one // two", "b.js": "1"})
    assert subjects(report) == ["two"]


def test_a_regex_finds_each_place(project):
    options = "regex = true\nforbid = [{ match = 'stage-\\d+', name = 'staging' }]\nunless = ['-0$']"
    report = project.rule("text", options, {"a.json": '["stage-1",\n"stage-x", "stage-0", "stage-22"]'})
    assert [(each.subject, each.line, each.column) for each in report.findings] == [
        ("staging", 1, 3),
        ("staging", 2, 24),
    ]


def test_files_can_select_any_type(project):
    assert not project.rule(
        "text", 'files = ["robots.txt"]\nforbid = ["Disallow: /"]', {"robots.txt": "Disallow: /"}
    ).ok


def test_two_secrets_of_one_kind_have_two_subjects(project):
    options = "regex = true\nredact = true\nforbid = ['key_[a-z]+']"
    first, second = subjects(project.rule("text", options, {"a.js": "key_abc,key_xyz"}))
    assert first != second
    assert "key_" not in first + second


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("café", r"caf\xE9"),
        ("café", r"caf\u00e9"),
        ("café", "caf&eacute;"),
        ("café", "caf&#233;"),
        ("Q&A", "Q&amp;A"),
        ("a/b", r"a\/b"),
        ("🧪 test", r"\uD83E\uDDEA test"),
        ("🧪 test", r"\u{1F9EA} test"),
    ],
)
def test_plain_text_is_found_in_any_spelling(project, text, written):
    report = project.rule("text", f'forbid = ["{text}"]\nrequire = ["{text}"]', {"a.js": f'a="{written}"'})
    assert [finding.message for finding in report.findings] == [f"the build ships `{text}`"]


def test_another_letter_is_no_spelling(project):
    assert project.rule("text", 'forbid = ["café"]', {"a.js": r'a="caf\xE8 caf&Eacute; cafe"'}).ok


def test_a_regex_is_anchored_at_each_line(project):
    options = 'files = ["robots.txt"]\nregex = true\nforbid = ["^Disallow: /$"]'
    assert not project.rule("text", options, {"robots.txt": "User-agent: *\r\nDisallow: /\r\n"}).ok
    assert project.rule("text", options, {"robots.txt": "User-agent: *\nDisallow: /admin\n"}).ok

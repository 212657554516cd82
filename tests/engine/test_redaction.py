import pytest
from samples import TOKEN, subjects

from artifactcheck.formats import format_names

LEAKS = {
    "beside.js": f'f("https://unpkg.com/a","{TOKEN}")',
    "cut.js": f'f("{TOKEN}","{"." * 9}","https://unpkg.com/b")',
    "path.js": f'fetch("https://unpkg.com/{TOKEN}/c")',
    "host.js": f'fetch("https://{TOKEN}.example.net/")',
    "missing.js": f'import("./{TOKEN}.js")',
}


def leaks_in(text):
    return [TOKEN[at : at + 8] for at in range(4, len(TOKEN) - 8) if TOKEN[at : at + 8].lower() in text.lower()]


def test_no_format_shows_a_part_of_a_secret(project):
    project.build(LEAKS)
    done = project.run("dist", "-v", *(f"--output={name}=report.{name}" for name in format_names()))
    assert "a GitHub token" in done.stdout and leaks_in(done.stdout + done.stderr) == []
    for name in format_names():
        assert leaks_in((project.root / f"report.{name}").read_text("utf-8")) == [], name


@pytest.mark.parametrize("arguments", [("dist", "--select", "cdn-hosts"), ("hosts", "dist"), ("diff", "old", "dist")])
def test_a_secret_stays_hidden_when_its_rule_does_not_run(project, arguments):
    project.build(folder="old")
    project.build(LEAKS)
    done = project.run(*arguments)
    assert "unpkg.com" in done.stdout and leaks_in(done.stdout) == []


def test_two_secrets_of_one_format_have_two_subjects(project):
    report = project.check({"a.js": f'f("{TOKEN}","{TOKEN}","{TOKEN[:-1]}x")'})
    assert (len(report.findings), len(set(subjects(report)))) == (3, 2)

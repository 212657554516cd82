import pytest
from samples import app

FILES = app('\nnew Worker("/js/w.js")', stray_js='import"./old.js"', old_js="1") | {"js/w.js": "1"}


@pytest.mark.parametrize("name", ["js/w.js", "/js/w.js", "dist/js/w.js", "w.js"])
def test_the_chain_from_the_page(project, name):
    project.build(FILES)
    done = project.run("why", "dist", name)
    assert (done.returncode, done.stdout.splitlines()) == (
        0,
        ["index.html", "  → a.js  (script, at start; index.html:1:59)", "  → js/w.js  (worker, on demand; a.js:2:13)"],
    )


def test_a_file_that_no_page_leads_to_and_one_that_does_not_ship(project):
    project.build(FILES)
    stray, absent = project.run("why", "dist", "old.js"), project.run("why", "dist", "js/v.js")
    assert stray.returncode == 1 and "stray.js" in stray.stdout
    assert absent.returncode == 2 and "did you mean `js/w.js`?" in absent.stderr


@pytest.mark.parametrize("word", ["why", "verify", "packages"])
def test_a_build_that_is_named_like_a_command_needs_a_path(project, word):
    project.build(folder=word)
    alone = project.run(word)
    assert alone.returncode == 2 and "Missing argument" in alone.stderr
    assert project.json(f"./{word}")["dist"] == word

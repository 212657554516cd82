from samples import CDN, FETCHES_CDN, MOCK, statuses, subjects

TWO_HOSTS = {"a.js": FETCHES_CDN + ';fetch("https://assets.example.net/b")'}


def test_a_list_key_replaces_and_its_extend_form_adds(project):
    project.write({"base.toml": CDN})
    heir = 'extends = ["base.toml"]\n[rules.R]\n%s = ["assets.example.net"]'
    assert subjects(project.check(TWO_HOSTS, heir % "deny")) == ["assets.example.net/b"]
    assert subjects(project.check(TWO_HOSTS, heir % "extend-deny")) == ["unpkg.com/a@1/a.js", "assets.example.net/b"]


def test_extend_adds_to_a_default_that_no_file_wrote(project):
    report = project.check({"a.js": "__MOCK__", "a.css": "a{b:__MOCK__}"}, MOCK + 'extend-files = ["*.css"]')
    assert [finding.path for finding in report.findings] == ["a.css", "a.js"]


def test_later_files_win_key_by_key(project):
    project.write({"a.toml": CDN + 'description = "From a"', "b.toml": '[rules.R]\nseverity = "warning"'})
    (rule,) = project.check(TWO_HOSTS, 'extends = ["a.toml", "b.toml"]').rules
    assert (rule.description, rule.status) == ("From a", "warn")


def test_a_file_that_two_parents_share_does_not_undo_the_first(project):
    project.write({"a.toml": 'extends = ["recommended"]\n[rules.mocks]\nseverity = "off"'})
    rules = statuses(project.check(policy='extends = ["a.toml", "offline"]'))
    assert "mocks" not in rules and "cdn-hosts" in rules


def test_paths_are_relative_to_the_file_that_wrote_them(project):
    shared = 'dist = "../dist"\n[build]\nsources = ["src/"]\n[rules.R]\nkind = "inlined-json"\nsource = "src/s.json"'
    project.write({"config/base.toml": shared, "config/src/s.json": '{"a": [1, 2]}'})
    project.build({"a.js": "f({a:[1,2]})"}, 'extends = ["config/base.toml"]')
    report = project.json()
    assert (report["dist"], report["ok"], report["notes"]) == ("dist", True, [])

from samples import FETCHES_CDN, PAGE, source_map

SITE = {
    "index.html": PAGE + '<a href="https://docs.example.org/">docs</a>',
    "a.js": f'{FETCHES_CDN};{FETCHES_CDN};u="https://api.example.net/v1";fetch(`https://${{h}}/x`)',
    "a.js.map": source_map("../node_modules/maps/index.js"),
}
TABLE = """\
host              use      CDN  count  first place      package or source
unpkg.com         load     yes  2      a.js:1:8         maps
api.example.net   string   no   1      a.js:1:76        maps
docs.example.org  mention  no   1      index.html:1:41

note: not listed: 1 URL whose host is built at run time
dist: 3 outside hosts in 3 files, 1 loaded
"""


def names(changes):
    return [change["name"] for change in changes]


def test_hosts_lists_each_host_with_its_use_and_first_place(project):
    project.build(SITE)
    assert project.run("hosts", "dist").stdout == TABLE
    first = {"host": "unpkg.com", "use": "load", "cdn": True, "count": 2, "package": "maps"}
    first |= {"contacted": None, "origin": {"source": "node_modules/maps/index.js", "line": 1, "package": "maps"}}
    assert project.json("hosts", "dist")["hosts"][0] == first | {"path": "a.js", "line": 1, "column": 8}


def test_diff_pairs_files_across_hashes_and_sums_those_with_no_name(project):
    old = {"app-C3IQ0GJt.js": "a", "cd6VT_tO.js": "bb", "gone.css": "", "same.js": "a", "config.js": "pay=1"}
    new = {
        "app-D7_jwk7T.js": "aaaa",
        "Bq2x_ZkP.js": "b",
        "4.0a1b2c3d.js": "cc",
        "new.css": "",
        "same.js": "a",
        "config.js": "pay=0",
    }
    project.build(old, folder="old")
    project.build(new, folder="new")
    files = project.json("diff", "old", "new")["files"]
    assert {key: names(changes) for key, changes in files.items()} == {
        "added": ["new.css"],
        "removed": ["gone.css"],
        "changed": ["app-[hash].js", "config.js"],
        "unpaired": ["*.js"],
    }
    sizes = [(each[side]["files"], each[side]["raw"]) for each in files["unpaired"] for side in ("old", "new")]
    assert sizes == [(1, 2), (2, 3)]


def test_only_a_new_host_under_exit_code_fails_a_diff(project):
    project.build(folder="old")
    project.build({"a.js": FETCHES_CDN}, folder="new")
    runs = [["old", "new"], ["old", "new", "--exit-code"], ["new", "old", "--exit-code"]]
    assert [project.run("diff", *arguments).returncode for arguments in runs] == [0, 1, 0]
    assert "Hosts that went:" in project.run("diff", "new", "old").stdout
    assert "| unpkg.com | load | yes |" in project.run("diff", "old", "new", "--format", "markdown").stdout


def test_a_host_that_was_only_mentioned_is_new_once_it_is_loaded(project):
    project.build({"a.js": "// https://unpkg.com/a"}, folder="old")
    project.build({"a.js": FETCHES_CDN}, folder="new")
    hosts = project.json("diff", "old", "new")["hosts"]
    assert ([each["host"] for each in hosts["added"]], hosts["removed"]) == (["unpkg.com"], [])


def test_diff_counts_each_file_that_went_from_among_namesakes(project):
    kept = {"index-C3IQ0GJt.js": "kept", "4.0a1b2c3d.js": "four"}
    project.build(kept | {"index-Bq2x_ZkP.js": "a", "7.9c1d77e2.js": "b", "8.5e6f7a8b.js": "c"}, folder="old")
    project.build({"index-D7_jwk7T.js": "kept", "4.31d6cfe0.js": "FOUR!"}, folder="new")
    files = project.json("diff", "old", "new")["files"]
    assert sorted(names(files["removed"])) == ["7.9c1d77e2.js", "8.5e6f7a8b.js", "index-Bq2x_ZkP.js"]
    assert "3 removed" in project.run("diff", "old", "new").stdout


def test_diff_pairs_a_hash_that_reads_like_a_word(project):
    project.build({"app-C3IQ0GJt.js": "a", "app-settings.css": "a"}, folder="old")
    project.build({"app-Dbxoheta.js": "aa", "app-overview.css": "a"}, folder="new")
    files = project.json("diff", "old", "new")["files"]
    assert (names(files["changed"]), names(files["removed"])) == (["app-[hash].js"], ["app-settings.css"])

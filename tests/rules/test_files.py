from samples import subjects


def test_each_required_pattern_must_match(project):
    report = project.rule(
        "files", 'require = ["/index.html", "/robots.txt", "*.css"]', {"x/robots.txt": "", "a.CSS": ""}
    )
    assert subjects(report) == ["/robots.txt"]


def test_forbidden_files_are_named_without_their_hash(project):
    files = dict.fromkeys(("a/.env.local", "a-C3IQ0GJt.js.MAP", "keep.js.map"), "")
    report = project.rule("files", 'forbid = [".env*", "*.map", "!keep.js.map"]', files)
    assert subjects(report) == ["a-[hash].js.MAP", "a/.env.local"]


def test_a_forbidden_folder_is_one_cause(project):
    report = project.rule("files", 'forbid = [".git"]', {".git/HEAD": "", ".git/refs/a": "", ".gitkeep": ""})
    assert subjects(report) == [".git/", ".git/"]


def test_an_inline_map_is_told_from_code_that_writes_one(project):
    link = "sourceMappingURL=data:application/json;charset=utf-8;base64,"
    files = {"a.js": f"1\n//# {link}{'eyJ2' * 9}", "a.css": f"/*# {link}{'eyJ2' * 9} */", "b.js": f'x="//# {link}"+y'}
    assert subjects(project.rule("files", "inline-maps = true", files)) == ["a.css", "a.js"]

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


def test_a_pattern_may_hold_choices_and_a_hash(project):
    files = {"a.PSD": "x", "b.ai": "x", "js/mock-Ab12Cd34.js": "1", "js/mock-a.js": "1", "c{d}.txt": "x"}
    options = 'forbid = ["*.{psd,{ai,eps}}", "js/mock-[hash].js"]\nrequire = ["c{d}.txt", "mock-[hash].{js,mjs}"]'
    assert subjects(project.rule("files", options, files)) == ["a.PSD", "b.ai", "js/mock-[hash].js"]


def test_a_pattern_with_endless_choices_is_refused(project):
    assert "rules.R.forbid" in project.refusal(policy=f'[rules.R]\nkind = "files"\nforbid = ["{"{a,b}" * 40}"]')


def test_a_pattern_that_starts_above_the_build_fails(project):
    [finding] = project.rule("files", 'forbid = ["web/dist/stats.html", "dist/", "**/dist/a.txt"]').findings
    assert finding.help == "write `/stats.html`"
    assert project.rule("files", 'forbid = ["dist/stats.html"]', {"dist/a.js": "1"}).ok

import base64

import pytest
from samples import TOKEN, source_map, subjects

from artifactcheck.reports import format_names

KEY_ID = "AKIA" + "H5N2WQ7RZC4KXM3T"
PACKED = base64.b64encode(f'k="{TOKEN}";import"https://{KEY_ID}.example.org/a.js"'.encode()).decode()
PERCENT = "".join(f"%{byte:02X}" for byte in TOKEN.encode())
LEAKS = {
    "packed.js": f'import("data:text/javascript;base64,{PACKED}");f("https://unpkg.com/d")',
    "percent.js": f'import("data:text/javascript,k=%22{PERCENT}%22");f("https://unpkg.com/e")',
    "upper.js": f'fetch("https://{KEY_ID}.example.net/")',
    "mapped.js": 'fetch("https://unpkg.com/f");fetch("https://mapped.example.net/")',
    "mapped.js.map": source_map(f"../node_modules/{TOKEN}/a.js"),
    "beside.js": f'f("https://unpkg.com/a","{TOKEN}")',
    "cut.js": f'f("{TOKEN}","{"." * 9}","https://unpkg.com/b")',
    "path.js": f'fetch("https://unpkg.com/{TOKEN}/c")',
    "host.js": f'fetch("https://{TOKEN}.example.net/")',
    "missing.js": f'import("./{TOKEN}.js")',
}


def leaks_in(text):
    pieces = [each[at : at + 8] for each in (TOKEN, KEY_ID, PACKED, PERCENT) for at in range(4, len(each) - 8)]
    return [piece for piece in pieces if piece.lower() in text.lower()]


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


def test_the_json_of_hosts_shows_no_secret(project):
    project.build(LEAKS)
    shown = project.run("hosts", "dist", "--format", "json").stdout
    assert "mapped.example.net" in shown and leaks_in(shown) == []


@pytest.mark.parametrize("second", ["cd-ef", "b-c", "-ef", "ab-cd"], ids=["overlaps", "inside", "touches", "same"])
def test_overlapping_secrets_are_all_masked(project, second):
    report = project.rule("text", f'redact = true\nforbid = ["ab-cd", "{second}"]', {"a.js": "f(ab-cd-ef)"})
    rest = "" if second.endswith("ef") else "-ef"
    assert ["".join(each.excerpt).replace("[redacted]", "") for each in report.findings] == [f"f({rest})"] * 2


def test_a_data_url_with_no_secret_is_shown(project):
    packed = base64.b64encode(b'import"https://unpkg.com/a.js"').decode()
    (finding,) = project.check({"a.js": f'import("data:text/javascript;base64,{packed}")'}).findings
    assert packed in "".join(finding.excerpt)


@pytest.mark.parametrize("prefix", [f"https://{KEY_ID}.example.net/", f"https://a.example.net/{TOKEN}/", f"/{TOKEN}/"])
def test_an_inferred_prefix_shows_no_secret(project, prefix):
    page = f'<script src="{prefix}assets/a-C3IQ0GJt.js"></script>'
    report = project.check({"index.html": page, "assets/a-C3IQ0GJt.js": "f()"})
    assert any("was inferred" in note for note in report.notes) and leaks_in(repr(report)) == []


HOSTS_ONLY = '[rules.cdn]\nkind = "hosts"\ndeny = ["@cdn"]\n'
NAMED = {
    "index.html": f'<script src="{TOKEN}/a.js"></script><script src="{TOKEN}/map-worker-C3IQ0GJt.js"></script>',
    f"{TOKEN}/a.js": 'fetch("https://unpkg.com/a");fetch(`https://${host}/`)',
    f"{TOKEN}/a.js.map": source_map("../node_modules/left-pad/a.js"),
    f"{TOKEN}/map-worker-C3IQ0GJt.js": "f()",
}


def test_no_format_shows_a_secret_under_a_policy_with_no_rule_for_secrets(project):
    project.build(LEAKS | NAMED, HOSTS_ONLY)
    done = project.run("dist", "-vv", *(f"--output={name}=report.{name}" for name in format_names()))
    assert "[redacted]/a.js:1:8" in done.stdout and leaks_in(done.stdout + done.stderr) == []
    for name in set(format_names()) - {"receipt"}:
        assert leaks_in((project.root / f"report.{name}").read_text("utf-8")) == [], name


@pytest.mark.parametrize(
    "command",
    [
        "hosts dist",
        "hosts dist --format json",
        "diff old dist",
        "diff old dist --format json",
        "diff old dist --format markdown",
        "packages dist",
        "packages dist --format json",
        "why dist a.js",
        f"why dist {TOKEN}/b.js",
        "verify dist receipt.json",
        "verify dist receipt.json --format json",
    ],
)
def test_no_command_shows_a_secret_in_a_file_name(project, command):
    project.build(folder="old", policy=HOSTS_ONLY)
    project.run("old", "--output", "receipt=receipt.json")
    project.build(NAMED)
    done = project.run(*command.split())
    assert "redacted" in done.stdout + done.stderr and leaks_in(done.stdout + done.stderr) == []


def test_a_receipt_keeps_the_real_names_so_that_it_verifies(project):
    project.build({f"{TOKEN}.txt": "a"}, HOSTS_ONLY)
    project.run("dist", "--output", "receipt=receipt.json")
    assert project.run("verify", "dist", "receipt.json").returncode == 0


def test_init_writes_no_secret_into_the_policy(project):
    project.build(NAMED)
    done = project.run("init", "--waive-existing")
    assert done.returncode == 0 and leaks_in(done.stdout + (project.root / "artifactcheck.toml").read_text()) == []


def test_a_rule_s_own_secret_is_masked_in_the_list_of_files(project):
    project.build({"moonshot.js": "f()"}, '[rules.R]\nkind = "text"\nredact = true\nforbid = ["moonshot"]\n')
    assert "[redacted].js" in project.run("dist", "-vv").stdout


def test_an_excerpt_shows_no_value_of_an_environment_but_the_one_that_it_is_about(project):
    script = 'e={MODE:"production",PROD:!0,VITE_A:"Hj5nB2vC",VITE_B:"https://unpkg.com/a",VITE_C:"Rr5nB2vC"}'
    [finding] = project.check({"a.js": script}, HOSTS_ONLY).findings
    assert "".join(finding.excerpt).endswith('VITE_A:"[redacted]",VITE_B:"https://unpkg.com/a",VITE_C:"[redacted]"}')


def test_a_password_is_masked_in_a_url_that_a_rule_reports(project):
    [finding] = project.check({"a.js": 'fetch("https://ci:sesame@unpkg.com/a")'}, HOSTS_ONLY).findings
    assert finding.excerpt.match == "https://ci:[redacted]@unpkg.com/a"


def test_an_error_of_the_python_api_shows_no_secret(project):
    message = project.refusal(policy=f'extends = ["{TOKEN}.toml"]')
    assert "[redacted].toml" in message and TOKEN not in message

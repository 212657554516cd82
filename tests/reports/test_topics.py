"""A person reads one entry for one cause, however many rules and files it has."""

import json

import pytest

CSP = '<meta http-equiv="Content-Security-Policy" content="default-src \'self\'">'
POLICY = """
[rules.csp]
kind = "csp"
[rules.cdn]
kind = "hosts"
deny = ["@cdn"]
[rules.fonts]
kind = "fonts"
min = 0
"""
FACES = "".join(f"@font-face{{font-family:N;src:url(https://fonts.gstatic.com/n/{n}.woff2)}}" for n in range(100))
GOOGLE_FONT = {
    "index.html": f'<head>{CSP}<link rel="preconnect" href="https://fonts.gstatic.com">'
    '<link rel="stylesheet" href="https://fonts.googleapis.com/css2?family=Inter"></head>',
    "a.css": FACES,
}


def output_of(project, files, *flags, policy=POLICY):
    project.write({"artifactcheck.toml": policy} | {f"dist/{path}": text for path, text in files.items()})
    return project.run("dist", *flags).stdout


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_a_remote_font_is_one_entry_with_one_remedy(project, name):
    output = output_of(project, GOOGLE_FONT, "--format", name)
    assert output.count("@fontsource") == 1 and "or ship the file yourself" not in output
    assert "3 of 3 rules failed, 1 error" in output
    assert "error[csp] for style sheet fonts.googleapis.com/css2" in output and "and 99 more" in output


def test_programs_get_every_finding_and_a_waiver_ends_only_its_own(project):
    waiver = '[[waivers]]\nrule = "cdn"\nsubject = "fonts.*"\nreason = "Agreed with legal"\n'
    assert len(json.loads(output_of(project, GOOGLE_FONT, "--format", "json"))["findings"]) == 203
    output = output_of(project, {"a.css": ""}, policy=POLICY + waiver)
    assert "error[csp]: " in output and "error[cdn]" not in output


def test_two_scripts_of_one_cdn_stay_two_entries(project):
    scripts = '<script src="https://unpkg.com/a.js"></script><script src="https://unpkg.com/b.js"></script>'
    output = output_of(project, {"index.html": f"<head>{CSP}{scripts}</head>"})
    assert output.count("error[cdn]: ") == output.count("also: error[csp]") == 2

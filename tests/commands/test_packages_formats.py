import json
import shutil

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from installs import built_from, installed, shipping
from manual import commands, run_as_shown, texts

from artifactcheck.packages import spdx

TOKEN = "ghp_" + "Zq8xW2mK9vLr4TbN7cYd1FhJ6sPa3GeU5oXi"


def test_the_bill_is_valid_and_the_same_wherever_the_project_lies(project, tmp_path_factory):
    files = shipping("@scope/a", license="(mit OR GPL-2.0+)") | shipping("b", license="AGPL-3.0")
    files |= shipping("c", license="Apache 2") | shipping("alias", files={"package.json": '{"name": "real"}'})
    twice = {"../node_modules/x/node_modules/b/i.js": "a();", "../node_modules/gone/i.js": "a();"}
    project.build(
        files | installed("b", "node_modules/x/node_modules/b", license="AGPL-3.0") | built_from(twice, "z.js")
    )
    done = project.run("packages", "dist", "--format=cyclonedx")
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(done.stdout) is None
    bill = json.loads(done.stdout)
    assert [(each["purl"], each.get("licenses")) for each in bill["components"]] == [
        ("pkg:npm/%40scope/a@1.2.3", [{"expression": "MIT OR GPL-2.0-or-later"}]),
        ("pkg:npm/b@1.2.3", [{"license": {"id": "AGPL-3.0-only"}}]),
        ("pkg:npm/c@1.2.3", [{"license": {"name": "Apache 2"}}]),
        ("pkg:npm/gone", None),
        ("pkg:npm/real", None),
    ]
    assert bill["compositions"] == [{"aggregate": "complete"}] and "no version for 2 packages" in done.stderr
    moved = shutil.copytree(project.root, tmp_path_factory.mktemp("moved") / "app")
    assert project.spawn("packages", moved / "dist", "--format=cyclonedx").stdout == done.stdout
    project.build({"a.css": "a{}"})
    bill = json.loads(project.run("packages", "dist", "--format=cyclonedx").stdout)
    assert bill["compositions"] == [{"aggregate": "incomplete"}]


def test_the_schema_knows_every_licence_id_that_a_bill_may_give():
    component = {"type": "library", "name": "a", "licenses": [{"license": {"id": each}} for each in spdx.ids()]}
    bill = {"bomFormat": "CycloneDX", "specVersion": "1.6", "components": [component]}
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(json.dumps(bill)) is None


def test_notices_hold_each_licence_file_and_satisfy_the_rule(project):
    legal = {"License.md": "\ufeffOne\r\n\ttwo\r\n", "NOTICE": "Three", "license.js": "code()", "README": "no"}
    files = shipping("a", files=legal) | shipping(
        "b", files={"docs/terms": "Four"}, license="SEE LICENSE IN docs/terms"
    )
    project.build(files | built_from({"../node_modules/gone/i.js": "a();"}, "z.js"))
    notices = project.run("packages", "dist", "--format=notices").stdout
    assert [part.strip() for part in notices.split("-" * 80)[1:]] == [
        "a 1.2.3\nLicence: MIT\n\nOne\n        two\n\nThree",
        "b 1.2.3\nLicence: SEE LICENSE IN docs/terms\n\nFour",
        "gone (version unknown)\nLicence: unknown\n\nThe text of its licence was not found.",
    ]
    assert project.rule("licenses", 'notices = "NOTICES.txt"', {"NOTICES.txt": notices}).ok


def test_a_packages_words_stay_text_and_its_secrets_are_masked(project):
    words = f"<b>\x1b[2J ##[error] {TOKEN} in-house"
    policy = (
        '[rules.R]\nkind = "licenses"\nallow = ["MIT"]\n[rules.T]\nkind = "text"\nredact = true\nforbid = ["in-house"]'
    )
    project.build(shipping(license=words, files={"LICENSE": f"::stop-commands::a\n{words}"}), policy)
    outputs = [project.run("packages", "dist", f"--format={each}") for each in ("text", "json", "cyclonedx", "notices")]
    for done in (*outputs, project.run("dist"), page := project.run("dist", "--format=html")):
        assert "[2J" in done.stdout
        assert not any(each in done.stdout + done.stderr for each in ("\x1b", "##[", "\n::", TOKEN[4:12], "in-house"))
    assert "&lt;b&gt;" in page.stdout


def test_diff_names_a_new_packages_licence_and_a_change_of_licence(project):
    old, new = (f"node_modules/.pnpm/a@{version}/node_modules/a" for version in ("1.2.3", "2.0.0"))
    project.build(installed("a", old) | built_from({f"../{old}/i.js": "a();"}), folder="old")
    files = installed("a", new, version="2.0.0", license="BUSL-1.1") | built_from({f"../{new}/i.js": "a();"})
    project.build(files | shipping("b"))
    shown = project.run("diff", "old", "dist").stdout
    assert "1.2.3 → 2.0.0; MIT → BUSL-1.1" in shown and "added; 1.2.3; MIT" in shown


@pytest.mark.needs("bash")
def test_the_manuals_bill(project):
    """The scanner is not run, since it asks a server."""
    project.build(shipping())
    write, scan = commands("docs/packages.md#scan-for-vulnerabilities")
    run_as_shown(write)
    assert "pkg:npm/left@1.2.3" in (project.root / scan.split()[-1]).read_text()


@pytest.mark.needs("bash")
def test_the_manuals_notices(project):
    [command], [policy] = (texts("docs/packages.md#ship-the-notices", language) for language in ("sh", "toml"))
    assert not project.check(shipping(), policy).ok
    run_as_shown(command)
    assert project.check().ok

import pytest
from samples import CDN, FETCHES_CDN, subjects

from artifactcheck.model import limits

WAIVER = '[[waivers]]\nrule = "R"\nsubject = "x"\nreason = "y"\n'


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        (CDN + 'alow = ["a.org"]', "artifactcheck.toml: rules.R.alow: unknown key; did you mean `allow`?"),
        (CDN + 'extend-denny = ["a.org"]', "rules.R.extend-denny: unknown key; did you mean `extend-deny`?"),
        (CDN.replace("hosts", "host"), "rules.R.kind: there is no kind `host`; did you mean `hosts`?"),
        (CDN.replace("@cdn", "@cnd"), "rules.R.deny[0]: there is no list `@cnd`; did you mean `@cdn`?"),
        (CDN.replace("@cdn", "https://a.org"), "write `a.org`"),
        (CDN.replace('["@cdn"]', '"@cdn"'), "rules.R.deny: must be a list"),
        (CDN + 'severity = "warn"', "did you mean `warning`?"),
        (CDN + 'optional = "yes"', "rules.R.optional: must be true or false, not 'yes'"),
        (CDN + 'severity = "off"', "no rule is active"),
        (CDN + '[build]\nsource = ["src"]', "build.source: unknown key; did you mean `sources`?"),
        (CDN + '[build]\nbase = "https://a.org/app/"', "is not a base path"),
        (CDN + WAIVER.replace('"R"', '"r"'), "waivers[0].rule: there is no rule `r`; did you mean `R`?"),
        (CDN + WAIVER.replace('"y"', '" "'), "waivers[0].reason: it is empty"),
        (CDN + WAIVER + "untill = 2030-01-01", "did you mean `until`?"),
        ('extend = ["recommended"]\n' + CDN, "extend: unknown key; did you mean `extends`?"),
        ('extends = "recommended"', "must be a list of strings"),
        ('extends = ["recomended"]', "did you mean `recommended`?"),
        ('extends = ["gone.toml"]', "gone.toml does not exist"),
        ('extends = ["artifactcheck.toml"]', "a cycle: artifactcheck.toml extends artifactcheck.toml"),
        ('extends = ["recommended"]\n[rules.sourcemaps]\nseverity = "off"', "did you mean `source-maps`?"),
        ('extends = ["recommended"]\n[rules.mocks]\nseverity = "off"\nfrobid = []', "did you mean `forbid`?"),
        ('[rules.R]\nkind = "text"\nregex = true\nforbid = ["a(?=b)"]', "is not an RE2 regex"),
        ('[rules.R]\nkind = "text"\nforbid = [{ mach = "a" }]', "did you mean `match`?"),
        ('[rules.R]\nkind = "hosts"', "it cannot fail"),
        ("rules = 1", "rules: must be a table"),
        ("[rules", "is not valid TOML"),
        ("", "no rule is active"),
        (CDN.encode("utf-16"), "is not UTF-8"),
        pytest.param("a = " + "[" * 5000 + "]" * 5000, "limit", id="deep"),
        pytest.param("#" * (limits.POLICY_BYTES + 1), "larger than the limit of 1 MiB", id="large"),
    ],
)
def test_a_fault_names_its_place_and_its_cure(project, policy, expected):
    assert expected in project.refusal(policy=policy)


def test_all_faults_come_at_once_each_with_its_file(project):
    project.write({"base.toml": CDN + "alow = []"})
    policy = 'extends = ["base.toml"]\ndst = "x"\n[rules.S]\nkind = "font"'
    first, *faults = project.refusal(policy=policy).splitlines()
    assert first == "the policy has 3 faults:"
    assert sorted(fault.split(": ")[:2] for fault in faults) == [
        ["artifactcheck.toml", "dst"],
        ["artifactcheck.toml", "rules.S.kind"],
        ["base.toml", "rules.R.alow"],
    ]


@pytest.mark.parametrize(
    "saved", [CDN.encode("utf-8-sig"), CDN.replace("\n", "\r\n"), CDN.replace("@cdn", "UNPKG.com")]
)
def test_a_policy_as_people_save_it_gives_the_same_result(project, saved):
    assert subjects(project.check({"a.js": FETCHES_CDN}, saved)) == ["unpkg.com/a@1/a.js"]

import pytest
from samples import CDN, PAGE

from artifactcheck.languages.host_lists import shipped_list
from artifactcheck.languages.urls import address_of
from artifactcheck.rules.hosts.libraries import known_urls

EXTENDS = 'extends = ["recommended"]\n'
OPTIONAL = 'a={topojsonURL:{valType:"string",noBlank:!0,dflt:"https://cdn.plot.ly/"}};'
BY_DEFAULT = "c = { paths: { vs: 'https://cdn.jsdelivr.net/npm/monaco-editor@0.52.2/min/vs' } };"
NEVER = 'e.__N_SSP="__N_SSP",f=[{url:"https://fonts.googleapis.com/"}];'


def severities(project, code, policy=EXTENDS):
    return [finding.severity for finding in project.check({"a.js": code}, policy).findings]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [(EXTENDS, ["warning", "error"]), ('extends = ["offline"]', ["error", "error"]), (CDN, ["error", "error"])],
)
def test_when_a_library_fetches_its_url_sets_the_severity(project, policy, expected):
    assert severities(project, OPTIONAL, policy) + severities(project, BY_DEFAULT, policy) == expected
    assert severities(project, NEVER, policy) == []


def test_a_finding_names_the_library_and_its_setting(project):
    [finding] = project.check({"a.js": BY_DEFAULT}).findings
    assert "in Monaco's loader" in finding.message and "loader.config" in finding.help


@pytest.mark.parametrize("own", ['load("https://cdn.plot.ly/plotly-2.js")', "f();" * 100 + 'u="https://cdn.plot.ly/"'])
def test_a_marker_does_not_excuse_the_apps_own_url(project, own):
    assert severities(project, OPTIONAL + own) == ["warning", "error"]


def test_a_marker_does_not_excuse_a_tag(project):
    page = f'{PAGE}<script>e.__N_SSP=1</script><link rel=preconnect href="https://fonts.googleapis.com/">'
    assert not project.check({"index.html": page}).ok


def test_a_stricter_rule_still_fails_an_optional_load_and_one_waiver_is_enough(project):
    code = 'i=new Image(15,15),i.src="https://unpkg.com/maki@2.1.0/icons/"+n'
    policy = EXTENDS + 'rules.third-party-loads.severity = "error"\n'
    assert severities(project, code, policy) == ["error"]
    assert severities(project, code, policy + '[[waivers]]\nrule="cdn-hosts"\nsubject="unpkg.com/*"\nreason="a"') == []


@pytest.mark.parametrize("url", known_urls(), ids=lambda url: url.name)
def test_each_entry_is_whole_and_can_match(url):
    assert url.fetched in ("by-default", "optionally", "never")
    assert url.markers and (url.fetched == "never" or (url.when and url.remedy))
    hosts = [address_of("https://" + each.replace("*", "1")) for each in url.match if not each.startswith("*")]
    assert not hosts or any(map(shipped_list("@cdn").names, hosts))


def test_a_tag_that_a_library_only_advises_is_no_load(project):
    url = "https://cdn.jsdelivr.net/npm/ag-grid-enterprise@AG_GRID_VERSION/dist/ag-grid-enterprise.min.js"
    assert severities(project, f'm=`using the Enterprise bundle:\\n<script src="{url}">`') == []
    assert severities(project, f'm=`<script src="{url}">`') == ["error"]


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("l.config({monaco:m})", "warning"),
        ('l.config({ paths: { vs: "/monaco/vs" } })', "warning"),
        ('l.config({paths:{vs:"//static.example.com/vs"}})', "error"),
        ("/* l.config({monaco}) */ help='call l.config({monaco})'", "error"),
        ('createWorker({workerPath:"/a.js"})', "error"),
    ],
)
def test_a_default_that_another_file_overrides_is_a_warning_in_recommended_alone(project, override, expected):
    project.build({"b.js": override})
    assert severities(project, BY_DEFAULT) == [expected]
    assert severities(project, BY_DEFAULT, 'extends = ["offline"]') == severities(project, BY_DEFAULT, CDN) == ["error"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('a="HOST/sample.json"', "warning"),
        ("a=`HOST/${b}`", "warning"),
        *((f'a="HOST/b.{extension}"', "error") for extension in ("js?v=1", "MJS", "css", "woff2", "wasm")),
        ('fetch("HOST/sample.json")', "error"),
    ],
)
def test_data_on_a_code_host_is_a_warning_in_recommended_alone(project, code, expected):
    code = code.replace("HOST", "https://raw.githubusercontent.com/a/b/main")
    assert severities(project, code) == [expected]
    for policy in ('extends = ["offline"]', CDN, EXTENDS + 'rules.cdn-hosts.extend-deny = ["githubusercontent.com"]'):
        assert severities(project, code, policy) == ["error"]


@pytest.mark.parametrize(
    "code",
    [
        "a.startsWith('vpi-social-')&&f(`url('https://api.iconify.design/simple-icons/${b}.svg')`)",
        'typeof ResizeObserver>"u"&&f("https://unpkg.com/resize-observer-polyfill")',
        'a="var(--md-mermaid-edge)";f("https://unpkg.com/mermaid@11/dist/mermaid.min.js")',
        'a={materialIconsRound:"https://fonts.gstatic.com/s/materialiconsround/v1/a.woff2"}',
        "a=`https://ka-p.fontawesome.com/releases/v${b}/${c}.svg?token=${d}`",
    ],
)
def test_the_fallbacks_of_themes_and_icon_sets_are_warnings(project, code):
    assert severities(project, code) == ["warning"]


def test_a_stub_of_vues_hot_reloading_is_no_development_build(project):
    assert severities(project, "globalThis.__VUE_HMR_RUNTIME__={createRecord(){},reload(){}}") == []
    assert severities(project, '__VUE_HMR_RUNTIME__.createRecord("a",b)') == ["error"]
    assert severities(project, "warn(`[HMR] Something went wrong during Vue component hot-reload.`)") == ["error"]

import pytest
from samples import PAGE, subjects

from artifactcheck import ArtifactCheckError

SHEET = ":root { --paper: #FFFFFF; --accent: rgb(235, 128, 8); --sky: oklch(62.3% 0.214 259.815); --gap: 4px }"


def check(project, files, sheet=SHEET):
    return project.rule("css-tokens", 'tokens = "tokens.css"', files | {"../tokens.css": sheet})


@pytest.mark.parametrize(
    "colour",
    [
        *("#fff", "#FFF8", "WHITE", "rgb(100% 100% 100%)", "hsl(0 0% 100%)", "oklch(100% 0 0)", "lab(100 0 0)"),
        *("#eb800880", "rgba(235,128,8,.5)", "rgb(235 128 8/var(--opacity))", "hsl(31.72,93.42%,47.65%)"),
        *("oklch(.623 .214 259.815)", "oklab(62.3% -.0378 -.2106/.5)", "#2b7fff", "#3080ff"),
        *("transparent", "currentColor", "#0000", "inherit", "var(--red)", "Canvas"),
    ],
)
def test_a_token_in_any_spelling_passes(project, colour):
    assert subjects(check(project, {"a.css": f"a{{color:{colour}}}"})) == []


@pytest.mark.parametrize(
    "css",
    [
        "#bad,.red,a:hover>#f00{top:0}",
        "a{b:hover #bad{top:0}}",
        'a{content:"#f00 red";background:url(red.png#f00);fill:url(#bad)}',
        "a{font-family:Red Hat,tan;animation:1s red;grid-area:navy;transition:color}",
        "a{--font:Tan;--brand:Red Hat}/* color:red */",
        "@supports (color:color-mix(in lab,red,red)){a{top:0}}",
        "@keyframes red{to{top:0}}",
    ],
)
def test_what_only_looks_like_a_colour(project, css):
    assert subjects(check(project, {"a.css": css})) == []


@pytest.mark.parametrize(
    "files",
    [
        {"a.css": "a{border:1px solid RED}"},
        {"a.css": "@media print{a{&:hover{background:linear-gradient(#fff,#f008)}}}"},
        {"a.css": "a{color:var(--x,hsl(0 100% 50%))}"},
        {"a.css": "a{--x:red}"},
        {"a.css": "a{color:color-mix(in srgb,red 10%,white)}"},
        {"index.html": PAGE + "<style>a{color:#f00}</style>"},
        {"index.html": PAGE + '<p style="color:red!important">'},
    ],
)
def test_a_stray_colour_is_found(project, files):
    assert subjects(check(project, files)) == ["#ff0000"]


def test_a_finding_has_the_line_the_declaration_and_the_nearest_token(project):
    [finding] = check(project, {"a.css": "a{\n  outline: 1px solid #eb8009 }"}).findings
    assert (finding.path, finding.line, finding.column) == ("a.css", 2, 22)
    assert finding.message == "#eb8009 in `outline` is no token; the nearest is `--accent: rgb(235, 128, 8)`"


@pytest.mark.parametrize(
    ("token", "fallback", "other"),
    [("oklch(71.5% 0.143 215.221)", "#00b7d780", "#10b0d7"), ("oklch(85% .35 145)", "#00fa35", "#20f060")],
)
def test_the_fallback_that_minifiers_write_for_a_wide_gamut_token(project, token, fallback, other):
    report = check(project, {"a.css": f"a{{color:{fallback};fill:{other}}}"}, f":root{{--a:{token}}}")
    assert subjects(report) == [other]


def test_a_sheet_without_colours_is_refused(project):
    with pytest.raises(ArtifactCheckError, match=r"tokens\.css defines no colour"):
        check(project, {}, ":root{--gap:4px}")

import base64
import json
from urllib.parse import quote

import pytest
from samples import PAGE

STYLE = {"version": 8, "name": "Nüit", "zoom": [0.5, 1000, -2], "flags": {"a-b": True, "c": None}, "tags": ["x", "y"]}
TEXT = json.dumps(STYLE)
LITERAL = '{version:8,name:"N\\xfcit",zoom:[.5,1e3,-2],flags:{"a-b":!0,c:null},tags:["x","y"]}'
FORMS = [
    {"a.js": f"draw({LITERAL})"},
    {"a.js": f"const style = {json.dumps(STYLE, indent=2)};"},
    {"a.js": LITERAL.replace('"N\\xfcit"', "`Nüit`").join(("x=", ""))},
    {"a.js": "draw(" + LITERAL.replace('["x","y"]', '"x.y".split(".")') + ")"},
    {"a.js": "draw(" + LITERAL.replace("version:8,", "").replace("]}", "],/* v */version:8,}") + ")"},
    {
        "a.js": 'var a=8,b="Nüit",c=[.5,1e3,-2],d={"a-b":!0,c:null},e=["x","y"],'
        "s={version:a,name:b,zoom:c,flags:d,tags:e}"
    },
    {"a.js": 'const version = 8\nconst name = "Nüit"\nx = ' + LITERAL.replace(':8,name:"N\\xfcit"', ",name")},
    {"a.js": f"e.exports=JSON.parse('{TEXT}')".replace("\\", "\\\\")},
    {"a.js": f"x=JSON.parse({json.dumps(TEXT)})"},
    {"a.js": f"x=/*#__PURE__*/JSON.parse(`{json.dumps(STYLE, ensure_ascii=False)}`)"},
    {"a.js": f"x={json.dumps(TEXT)};y=()=>JSON.parse(x)"},
    {"a.js": f'x="data:application/json;base64,{base64.b64encode(TEXT.encode()).decode()}"'},
    {"a.js": f'x="data:application/json,{quote(TEXT)}"'},
    {"a.js": f"x={{styles:[{LITERAL}]}}"},
    {"index.html": f'{PAGE}<script type="application/json">{{"props":{TEXT}}}</script>'},
    {"index.html": f"{PAGE}<script>window.style={LITERAL}</script>"},
]
SOURCE = 'source = "style.json"'
CONTAINS = 'contains = { version = 8, name = "Nüit" }\nkeys = ["zoom"]'


def check(project, options, files):
    return project.rule("inlined-json", options, files | {"../style.json": "\ufeff" + TEXT})


@pytest.mark.parametrize("options", [SOURCE, CONTAINS])
@pytest.mark.parametrize("files", FORMS)
def test_each_form_is_the_same_value(project, options, files):
    assert check(project, options, files).findings == ()


@pytest.mark.parametrize("options", [SOURCE, CONTAINS])
@pytest.mark.parametrize(
    "files",
    [
        {"style.json": TEXT, "a.js": 'fetch("/style.json")'},
        {"a.js": f"/* {LITERAL} */"},
        {"a.js": 'a={version:8,zoom:[]};b={name:"Nüit"}'},
        {"a.js": "draw(" + LITERAL.replace(":8", ':"8"') + ")"},
        {"a.js": "draw(" + LITERAL.replace(":8", ":v()") + ")"},
        {"index.html": f"{PAGE}<pre>{TEXT}</pre>"},
    ],
)
def test_what_is_not_the_value_fails(project, options, files):
    assert not check(project, options, files).ok


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ("1e3", "999", "`zoom.1` is 999, not 1000"),
        ("!0", "1", "`flags.a-b` is 1, not true"),
        (",c:null", "", "`flags.c` is missing"),
        ("tags:", "debug:1,tags:", "`debug` is extra"),
    ],
)
def test_a_failure_names_the_difference_from_the_nearest_value(project, old, new, difference):
    [finding] = check(project, SOURCE, {"a.js": f"draw({LITERAL.replace(old, new)})"}).findings
    assert (finding.path, finding.column) == ("a.js", 6)
    assert finding.message.endswith(difference)


def test_an_array_can_be_the_source(project):
    files = {"../list.json": '[{"id": 1}, 2]', "a.js": "x=[{id:1},2]"}
    assert project.rule("inlined-json", 'source = "list.json"', files).ok
    assert not project.rule("inlined-json", 'source = "list.json"', files | {"a.js": "x=[{id:1},3]"}).ok


def test_a_whole_array_may_be_a_split_string(project):
    files = {"../list.json": '["a", "b", "c"]', "a.js": "x=`a.b.c`.split(`.`)"}
    assert project.rule("inlined-json", 'source = "list.json"', files).ok
    assert not project.rule("inlined-json", 'source = "list.json"', {"a.js": "x=`a.b.d`.split(`.`)"}).ok

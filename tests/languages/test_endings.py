import json
import subprocess

import pytest

from artifactcheck.languages.js.endings import unfinished
from artifactcheck.languages.js.script import Script

PROGRAM = (
    r"""import{a as b}from"./a.js";const c="{{\"",d=/[{(]\//g,e=`x${b({f:`}${c}`})}}`;/* { ' */let g=c.length/2/1.;"""
    r"""function h(i){if(i)/\)/.test(i);return i++ +[1,'}'][0]}class J{#k=()=>({l:1});m(){return this.#k?.()}}g--;"""
    "\n// it's a (comment\nfor(const n of[1,2]){\n  h(n);\n}\nb.import;b.var;g=h(e)?d:J"
)


@pytest.mark.parametrize(
    ("source", "how"),
    [
        ("function a(){if(b){c()", "with 2 brackets open"),
        ("function a() {\n  b();\n", "with 1 bracket open"),
        ("(()=>{var a=(()=>{b()})();", "with 2 brackets open"),
        ("function a(){\nb();\n", "with 1 bracket open"),
        ("a=`b${c", "with 1 bracket open"),
        ('a="b', "inside a string"),
        ('a="b\\"', "inside a string"),
        ('a="b\\', "inside a string"),
        ("a=`b${c}d", "inside a string"),
        ("a();/*! it's", "inside a comment"),
        ("var a=1,", "in the middle of a statement"),
        ("a.b. ", "in the middle of a statement"),
        ("a();function b", "in the middle of a statement"),
    ],
)
def test_how_a_cut_script_ends(source, how):
    assert unfinished(Script(source.encode())) == how


@pytest.mark.parametrize(
    "source",
    [
        "",
        PROGRAM,
        "a++",
        '(()=>{a="{"})();',
        "a=1.",
        "a=/b*/",
        "a=`${b}`",
        "a// then,",
        "a.\nconst1",
        "a=<p>it's (\n</p>",  # JSX
        "a=[{% if b %}1{% endif %}) {",  # a server's template
    ],
)
def test_what_is_whole_or_no_javascript_is_not_called_cut(source):
    assert unfinished(Script(source.encode())) is None


@pytest.mark.needs("node")
def test_no_cut_that_node_parses_is_reported_and_most_others_are():
    program = PROGRAM.partition(";")[2]
    cuts = [program[:end] for end in range(1, len(program) + 1)]
    judge = """console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map(source => {
        try { return !!new vm.Script(source) } catch { return false }
    })))"""
    done = subprocess.run(["node", "-e", judge], input=json.dumps(cuts), capture_output=True, text=True, check=True)
    whole = {cut for cut, parses in zip(cuts, json.loads(done.stdout), strict=True) if parses}
    reported = {cut for cut in cuts if unfinished(Script(cut.encode()))}
    assert program in whole
    assert reported & whole == set()
    assert len(reported) > 0.8 * (len(cuts) - len(whole))

"""Each feature beside its look-alikes, and random programs against esprima's tree."""

import random

import esprima
import pytest
from js_programs import Programs

from artifactcheck.languages.js.script import Script
from artifactcheck.languages.js.syntax_tree import children_of
from artifactcheck.rules.syntax.browsers import table
from artifactcheck.rules.syntax.features import FEATURES
from artifactcheck.rules.syntax.finder import Finder, Source

FINDER = Finder(FEATURES)

# For each feature: scripts that use it, and scripts that only seem to.
SAMPLES = {
    "import and export": (['import"a"', "import a,{b}from'a'", "export default 1"], ["a.export*2", "a={import:1}"]),
    "arrow function": (["a=>a"], ["a>=b"]),
    "class": (["class A{}", "a=class extends(b){}", "[...class{}]"], ["a.class\n{}", "a={class:1}", "a={class(){}}"]),
    "template literal": (["a=`b`", "a=`${b}`"], ["a=/`/"]),
    "let": (["let a", "let{a}=b"], ["let in a", "a.let\nb"]),
    "spread or rest": (["f(...a)", "a={b:[...c]}"], ["a={...b}"]),
    "destructuring": (
        [
            *("var{a}=b", "const[a]=b", "var c=1,{a}=b", "[a,b]=c", "({a}=b)", "if(a)[b]=c", "for(var{a}of b);"),
            *("function f({a}){}", "function f(a,[b])\n{}", "({a})=>a", "a={b([c]){}}", "try{}catch({a}){}"),
            *("if(a){b()}[c,d]=e", "a={b([c])\n{}}"),
        ],
        [
            *("a.var[0]", "a[0]=b", "f(a)[0]=b", "a={}==b", "f({a:1})\n{}", "if([a]){}", "function f(a={}){}"),
            *("class A extends f({}){}", "class A{[a]=1}", "a?.[0]", "for(a[0]in b);", "a=[b]in c"),
        ],
    ),
    "default parameter": (
        ["function f(a,b=1){}", "(a=1)=>a", "a={b(c=1){}}", "a={b(c=1)\n{}}", "function*f({a}={}){}"],
        ["a.function(b=1)", "function f(a){b=1}", "while(a=b){}", "for(a=0;;){}", "f(a=1)\n{}", "function f({a=1}){}"],
    ),
    "for...of": (["for(var a of b);", "for(a of b);"], ["for(var of in b);", "for(var of=0;;);"]),
    "generator": (["function*f(){}"], ["a.function*2"]),
    "binary or octal literal": (["a=0b1", "a=0o7"], ["a=0x0b1", "$0b1"]),
    "new.target": (["function f(){new.target}"], ["a.new.target"]),
    "regex flag u": (["/a/gu"], ["a/u"]),
    "regex flag y": (["/a/y"], ["a/b/y"]),
    "regex flag s": (["/a/s"], ["/a\\/s/"]),
    "regex flag d": (["/a/dg"], ["/[/d]/"]),
    "regex flag v": (["/[[a]--b]/v"], ["a[0]/v"]),
    "exponentiation": (["a**b", "a**=b"], ["/** a */", "/a*/*2"]),
    "async function": (
        ["async function f(){}", "async a=>a", "async()=>a", "a={async[b](){}}", "a={async'b'(){}}"],
        ["async(a)", "a={async(){}}", "async\nfunction f(){}", "async=>1", "a.async", "async in(a)"],
    ),
    "trailing comma in a call or parameters": (["f(a,)", "f(a, // b\n)"], ["f([a,])", "f(a,/b/)", "`${a}${b}`"]),
    "async generator": (["async function*f(){}", "a={async*b(){}}"], ["async*f(a)", "async function f(){}"]),
    "for await": (["async()=>{for await(a of b);}"], ["for(await;;);"]),
    "object spread or rest": (["a={...b}", "var{a,...b}=c"], ["{f(...a)}", "{`${[...a]}`}"]),
    "regex lookbehind": (["/(?<=a)/", "/[a](?<!b)/"], ["/\\(?<=/", "/[(?<=]/", "/(?<a>b)/", "RegExp('(?<=a)')"]),
    "regex named group": (["/(?<a>b)/"], ["/(?<=a>)/", "/\\(?<a>/"]),
    "regex Unicode property": (["/[\\p{L}]/u"], ["/\\p{L}/", "/\\\\p{1}/u"]),
    "regex modifier": (["/(?i:a)/", "/(?-m:a)/"], ["/(?:a)/", "/\\(?i:/"]),
    "regex with a repeated group name": (["/(?<a>1)|(?<a>2)/"], ["/(?<a>1)|(?<b>2)/", "/(?<a>1)/;/(?<a>2)/"]),
    "catch without a binding": (["try{}catch{}", "try{}catch/**/{}"], ["try{}catch(a){}", "a.catch\n{}"]),
    "optional chaining": (["a?.b", "a?.[0]", "`${a?.b}`"], ["a?.5:1", "/a?./", "<!-- why?.\na"]),
    "nullish coalescing": (["a??b"], ["a??=b", "/a??/"]),
    "BigInt literal": (["a=1n", "a=0xFFn", "a=1_0n"], ["a1n", "$1n", "é1n"]),
    "import()": (["import('a')"], ["a.import('a')", "a={import(b){}}"]),
    "import.meta": (["import.meta.url"], ["a.import.meta"]),
    "namespace export": (["export*as a from'a'"], ["export*from'a'"]),
    "logical assignment": (["a??=b", "a||=b", "a&&=b"], ["a|=b"]),
    "numeric separator": (["a=1_000", "a=.5_5", "a=0xf_f"], ["a1_0", "$1_0", "1..a_b"]),
    "class field": (
        ["class A{a}", "class A{m(){};[a]=1}", "class A{static}", "class A{get=1}", "class A extends class{}{'a'=1}"],
        ["class A{m(a=1){b=1}static async*n(){}get a(){}get(){}1.5(){}}", "class A{static a=1;#b}", "class A{}{a=1}"],
    ),
    "static class field": (["class A{a=1\nstatic b}"], ["class A{static=1}", "class A{static m(){}static{a=1}}"]),
    "private member": (["class A{#a}"], ["#!/bin/a\nb"]),
    "private method": (["class A{get #a(){}}"], ["class A{#a;m(){this.#a()}}"]),
    "private member test": (["class A{#a;m(){#a in b}}"], ["class A{#a;m(){this.#a in b}}"]),
    "static block": (["class A{static{}}", "class A{static/**/\n{}}"], ["a.static\n{}", "class A{static(){}}"]),
    "top-level await": (
        [
            "await a",
            "await !a",
            "await~a",
            "export{};await-a",
            "if(a){await b}",
            "f(async()=>1,await a)",
            "export{};await(a)",
            "export{};for await(a of b){}",
        ],
        [
            "async()=>a&&\nawait b",
            "a={async b(){await c}}",
            "await(a)",
            "export{};a={await(){}}",
            "a.await\nb",
            "await!=a",
            "await-a",
        ],
    ),
    "string as an import or export name": (["export{a as'b'}", "import{'a'as b}from'a'"], ["import{a}from'a'"]),
    "hashbang": (["#!/bin/a\nb"], ["//#!/bin/a"]),
    "import attributes": (["import a from'a'with{type:'json'}"], ["with(a){}"]),
    "import assertions": (["import a from'a' assert {type:'json'}"], ["class assert{}"]),
    "import() with options": (["import('a',{})"], ["import(f(a,b))", "a={import(b,c){}}"]),
    "import defer": (["import defer*as a from'a'"], ["import defer from'a'"]),
    "import source": (["import source a from'a'"], ["import source from'a'"]),
    "using declaration": (["{using a=b}", "for(using a of b);"], ["using\na=b", "using=1", "export{using as of}"]),
}


def found_in(source):
    return {feature.name for feature, _ in FINDER.uses_in(Source(Script(source.encode())))}


@pytest.mark.parametrize("feature", FEATURES, ids=lambda feature: feature.name)
def test_a_feature_is_told_from_its_look_alikes(feature):
    uses, look_alikes = SAMPLES[feature.name]
    assert [source for source in uses if feature.name not in found_in(source)] == []
    assert [source for source in look_alikes if feature.name in found_in(source)] == []
    assert feature.mdn in table()["features"], "run tools/syntax_table.py"


def test_nothing_counts_in_a_comment_or_a_string():
    everything = " ".join(source for uses, _ in SAMPLES.values() for source in uses).replace("\n", " ")
    assert found_in(f"// {everything}\nf({everything!r})") == set()


def test_a_script_that_is_cut_anywhere_is_read_to_its_end():
    source = "class A extends(b){static async*[c](){`${await d}`}e=async()=>/f/u;#g}import('h',{});await i"
    found = set().union(*(found_in(source[:end]) for end in range(len(source) + 1)))
    assert found >= found_in(source) >= {"class field", "async generator", "top-level await"}


class ModernPrograms(Programs):
    """The same hard programs, with newer syntax and its look-alikes among their leaves."""

    MEMBERS = (
        "a = ( E ) ;", "a ;", "static~a = ( E ) ;", "[ P ] = R ;", "'a' ;", "static ;", "get = ( E ) ;", "static B",
        "m ( a = P ) B", "static ( ) B", "static~m ( ) B", "get~a ( ) B", "async ( ) B", "async~m ( ) B",
        "async~* m ( ) B", "[ P ] ( ) B", ";",
    )  # fmt: skip
    LEAVES = (
        "( P ?? P )", "a ?. b", "( a ?.5 : P )", "( a ||= P )", "( a ** P )", "1n", "{ ... P }", "async ( P )",
        "( async~a~=> ( await~a ) )", "( async~( )=> B )", "{ async~m ( ) B }", "{ class : P , static : P }",
        "a . class", "( [ a , b ] = P )", "( { a } = P )", "( a [ P ] = P )", "( ( [ a ] )=> B )", "( ( a = P )=> B )",
    )  # fmt: skip

    def leaf(self, depth):
        if depth < 0 or self.rng.random() < 0.6:
            return super().leaf(depth)
        if self.rng.random() < 0.6:
            return self.expand(self.rng.choice(self.LEAVES), depth - 1)
        members = " ".join(self.rng.choices(self.MEMBERS, k=self.rng.randrange(4)))
        return self.expand(f"( class~{self.rng.choice(['', 'A', 'extends ( P )'])} {{ {members} }} )", depth - 1)


def is_field(node, static):
    is_public = node.type == "PropertyDefinition" and node.key.type != "PrivateIdentifier"
    return is_public and bool(node.static) == static


IN_A_TREE = {
    "arrow function": lambda node: node.type == "ArrowFunctionExpression",
    "class": lambda node: node.type == "ClassBody",
    "template literal": lambda node: node.type == "TemplateLiteral",
    "exponentiation": lambda node: node.operator == "**",
    "async function": lambda node: "Function" in node.type and node.isAsync,
    "async generator": lambda node: "Function" in node.type and node.isAsync and node.generator,
    "object spread or rest": lambda node: any(each.type == "SpreadElement" for each in node.properties or ()),
    "optional chaining": lambda node: node.optional,
    "nullish coalescing": lambda node: node.operator == "??",
    "logical assignment": lambda node: node.operator == "||=",
    "BigInt literal": lambda node: node.raw == "1n",
    "class field": lambda node: is_field(node, static=False),
    "static class field": lambda node: is_field(node, static=True),
    "private member": lambda node: node.type == "PrivateIdentifier",
    "destructuring": lambda node: node.type in ("ObjectPattern", "ArrayPattern"),
    "default parameter": lambda node: any(each.type == "AssignmentPattern" for each in node.params or ()),
    "static block": lambda node: node.type == "StaticBlock",
}


def nodes_of(node):
    yield node
    for child in children_of(node):
        yield from nodes_of(child)


def test_features_are_those_of_a_parse():
    programs, seen, parsed = ModernPrograms(random.Random(0)), set(), 0
    for _ in range(800):
        source = programs.program(1)
        try:
            nodes = list(nodes_of(esprima.parseScript(source)))
        except esprima.Error:  # a class is strict code, which some of the statements are not
            continue
        expected = {name for name, holds in IN_A_TREE.items() if any(map(holds, nodes))}
        assert found_in(source) & {*IN_A_TREE, "top-level await"} == expected, source
        seen, parsed = seen | expected, parsed + 1
    assert parsed > 600
    assert seen == set(IN_A_TREE)

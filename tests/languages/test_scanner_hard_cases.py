import pytest

from artifactcheck.graph.links import links_in
from artifactcheck.languages.document import Document
from artifactcheck.languages.html.tags import read_tag
from artifactcheck.languages.js.brackets import TOP, Brackets
from artifactcheck.languages.js.literals import PLACEHOLDER, literal_at
from artifactcheck.languages.js.script import Script


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ('a="*/*";HIT;b="*/"', "code"),
        ('a="//host";HIT', "code"),
        ("a=/[/*]/;HIT;/**/", "code"),
        (r"a=/\//;HIT", "code"),
        ("if(a)/HIT/.test(b)", "regex"),
        ('if(a(")"))/HIT/.test(b)', "regex"),
        ("f(a)/HIT/2", "code"),
        ("sum=max(a,f(b))/HIT/2", "code"),
        ("done();while(a,f(b))/HIT/.test(b)", "regex"),
        (f"if(a{'+b' * 500})/HIT/.test(b)", "regex"),
        (f"f(a{'+b' * 500})/HIT/2", "code"),
        ("a.if(b)/HIT/2", "code"),
        ("function f(){}/HIT/.test(b)", "regex"),
        ("a={}/HIT/2", "code"),
        ("a=async function*f(){}/HIT/2", "code"),
        ("a++/HIT/2", "code"),
        ("a+++/HIT/.b", "regex"),
        ("a=of/HIT/2", "code"),
        ("for(a of/HIT/.exec(b));", "regex"),
        ("a=b\n/HIT/2", "code"),
        ("a=\u00a0typeof\ufeff/HIT/", "regex"),
        ("return/* a *//HIT/", "regex"),
        ("`${{a:`}`}/*HIT*/}`", "comment"),
        ("`${a}/*HIT*/`", "template"),
        (r"`\${HIT}$`", "template"),
        ("'a\\\nHIT'", "string"),
        ("#!HIT\na", "comment"),
        ("// a\u2028HIT", "code"),
        ("// a\rHIT", "code"),
        ("/*/HIT*/", "comment"),
        ("/* never closed HIT", "code"),
        ("'never closed\nHIT", "code"),
        ("a=(/never closed HIT", "code"),
    ],
)
def test_region(source, kind):
    text = source.encode()
    assert Script(text).region_at(text.index(b"HIT")).kind == kind


def test_code_before_drops_comments_but_not_their_likes_in_strings():
    text = b'f("/*",\n  /* a */ // b\n HIT'
    assert Script(text).code_before(text.index(b"HIT")) == b'f("/*",'


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (b'"a"+b', b"a" + PLACEHOLDER),
        (b'"a".concat(b,"c")', b"a" + PLACEHOLDER + b"c"),
        (b'"a".concat("b","c"),"no"', b"abc"),
        (b'"a".concat(b).concat("c")+"d","no"', b"a" + PLACEHOLDER + b"cd"),
        (b'"a".concat("b".concat("c"))', b"abc"),
        (b'"a".concat(f(b),"no")', b"a" + PLACEHOLDER),
        (b'`a${`b${"c"}`}d`+"e"', b"a" + PLACEHOLDER + b"de"),
        (b'/** a * b */"a","b"', b"a"),
        (b'"', b""),
    ],
)
def test_literal(source, text):
    assert literal_at(Script(source), 0).text == text


def test_a_place_in_a_literal_leads_back_to_the_source():
    source = rb'"\u0061\n" + "b\/HIT"'
    literal = literal_at(Script(source), 0)
    assert literal.source_offset(literal.text.index(b"HIT")) == source.index(b"HIT")


def test_brackets_and_commas_count_only_in_code():
    text = b'f("),",/[,)]/,[a,b]/*,)*/,`,${(a,b)}`,)'
    brackets = Brackets(Script(text))
    items = [text[start:end] for start, end in brackets.items(1)]
    assert items == [b'"),"', b"/[,)]/", b"[a,b]/*,)*/", b"`,${(a,b)}`"]
    assert (brackets.closer(1), brackets.enclosing(2), brackets.enclosing(0)) == (len(text) - 1, 1, TOP)


def test_a_comma_in_a_template_hole_ends_no_item():
    text = b"[`${a,b}`,c]"
    assert [text[start:end] for start, end in Brackets(Script(text)).items(0)] == [b"`${a,b}`", b"c"]


@pytest.mark.parametrize(
    ("name", "source", "urls"),
    [
        ("a.html", "<textarea><!--</textarea><img src=a>", ["a"]),
        ("a.html", "<p title='<!--'><img src=a><p title='-->'>", ["a"]),
        ("a.html", "<!--><img src=a><!--[if IE]><img src=no><![endif]-->", ["a"]),
        ("a.html", "<script><!--<script></script><img src=no></script><img src=a>", ["a"]),
        ("a.html", "<script src=a /><img src=no>", ["a"]),
        ("a.html", "<img/src=a src=no><img src='no", ["a"]),
        ("a.html", "<img src='a?b&region=1&amp;copy=2&copy'>", ["a?b&region=1&copy=2©"]),
        ("a.html", "<img srcset=' a,b 1x,c, d 2x,,'>", ["a,b", "c", "d"]),
        ("a.html", "<svg><p><title><!--</title><img src=a>", ["a"]),
        ("a.html", "<plaintext></plaintext><img src=no>", []),
        ("a.svg", "<svg><title/><script href='a'/><image xlink:href='b'/></svg>", ["a", "b"]),
        ("a.svg", "<svg><foreignObject><textarea/><img src='a'/></foreignObject></svg>", ["a"]),
        ("a.svg", "<svg><style><![CDATA[@import 'a&amp;';]]></style></svg>", ["a&amp;"]),
        ("a.svg", "<svg><style>@import url(&quot;a?b&amp;c&quot;);</style></svg>", ["a?b&c"]),
        ("a.css", "a{b:url(/*);c:url(a)}/**/", ["/*", "a"]),
        ("a.css", r"a{b:u\72l(a;b);c:myurl('no');d:'url(no)'}", ["a;b"]),
        ("a.css", "a{b:'never closed\n;c:url(a)}/* url(no)", ["a"]),
        ("a.css", "@supports (a:url(no)){a{b:url(a", ["a"]),
    ],
)
def test_what_a_page_or_sheet_loads(name, source, urls):
    assert [each.url for each in links_in(Document.holding(name, source.encode()))] == urls


def test_a_tag_cut_off_in_a_value_keeps_the_whole_value():
    assert read_tag(b'<img src="abc').attributes == {"src": "abc"}

"""The page reader against a whole-page parse."""

import random

import html5lib
import pytest

from artifactcheck.languages.html.page import Page

TEXT = [
    "a",
    " ",
    "\n",
    "é",
    "<",
    "< a",
    "<3",
    ">",
    "-",
    "--",
    "-->",
    "&amp;",
    "'",
    '"',
    "=",
    "/",
    "</ x>",
    "<?x>",
    "<!x>",
]
MARKUP = [
    "<img src=inert>", "<!--", "<!-- x -->", "<script>", "<SCRIPT ", "</script", "</scripts>", "</script>",
    "</style>", "</p>", "]]>", '<a href="/inert">',
]  # fmt: skip
VALUES = [
    "a", "/", "é", " ", "\n", ">", "<", "=", "'", '"', "`", "&", ";", "&amp;", "&amp", "&quot;", "&copy", "&copy;",
    "&notin;", "&region", "&#47;", "&#x2F", "&#0;", "&#128;", "&#xD800;", "&#000000000047;", "&#99999999;", "&sol;",
    "&#", "<!--", "\0", '<a href="inert">',
]  # fmt: skip
COMMENTS = ["<!--%s-->", "<!--%s--!>", "<!--%s--->", "<!-->", "<!--->"]
RAW_TEXT = ["script", "script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes"]


class Pages:
    def __init__(self, rng):
        self.rng = rng

    def some(self, pieces, most=4):
        return "".join(self.rng.choices(pieces, k=self.rng.randint(0, most)))

    def attribute(self, key):
        choice, value = self.rng.choice, self.some(VALUES)
        quote = choice(['"', '"', "'", ""])
        value = value.replace(quote, "") if quote else "v" + "".join(value.split()).replace(">", "")
        return choice([key, key.upper()]) + choice(["=", "=", " = ", "\n="]) + quote + value + (quote or " ")

    def start_tag(self, name):
        keys = self.rng.choices(["src", "href", "alt", "class", "x'y", "=", "a<b"], k=self.rng.randrange(4))
        attributes = "".join(
            self.rng.choice([" ", "\n", "\f", " /", " hidden ", "\r"]) + self.attribute(k) for k in keys
        )
        return f"<{self.rng.choice([name, name.upper()])}{attributes}{self.rng.choice(['>', '>', ' >', ' / >'])}"

    def comment(self):
        return self.rng.choice(COMMENTS).replace("%s", "c" + self.some(TEXT + MARKUP).replace("-->", "- ->"))

    def svg(self):
        parts = [
            "<title>t</title>", "<title/>", "<style/>", "<script href='s'/>", "<svg></svg>", "<svg/>",
            "<use href='u'/>", "<![CDATA[ > <use href='inert'/> <!-- ]]>", "<style>a{}</style>",
            '<![CDATA[<a href="inert">]]>', '<a href="drawn"></a>',
            "<g><image href='i'/></g>", self.comment(),
            "<foreignObject><textarea><img src=inert></textarea><img src=f></foreignObject>",
        ]  # fmt: skip
        return "<svg>" + self.some(parts) + self.rng.choice(["</svg>", "</SVG >", "<p>", "<img src=out>"])

    def link(self):
        others = [' class="a b"', ' aria-label="x"', ' title="<a href="', " hidden", ' href="second"', ' class=">"']
        url = self.some(["/", "a", "A", ".", "#", "?", "%20", "&amp;", " ", "é"])
        return f'<{self.rng.choice("aA")}{self.some(others, 2)} href="{url}"{self.some(others, 2)}>words</a>'

    def node(self):
        match self.rng.randrange(11):
            case 0:
                return self.some(TEXT) + " "
            case 1:
                return self.comment()
            case 2 | 3:
                name = self.rng.choice(RAW_TEXT)
                return (
                    self.start_tag(name) + self.some(TEXT + MARKUP, 6) + f"</{name}{self.rng.choice(['>', ' >', '/>'])}"
                )
            case 4:
                return self.svg()
            case 5:
                return self.start_tag("/span")
            case 6 | 7:
                return self.link()
        return self.start_tag(self.rng.choice(["img", "link", "div", "span", "video", "noscript", "style-x", "x:y"]))

    def page(self, nodes=6):
        return "<!doctype html><body>" + "".join(self.node() for _ in range(nodes))


def with_urls(tags):
    return [(name, attributes) for name, attributes in tags if name != "a" and {"src", "href"} & set(attributes)]


def read_whole(source):
    tags, comments, contents = [], [], []
    for element in html5lib.parse(source, namespaceHTMLElements=False).iter():
        if not isinstance(element.tag, str):
            if (element.text or "").startswith("c"):
                comments.append(element.text)
            continue
        name = element.tag.rpartition("}")[2]
        tags.append((name, element.attrib))
        if name in ("script", "style") and element.text:
            contents.append(element.text)
    links = [attributes.get("href", "").strip() for name, attributes in tags if name == "a"]
    return with_urls(tags), sorted(filter(None, links)), comments, contents


def read_fast(source):
    def as_parsed(text):
        return text.decode().replace("\r", "\n").replace("\0", "\ufffd")

    text = source.encode()
    page = Page(text)
    comments = [text[start + 4 : end] for start, end in page.comments if text.startswith(b"c", start + 4)]
    return (
        with_urls((tag.name, tag.attributes) for _, tag in page.tags),
        sorted(url for url, _ in page.anchors()),
        [as_parsed(each[:-4] if each.endswith(b"--!>") else each.removesuffix(b"-->")) for each in comments],
        [as_parsed(each.text) for each in page.embedded if each.text],
    )


@pytest.mark.parametrize("seed", range(4))
def test_tags_comments_and_contents_are_those_of_a_whole_parse(seed):
    pages = Pages(random.Random(seed))
    for _ in range(150):
        source = pages.page()
        assert read_fast(source) == read_whole(source), source


PROSE = ["<p>é", "</p>", "<b>a</b>", '<span class="a>">', '<a class="a" href="/b/c.html#d">e</a>', "<mark>", "< "]
AFTER_PROSE = ["", "<img src=a>", *(f'<a href="{url}"></a>' for url in ("//a.example/", "/a//b", "", "a:b"))]


@pytest.mark.parametrize("seed", range(2))
def test_a_long_run_of_prose_hides_nothing_that_follows_it(seed):
    pages = Pages(random.Random(seed))
    for _ in range(40):
        runs = (pages.some(PROSE, 100) + pages.rng.choice(AFTER_PROSE) + pages.node() for _ in range(2))
        source = "<!doctype html><body>" + "".join(runs)
        assert read_fast(source) == read_whole(source), source


def test_a_link_to_a_host_is_a_tag_wherever_it_stands_in_a_run():
    for count in range(70):
        page = Page(b'<a href="/a">' * count + b'<a href="//a.example/">')
        assert [link.url for _, tag in page.tags for link in tag.links] == ["//a.example/"]
        assert len(page.anchor_urls()) == count + 1

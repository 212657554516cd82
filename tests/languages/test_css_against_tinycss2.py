"""The style sheet reader against a whole-file parse."""

import random

import pytest
import tinycss2

from artifactcheck.languages.css import Sheet

NOISE = ["a", "é", "/", "//", "/*", ";", "{", "}", "\\)", "\\'", '\\"', "\\\\", "\\2f ", "\\00002F", ",", "@import"]
URL_NAMES = ["url", "url", "url", "URL", "u\\72l", "\\75 rl", "ur\\l", "\\000055R\\4c "]
IMPORTS = ["@import", "@IMPORT", "@i\\6dport"]
GAPS = ["", "", "", " ", "\n", "\r", "\f"]


class Sheets:
    def __init__(self, rng):
        self.rng = rng

    def noise(self, *extra):
        return "".join(self.rng.choices([*NOISE, *extra], k=self.rng.randint(1, 4)))

    def gap(self):
        if self.rng.random() < 0.8:
            return self.rng.choice(GAPS)
        return "/*" + self.noise("'", '"', "url(x)", "url(", "\n", "*").replace("*/", "* /") + "*/"

    def string(self):
        quote, other = self.rng.sample("'\"", 2)
        return quote + self.noise(other, ")", "*/", "url(x)", "\\\n", "\\2f\n") + quote

    def url(self):
        choice = self.rng.choice
        return f"{choice(URL_NAMES)}({choice(GAPS)}{choice([self.string(), self.noise('*/')])}{choice(GAPS)})"

    def value(self, depth=2):
        match self.rng.randrange(8 if depth else 5):
            case 0 | 1:
                return self.url()
            case 2:
                return self.string()
            case 3:
                return self.rng.choice(
                    ["1px / 2", "a\\;b", "a\\/* 2", "\\{", "#fff", "url(a b/*)", "'broken\n", "'broken\f"]
                )
            case 4:
                return self.gap()
            case 5:
                return f"{self.rng.choice(['', '-webkit-'])}image-set({self.string()} type('a/b'),{self.url()} 2x)"
        name = self.rng.choice(["f", "var", "myurl", "-url", "#url", "éurl", "my-image-set"])
        return f"{name}({self.value(depth - 1)}{self.gap()} {self.value(depth - 1)})"

    def block(self, depth):
        items = [
            self.rule(depth - 1) if depth and self.rng.random() < 0.2 else f"b:{self.value()} {self.value()};"
            for _ in range(self.rng.randrange(3))
        ]
        return "{" + self.gap() + self.gap().join(items).removesuffix(self.rng.choice([";", ""])) + "}"

    def rule(self, depth=2):
        choice = self.rng.choice
        prelude = choice(["a", ".a\\{", f"[a={self.string()}]", "@media x", "@supports (a:url(x))"])
        if depth == 2 and self.rng.random() < 0.3:
            return choice(["@font-face", "@FONT-FACE", "@font-f\\61 ce"]) + self.gap() + self.block(0)
        return prelude + self.gap() + self.block(depth)

    def sheet(self):
        choice = self.rng.choice
        target = choice([self.string(), self.url()])
        head = f"{choice(IMPORTS)}{self.gap()} {target} supports(a:url(x));"
        return self.gap() + choice(["", head]) + self.gap().join(self.rule() for _ in range(2))


ROLES = {"image": "asset", "style": "asset", "font": "font", "none": "namespace"}


def urls_in_value(tokens, strings_are_urls=False):
    for token in tokens:
        if token.type == "url" or (token.type == "string" and strings_are_urls):
            yield token.value
        elif token.type == "function":
            yield from urls_in_value(token.arguments, token.lower_name in ("url", "image-set", "-webkit-image-set"))
        elif token.type == "() block":
            yield from urls_in_value(token.content)


def urls_in_rules(nodes, role="asset"):
    for node in nodes:
        keyword = getattr(node, "lower_at_keyword", "")
        if node.type == "declaration":
            yield from ((url, role) for url in urls_in_value(node.value))
        elif keyword == "import":
            yield next(urls_in_value(node.prelude, True)), role
        elif getattr(node, "content", None):
            inner = tinycss2.parse_blocks_contents(node.content)
            yield from urls_in_rules(inner, "font" if keyword == "font-face" else "asset")


def comments_in(tokens):
    for token in tokens:
        if token.type == "comment":
            yield token.value
        yield from comments_in(getattr(token, "arguments", None) or getattr(token, "content", ()))


@pytest.mark.parametrize("seed", range(4))
def test_urls_and_comments_are_those_of_a_whole_parse(seed):
    sheets = Sheets(random.Random(seed))
    for _ in range(250):
        source = sheets.sheet()
        sheet = Sheet(source.encode())
        assert [(link.url, ROLES[link.destination]) for link in sheet.links] == list(
            urls_in_rules(tinycss2.parse_stylesheet(source))
        ), source
        comments = [sheet.text[start + 2 : end - 2].decode() for start, end in sheet.comments]
        assert comments == list(comments_in(tinycss2.parse_component_value_list(source))), source

"""Random valid programs that are hard to scan, and esprima's reading of them."""

import re

import esprima

NOISE = ["a", " ", "/", "//", "/*", "*/", "(", ")", "{", "}", "[", "$", "é", "😀", "\\\\", "\\'", '\\"', "\\`", "if("]
REGEX_NOISE = ["a", '"', "'", "`", "\\/", "\\/*", "[/]", "[/*]", "[//]", "[\\]/]", "\\(", "\\)", "\\{", "\\}", "=", " "]
NAMES = ["a", "$", "é", "of", "margin", "a.in", "a.return", "a?.typeof", "a. do", "noreturn", "this", "1", "1.", "1e3"]

# E is an expression, P one that needs no brackets, R a regex, S a statement and B a block. A space may be a comment.
PRIMARIES = [
    "( E )", "[ E , E ]", "[ ... P ]", "f( E )", "a[ E ]", "a . if ( E )", "a.while( E )", "( E , E )", "{ }",
    "{ k : ( E ) }", "{ k : R }", "{ if ( ) B }", "function ( ) B", "function~f ( a = E ) B",
    "function * ( ) { yield~R }", "function * g ( ) B", "async function ( ) { await~R ; for~await ( a~of~P ) R . x }",
    "class { }", "class~A { #in ; m ( ) { this.#in / P } }", "( a~=> ( E ) )", "( a~=> B )", "( a~=> R )",
    "( a~=> function ( ) { } / P )",
]  # fmt: skip
EXPRESSIONS = [
    "P / P", "P / P / P", "P / R", "R / P", "P + P", "P - P", "P * P", "P < P", "P > P", "P && P", "P ? E : ( E )",
    "a++ / P", "a-- / P", "a++ + R", "a /= P", "a = E", "typeof~P", "void~R", "! P", "P~in~R", "P~instanceof~R",
]  # fmt: skip
STATEMENTS = [
    "a = E ;", "a = E ;", "var~b = E ;", "R . test ( E ) ;", "R . test ( E ) ;", "if ( E ) S", "if ( E ) B else~S",
    "while ( E ) S", "for ( ; ( E ) ; ) S", "for ( a~of~R ) S", "for ( const [ a ] of~R ) S", "with ( E ) S", "B",
    "do~{ S } while ( E ) R . x ;", "try B catch ( e ) B R . x ;", "try B finally B", "{ function~f ( ) B R . x }",
    "{ async function~f ( ) B R . x }", "{ function * f ( ) B R . x }", "{ class~A { } R . x }",
    "switch ( E ) { case~R : B R . x ; default : B R . x }", "for ( ; ; ) { break\nR . x }",
    "{ a = ( )=> { return~R } \nR . x }",
]  # fmt: skip


class Programs:
    def __init__(self, rng):
        self.rng = rng

    def program(self, statements=4):
        return "".join(self.expand("S", 3) for _ in range(statements))

    def noise(self, extra):
        return "".join(self.rng.choices(NOISE + extra, k=self.rng.randrange(5)))

    def gap(self):
        if self.rng.random() < 0.85:
            return self.rng.choice(["", "", "", "", "", " ", "\n", "\t", "\xa0", "\ufeff", "\u2028"])
        text = self.noise(["'", '"', "`", "${"])
        return self.rng.choice([f" //{text}\n", f" /*{text.replace('/', '*')}*/"])

    def leaf(self, depth):
        match self.rng.randrange(6):
            case 0:
                return '"' + self.noise(["'", "`", "${", "\\\n"]) + '"'
            case 1:
                return "'" + self.noise(['"', "`", "${", "\\\n"]) + "'"
            case 2:
                parts = [self.expand("${ E }", depth - 1) for _ in range(self.rng.randrange(3) if depth > 0 else 0)]
                return "`" + "".join(self.noise(["'", '"', "\n"]).replace("{", "\\{") + end for end in [*parts, "`"])
            case 3:
                return self.expand("R", depth)
        return self.rng.choice(NAMES)

    def symbol(self, symbol, depth):
        choice = self.rng.choice
        match symbol:
            case " ":
                return self.gap()
            case "~":
                return " "
            case "R":
                return "/" + "".join(self.rng.choices(REGEX_NOISE, k=self.rng.randint(1, 4))) + choice(["/", "/g"])
            case "P" if depth > 0 and self.rng.random() < 0.5:
                return self.expand(choice(PRIMARIES), depth - 1)
            case "P":
                return self.leaf(depth)
            case "E":
                return self.expand(choice(EXPRESSIONS) if depth > 0 else "P", depth - 1)
            case "B":
                return self.expand(choice(["{ }", "{ S }", "{ S S }"]) if depth > 0 else "{ }", depth - 1)
        return self.expand(choice(STATEMENTS) if depth > 0 else "R . x ;", depth - 1)

    def expand(self, form, depth):
        text = ""
        for piece in re.findall(r"async |[EPRSB ~]|.", form, re.DOTALL):
            piece = self.symbol(piece, depth) if piece in "EPRSB ~" else piece
            text += " " * (text.endswith("/") and piece.startswith(("/", "*"))) + piece
        return text


def esprima_regions(source):
    """All that is not code, as (kind, start, end) in bytes."""
    kinds = {"String": "string", "Template": "template", "RegularExpression": "regex"}
    tree = esprima.parseScript(source, {"tokens": True, "comment": True, "range": True})
    found = {(kinds[token.type], *token.range) for token in tree.tokens if token.type in kinds}
    found |= {("comment", *comment.range) for comment in tree.comments}
    units = source.encode("utf-16-le")

    def in_bytes(index):
        return len(units[: 2 * index].decode("utf-16-le").encode())

    return sorted(((kind, in_bytes(start), in_bytes(end)) for kind, start, end in found), key=lambda each: each[1])

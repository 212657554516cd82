"""Which loads of a style sheet or a script surely happen, once the file itself is loaded."""

from artifactcheck.languages.css import Sheet
from artifactcheck.languages.document import Part, covers
from artifactcheck.languages.js.brackets import TOP
from artifactcheck.model.links import Span
from artifactcheck.model.regexes import lazy_regex

_ROOTS = {"html", "body", ":root", "*"}
_BEFORE_FAMILY = lazy_regex(r"\A.*\d(?:px|pt|r?em|%)(?: ?/ ?\S+)? +")  # in the shorthand: 400 1rem/1.5
# A face that ordinary Latin text may not need.
_SPECIAL_FACE = lazy_regex(
    r"local\(|italic|oblique|font-weight:(?! ?(?:normal|400|\d+ \d))|unicode-range:(?! ?u\+(?:0+-|0*\?\?))"
)
# ;const a=await, and likewise with `const {a}=`
_STATEMENT_START = rb"(?:\A|[;}]) ?(?:(?:const|let|var)(?: [\w$]+| ?\{[\w$:, ]*\}) ?= ?)?(?:await\b ?)?"
_BEFORE_CALL = lazy_regex(_STATEMENT_START + rb"\Z")
# A statement that is one call, up to its URL: fetch("
_PLAIN_CALL = lazy_regex(_STATEMENT_START + rb"""(?:fetch|import|importScripts|new \w+) ?\( ?["'`]\Z""")
_REACH = 200
MAY_NOT_RUN = "the code that asks for it may never run"

_Rule = tuple[str, dict[str, tuple[str, Span]]]  # the selector, and each property's value and span


def _top_level_rules(sheet: Sheet) -> list[_Rule]:
    """Return the rules that are in no block but `@layer`. `font-family` counts as `font`, and so for `background`."""
    blocks: list[_Rule] = []
    rules = []
    for start, end, depth, has_block in sheet.heads():
        text = sheet.text[start:end].decode(errors="replace").lower().strip()
        del blocks[depth:]
        if has_block:
            is_top = depth < 3 and all(outer.startswith("@layer") for outer, _ in blocks)
            blocks.append((text, {}))
            rules += blocks[-1:] if is_top else []
        elif blocks:
            name, _, value = text.partition(":")
            blocks[-1][1][name.strip().removesuffix("-image").removesuffix("-family")] = value, (start, end)
    return rules


def _family(value: str) -> str:
    return _BEFORE_FAMILY.sub("", value.partition(",")[0]).removesuffix("!important").strip(" \"'")


def surely_fetched(sheet: Sheet) -> set[int]:
    """Return the offsets of the URLs that every page loads: the background and the font of `html` or `body`."""
    rules = _top_level_rules(sheet)
    root = {
        name: declared
        for selector, properties in rules
        if _ROOTS.intersection(map(str.strip, selector.split(",")))
        for name, declared in properties.items()  # the last one wins
    }
    spans = [root["background"][1]] if "background" in root and "image-set(" not in root["background"][0] else []
    sources = [
        face["src"][1]
        for selector, face in rules
        if selector == "@font-face" and "font" in root and {"font", "src"} <= face.keys()
        if _family(face["font"][0]) == _family(root["font"][0])
        if not any(_SPECIAL_FACE.search(f"{name}:{value}") for name, (value, _) in face.items())
    ]
    starts = [link.evidence[0] for link in sheet.links if ".eot" not in (link.url or "")]
    fonts = [start for start in starts if covers(sources[-1:], start)]
    return {*(start for start in starts if covers(spans, start)), *fonts[:1]}  # a face's other sources are fallbacks


def runs_at_once(part: Part, offset: int) -> bool:
    """True if the URL at `offset` is the argument of a call that stands alone at the top of its script."""
    if not _PLAIN_CALL.search(part.script.code_before(offset, _REACH)):
        return False
    opener = part.brackets.enclosing(offset - 1)
    return opener != TOP and part.brackets.enclosing(opener) == TOP


def starts_statement(part: Part, offset: int) -> bool:
    """True if the call at `offset` stands alone at the top of its script."""
    return bool(_BEFORE_CALL.search(part.script.code_before(offset, _REACH))) and part.brackets.enclosing(offset) == TOP

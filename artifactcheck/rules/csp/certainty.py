"""Which loads of a style sheet or a script surely happen, once the file itself is loaded."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from artifactcheck.languages.css import Sheet
from artifactcheck.languages.document import Part, covers
from artifactcheck.languages.js.brackets import TOP
from artifactcheck.model.regexes import lazy_regex

_ROOTS = {"html", "body", ":root", "*"}
_COMMENT = lazy_regex(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_PRELUDE = lazy_regex(r"([^{};]*+)([{};]|\Z)")
_VARIABLE = lazy_regex(r"var\(\s*(--[\w-]+)")
_LATIN = lazy_regex(r"u\+0*(?:[0-4]?[0-9a-f]?-|\?\?)")  # U+0000-00FF, U+20-7E, U+??
_PLAIN_WEIGHT = lazy_regex(r"normal|400|(?:[1-3]\d\d|400|\d\d?) \d+")  # or a range that starts at or below it: 100 900
_BEFORE_FAMILY = lazy_regex(r"\A.*\d(?:px|pt|r?em|%)(?: ?/ ?\S+)? +")  # in the shorthand: 400 1rem/1.5
_MOST_VARIABLES = 5
# A statement that is one call, up to its URL: ;const a=await fetch("
_PLAIN_CALL = lazy_regex(
    rb"""(?:\A|[;}])\ ? (?:(?:const|let|var)\ [\w$]+\ ?=\ ?)? (?:await\ )?
    (?P<call> fetch | import | importScripts | new\ \w+ ) \ ?\(\ ?["'`]\Z""",
    re.VERBOSE,
)
_REACH = 200


class _Declaration(NamedTuple):
    name: str
    value: str  # in lower case
    start: int
    end: int
    preludes: tuple[str, ...]  # of the two outermost blocks around it, layers aside
    block: int


def _plain(text: bytes) -> str:
    return _COMMENT.sub(" ", text.decode(errors="replace")).lower()


def _declarations(sheet: Sheet) -> Iterator[_Declaration]:
    blocks: list[tuple[str, ...]] = [()]
    position = block = 0
    for start, end, _ in sheet.statements():
        for prelude, mark in _PRELUDE.findall(_plain(sheet.text[position:start])):
            if mark == "{":
                is_layer = prelude.lstrip().startswith("@layer")
                blocks.append(blocks[-1] if is_layer else (*blocks[-1], prelude.strip())[:2])
                block += 1
            elif mark == "}" and len(blocks) > 1:
                blocks.pop()
        name, _, value = _plain(sheet.text[start:end]).partition(":")
        yield _Declaration(name.strip(), value.strip(), start, end, blocks[-1], block)
        position = end


def _first_family(value: str, variables: dict[str, _Declaration]) -> str:
    for _ in range(_MOST_VARIABLES):
        if (named := _VARIABLE.match(value)) and named[1] in variables:
            value = variables[named[1]].value
    return value.partition(",")[0].removesuffix("!important").replace('"', "").replace("'", "").strip()


def _is_for_plain_text(face: dict[str, _Declaration]) -> bool:
    values = {name: declaration.value for name, declaration in face.items()}
    return (
        "local(" not in values.get("src", "local(")
        and values.get("font-style", "normal") == "normal"
        and bool(_PLAIN_WEIGHT.fullmatch(values.get("font-weight", "400")))
        and bool(_LATIN.search(values.get("unicode-range", "u+0-")))
    )


def surely_fetched(sheet: Sheet) -> set[int]:
    """Where the URLs start that any page uses: the background of `html` or `body`, and the font of their plain text."""
    of_root: dict[str, _Declaration] = {}
    faces: dict[int, dict[str, _Declaration]] = defaultdict(dict)
    for each in _declarations(sheet):
        if each.preludes == ("@font-face",):
            faces[each.block][each.name] = each
        elif not each.preludes or (
            len(each.preludes) == 1 and _ROOTS & set(map(str.strip, each.preludes[0].split(",")))
        ):
            of_root[each.name.removesuffix("-image").removesuffix("-family")] = each  # the last one wins
    used = [of_root["background"]] if "background" in of_root else []
    starts = {link.evidence[0] for link in sheet.links for each in used if _takes(each, link.evidence[0])}
    wanted = _BEFORE_FAMILY.sub("", _first_family(of_root["font"].value, of_root)) if "font" in of_root else None
    sources = [
        face["src"]
        for face in faces.values()
        if "font-family" in face and wanted == _first_family(face["font-family"].value, {}) and _is_for_plain_text(face)
    ]
    spans = [(each.start, each.end) for each in sources[-1:]]
    fonts = (link for link in sheet.links if covers(spans, link.evidence[0]) and ".eot" not in (link.url or ""))
    return starts.union([link.evidence[0] for link in fonts][:1])  # the others are fallbacks


def _takes(declaration: _Declaration, offset: int) -> bool:
    return declaration.start <= offset < declaration.end and "image-set(" not in declaration.value


def runs_at_once(part: Part, offset: int) -> bool:
    """Whether the URL at `offset` is the argument of a call that stands alone at the top of its script."""
    if not _PLAIN_CALL.search(part.script.code_before(offset, _REACH)):
        return False
    opener = part.brackets.enclosing(offset - 1)
    return opener != TOP and part.brackets.enclosing(opener) == TOP

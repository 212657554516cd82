"""Syntax that only a module may hold."""

from typing import Literal, NamedTuple

from artifactcheck.languages.js.script import Script
from artifactcheck.languages.search import Search
from artifactcheck.model.links import Span

_META = r"\bimport\s*\.\s*meta\b"
_IMPORT = r"""\bimport(?:\s*["'{]|\s*\*\s*as\b|\s+[\w$]+\s*(?:,\s*[{*]|from\s*["']))"""  # import a from "
# export {, export * from, export default
_EXPORT = r"\bexport(?:\s*\{|\s*\*\s*(?:from|as)\b|[ \t]+(?:default|const|let|var|function|class|async)\b)"
_CANDIDATES = Search(f"{_META}|{_IMPORT}|{_EXPORT}")


class ModuleSyntax(NamedTuple):
    name: Literal["import.meta", "import", "export", "await"]
    span: Span


def first_module_syntax(script: Script) -> ModuleSyntax | None:
    """Return the first `import`, `export` or `import.meta` of a script."""
    text = script.text
    for start, end in _CANDIDATES.spans(text):
        previous = text[start - 1 : start]
        is_part_of_a_name = previous in (b"$", b"#") or not previous.isascii()
        if is_part_of_a_name or script.region_at(start).kind != "code":
            continue
        before = script.code_before(start, 3)
        if before.endswith(b".") and before != b"...":
            continue
        if text.endswith(b"meta", start, end):
            return ModuleSyntax("import.meta", (start, end))
        starts_line = text[max(0, start - 80) : start].rstrip(b" \t").endswith(b"\n")
        if starts_line or before[-1:] in (b"", b";", b"}"):
            return ModuleSyntax("import" if text.startswith(b"import", start) else "export", (start, end))
    return None

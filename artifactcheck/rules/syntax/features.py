"""The syntax that `syntax` knows. After adding a feature, run `tools/syntax_table.py`.

Each has a name, its key in MDN's data, a hint and what confirms that. In a hint, a `/` stands for a comment that may
come between two tokens.
"""

from artifactcheck.rules.syntax import confirm
from artifactcheck.rules.syntax.confirm import Trait, keyword, matching
from artifactcheck.rules.syntax.finder import MODULE_STATEMENT, Feature


def _regex_with(trait: Trait, name: str, mdn: str, hint: str) -> Feature:
    return Feature(name, f"regular_expressions.{mdn}", hint, confirm.regex_with(trait), "regex")


def _regex_flag(flag: str, mdn: str) -> Feature:
    hint = rf"/[dgimsuvy]{{0,7}}{flag}[dgimsuvy]{{0,7}}\b"  # /a/giu
    return Feature(f"regex flag {flag}", f"builtins.RegExp.{mdn}", hint, confirm.regex_flag(flag), "regex")


_NUMBER = matching(rb"(?<![\w$#\x80-\xff]) \w++")  # not the end of a name, such as `$1n`
_DIGITS = r"\b\d[\da-fA-FxXoO_]*"  # 12, 0xFF
_PRIVATE = r"#(?:[\w$]|[^\x00-\x7f])"  # #a, #é

MODULES = Feature("import and export", "statements.import", r"\b(?:im|ex)port\b", keyword(MODULE_STATEMENT))
# fmt: off
FEATURES = (
    # ES2015
    MODULES,
    Feature("arrow function", "functions.arrow_functions", "=>", confirm.certain),
    Feature("class", "classes", r"\bclass\b", confirm.a_class),
    Feature("template literal", "grammar.template_literals", "`", confirm.certain, "template"),
    Feature("let", "statements.let", r"\blet[\s{\[]",
            keyword(rb"let [\ \t]*+ [{\[] | let [\ \t]++ (?!<operator>) <name>")),  # let {a}, let a
    Feature("spread or rest", "operators.spread", r"\.\.\.", confirm.spread(in_object=False)),
    Feature("destructuring", "operators.destructuring", r"[{\[]", confirm.destructuring),
    Feature("default parameter", "functions.default_parameters", "=", confirm.default_parameter),
    Feature("for...of", "statements.for_of", r"\bfor\s*[(/]",
            keyword(rb"""for \s*+ \( \s*+ (?:(?:var|let|const)\s++)?      # for (var a of
                        (?!(?:var|let|const)<end>) <name> \s++ of<end>   # but not: for (var of in
                    """)),
    Feature("generator", "statements.generator_function", r"\bfunction\s*[*/]", keyword(rb"function \s*+ \*")),
    Feature("binary or octal literal", "grammar.binary_numeric_literals", r"\b0[bBoO]\d", _NUMBER),
    Feature("new.target", "operators.new_target", r"\bnew\s*[./]", keyword(rb"new \s*+ \. \s*+ target<end>")),
    _regex_flag("u", "unicode"),
    _regex_flag("y", "sticky"),
    # ES2016 to ES2019
    Feature("exponentiation", "operators.exponentiation", r"\*\*", confirm.certain),
    Feature("async function", "statements.async_function", r"\basync\b", confirm.async_function),
    Feature("trailing comma in a call or parameters", "grammar.trailing_commas.trailing_commas_in_functions",
            r",\s*(?:\)|/[/*])", matching(rb", \s*+ \)")),
    Feature("async generator", "statements.async_generator_function", r"\basync\b", confirm.async_generator),
    Feature("for await", "statements.for_await_of", r"\bfor\s*(?:await|/)", keyword(rb"for \s++ await<end>")),
    Feature("object spread or rest", "operators.spread.spread_in_object_literals", r"\.\.\.",
            confirm.spread(in_object=True)),
    _regex_flag("s", "dotAll"),
    _regex_with("lookbehind", "regex lookbehind", "lookbehind_assertion", r"\(\?<[=!]"),
    _regex_with("named group", "regex named group", "named_capturing_group", r"\(\?<[^=!]"),
    _regex_with("property", "regex Unicode property", "unicode_character_class_escape", r"\\[pP]\{"),
    Feature("catch without a binding", "statements.try_catch.optional_catch_binding", r"\bcatch\s*[{/]",
            keyword(rb"catch \s*+ \{")),
    # ES2020 and ES2021
    Feature("optional chaining", "operators.optional_chaining", r"\?\.", matching(rb"\?\. (?!\d)")),
    Feature("nullish coalescing", "operators.nullish_coalescing", r"\?\?", matching(rb"\?\? (?!=|\s*+\Z)")),
    Feature("BigInt literal", "builtins.BigInt", rf"{_DIGITS}n\b", _NUMBER),
    Feature("import()", "operators.import", r"\bimport\s*[(/]", confirm.import_call),
    Feature("import.meta", "operators.import_meta", r"\bimport\s*[./]", keyword(rb"import \s*+ \. \s*+ meta<end>")),
    Feature("namespace export", "statements.export.namespace", r"\bexport\s*[*/]",
            keyword(rb"export \s*+ \* \s*+ as<end>")),
    Feature("logical assignment", "operators.logical_or_assignment", r"(?:\?\?|\|\||&&)=", confirm.certain),
    Feature("numeric separator", "grammar.numeric_separators", rf"{_DIGITS}_", _NUMBER),
    # ES2022
    Feature("class field", "classes.public_class_fields", r"\bclass\b", confirm.class_field(is_static=False)),
    Feature("static class field", "classes.static.class_fields", r"\bclass\b", confirm.class_field(is_static=True)),
    Feature("private member", "classes.private_class_fields", _PRIVATE, matching(rb"\#<name>")),
    Feature("private method", "classes.private_class_methods", _PRIVATE, matching(rb"(?<!\.) \#<name> (?=\s*+\()")),
    Feature("private member test", "classes.private_class_fields_in", _PRIVATE,
            matching(rb"(?<!\.) \#<name> [\ \t]++ in<end>")),  # #a in b
    Feature("static block", "classes.static.initialization_blocks", r"\bstatic\s*[{/]", keyword(rb"static \s*+ \{")),
    Feature("top-level await", "operators.await.top_level", r"\bawait\b", confirm.top_level_await),
    Feature("string as an import or export name", "statements.export.arbitrary_module_namespace_identifier_names",
            MODULES.hint,
            keyword(rb"""(?:im|ex)port<end> \s*+
                        (?: (?:<name>\s*+,\s*+)? \{[^{}"]*+   # import a, {"b-c" as d}
                          | \*\s*+as\s*+                      # export * as "a-b"
                        ) " """)),
    _regex_flag("d", "hasIndices"),
    # Since
    Feature("hashbang", "grammar.hashbang_comments", r"\A#!", confirm.certain, "comment"),
    _regex_flag("v", "unicodeSets"),
    _regex_with("modifier", "regex modifier", "modifier", r"\(\?[ims-]{1,4}:"),
    _regex_with("repeated name", "regex with a repeated group name",
                "named_capturing_group.duplicate_named_capturing_groups", r"\(\?<[^=!]"),
    Feature("import attributes", "statements.import.import_attributes", r"\bwith\s*[{/]", keyword(rb"with \s*+ \{")),
    Feature("import assertions", "statements.import.import_assertions", r"\bassert\s*\{", confirm.import_assertion),
    Feature("import() with options", "operators.import.options_parameter", r"\bimport\s*[(/]", confirm.import_options),
    Feature("import defer", "statements.import.defer", r"\bimport[\s.]+defer\b",
            keyword(rb"import \s++ defer \s*+ \* | import\.defer \s*+ \(")),
    Feature("import source", "statements.import.import_source", r"\bimport[\s.]+source\b",
            keyword(rb"import \s++ source \s++ <name> \s++ from<end> | import\.source \s*+ \(")),
    Feature("using declaration", "statements.using", r"\busing[ \t]+[^\s=.,;]+\s*(?:=|of\b)",
            keyword(rb"using [\ \t]++ (?!<operator>) <name> (?=\s*+= | \s++of<end>)")),  # using a=, using a of
)
# fmt: on

IMPORT_META_RESOLVE = "operators.import_meta.resolve"  # no syntax, but Vite's test for a modern browser calls it

"""Targets that call the deeper readers of a script directly, which is many times faster than a whole check."""

from contextlib import suppress

from artifactcheck.graph.bundlers.webpack import chunk_facts, vendored_bundles
from artifactcheck.graph.bundlers.webpack.chunk_names import IdFunction
from artifactcheck.graph.bundlers.webpack.tracing import NotFollowedError
from artifactcheck.languages.document import Document
from artifactcheck.languages.js.endings import unfinished
from artifactcheck.languages.js.module_syntax import first_module_syntax
from artifactcheck.languages.js.modules import exports_of
from artifactcheck.rules.placeholders.unfilled import unfilled_in
from artifactcheck.rules.syntax.audiences import uses_in
from artifactcheck.rules.syntax.browsers import browser_of
from artifactcheck.rules.syntax.masked_source import MaskedSource

from .spans import assert_within


def fuzz_syntax(data: bytes) -> None:
    """Run the readers of a script's syntax, placeholders, exports and ending."""
    document = Document.holding("a.js", data)
    text, script = document.text, document.parts[0].script
    assert len(MaskedSource(script).text) == len(text), "an offset in the masked source is no longer one in the script"
    assert_within(text, (use.span for use in uses_in(document, [], (browser_of("ie", "11"),))))
    assert_within(text, (each.span for each in unfilled_in(document)))
    assert_within(text, vendored_bundles(document))
    if module_syntax := first_module_syntax(script):
        assert_within(text, [module_syntax.span])
    if exports := exports_of(text):
        assert_within(text, ((start, start) for start in exports.stars))
    unfinished(script)


def runtime_functions(script: bytes) -> list[bytes]:
    """Return the source of each function of a webpack runtime in the script."""
    runtimes = chunk_facts(Document.holding("a.js", script).parts).runtimes
    return [snippet.source for runtime in runtimes for snippet in runtime.functions.values()]


def fuzz_evaluation(data: bytes) -> None:
    """Follow the input as a function of a chunk's id."""
    text = Document.holding("a.js", data).text
    with suppress(NotFollowedError):
        function = IdFunction(text, "0123abcd")
        assert_within(text, ((start, start) for start in function.ids.values()))
        for chunk_id in ["1", *function.ids][:8]:
            function.trace(chunk_id)

"""What a tab that stays open may still ask for, and whether it reloads itself when that is gone."""

from typing import Any

from artifactcheck.graph.load_graph import Edge, LoadGraph
from artifactcheck.languages.document import Document
from artifactcheck.languages.js.syntax_tree import key_of, nodes_in, parse_expression
from artifactcheck.languages.search import Searches

SVELTEKIT, LISTENER = "SvelteKit", "a `vite:preloadError` listener"
# Each answers a chunk that fails to load with a full page load. The frameworks do so only when the route changes.
_RELOADERS = {
    "Next": r"\bwebpackChunk_N_E\b|\bself\.__next_f\b|\b__BUILD_MANIFEST\b",
    "Nuxt": r"""["'`]nuxt:reload["'`]""",  # the key under which `reloadNuxtApp` guards against a loop
    SVELTEKIT: r"\b__sveltekit_\w+",
    # Vite's own runtime holds the event's name too, but only to send it.
    LISTENER: r"""(?:addEventListener|useEventListener)\((?:\w+,)?\s*["'`]vite:preloadError""",
}
_SEARCHES = Searches(list(_RELOADERS.values()))
_LONGEST_LISTENER = 2000  # bytes; a longer one is taken to do something
_EFFECTS = ("AssignmentExpression", "UpdateExpression", "NewExpression", "ImportExpression", "TaggedTemplateExpression")
_EVENT_METHODS = ("preventDefault", "stopPropagation", "stopImmediatePropagation")
_NEEDED_BY_CODE = ("js", "css", "wasm", "json")  # without an image or a font, a tab goes on working


def reloader_in(document: Document) -> str:
    """Return the name of what reloads a tab whose chunk is gone, if this script or page holds it."""
    for number, (start, _) in _SEARCHES.spans(document.text) if document.type in ("js", "html") else ():
        name = list(_RELOADERS)[number]
        is_code = not document.in_comment(start) and not document.in_page_text(start)
        if is_code and (name != LISTENER or _may_reload(document, start)):
            return name
    return ""


def _may_reload(document: Document, start: int) -> bool:
    """True unless the listener that is added at `start` is written in place, and at most logs or cancels the event."""
    part = document.part_at(start)
    if part is None:
        return True
    opener = part.text.index(b"(", start - part.start)
    call = parse_expression(b"f" + part.text[opener : part.brackets.closer(opener) + 1][:_LONGEST_LISTENER])
    functions = [each for each in call.arguments if each.type.endswith("FunctionExpression")] if call else []
    return not functions or any(map(_has_effect, nodes_in(functions[0])))


def _has_effect(node: Any) -> bool:
    """True if other code may act on this node: it sets something, or calls what is not known to be idle."""
    if node.type != "CallExpression":
        return node.type in _EFFECTS
    callee = node.callee
    is_method = callee.type == "MemberExpression"
    return not (is_method and (callee.object.name == "console" or key_of(callee.property) in _EVENT_METHODS))


def lazy_files(graph: LoadGraph) -> set[str]:
    """Return the code and data that some page loads only after its start."""

    def is_in_the_tab(edge: Edge) -> bool:
        return edge.timing != "precache" and edge.destination != "serviceworker" and not graph.is_page(edge.path)

    def later(paths: list[str]) -> frozenset[str]:
        edges = (edge for path in paths for edge in graph.edges_from(path))
        return frozenset(edge.path for edge in edges if edge.timing == "lazy" and is_in_the_tab(edge))

    type_of, lazy = graph.files.type_of, set[str]()
    reached: dict[frozenset[str], set[str]] = {}  # many pages share their lazy links
    for pages, at_start in graph.loads_at_start():
        if (first := later([*pages, *at_start])) not in reached:
            reached[first] = set(graph.reached_from(first, is_in_the_tab))
        lazy |= reached[first].difference(at_start)
    if not graph.files.pages:  # a server writes them, so any script may run
        lazy.update(later([path for path in graph.nodes if type_of(path) == "js"]))
    return {path for path in lazy if type_of(path) in _NEEDED_BY_CODE}


def service_workers(graph: LoadGraph) -> list[str]:
    """Return the scripts that are registered as service workers, or that precache files and that nothing loads."""
    workers = set()
    for path, edge in graph.edges():
        if edge.destination == "serviceworker":
            workers.add(edge.path)
        elif edge.timing == "precache" and graph.files.type_of(path) == "js" and not graph.referrers_of(path):
            workers.add(path)
    return sorted(workers)

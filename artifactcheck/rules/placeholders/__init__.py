from collections.abc import Iterator

from artifactcheck.languages.document import Document
from artifactcheck.rules._base import Build, Diagnostics, Problem, Rule, Unchecked
from artifactcheck.rules._options import Globs, files_option
from artifactcheck.rules.placeholders.bases import wrong_bases
from artifactcheck.rules.placeholders.unfilled import NO_VALUE, PRERENDER_ORIGIN, Unfilled, unfilled_in
from artifactcheck.rules.placeholders.unset_reads import unset_reads
from artifactcheck.site.build_site import BuildSite

_LISTS_OF_URLS = ("*.webmanifest", "manifest.json", "*.xml", "robots.txt")
_VARIABLE_PREFIXES = ("%VITE_", "%REACT_APP_")


class Placeholders(Rule[None]):
    """No variable of the build was left unfilled.

    - A page holds no `%PUBLIC_URL%`, `%VITE_X%`, `%REACT_APP_X%` or `%sveltekit.x%`, and not SvelteKit's stand-in
      origin `http://sveltekit-prerender`. In a script, a sheet, a web manifest, a sitemap, a feed or `robots.txt`,
      they count where they start a URL.
    - No URL starts with `undefined/` or has the host `undefined`, also where a bundler wrote `void 0 + "/cart"` or
      `{}.VITE_API + "/cart"`. A build with a folder named `undefined` may refer to it.
    - No page or sheet asks for the build's files under a base path that holds `undefined` or `null`, or one that Git
      Bash turned into a Windows path, such as `/Program Files/Git/app/`.

    Comments and code samples are passed over. Where a page shows a name in a code sample, only the URLs of its tags
    count for that name. A script in a page that tests whether a variable was filled in gets a note. What a server
    fills in, such as `{{ base }}` or `__API_URL__`, is no finding; if yours fills in one of the names above, waive it.

    Subject: the placeholder, the URL that starts with `undefined/`, the base path, or the variable where the code
    still names it.

    ```toml
    [rules.filled-in]
    kind = "placeholders"
    ```
    """

    files: Globs = files_option("html", "js", "css", also=_LISTS_OF_URLS)

    def scan(self, document: Document, build: Build) -> Diagnostics:
        for found in _without_real_folders(unfilled_in(document), build.site):
            if found.is_tested:
                yield Unchecked("unfilled variable", "that the page's script seems to test for", found.span)
            else:
                yield _problem(found)
        if document.type in ("html", "css"):
            yield from wrong_bases(document, build.site)
        if document.type != "js":
            return
        for name, span in unset_reads(document):
            yield Problem(name, f"{name} had no value, so this URL starts with `undefined/`", _set_it(name), span)


def _set_it(name: str) -> str:
    return f"set {name} where the build runs, or in .env.production"


def _without_real_folders(found: Iterator[Unfilled], site: BuildSite) -> Iterator[Unfilled]:
    """Drop the URLs that start with `undefined/` if the build has such a folder."""
    has_folder = None  # looked up only when it matters
    for each in found:
        is_path = each.text.startswith(NO_VALUE)
        if is_path and has_folder is None:
            has_folder = any(folder.rpartition("/")[2] == NO_VALUE for folder in site.files.folders)
        if not (is_path and has_folder):
            yield each


def _problem(found: Unfilled) -> Problem:
    text, message = found.text, f"`{found.text}` was never filled in"
    if text == PRERENDER_ORIGIN:
        message = f"`{text}` is SvelteKit's stand-in for the site's origin, and leads nowhere"
        advice = "set `kit.prerender.origin` in svelte.config.js"
    elif not text.startswith("%"):
        message = f"the URL `{text}` was made from a variable that had no value"
        advice = "set the variable where the build runs; a bundler passes on only names with its prefix, such as VITE_"
    elif not found.is_in_page:
        advice = "only a page's template is filled in: write a relative URL, or read the variable in code"
    elif text.startswith(_VARIABLE_PREFIXES):
        advice = _set_it(text.strip("%"))
    else:
        advice = "ship the page that the build wrote, not its template; if you moved to Vite, remove the placeholder"
    return Problem(text, message, advice, found.span)

from collections.abc import Mapping

from artifactcheck.model.observations import Visit
from artifactcheck.model.wording import counted
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Rule, Summary


class Serving(Rule[None]):
    """The host serves the build as it is, with sound types and caching.

    It asks [the host](host.md): the real site under `--live`, else a model of the one that `build.host` names, else
    of those that read the build's `_redirects` and `_headers`. With none of these it is skipped.

    These are errors:

    - A file that a page leads to is not served with its own bytes: it is dropped, shadowed by a redirect, or of
      another release. For other files it is a warning, and so for a page that differs but loads the same files.
    - A file passes a limit at which the host refuses the upload.
    - A script, a style sheet, wasm, a page or an SVG has a type that browsers refuse.
    - A page, a service worker or a script with no hash is `immutable`, or cached for over a day. A version in the
      path, or a query in each URL that loads it, counts as a hash.
    - One of `browser.pages`, or a route that the crawl found, is not answered with a page.

    These are warnings: a missing chunk is answered with a page that is cached for long; the host drops a line of
    `_redirects` or `_headers` that matters. Where the host is not known, what only one host does is a warning too.

    Subject: the fault, which all the files that have it share, as in `status 404`, `type of .mjs` or `cached page`;
    a waiver's `files` narrows it. For a route, `route` and its path. For a line that is at fault, the line.

    ```toml
    [rules.served]
    kind = "serving"
    files = ["*", "!*.map"]
    ```
    """

    reads_content = False

    def conclude(self, facts: Mapping[str, None], build: Build) -> Conclusions:
        if not (hosts := build.site.hosts):
            yield Summary("the host is not known", checked_nothing=True)
            return
        from artifactcheck.rules.serving.audit import asked_files, audit

        paths = asked_files(facts, build.site)
        yield from audit(paths, build)
        where = (
            build.site.deployment.live.url if build.site.deployment.live else " or ".join(each.title for each in hosts)
        )
        yield Summary(f"{counted(len(paths), 'file')} on {where}")

    def observe(self, visit: Visit, build: Build) -> Diagnostics:
        if not build.site.hosts:
            return ()
        from artifactcheck.rules.serving.audit import audit_routes

        found = [visit.route] if visit.settings.is_crawled else []
        return audit_routes([*found, *visit.unanswered_routes], build)

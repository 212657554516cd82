"""Service workers that keep visitors on the previous release."""

from collections.abc import Iterator

from artifactcheck.graph.open_tabs import service_workers
from artifactcheck.model.hashes import unhashed
from artifactcheck.model.snapshot import Snapshot
from artifactcheck.model.wording import some_of
from artifactcheck.rules._base import Build, Problem
from artifactcheck.rules.upgrade.caches import has_changed

_TOPIC = "the service worker's update"
_RENEW = "change the worker with each release, such as by a version in its cache's name, and have it delete old caches"


def unchanged_workers(kept: list[str], old: Snapshot, build: Build) -> Iterator[Problem]:
    graph, in_both = build.graph, set(kept)
    for worker in service_workers(graph):
        # A browser also installs the worker again if a script that it imports has changed.
        scripts = graph.reached_from([worker], lambda edge: edge.timing != "precache" and edge.destination == "script")
        if not in_both.issuperset(scripts) or any(has_changed(path, old, build) for path in scripts):
            continue
        precached = {edge.path for path in scripts for edge in graph.edges_from(path) if edge.timing == "precache"}
        if changed := sorted(path for path in precached & in_both if has_changed(path, old, build)):
            message = (
                f"{worker} is the same as in the previous release, so browsers do not install it again, and can keep"
                f" their old copy of {some_of(changed)}"
            )
            yield Problem(unhashed(worker), message, _RENEW, path=worker, is_warning=True, topic=_TOPIC)


def stuck_visitor(stale_files: list[str], old: Snapshot, build: Build) -> Iterator[Problem]:
    if stale_files:
        workers = old.loading.service_workers if old.loading else ()
        path = next((worker for worker in workers if worker in build.files.sizes), None)
        message = "on the third visit, a visitor who has the previous release's service worker still gets the old "
        advice = _RENEW if path else "ship a worker at the old one's URL, even if it only unregisters itself"
        yield Problem("returning visitors", message + some_of(stale_files), advice, path=path, topic=_TOPIC)

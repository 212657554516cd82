from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from artifactcheck.model.wording import counted
from artifactcheck.rules._base import Build, Conclusions, Note, Rule, Summary
from artifactcheck.rules.upgrade.caches import reused_names
from artifactcheck.rules.upgrade.gone import lost_chunks, lost_urls
from artifactcheck.rules.upgrade.service_workers import stuck_visitor, unchanged_workers


class Upgrade(Rule[None]):
    """Those who have the previous release can move to this one.

    It compares the build with the one that `--previous` names, and is skipped without that flag. The flag adds it, as
    `upgrade`, to a policy that has no rule of this kind. It reports:

    - a hashed name whose bytes changed, so that caches keep the old ones. That is an error if a bundler wrote the name
      or most names in its folder are hashed, and else a warning. Pages and source maps do not count.
    - lazy files that are gone, which an open tab will ask for, unless the old code then reloads itself.
    - a page or an unhashed script that is gone, with no redirect (a warning).
    - a service worker that is the same, while a file that it precaches is not (a warning).
    - with `--browser` and a previous build, a visitor whom the old service worker keeps on the old files.

    Subject: the file, `open tabs` or `returning visitors`.

    ```toml
    [rules.upgrade]
    kind = "upgrade"
    open-tabs = "error"
    ```
    """

    needs = ("graph", "previous")
    reads_content = False

    open_tabs: Literal["error", "warning", "off"] = Field(
        "warning", description="How much it matters that an open tab loses a lazy file."
    )

    def conclude(self, facts: Mapping[str, None], build: Build) -> Conclusions:
        previous = build.previous
        assert previous
        old = previous.snapshot
        selected = [path for path in old.digests if self.selects(path)]
        kept = [path for path in selected if path in facts]
        gone = [path for path in selected if not build.files.ships(path)]
        yield Summary(f"{len(gone):,} of {counted(len(selected), 'file')} in {previous.name} gone")
        yield from reused_names(kept, old, build)
        if self.open_tabs != "off":
            yield from lost_chunks(gone, old, build, is_warning=self.open_tabs == "warning")
        yield from lost_urls(gone, old, build)
        yield from unchanged_workers(kept, old, build)
        if previous.stale_files is not None:
            yield from stuck_visitor([path for path in previous.stale_files if self.selects(path)], old, build)
        elif old.loading and old.loading.service_workers:
            yield Note("the old service worker was not tried; that needs --browser, and a build as --previous")

from pydantic import Field, field_validator

from artifactcheck.files.wildcards import Wildcards
from artifactcheck.model.observations import Visit
from artifactcheck.rules._base import BrowserRule, Build, Diagnostics, Problem
from artifactcheck.rules._options import Filled

_NOUNS = {
    "cookie": "the cookie",
    "localStorage": "the localStorage key",
    "sessionStorage": "the sessionStorage key",
    "IndexedDB": "the IndexedDB database",
    "cache": "the cache",
}


class Storage(BrowserRule):
    """In a browser, the app stores nothing but the allowed names.

    It runs only with [`--browser`](browser.md). Once a page is ready, it looks at cookies, local and session storage,
    IndexedDB and caches, in a profile that was new. In `allow`, `*` is a glob. Only names are read, never values.

    Subject: the store and the name, as in `localStorage lastFix`.

    ```toml
    [rules.nothing-stored]
    kind = "storage"
    allow = ["theme", "workbox-*"]
    ```
    """

    allow: list[Filled] = Field([], description="Names that may be stored, in any of the stores.")

    @field_validator("allow")
    @classmethod
    def _can_fail(cls, names: list[str]) -> list[str]:
        if any(not name.strip("*") for name in names):
            raise ValueError("`*` allows every name, so the rule cannot fail")
        return names

    def observe(self, visit: Visit, build: Build) -> Diagnostics:
        if visit.storage is None:
            message = f"the rule checked nothing on {visit.page}, whose storage could not be read"
            yield Problem(f"unread {visit.page}", message, "have the page start first", waivable=False)
            return
        allowed = Wildcards(self.allow)
        for store, name in visit.storage:
            if not allowed.matching(name):
                advice = "keep it in memory, or add the name to the rule's `allow`"
                yield Problem(f"{store} {name}", f"{visit.page} leaves {_NOUNS[store]} `{name}`", advice)

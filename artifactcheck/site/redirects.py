"""The `_redirects` file that Netlify and Cloudflare Pages read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from artifactcheck.model.regexes import lazy_regex

_PLACEHOLDER = lazy_regex(r":([A-Za-z]\w*)")
_NOT_SERVED = ("404", "410")


class Redirect(NamedTuple):
    """One rule, such as `/stats/*  /vendor/:splat  200`."""

    source: str
    target: str
    is_rewrite: bool = False  # the server answers in place, and the browser keeps its URL

    @property
    def is_catch_all(self) -> bool:
        return self.source == "/*" and ":splat" not in self.target

    def applied_to(self, path: str) -> str | None:
        """Return where the rule sends `path`, or None if it does not match."""
        head, star, tail = self.source.partition("*")
        wanted, names = head.split("/"), path.split("/", head.count("/") if star else -1)
        if not star:
            wanted, names = head.rstrip("/").split("/"), path.rstrip("/").split("/")
        if len(names) != len(wanted):
            return None
        values = {}
        if star:
            start, rest = wanted.pop(), names.pop()
            if not rest.startswith(start) or not rest[len(start) :].endswith(tail):
                return None
            values["splat"] = rest[len(start) :].removesuffix(tail)
        for pattern, name in zip(wanted, names, strict=True):
            if pattern.startswith(":"):
                values[pattern[1:]] = name
            elif pattern != name:
                return None
        return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), self.target)


def _rules(text: str) -> Iterator[Redirect]:
    for line in text.splitlines():
        source, *rest = line.split() or [""]
        # Conditions on the query, such as `id=:id`, stand before the target.
        words = [word for word in rest if word.startswith(("/", "http")) or word[0].isdigit()]
        if source.startswith("/") and words and not any(word.startswith(_NOT_SERVED) for word in words[1:2]):
            yield Redirect(unquote(source), words[0], any(word.startswith("200") for word in words[1:2]))


class Redirects:
    """A parsed `_redirects` file."""

    def __init__(self, text: str) -> None:
        self._by_prefix: dict[str, list[tuple[int, Redirect]]] = defaultdict(list)
        for number, rule in enumerate(_rules(text)):
            head, *wildcards = re.split(r"/[^/]*[*:]", rule.source, maxsplit=1)
            self._by_prefix[head if wildcards else head.rstrip("/")].append((number, rule))

    @classmethod
    def of_sources(cls, sources: Iterable[str]) -> Self:
        """Return rules that only tell whether a path matches one of `sources`."""
        return cls("\n".join(f"{quote(source, errors='replace')} /" for source in sources))

    def first_for(self, path: str) -> tuple[Redirect, str] | None:
        """Return the first rule that matches the path, and where it sends it."""
        heads = {path[: slash.start()] for slash in re.finditer("/|$", path[:2000])}
        for _, rule in sorted(each for head in heads for each in self._by_prefix.get(head, ())):
            if (target := rule.applied_to(path)) is not None:
                return rule, target
        return None

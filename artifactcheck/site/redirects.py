"""The `_redirects` file, as Netlify reads it. Cloudflare Pages reads a part of that."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self
from urllib.parse import unquote

from artifactcheck.files.filetypes import REDIRECTS
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.site import Line, path_prefixes

_PLACEHOLDER = lazy_regex(r":([A-Za-z]\w*)")
_STATUS = lazy_regex(r"[0-9]{1,9}")
_COMMENT = lazy_regex(r"(?:^|\s)#.*")
_ABSOLUTE = ("http://", "https://")


class Redirect(NamedTuple):
    """One rule, such as `/stats/*  /vendor/:splat  200`."""

    source: str
    target: str
    status: int = 301
    is_forced: bool = False  # it wins over a file
    is_conditional: bool = False  # it holds only for some visitors, queries or domains
    line: Line | None = None

    @property
    def is_rewrite(self) -> bool:
        """True if the server answers in place, and the browser keeps its URL."""
        return self.status == 200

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
        return self.filled(values)

    def filled(self, values: dict[str, str]) -> str:
        """Return the target with its `:placeholders` replaced."""
        return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), self.target)


def with_query(target: str, query: str) -> str:
    """Return a redirect's target with the request's query, unless it has its own."""
    url, sign, fragment = target.partition("#")
    return target if "?" in url else url + query + sign + fragment


def redirect_lines(text: str) -> Iterator[tuple[Line, list[str]]]:
    """Yield each line that holds a rule, with its words."""
    for number, line in enumerate(text.split("\n"), 1):
        if words := _COMMENT.sub("", line).split():
            yield Line(REDIRECTS, number, " ".join(words)), words


def netlify_rule(line: Line, words: list[str]) -> Redirect:
    """Parse `source [query] target [status] [conditions]`. Raises ValueError where Netlify drops the line."""
    source, *rest = words
    if source.startswith("/.netlify"):
        raise ValueError("a path under /.netlify cannot be redirected")
    if rest and rest[0].startswith("2") and _STATUS.match(rest[0]) and source.endswith("/*"):
        rest.insert(0, source.removesuffix("*") + ":splat")
    at = next((index for index, word in enumerate(rest) if word.startswith(("/", *_ABSOLUTE))), None)
    if at is None or _STATUS.match(rest[0]):
        raise ValueError("it has no target that starts with `/` or `https://`")
    target, written, *conditions = rest[at:] if rest[at + 1 :] else (rest[at], "301")
    if not (status := _STATUS.match(written)):
        raise ValueError(f"`{written}` is no status")
    is_conditional = at > 0 or source.startswith(_ABSOLUTE) or any(not each.startswith("Sign=") for each in conditions)
    return Redirect(unquote(source), target, int(status[0]), written.endswith("!"), is_conditional, line)


def netlify_rules(text: str) -> tuple[list[Redirect], list[tuple[Line, str]]]:
    """Return the rules that Netlify takes, and the lines that it drops, each with the reason."""
    rules, dropped = [], []
    for line, words in redirect_lines(text):
        try:
            rules.append(netlify_rule(line, words))
        except ValueError as error:
            dropped.append((line, str(error)))
    return rules, dropped


class Redirects:
    """The rules that hold for every visitor, indexed by their paths."""

    def __init__(self, rules: Iterable[Redirect]) -> None:
        self._by_prefix: dict[str, list[tuple[int, Redirect]]] = defaultdict(list)
        for number, rule in enumerate(each for each in rules if not each.is_conditional):
            head, *wildcards = re.split(r"/[^/]*[*:]", rule.source, maxsplit=1)
            self._by_prefix[head if wildcards else head.rstrip("/")].append((number, rule))

    @classmethod
    def of_sources(cls, sources: Iterable[str]) -> Self:
        """Return rules that only tell whether a path matches one of `sources`."""
        return cls(Redirect(source, "/") for source in sources)

    def first_for(self, path: str) -> tuple[Redirect, str] | None:
        """Return the first rule that matches the path, and where it sends it."""
        return next(self.all_for(path), None)

    def all_for(self, path: str) -> Iterator[tuple[Redirect, str]]:
        """Yield each rule that matches the path, in order. `/a/*` matches `/a` too."""
        heads = path_prefixes(path)
        for _, rule in sorted(each for head in heads for each in self._by_prefix.get(head, ())):
            if target := rule.applied_to(path + "/" * (rule.source == f"{path}/*")):
                yield rule, target

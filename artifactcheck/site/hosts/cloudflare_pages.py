"""Cloudflare Pages, from its docs ("Limits", "Serving Pages", "Redirects") and wrangler; see `make hosts`."""

import re
from collections.abc import Iterator
from http import HTTPStatus
from urllib.parse import unquote

import re2

from artifactcheck.files.build_files import BuildFiles, folders_above
from artifactcheck.files.filetypes import REDIRECTS
from artifactcheck.model.limits import MIB
from artifactcheck.model.links import Destination
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.site import Line, Response, url_path
from artifactcheck.site.headers import LONGEST_ON_CLOUDFLARE
from artifactcheck.site.hosts._host import REVALIDATE, ForetoldHost, UploadFault
from artifactcheck.site.redirects import Redirect, redirect_lines, with_query

_MOST_FILES, _MOST_FILES_WHEN_PAID, _LARGEST_FILE = 20_000, 100_000, 25 * MIB
_MOST_STATIC, _MOST_DYNAMIC = 2000, 100
_STATUSES = ("200", "301", "302", "303", "307", "308")
_WILDCARD = lazy_regex(r"(\*|:[A-Za-z]\w*)", re.ASCII)
_WORKER = "_worker.js"


def _rule(line: Line, words: list[str]) -> Redirect:
    """Parse a line of two or three words. Raises ValueError where Cloudflare drops it."""
    source, target, status = (*words, "302")[:3]
    if not target.startswith(("/", "https://")):
        raise ValueError("a target starts with `/` or `https://`")
    if status not in _STATUSES:
        raise ValueError(f"its status `{status}` is none of {', '.join(_STATUSES)}")
    if target.startswith("/") and source.endswith(("/*", "/")) and target.endswith(("/index", "/index.html")):
        raise ValueError("it takes a rule from a folder to an index page for a loop")
    if status == "200" and not target.startswith("/"):
        raise ValueError("it cannot rewrite to another host")
    if len(set(wildcards := _WILDCARD.findall(source))) < len(wildcards):
        raise ValueError("a path may have only one `*`, and each placeholder once")
    source = unquote("/" + source.partition("?")[0].removeprefix("/"))
    return Redirect(source, target, int(status), is_forced=True, line=line)


def _rules(text: str) -> tuple[dict[str, Redirect], list[tuple[Line, str]]]:
    """Return the rules that Cloudflare takes, by their source, and the lines that it drops."""
    rules: dict[str, Redirect] = {}
    dropped, static, dynamic = [], 0, 0
    for line, words in redirect_lines(text):
        try:
            if len(line.text) > LONGEST_ON_CLOUDFLARE or len(words) not in (2, 3):
                raise ValueError("a rule is a path, a target and a status, with no conditions")
            if words[0].startswith(("https://", "http://")):
                raise ValueError("a rule cannot name a domain")
            if dynamic or _WILDCARD.search(words[0]):
                dynamic += 1
            elif (static := static + 1) > _MOST_STATIC:
                raise ValueError(f"it reads only {_MOST_STATIC:,} plain rules")
            if dynamic > _MOST_DYNAMIC:
                raise ValueError(f"it reads only {_MOST_DYNAMIC} rules from the first `*` or placeholder on")
            rule = _rule(line, words)
            if rules.setdefault(rule.source, rule)[:3] != rule[:3]:
                raise ValueError("an earlier rule has the same path")
        except ValueError as error:
            dropped.append((line, str(error)))
    return rules, dropped


def _values(source: str, path: str) -> dict[str, str] | None:
    """Return what each wildcard of `source` stands for in `path`, or None if it does not match."""
    pieces = _WILDCARD.split(source)
    if not path.startswith(pieces[0]):
        return None
    names = [name[1:] or "splat" for name in pieces[1::2]]
    pieces[::2] = map(re2.escape, pieces[::2])
    pieces[1::2] = ("(.*)" if wildcard == "*" else "([^/]+)" for wildcard in pieces[1::2])
    found = re2.fullmatch("".join(pieces), path.encode(errors="replace").decode())
    return dict(zip(names, found.groups(), strict=True)) if found else None


class CloudflarePages(ForetoldHost):
    name, title, dialect = "cloudflare-pages", "Cloudflare Pages", "cloudflare"
    usual_headers = {"cache-control": REVALIDATE, "x-content-type-options": "nosniff"}  # noqa: RUF012

    def __init__(self, files: BuildFiles, base: str) -> None:
        super().__init__(files, base)
        self._by_source, self._dropped = _rules(self.text_of(REDIRECTS))
        self.redirects = list(self._by_source.values())
        self._dynamic = [rule for rule in self.redirects if _WILDCARD.search(rule.source)]
        self._has_worker = files.ships(_WORKER) or _WORKER in files.folders
        has_own_lines = any(block.detached or block.names_host for block in self.headers_file.blocks)
        self.is_written_for = has_own_lines or self._has_worker

    def get(self, url: str, destination: Destination) -> Response:
        response = super().get(url, destination)
        if response.status == HTTPStatus.NOT_FOUND:
            response.headers["cache-control"] = "no-store"
        return response

    def answer(self, path: str, query: str) -> Response:
        rules = [*self._dynamic, *filter(None, [self._by_source.get(path)])]
        for rule in sorted(rules, key=lambda rule: rule.line.number if rule.line else 0):
            if (values := _values(rule.source, path)) is None:
                continue
            target = rule.filled({name: url_path(value) for name, value in values.items()})
            if rule.is_rewrite:
                return self._from_files(self.rewritten(target), query)._replace(rule=rule.line)
            return Response(rule.status, {"location": with_query(target, query)}, rule=rule.line)
        return self._from_files(path, query)

    def _from_files(self, path: str, query: str) -> Response:
        """Send the file for a path. A page has one address, with no `.html` or `index`, and the others redirect."""

        def moved(to: str) -> Response:
            return Response(HTTPStatus.PERMANENT_REDIRECT, {"location": url_path(to) + query})

        bare = path.removesuffix("/")
        own = self.file_at(f"{path}index.html" if path.endswith("/") else path)
        stem = path.removesuffix(".html") if own else bare
        if stem.endswith("/index") and (stem != path or not own):
            return moved(stem.removesuffix("index"))
        if own:
            return self.sent(own) if stem == path or self.file_at(stem) else moved(stem)
        if page := self.file_at(f"{bare}.html"):
            return self.sent(page) if bare == path else moved(bare)
        return moved(f"{path}/") if self.file_at(f"{path}/index.html") else self._not_found(path)

    def _not_found(self, path: str) -> Response:
        if self._has_worker:
            return Response(HTTPStatus.BAD_GATEWAY, {})
        if nearest := next(filter(None, (self.file_at(f"{each}/404.html") for each in folders_above(path))), None):
            return self.sent(nearest, HTTPStatus.NOT_FOUND)
        return self.sent(self.file_at(f"{self.base}index.html"))

    def why_left_out(self, path: str) -> UploadFault | None:
        names = path.split("/")
        skipped = [name for name in names if name in ("node_modules", ".git")]
        skipped += [name for name in names[:1] if name in ("functions", ".wrangler")]
        if not skipped:
            return None
        message = f"the upload to {self.title} leaves out {path}, since it skips `{skipped[0]}`"
        return UploadFault(f"upload skips {skipped[0]}", message, "have the build give that folder another name", path)

    def refusals(self) -> Iterator[UploadFault]:
        sizes = self.files.sizes.items()
        uploaded = {path: size for path, size in sizes if not self.why_left_out(path) and not path.startswith(_WORKER)}
        for path, size in uploaded.items():
            if size > _LARGEST_FILE:
                message = f"{path} has {size / MIB:.1f} MiB, and {self.title} refuses a file of over 25 MiB"
                yield UploadFault("size of a file", message, "split it, or serve it from another host", path)
        if (count := len(uploaded)) > _MOST_FILES:
            takes = f"{_MOST_FILES:,}, or {_MOST_FILES_WHEN_PAID:,} on a paid plan"
            message = f"the build has {count:,} files, and {self.title} takes {takes}"
            yield UploadFault("number of files", message, "ship fewer files", None, count > _MOST_FILES_WHEN_PAID)

    def dropped_lines(self) -> Iterator[tuple[Line, str]]:
        yield from ((line, reason) for line, reason in self._dropped if not self._happens_anyway(line))
        yield from self.headers_file.dropped["cloudflare"].items()

    def _happens_anyway(self, line: Line) -> bool:
        """True for a fallback, such as `/* /index.html 200`, where a miss gets that same answer without the rule."""
        source, target, status = (*line.text.split(), "", "")[:3]
        if not source.endswith("*") or not target.startswith("/"):
            return False
        response = self._not_found(source)
        is_same_page = self.base + response.path == self.rewritten(target)
        return str(response.status) == status.rstrip("!") and (is_same_page or response.status == HTTPStatus.NOT_FOUND)

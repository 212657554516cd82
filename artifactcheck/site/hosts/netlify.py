"""Netlify, from its docs ("Redirects and rewrites", "Custom headers") and its parsers, which `make hosts` compares."""

import tomllib
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path
from urllib.parse import unquote

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.contents import text_in
from artifactcheck.files.filetypes import REDIRECTS
from artifactcheck.languages.urls import address_of
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.site import Line, Response, url_path
from artifactcheck.site.headers import HeadersFile
from artifactcheck.site.hosts._host import REVALIDATE, ForetoldHost
from artifactcheck.site.redirects import Redirect, Redirects, netlify_rules, with_query
from artifactcheck.site.server_routes import is_hosts_own

_TOML = "netlify.toml"


def _settings_in(path: Path) -> tuple[list[Redirect], HeadersFile]:
    """Return the redirects and the headers of a netlify.toml."""
    rules, lines = [], []
    try:
        settings = tomllib.loads(text_in(path))
        for table in settings.get("redirects", ()):
            source, target, status = table["from"], table["to"], int(table.get("status", 301))
            is_forced = bool(table.get("force"))
            is_conditional = bool(table.get("conditions") or table.get("query") or not source.startswith("/"))
            line = Line(_TOML, 0, f"{source} {target} {status}{'!' * is_forced}")
            rules.append(Redirect(unquote(source), target.strip(), status, is_forced, is_conditional, line))
        for table in settings.get("headers", ()):
            lines.append("/" + table["for"].lstrip("/"))
            for name, value in table.get("values", {}).items():
                lines += (
                    f"{name}: {' '.join(str(each).split())}" for each in (value if type(value) is list else [value])
                )
    except KeyError as error:
        raise ArtifactCheckError(f"{path.as_posix()} cannot be used: a rule has no {error}") from None
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise ArtifactCheckError(f"{path.as_posix()} cannot be used: {error}") from None
    return rules, HeadersFile("\n".join(lines), _TOML)


class Netlify(ForetoldHost):
    name, title, dialect = "netlify", "Netlify", "netlify"
    usual_headers = {"cache-control": REVALIDATE}  # noqa: RUF012

    def __init__(self, files: BuildFiles, base: str, toml: Path | None = None) -> None:
        super().__init__(files, base)
        written, self._dropped = netlify_rules(self.text_of(REDIRECTS))
        further, self._further_headers = _settings_in(toml) if toml else ([], HeadersFile(""))
        self.redirects = written + further
        self._index = Redirects(self.redirects)
        self.is_written_for = bool(toml) or any(map(_is_netlifys_alone, written))

    def answer(self, path: str, query: str) -> Response:
        own = self._file_for(path)
        # A file wins over each rule that is not forced.
        matching = (each for each in self._index.all_for(path) if each[0].is_forced or not own)
        if found := next(matching, None):
            return self._by_rule(*found, query)._replace(rule=found[0].line)
        if own and self.base + own == f"{path}/index.html":
            return Response(HTTPStatus.MOVED_PERMANENTLY, {"location": f"{url_path(path)}/{query}"})
        return self.sent(own) if own else self._not_found()

    def _by_rule(self, rule: Redirect, target: str, query: str) -> Response:
        if HTTPStatus.MULTIPLE_CHOICES <= rule.status < HTTPStatus.BAD_REQUEST:
            return Response(rule.status, {"location": with_query(target, query)})
        if address_of(target) or is_hosts_own(target):
            return Response(HTTPStatus.BAD_GATEWAY, {})
        found = self._file_for(self.rewritten(target))
        return self.sent(found, rule.status) if found else self._not_found()

    def _file_for(self, path: str) -> str | None:
        bare = path.rstrip("/")
        return next(filter(None, map(self.file_at, (path, f"{bare}.html", f"{bare}/index.html"))), None)

    def _not_found(self) -> Response:
        return self.sent(self.file_at(f"{self.base}404.html"), HTTPStatus.NOT_FOUND)

    def configured_headers(self, path: str) -> dict[str, tuple[str, Line]]:
        return super().configured_headers(path) | self._further_headers.set_for(path, "netlify")

    def possible_headers(self, path: str, name: str) -> list[str]:
        further = self._further_headers.possible_values(self.base + path, name, "netlify")
        return further if any(further) else super().possible_headers(path, name)

    def dropped_lines(self) -> Iterator[tuple[Line, str]]:
        yield from self._dropped
        yield from self.headers_file.dropped["netlify"].items()


def _is_netlifys_alone(rule: Redirect) -> bool:
    is_proxy = rule.is_rewrite and bool(address_of(rule.target))
    is_refusal = rule.status >= HTTPStatus.BAD_REQUEST
    return rule.is_forced or rule.is_conditional or is_proxy or is_refusal or rule.target.startswith("/.netlify/")

"""The `[browser]` table of a policy file."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from artifactcheck.files.glob_variants import with_slashes
from artifactcheck.model.observations import BrowserSettings, PageSettings
from artifactcheck.policy.merging import Merged
from artifactcheck.rules._options import Filled, Table

Seconds = Annotated[float, Field(gt=0, le=3600)]
Pixels = Annotated[int, Field(ge=1, le=10_000)]


def _checked_page(page: str) -> str:
    if re.match(r"//|[A-Za-z][\w+.-]*:", page):
        raise ValueError(f"`{page}` is not a page of the build; write its path under the base, as in /?theme=dark")
    return "/" + page.removeprefix("./").lstrip("/")


def _checked_viewport(viewport: list[int]) -> list[int]:
    if len(viewport) != 2:
        raise ValueError("write the width and the height, as in [390, 844]")
    return viewport


def _checked_globs(responses: dict[str, str]) -> dict[str, str]:
    for glob in responses:
        if not glob.startswith(("/", "*", "https://", "http://")):
            raise ValueError(f"`{glob}` can match no URL; write one such as /api/* or https://api.example.com/*")
    return responses


class Ready(Table):
    console: Filled | None = Field(None, description="The page is ready once it logs a line that holds this text.")
    selector: Filled | None = Field(None, description="The page is ready once this CSS selector matches.")

    @model_validator(mode="after")
    def _names_one_signal(self) -> Self:
        if (self.console is None) == (self.selector is None):
            raise ValueError("write either `console` or `selector`")
        return self


class PageTable(Table):
    path: Annotated[Filled, AfterValidator(_checked_page)] = Field(description="The page's URL, under the base.")
    viewport: Annotated[list[Pixels], AfterValidator(_checked_viewport)] = Field(
        [1280, 720], description="The window's width and height."
    )
    color_scheme: Literal["light", "dark"] = Field("light", description="What `prefers-color-scheme` matches.")
    ready: Ready | None = Field(None, description="When this page has started, in place of `browser.ready`.")
    expect: Filled | None = Field(None, description="A CSS selector that must match once the page is ready.")


def _as_page(value: object) -> object:
    if not isinstance(value, str | dict):
        raise ValueError('write a path, or a table such as { path = "/map", viewport = [390, 844] }')
    return {"path": value} if isinstance(value, str) else value


class BrowserTable(Table):
    pages: list[Annotated[PageTable, BeforeValidator(_as_page, json_schema_input_type=str | PageTable)]] = Field(
        [], description="What `--browser` opens first, under the base. The default is the entry page."
    )
    crawl: bool | None = Field(
        None,
        description="Also open the pages that links and the sitemap lead to. The default where `pages` is not set.",
    )
    max_pages: int = Field(30, ge=1, description="The crawl ends once this many pages are opened.")
    ready: Ready | None = Field(None, description="When a page has started. The default is a quiet network.")
    timeout: Seconds = Field(20, description="Seconds for each page.")
    storage_state: Filled | None = Field(
        None, description="A file from Playwright's `storageState()`. Each page starts with its cookies and storage."
    )
    responses: Annotated[dict[str, Filled], AfterValidator(_checked_globs)] = Field(
        {}, description="A URL, in which `*` is a glob, and the file that answers it."
    )


def browser_settings(table: BrowserTable, merged: Merged) -> BrowserSettings:
    """Return the table's settings. Each path starts at the folder of the file that wrote it."""
    folders = {key: file.parent for key, file in merged.files.items()}

    def settings_of(page: PageTable) -> PageSettings:
        ready, (width, height) = page.ready or table.ready, page.viewport
        return PageSettings(
            path=page.path,
            ready_console=(ready and ready.console) or "",
            ready_selector=(ready and ready.selector) or "",
            timeout=table.timeout,
            expect=page.expect or "",
            viewport=(width, height),
            color_scheme=page.color_scheme,
        )

    return BrowserSettings(
        pages=tuple(dict.fromkeys(map(settings_of, table.pages))),
        default=settings_of(PageTable.model_construct(path="")),
        crawl=not table.pages if table.crawl is None else table.crawl,
        max_pages=table.max_pages,
        responses=tuple((glob, folders["responses"] / with_slashes(name)) for glob, name in table.responses.items()),
        state_file=folders["storage-state"] / with_slashes(table.storage_state) if table.storage_state else None,
    )

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple, Self

from coloraide import Color
from pydantic import Field, model_validator

from artifactcheck.languages.css import Sheet
from artifactcheck.languages.document import Document, shared
from artifactcheck.model.wording import counted
from artifactcheck.rules._base import Build, Conclusions, Diagnostics, Note, Problem, Rule, Summary, Unchecked
from artifactcheck.rules._options import Attached, Globs, files_option
from artifactcheck.rules.css_tokens.colours import DeclaredColour, colours_in
from artifactcheck.rules.css_tokens.palette import Palette


class _Stray(NamedTuple):
    """A colour that is no token."""

    hex: str
    nearest_token: str


class CssTokens(Rule[int]):
    """Every colour in the built CSS is a design token.

    It reads style sheets, style elements and `style` attributes. Colours are compared as values, so `#FFFFFF`, `#fff`,
    `white`, `rgb()`, `hsl()` and `oklch()` can all be one token, as can the fallback that a tool writes for a
    wide-gamut token. A token with another alpha is still that token. `transparent` and `currentColor` always pass.
    Selectors, URLs, strings and font or animation names are not colours. A finding names the nearest token.
    With Tailwind 4, `node_modules/tailwindcss/theme.css` is the sheet of its default palette.

    Subject: the colour as hex, without its alpha.

    ```toml
    [rules.palette]
    kind = "css-tokens"
    tokens = "src/tokens.css"
    ```
    """

    reads = ("css", "html", "svg")

    files: Globs = files_option("css", "html")
    tokens: Attached = Field(description="The style sheet that defines the colours.")

    @model_validator(mode="after")
    def _has_colours(self) -> Self:
        if not self._palette.tokens:
            raise ValueError(f"the token sheet {self.tokens.name} defines no colour")
        return self

    @cached_property
    def _palette(self) -> Palette:
        return Palette(colours_in(Sheet(self.tokens.text)))

    @cached_property
    def _strays(self) -> dict[str, _Stray | None]:
        """Return the cache of results, by a colour's text. None stands for a token."""
        return {}

    def _as_stray(self, colour: Color) -> _Stray | None:
        if colour.alpha() == 0:
            return None
        nearest = self._palette.nearest_to_stray(colour)
        if nearest is None:
            return None
        return _Stray(colour.convert("srgb").to_string(hex=True, alpha=False, fit="clip"), nearest.label)

    def scan(self, document: Document, build: Build) -> Diagnostics:
        for each in _declared_colours(document):
            if each.colour is None:
                yield Unchecked("colour", "computed at run time", (each.start, each.end))
                continue
            if each.text not in self._strays:
                self._strays[each.text] = self._as_stray(each.colour)
            if stray := self._strays[each.text]:
                message = f"{each.text} in `{each.property}` is no token; the nearest is `{stray.nearest_token}`"
                advice = f"use a token, or add this colour to {self.tokens.name}"
                yield Problem(stray.hex, message, advice, (each.start, each.end))

    def extract(self, document: Document, build: Build) -> int:
        """Return how many colours were compared."""
        return sum(each.colour is not None for each in _declared_colours(document))

    def conclude(self, facts: Mapping[str, int], build: Build) -> Conclusions:
        if not any(facts.values()):
            yield Note("found no colour to compare; if scripts hold the styles, it cannot see them")
        yield Summary(f"{counted(sum(facts.values()), 'colour')} against {counted(len(self._palette.tokens), 'token')}")


@shared
def _declared_colours(document: Document) -> list[DeclaredColour]:
    colours = []
    for part in document.parts:
        if part.language == "css":
            for each in colours_in(part.sheet):
                start, end = part.in_file(each.start, each.end)
                colours.append(each._replace(start=start, end=end))
    return colours

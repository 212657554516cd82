"""A set of colours, and whether another is one of them, however a tool has rewritten it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

from coloraide import Color

from artifactcheck.rules.css_tokens.colours import DeclaredColour

_HALF_A_STEP = 0.51 / 255
# Distances in Oklab, where one step of 8-bit green is about 0.003.
_ROUNDED_DIGITS = 0.001
_FALLBACK = 0.005
_NOTICEABLE = 0.02
_FAR = 100  # outside every gamut


class _Shade(NamedTuple):
    rgb: list[float]
    oklab: list[float]
    is_perceptual: bool  # written in a space whose rounded digits do not land on 8-bit steps

    @classmethod
    def of(cls, colour: Color) -> Self:
        rgb, oklab = (colour.convert(space).coords(nans=False) for space in ("srgb", "oklab"))
        return cls(rgb, oklab, colour.space() not in ("srgb", "hsl", "hwb"))


class Token:
    def __init__(self, written: DeclaredColour, colour: Color) -> None:
        self.label = f"{written.property}: {written.text}"
        self.shade = _Shade.of(colour)
        self._colour = colour

    @cached_property
    def _overflowing(self) -> list[Color]:
        """Return the token in each gamut that is too small for it."""
        return [self._colour.convert(gamut) for gamut in ("srgb", "display-p3") if not self._colour.in_gamut(gamut)]

    @cached_property
    def _clipped(self) -> list[_Shade]:
        return [_Shade.of(each.clone().clip()) for each in self._overflowing]

    @cached_property
    def _desaturated(self) -> list[_Shade]:
        """Return the token with its chroma lowered to fit each gamut, in steps: each tool stops at its own point."""
        stops = [_NOTICEABLE * step / 4 for step in range(5)]
        fitted = (each.clone().fit(method="oklch-chroma", jnd=stop) for each in self._overflowing for stop in stops)
        return list(map(_Shade.of, fitted))

    @property
    def fallbacks(self) -> list[_Shade]:
        return self._clipped + self._desaturated

    def equals(self, shade: _Shade) -> bool:
        if all(abs(ours - theirs) <= _HALF_A_STEP for ours, theirs in zip(self.shade.rgb, shade.rgb, strict=True)):
            return True
        return shade.is_perceptual and math.dist(self.shade.oklab, shade.oklab) <= _ROUNDED_DIGITS

    def falls_back_to(self, shade: _Shade) -> bool:
        """True if `shade` is what a tool writes for screens that cannot show the token."""
        as_light = abs(self.shade.oklab[0] - shade.oklab[0]) <= _NOTICEABLE + _FALLBACK
        fallbacks = self._clipped + self._desaturated if as_light else self._clipped
        return any(math.dist(fallback.oklab, shade.oklab) <= _FALLBACK for fallback in fallbacks)


class _Grid:
    """Tokens by a point in space, so that a search looks only at those near it."""

    def __init__(self, cell: float, points: Iterable[tuple[Sequence[float], Token]]) -> None:
        self._cell = cell
        self._tokens: dict[tuple[int, ...], list[Token]] = defaultdict(list)
        for point, token in points:
            self._tokens[self._cell_of(point)].append(token)

    def _cell_of(self, point: Sequence[float]) -> tuple[int, ...]:
        return tuple(math.floor(max(-_FAR, min(_FAR, each)) / self._cell) for each in point)

    def around(self, point: Sequence[float]) -> Iterator[Token]:
        """Yield every token within one cell's width of the point, and perhaps others."""
        for cell in product(*((each - 1, each, each + 1) for each in self._cell_of(point))):
            yield from self._tokens.get(cell, ())


class Palette:
    def __init__(self, colours: Iterable[DeclaredColour]) -> None:
        self.tokens = [Token(each, each.colour) for each in colours if each.colour and each.colour.alpha() != 0]
        self._by_rgb = _Grid(_HALF_A_STEP, ((token.shade.rgb, token) for token in self.tokens))
        self._by_oklab = _Grid(_NOTICEABLE, ((token.shade.oklab, token) for token in self.tokens))

    @cached_property
    def _wide(self) -> list[Token]:
        """Return the tokens that sRGB cannot show."""
        return [token for token in self.tokens if not all(0 <= each <= 1 for each in token.shade.rgb)]

    @cached_property
    def _by_fallback(self) -> _Grid:
        return _Grid(_FALLBACK, ((shade.oklab, token) for token in self._wide for shade in token.fallbacks))

    def nearest_to_stray(self, colour: Color) -> Token | None:
        """Return the nearest token, or None if the colour is a token."""
        shade = _Shade.of(colour)
        near = list(self._by_oklab.around(shade.oklab))
        if any(token.equals(shade) for token in (*self._by_rgb.around(shade.rgb), *near)):
            return None
        if any(token.falls_back_to(shade) for token in self._by_fallback.around(shade.oklab)):
            return None

        def distance(token: Token) -> float:
            return math.dist(token.shade.oklab, shade.oklab)

        nearest = min(near, key=distance, default=None)
        return nearest if nearest and distance(nearest) <= _NOTICEABLE else min(self.tokens, key=distance)

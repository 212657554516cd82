"""Sizes, and limits on growth, as people write them."""

from decimal import Decimal
from typing import NamedTuple, Self

from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.wording import human_size

_NUMBER = r"(?P<number>\d{1,15}(?:\.\d+)?|\.\d+)"  # 12, 1.5, .5
_SIZE = lazy_regex(rf"(?i)\s*{_NUMBER}\s*(?:(?P<prefix>[kmg])(?P<binary>i?)b?|b|bytes?)?\s*")  # 300 kB, 1.5MiB
_PERCENTAGE = lazy_regex(rf"\s*{_NUMBER}\s*%\s*")


def bytes_in(written: object) -> int:
    """Parse a size such as "300 kB" into bytes. Raises ValueError."""
    found = _SIZE.fullmatch(str(written))
    if not found:
        raise ValueError(f'`{written}` is not a size; write it like "300 kB" or "1.5 MiB"')
    power = " kmg".index((found["prefix"] or " ").lower())
    return int(Decimal(found["number"]) * (1024 if found["binary"] else 1000) ** power)


class GrowthLimit(NamedTuple):
    amount: Decimal
    is_percentage: bool

    @classmethod
    def of(cls, written: str) -> Self:
        """Parse a limit such as `5%` or `20kB`. Raises ValueError."""
        if percentage := _PERCENTAGE.fullmatch(written):
            return cls(Decimal(percentage["number"]), True)
        if not _SIZE.fullmatch(written):
            raise ValueError(f"`{written}` is neither a share nor a size; write it like 5% or 20kB")
        return cls(Decimal(bytes_in(written)), False)

    def __str__(self) -> str:
        return f"{self.amount}%" if self.is_percentage else human_size(int(self.amount))

    def is_exceeded(self, old: int, new: int) -> bool:
        """True if the growth from `old` to `new` exceeds the limit."""
        return new - old > (old * self.amount / 100 if self.is_percentage else self.amount)

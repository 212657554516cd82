"""The errors that end a run without a verdict, and a "did you mean" for their messages."""

from collections.abc import Iterable


class ArtifactCheckError(Exception):
    """A check could not finish. Each argument is one line, so a line break in a file name stays data."""

    pinned_on = "."  # a file of the workspace, for formats in which everything needs a place

    @property
    def lines(self) -> list[str]:
        return [str(line) for line in self.args]

    def __str__(self) -> str:
        return "\n".join(self.lines)


class LimitError(ArtifactCheckError):
    """An input exceeds a limit. The message lacks the file's name, which the code that opened the file adds."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return the end of a message about an unknown `word`: the closest choice, or else all of them."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"did you mean `{by_lower_case[close[0]]}`?"
    return "choose from " + ", ".join(by_lower_case.values()) if by_lower_case else "there are none"

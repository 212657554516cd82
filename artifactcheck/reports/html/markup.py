"""Builds HTML in which every plain string is escaped."""

from html import escape

from artifactcheck.model.wording import clipped
from artifactcheck.reports._escaping import printable

MAX_TEXT = 600

_INLINE = {"b", "code", "i", "mark", "small", "span"}


class Markup(str):
    """HTML that is safe as it stands."""


def _escaped(text: str) -> str:
    return escape(printable(clipped(text, MAX_TEXT))).encode("ascii", "xmlcharrefreplace").decode()


def joined(*children: str) -> Markup:
    return Markup("".join(child if isinstance(child, Markup) else _escaped(child) for child in children))


def tag(selector: str, *children: str, **attributes: str) -> Markup:
    """Return an element, named as in CSS: `p` or `p.quiet.small`."""
    name, *classes = selector.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    listed = "".join(f' {key}="{_escaped(value)}"' for key, value in attributes.items())
    # A line ends before a tag's name and never before text, which a CI log could take for a command.
    line_break = "" if name in _INLINE else "\n"
    return Markup(f"{line_break}<{name}{listed}>{joined(*children)}</{name}>")


def table(kind: str, header: list[str], rows: list[list[str]]) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", title, scope="col") for title in header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag(f"table.{kind}", head, body)

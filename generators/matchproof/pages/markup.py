"""Phrases with links in them, and SVG. Every string is escaped unless it is already `Markup`."""

import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from markupsafe import Markup

from matchproof.pages import links
from matchproof.pages.tables import printable

# Stand-ins in addresses, which each page replaces. `printable` keeps both out of users' text.
SITE_ROOT, STUDY_ROOT = "\x01", "\x02"


@dataclass(frozen=True)
class Link:
    text: "Text"
    target: str | None
    """From the study's pages; from the site's root if it starts with a slash; or a web address.
    With none, the text stands alone."""


Text: TypeAlias = "str | float | Link | Iterable[Text] | None"
Attributes: TypeAlias = Mapping[str, str | float]


def address(target: str) -> Markup:
    if target.startswith(("http://", "https://", "#")):
        return join(target)
    return join(Markup(SITE_ROOT if target[:1] == "/" else STUDY_ROOT), target.removeprefix("/"))


def join(*parts: Text) -> Markup:
    return Markup("".join(map(_markup, parts)))


def _markup(part: Text) -> str:
    if isinstance(part, Markup):
        return part
    if isinstance(part, str | int | float):
        # XML, and so a downloaded chart, cannot hold the last two code points.
        text = html.escape(printable(str(part)))
        return text.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
    if isinstance(part, Link):
        text = _markup(part.text)
        return text if part.target is None else f'<a href="{address(part.target)}">{text}</a>'
    return "" if part is None else join(*part)


def tag(element: str, /, *children: Text, **attributes: str | float) -> Markup:
    """An attribute's underscores become hyphens, and `css` is its class."""
    written = "".join(
        f' {"class" if key == "css" else key.replace("_", "-")}="{_markup(value)}"'
        for key, value in attributes.items()
    )
    return Markup(f"<{element}{written}>{join(*children)}</{element}>")


def code(text: str) -> Markup:
    return tag("code", text)


def player_link(name: str) -> Link:
    """<bdi> keeps a name in a right-to-left script from reordering the sentence around it."""
    return Link(tag("bdi", name), links.player(name))


def listed(parts: Iterable[Text], most: int = 8) -> Markup:
    """A, B and C; or the first few, and how many more."""
    items = list(parts)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return join([(item, ", ") for item in items[:-2]], Markup(" and ").join(map(join, items[-2:])))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"

"""HTML and SVG from parts. Every string is escaped unless it is already `Html`."""

import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from matchproof.pages.tables import printable

# Stand-ins in addresses, which each page replaces. `printable` keeps both out of users' text.
SITE_ROOT, STUDY_ROOT = "\x01", "\x02"
_EMPTY = frozenset({"br", "meta", "link"})


class Html(str):
    __slots__ = ()


@dataclass(frozen=True)
class Link:
    text: "Text"
    target: str
    """From the study's pages; from the site's root if it starts with a slash; or a web address."""


Text: TypeAlias = "str | Link | Iterable[Text] | None"
Attributes: TypeAlias = Mapping[str, str | float | None]


def escape(text: str) -> str:
    # XML, and so a downloaded chart, cannot hold the last two code points.
    return html.escape(printable(text)).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def address(target: str) -> Html:
    if target.startswith(("http://", "https://", "#")):
        return Html(escape(target))
    return Html((SITE_ROOT if target[:1] == "/" else STUDY_ROOT) + escape(target.removeprefix("/")))


def join(*parts: Text) -> Html:
    return Html("".join(map(_markup, parts)))


def _markup(part: Text) -> str:
    if isinstance(part, str):
        return part if isinstance(part, Html) else escape(part)
    if isinstance(part, Link):
        return tag("a", part.text, href=address(part.target))
    return "" if part is None else join(*part)


def tag(element: str, /, *children: Text, **attributes: str | float | None) -> Html:
    """An attribute's underscores become hyphens, and `css` is its class. None leaves it out."""
    written = ""
    for key, value in attributes.items():
        if value is not None and value is not False:
            text = "" if value is True else _markup(value) if isinstance(value, str) else value
            written += f' {"class" if key == "css" else key.replace("_", "-")}="{text}"'
    end = "" if element in _EMPTY else f"{join(*children)}</{element}>"
    return Html(f"<{element}{written}>{end}")


def strong(*text: Text) -> Html:
    return tag("strong", *text)


def code(text: str) -> Html:
    return tag("code", text)


def name(text: str) -> Html:
    """Keeps a name in a right-to-left script from reordering the sentence around it."""
    return tag("bdi", text)


def linked(text: Text, target: str | None) -> Text:
    return text if target is None else Link(text, target)


def listed(parts: Iterable[Text], most: int = 8) -> Html:
    """A, B and C; or the first few, and how many more."""
    items = list(parts)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    gaps = [*[", "] * (len(items) - 2), *[" and "] * (len(items) > 1), ""]
    return join(*zip(items, gaps, strict=False))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"

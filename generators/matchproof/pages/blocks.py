"""What pages are made of. Tables and charts are in `table_view`, `grid` and `charts`."""

import typing
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from matchproof.pages.links import slug
from matchproof.pages.markup import Attributes, Html, Link, Text, address, code, join, linked, tag
from matchproof.pages.tables import Table, as_csv, as_latex


@dataclass
class Sheet:
    """Gathers the downloads of one study's pages."""

    digest: str
    downloads: dict[str, str] = field(default_factory=dict)

    def render(self, blocks: Iterable["Block | None"]) -> Html:
        return join(block.render(self) for block in blocks if block)

    def offer(self, key: str, title: str, table: Table | None, chart: str | None = None) -> Html:
        forms = [("SVG", "svg", chart)] if chart else []
        if table:
            csv, latex = as_csv(table, self.digest), as_latex(table, self.digest)
            forms = [("CSV", "csv", csv), ("LaTeX", "tex", latex), *forms]
        links = []
        for label, ending, text in forms:
            path = f"downloads/{slug(key)}.{ending}"
            if self.downloads.setdefault(path, text) != text:
                raise ValueError(f'Two different tables or charts have the key "{key}".')
            spoken = f"{title}, as {label}"
            links.append(tag("a", label, href=address(path), download=True, aria_label=spoken))
        return tag("span", links, css="downloads")


class Block(typing.Protocol):
    def render(self, sheet: Sheet) -> Html: ...


Blocks: typing.TypeAlias = Sequence[Block | None]


@dataclass(frozen=True)
class Headline:
    """What a study found, in one computed sentence."""

    sentence: str
    detail: Text = None
    """How sure that is, and how it was picked."""
    actions: Sequence[Link] = ()


@dataclass(frozen=True)
class Page:
    path: str
    """From the study's pages, ending in a slash."""
    title: str
    blocks: Blocks
    tab: str | None = None
    """Its label among the study's tabs, if it has one."""


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2

    def render(self, sheet: Sheet) -> Html:
        anchor = slug(self.text.lower().replace(" ", "-"))
        return tag(f"h{self.level}", self.text, id=anchor)


def opening(blocks: Blocks) -> Blocks:
    """Those before the first heading that has something above it."""
    for at, block in enumerate(blocks):
        if isinstance(block, Heading) and any(blocks[:at]):
            return blocks[:at]
    return blocks


class Paragraph:
    def __init__(self, *text: Text) -> None:
        self.text = join(*text)

    def render(self, sheet: Sheet) -> Html:
        return tag("p", self.text)


@dataclass(frozen=True)
class Notice:
    title: str
    text: Text
    tone: Literal["note", "warning", "good", "bad"] = "note"

    def render(self, sheet: Sheet) -> Html:
        return tag("p", tag("strong", self.title), " ", self.text, css=f"notice {self.tone}")


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]

    def render(self, sheet: Sheet) -> Html:
        return tag("ul", (tag("li", item) for item in self.items)) if self.items else Html()


@dataclass(frozen=True)
class Buttons:
    links: Sequence[Link]
    """The first stands out."""

    def render(self, sheet: Sheet) -> Html:
        return tag("p", self.links, css="buttons") if self.links else Html()


@dataclass(frozen=True)
class Command:
    text: str

    def render(self, sheet: Sheet) -> Html:
        return tag("pre", code(self.text))


@dataclass(frozen=True)
class Figure:
    value: str
    label: str
    target: str | None = None


@dataclass(frozen=True)
class Figures:
    """A row of large numbers."""

    figures: Sequence[Figure]

    def render(self, sheet: Sheet) -> Html:
        tiles = (
            tag("li", linked([tag("b", one.value), " ", tag("span", one.label)], one.target))
            for one in self.figures
        )
        return tag("ul", tiles, css="figures")


Basis: typing.TypeAlias = Literal["checked", "declared"]


@dataclass(frozen=True)
class Fact:
    label: str
    text: Text
    basis: Basis | None = None
    """Whether verification holds the evidence to it, or it is only the author's word."""


@dataclass(frozen=True)
class Facts:
    facts: Sequence[Fact]

    def render(self, sheet: Sheet) -> Html:
        rows = (
            tag(
                "div",
                tag("dt", fact.label),
                tag("dd", fact.text),
                fact.basis and tag("dd", fact.basis, css=f"basis {fact.basis}"),
            )
            for fact in self.facts
        )
        return tag("dl", rows, css="facts")


@dataclass(frozen=True)
class Folded:
    summary: Text
    blocks: Blocks

    def render(self, sheet: Sheet) -> Html:
        return tag("details", tag("summary", self.summary), sheet.render(self.blocks))


@dataclass(frozen=True)
class Beside:
    """Two columns, which stack on a narrow screen."""

    left: Blocks
    right: Blocks

    def render(self, sheet: Sheet) -> Html:
        sides = (tag("div", sheet.render(side)) for side in (self.left, self.right))
        return tag("div", sides, css="beside")


@dataclass(frozen=True)
class Element:
    """`<matchproof-NAME>`. The fallback is what shows without JavaScript."""

    name: str
    attributes: Attributes
    fallback: Blocks = ()

    def render(self, sheet: Sheet) -> Html:
        return tag(f"matchproof-{self.name}", sheet.render(self.fallback), **self.attributes)

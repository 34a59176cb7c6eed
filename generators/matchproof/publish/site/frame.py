"""One study's pages: its kind's own part, inside what every kind shares."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from matchproof.kinds import find_kind
from matchproof.pages import links
from matchproof.pages.blocks import (
    Beside,
    Block,
    Blocks,
    Buttons,
    Figure,
    Figures,
    Headline,
    Page,
    Sheet,
)
from matchproof.pages.catalog_view import match_pages
from matchproof.pages.cautions import cautions
from matchproof.pages.kind import KindPages
from matchproof.pages.markup import Html, Link, Text, address, code, counted, tag
from matchproof.pages.study import Study
from matchproof.pages.table_view import TableView
from matchproof.publish.reports import study_tables
from matchproof.publish.site.embeds import embed_help, embedded_pages
from matchproof.publish.site.method_page import method_page, verify_page
from matchproof.publish.site.player_pages import player_pages
from matchproof.store.formats import MATCHES
from matchproof.studies.labels import MEANINGS, Labels


@dataclass(frozen=True)
class Lede:
    headline: Headline
    totals: Block | None
    level: int

    def render(self, sheet: Sheet) -> Html:
        finding = [
            tag(f"h{self.level}", self.headline.sentence),
            tag("p", self.headline.detail) if self.headline.detail else None,
            Buttons(self.headline.actions).render(sheet),
        ]
        return tag("div", tag("div", finding), sheet.render([self.totals]), css="lede")


def label_chips(labels: Labels, target: str | None = None) -> Html:
    def chip(key: str) -> Html:
        word = getattr(labels, key)
        text = [tag("span", key), " ", word, " (declared)" if key in labels.declared else None]
        element, href = ("span", None) if target is None else ("a", address(target))
        return tag(element, text, href=href, title=MEANINGS[key][word], css=f"chip {word}")

    role = tag("span", tag("span", "seeds"), f" {labels.role} (declared)", css="chip")
    chips = [*map(chip, MEANINGS), *[role] * (labels.role != "development")]
    return tag("p", ([one, " "] for one in chips), css="chips")


@dataclass(frozen=True)
class Frame:
    study: Study

    @cached_property
    def _kind(self) -> KindPages[Any, Any]:
        return find_kind(self.study.protocol["kind"]).pages.load()

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet(self.study.digest)

    @cached_property
    def headline(self) -> Headline:
        own = (self._kind.headline or _plain_headline)(self.study)
        check = Link("Check the evidence", links.VERIFY)
        return Headline(own.sentence, own.detail, [*own.actions, check])

    @cached_property
    def results(self) -> Blocks:
        return (self._kind.overview or _every_table)(self.study)

    @cached_property
    def cautions(self) -> Blocks:
        return list(cautions(self.study))

    def lede(self, level: int) -> Block:
        return Lede(self.headline, self._totals(), level)

    def _totals(self) -> Block | None:
        analysis = self.study.analysis
        if MATCHES not in self.study.files:
            return None
        figures = [
            (len(self.study.players), "players", "players/"),
            (analysis["matches"], "matches", links.matches()),
            (analysis["blocks"] * self.study.watchable, "seeds", links.METHOD),
            (analysis["decisions"], "recorded decisions", links.VERIFY),
        ]
        return Figures([Figure(f"{count:,}", *rest) for count, *rest in figures if count > 1])

    @cached_property
    def pages(self) -> list[Page]:
        study = self.study
        overview = [self.lede(2), *self.cautions, *self.results, embed_help(study)]
        return [
            Page(links.OVERVIEW, "Overview", overview, "Overview"),
            *self._kind.pages(study),
            *player_pages(study, self._kind.player),
            *match_pages(study),
            method_page(study, self._kind.method(study)),
            verify_page(study),
        ]

    def embedded(self) -> list[Page]:
        return embedded_pages(self.study, next(_tables_in(self.results), None), bool(self.cautions))

    def tabs(self, current: Page | None) -> Html:
        tabs = (
            tag("a", page.tab, href=address(page.path), aria_current=_standing(page, current))
            for page in self.pages
            if page.tab
        )
        return tag("nav", tabs, aria_label="This study", css="tabs")

    def masthead(self, current: Page) -> Html:
        study, protocol = self.study, self.study.protocol
        title = protocol["title"]
        overview = current.path == links.OVERVIEW
        about: Text = [
            f"{protocol['game']['title']} · {protocol['kind'].replace('_', ' ')} · protocol ",
            Link(code(study.digest[:12]), links.METHOD),
            [" · ", Link("signed", f"{links.VERIFY}#signature")] if study.fingerprint else None,
        ]
        return tag(
            "div",
            tag("h1", title, css="study") if overview else tag("p", title, css="study"),
            tag("p", protocol["description"]) if overview and "description" in protocol else None,
            tag("div", tag("p", about), label_chips(study.labels, links.METHOD), css="about"),
            self.tabs(current),
            css="masthead",
        )


def _standing(tab: Page, current: Page | None) -> str | None:
    if current is None:
        return None
    if tab.path == current.path:
        return "page"
    return "true" if tab.path and current.path.startswith(tab.path) else None


def _tables_in(blocks: Blocks) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Beside):
            yield from _tables_in([*block.left, *block.right])
        elif block and getattr(block, "table", None):
            yield block


def _plain_headline(study: Study) -> Headline:
    if MATCHES not in study.files:
        return Headline(study.protocol["title"])
    played = counted(study.analysis["matches"], "match", "matches")
    return Headline(f"{played} of {study.protocol['game']['title']}, each on record.")


def _every_table(study: Study) -> Blocks:
    return [TableView(table) for table in study_tables(study.protocol, study.analysis)]

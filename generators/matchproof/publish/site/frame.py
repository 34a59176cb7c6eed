"""One study's pages: its kind's own part, inside what every kind shares."""

import json
import shlex
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from matchproof.kinds import find_kind
from matchproof.pages import links
from matchproof.pages.cautions import (
    caution_titles,
    cautions,
    caveat,
    extensions,
    handicaps,
    partial_banner,
    play_notes,
    seed_list,
    unaudited_players,
)
from matchproof.pages.downloads import Downloads
from matchproof.pages.entrants import (
    forfeit_groups,
    grades_view,
    has_entrants,
    losses_view,
    refusals_by_name,
)
from matchproof.pages.kind import pages_of
from matchproof.pages.published import published_figures
from matchproof.pages.simulations import has_one_checkpoint, simulations_section, sparring_partner
from matchproof.pages.study import Study
from matchproof.pages.table_view import Plot, TableView, player_view
from matchproof.pages.templates import macros
from matchproof.pages.training import training_section
from matchproof.players.kind import kind_of
from matchproof.publish.archive import LISTING, archive_sizes
from matchproof.publish.site.commands import has_fresh_test, needs_trust, video_command
from matchproof.publish.site.leaders import leading_pair
from matchproof.publish.site.listings import catalog_view, roster_view
from matchproof.store.formats import MATCHES

_HELPERS: tuple[Any, ...] = (
    *(Plot, TableView, player_view, published_figures, training_section, catalog_view, roster_view),
    *(simulations_section, has_one_checkpoint),
    *(handicaps, kind_of, seed_list, archive_sizes, json.dumps, quote),
    *(has_entrants, refusals_by_name, forfeit_groups, losses_view, grades_view),
    *(needs_trust, has_fresh_test, video_command, leading_pair),
)


@dataclass(frozen=True)
class Page:
    path: str
    """From the study's pages, ending in a slash."""
    title: str
    template: str
    tab: str | None = None
    """Its label among the study's tabs, if it has one."""
    subject: str = ""
    """The player that it is about, or the kind's macro that writes it."""


class Frame:
    def __init__(self, study: Study) -> None:
        own = pages_of(find_kind(study.protocol["kind"]))
        self.study, title = study, study.protocol["title"]
        notes = play_notes(study.protocol, study.summary)
        self.downloads = Downloads(study.digest, title, caveat(study), notes, study.name)
        for role, digest in own.stages(study.protocol).items():
            study.stages[role] = study.others.get(digest)
        self.headline, self._tabs = own.headline(study), own.tabs
        self.sparring_partner = sparring_partner(study, self.headline.subject)
        self.groups = own.groups(study)
        self.context: dict[str, object] = {
            **{helper.__name__: helper for helper in _HELPERS},
            "shell_word": shlex.quote,
            "listing": LISTING,
            "study": study,
            "protocol": study.protocol,
            "design": study.protocol["design"],
            "analysis": study.analysis,
            "tables": {table.key: table for table in own.tables(study.protocol, study.analysis)},
            "sparring_partner": self.sparring_partner,
            "has_groups": bool(self.groups),
            "downloads": self.downloads,
            "show": self.downloads.show,
            "unaudited_players": unaudited_players(study),
        }
        kind = macros(own.template, **self.context, **{one.__name__: one for one in own.helpers})
        self.context |= {
            "kind": kind,
            "overview": getattr(kind, "overview", kind.result)(),
            "headline": self.headline,
            "cautions": cautions(study),
            "caution_titles": caution_titles,
            "extensions": extensions(study.protocol),
            "banner": partial_banner(study),
            "tabs": [page for page in self.pages() if page.tab],
        }

    def pages(self) -> list[Page]:
        study = self.study
        pages = [Page(links.OVERVIEW, "Overview", "overview", "Overview")]
        for macro, title in self._tabs.items():
            pages.append(Page(f"{macro.replace('_', '-')}/", title, "own", title, subject=macro))
        if study.players:
            pages.append(Page("players/", "Players", "players", "Players"))
        pages += [Page(links.player(name), name, "player", subject=name) for name in study.players]
        refused = refusals_by_name(study.protocol)
        pages += [Page(links.left_out(name), name, "left-out", subject=name) for name in refused]
        if MATCHES in study.files:
            pages.append(Page(links.matches(), "Matches", "matches", "Matches"))
        if study.watchable:
            title = "Watch and play" if study.plays_live() else "Watch"
            pages.append(Page(links.watch(), title, "watch", "Watch"))
        if study.experiments_with():
            pages.append(Page("experiment/", "Run your own experiment", "experiment", "Experiment"))
        if study.shown or study.plays_live():
            pages.append(Page("embed/match/", "A match", "embed", subject="match"))
        return [
            *pages,
            Page(links.METHOD, "Method", "method", "Method"),
            Page(links.VERIFY, "Check it yourself", "verify", "Verify"),
            Page("embed/", "Results", "embed"),
        ]

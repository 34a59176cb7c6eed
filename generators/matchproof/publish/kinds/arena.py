"""How an arena is shown."""

from matchproof.publish import standings_pages
from matchproof.publish.blocks import Blocks, Heading, Paragraph
from matchproof.publish.cautions import player_link
from matchproof.publish.markup import Text, counted, listed
from matchproof.publish.standings_pages import headline, overview, pages, player
from matchproof.publish.standings_tables import matchup_table, tables
from matchproof.publish.study import Study

__all__ = ["headline", "matchup_table", "method", "overview", "pages", "player", "tables"]


def method(study: Study) -> Blocks:
    design = study.protocol["design"]
    rivals = counted(design["opponents"], "other") if "opponents" in design else "every other"
    baselines: Text = None
    if design["baselines"]:
        named = listed(map(player_link, design["baselines"]), 20)
        baselines = [" Each also meets the baselines, which are not ranked: ", named, "."]
    return [
        Heading("The schedule"),
        Paragraph(
            f"Of {counted(len(design['ranked']), 'ranked player')}, each meets {rivals}.",
            baselines,
            " Every pairing is played on every seed, once from each seat. A player that fails or "
            "moves illegally forfeits that match.",
        ),
        *standings_pages.method(study),
    ]

"""How an arena is shown."""

from matchproof.pages.blocks import Blocks, Heading, Paragraph
from matchproof.pages.cautions import player_link
from matchproof.pages.kind import KindPages
from matchproof.pages.markup import Text, counted, listed
from matchproof.pages.standings import pages as standings_pages
from matchproof.pages.standings.pages import headline, overview, pages, player
from matchproof.pages.standings.tables import tables
from matchproof.pages.study import Study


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


PAGES = KindPages(tables, headline, overview, method, pages=pages, player=player)

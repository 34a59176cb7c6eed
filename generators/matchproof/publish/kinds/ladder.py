"""How a ladder is shown."""

from collections.abc import Sequence

from matchproof.publish.benches import bounded, probe_tables, run_tables, shown_elo
from matchproof.publish.kinds.arena import matchup_table
from matchproof.publish.kinds.smoke import smoke_table
from matchproof.publish.tables import Column, Table, whole
from matchproof.store.formats import Protocol
from matchproof.studies.kinds.ladder import ENOUGH_GAMES, LadderAnalysis, Rung


def tables(protocol: Protocol, analysis: LadderAnalysis) -> list[Table]:
    rungs = analysis["rungs"]
    # A mean of values that may not be shown may not be shown either.
    measured = not any(rung["prior_dependent"] for rung in rungs)
    return [
        ladder_table(rungs, analysis["games_a_pairing"]),
        *(run_tables(analysis, "Elo", whole) if measured else ()),
        smoke_table(analysis["smoke"]),
        matchup_table(analysis["matchups"]),
        *probe_tables("Player", {rung["name"]: rung["probes"] for rung in rungs}),
    ]


def too_few(games: int) -> list[str]:
    warning = (
        f"Warning: {games} games a pairing are too few to rely on. Play {ENOUGH_GAMES} or more, "
        f"which is {ENOUGH_GAMES // 2} seeds."
    )
    return [warning] if games < ENOUGH_GAMES else []


def ladder_table(rungs: Sequence[Rung], games: int) -> Table:
    notes = [f"Elo above random play, from {games:,} games a pairing, with 95% intervals."]
    if any(rung["prior_dependent"] for rung in rungs):
        notes.append("Where one side hardly ever scores, the games give only a bound.")
    return Table(
        "ladder",
        "Elo ladder",
        [Column("Player"), *bounded("Elo", whole), Column("Note")],
        [[rung["name"], *shown_elo(rung), "unreplicated" * rung["unreplicated"]] for rung in rungs],
        notes + too_few(games),
    )

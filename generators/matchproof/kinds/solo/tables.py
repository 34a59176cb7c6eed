"""The tables of one-seat results."""

from collections.abc import Callable, Sequence
from operator import itemgetter

from matchproof.kinds.solo.analysis import Difference, Metric, Scores, SoloAnalysis
from matchproof.kinds.solo.design import SoloProtocol
from matchproof.pages.planning import unseen
from matchproof.pages.tables import (
    Cell,
    Column,
    Table,
    amount,
    ends,
    interval_columns,
    rounded,
    signed,
)
from matchproof.pages.training import training_tables
from matchproof.players.kind import is_repeatable, kind_of
from matchproof.studies.claims import TOO_FEW_SEEDS, too_few_seeds

SPREAD = ("Median", "P10", "P90", "Min", "Max", "Middle half")


def tables(protocol: SoloProtocol, analysis: SoloAnalysis) -> list[Table]:
    found = [
        score_table(protocol, analysis),
        difference_table(protocol, analysis["differences"]),
        *metric_tables(best_first(analysis)),
        *training_tables(analysis, amount),
    ]
    return [table for table in found if table.rows]


def best_first(analysis: SoloAnalysis) -> list[Scores]:
    by_name = {row["name"]: row for row in analysis["players"]}
    return [by_name[name] for name in analysis["order"]]


def score_table(protocol: SoloProtocol, analysis: SoloAnalysis) -> Table:
    players = best_first(analysis)
    notes = [f"Intervals are 95%. {unseen(players[0]['games'])}"]
    if players[1:] and too_few_seeds(protocol, players[0]["games"]):
        notes.append(TOO_FEW_SEEDS)
    if any(row["mean"]["low"] is None and row["games"] > 1 for row in players):
        notes.append("Where there is no interval, no variation was observed.")
    causes = (
        kind_of(one).why_unrepeatable(one) for one in protocol["players"] if not is_repeatable(one)
    )
    notes += [f"A player {why}, so this cannot be repeated exactly." for why in sorted({*causes})]
    return Table(
        "scores",
        protocol["title"],
        [
            *(Column("Player"), *interval_columns("Mean", amount)),
            *(Column(heading, amount) for heading in (*SPREAD, "Mean steps")),
            *(Column(heading, rounded) for heading in ("Games", "Distinct", "Capped")),
        ],
        [
            [
                *(row["name"], *ends(row["mean"]), row["median"], row["p10"], row["p90"]),
                *(row["min"], row["max"], row["interquartile_mean"], row["mean_steps"]),
                *(row["games"], row["distinct_games"], row["capped"]),
            ]
            for row in players
        ],
        notes,
    )


def difference_table(protocol: SoloProtocol, differences: Sequence[Difference]) -> Table:
    def ratio(row: Difference) -> Sequence[Cell]:
        return ends(row["typical_ratio"]) if row["typical_ratio"] else (None, None, None)

    notes = ["Differences are taken seed by seed. Each 95% interval holds alone."]
    if any(row["typical_ratio"] for row in differences):
        notes.append("The typical ratio is of geometric means, and understates jackpots.")
    if differences and too_few_seeds(protocol, differences[0]["pairs"]):
        notes.append(TOO_FEW_SEEDS)
    if any(row["difference"]["low"] is None and row["pairs"] > 1 for row in differences):
        notes.append("Where there is no interval, no variation was observed.")
    return Table(
        "differences",
        f"Each player minus {differences[0]['against']}" if differences else "Differences",
        [
            *(Column("Player"), *interval_columns("Difference", signed(amount))),
            Column("Median", signed(amount)),
            *(Column(heading, rounded) for heading in ("Pairs", "Wins", "Ties", "Losses")),
            *(Column(heading, amount) for heading in ("Typical ratio", "Ratio low", "Ratio high")),
        ],
        [
            [
                *(row["name"], *ends(row["difference"]), row["median_difference"]),
                *(row["pairs"], row["wins"], row["ties"], row["losses"], *ratio(row)),
            ]
            for row in differences
        ],
        notes,
    )


def metric_tables(players: Sequence[Scores]) -> list[Table]:
    """What the game and the players measured."""
    measured = [row for row in players if row["metrics"]]
    names = list(dict.fromkeys(name for row in measured for name in row["metrics"]))

    def table(unit: str, pick: Callable[[Metric], float]) -> Table:
        rows: list[list[Cell]] = [
            [row["name"], *(pick(own[name]) if name in own else None for name in names)]
            for row in measured
            for own in [row["metrics"]]
        ]
        columns = [Column("Player"), *(Column(name, amount) for name in names)]
        return Table(f"per-{unit}", f"Metrics per {unit}", columns, rows)

    both = [table("match", itemgetter("per_match")), table("step", itemgetter("per_step"))]
    return both if measured else []

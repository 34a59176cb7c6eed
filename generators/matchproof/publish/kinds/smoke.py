"""How a smoke test is shown."""

from collections.abc import Sequence

from matchproof.publish.benches import cells, score_columns
from matchproof.publish.tables import Column, Table
from matchproof.store.formats import Protocol
from matchproof.studies.kinds.smoke import SATURATED, Smoke, SmokeResults


def tables(protocol: Protocol, analysis: SmokeResults) -> list[Table]:
    return [smoke_table(analysis["smoke"])]


def smoke_table(smoke: Sequence[Smoke]) -> Table:
    return Table(
        "smoke",
        "Smoke test: the score against random",
        [Column("Player"), *score_columns(), Column("Note")],
        [[row["name"], *cells(row["score"]), "saturated" * row["saturated"]] for row in smoke],
        [
            f"This shows that a policy works, and ranks nothing. From {SATURATED:.0%} it is "
            "saturated: a better policy hardly scores more."
        ],
    )

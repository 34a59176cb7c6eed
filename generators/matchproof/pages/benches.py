"""The words and columns that the benches share."""

from collections.abc import Callable, Mapping, Sequence

from matchproof.pages.kind import Counted, Groups
from matchproof.pages.study import Study
from matchproof.pages.table_view import Plot, TableView, bounds
from matchproof.pages.tables import (
    Cell,
    Column,
    Table,
    amount,
    ends,
    interval_columns,
    percent,
    rounded,
)
from matchproof.stats.elo import Rating
from matchproof.stats.interval import Interval, above, below
from matchproof.studies.benches import Layout, lines_of
from matchproof.studies.methods import Methods

UNREPLICATED = (
    "Unreplicated: this compares single training runs, so it speaks of these checkpoints and not "
    "of the methods that made them."
)
REPEATS = (
    "Every seed gave the same games, which is one observation, so there are no intervals. Play "
    "sampled, or set an opening."
)
PROBES = "Probes help to explain a score. Nothing is ranked or decided on them."


def in_points(*shares: float | None) -> list[Cell]:
    return [None if share is None else 100 * share for share in shares]


def gap_cells(estimate: Interval) -> list[Cell]:
    return in_points(*ends(estimate))


def in_words(estimate: Interval, show: Callable[[float], str], unit: str = "") -> str:
    low, high = estimate["low"], estimate["high"]
    reach = "no interval" if low is None or high is None else bounds(low, high, show)
    return f"{show(estimate['value'])}{unit} ({reach})"


def shown_elo(rating: Rating) -> list[Cell]:
    """A rating's cells: its value and bounds, or only its bound where the prior decides the
    value."""
    return [
        None if rating["prior_dependent"] else rating["elo"]["value"],
        *ends(rating["elo"])[1:],
    ]


def elo_in_words(rating: Rating, show: Callable[[float], str] = rounded) -> str:
    elo, limit = rating["elo"], rating["prior_dependent"]
    if not limit:
        return in_words(elo, show, " Elo")
    bound = elo["low"] if limit == "at least" else elo["high"]
    return "an unknown Elo" if bound is None else f"{limit} {show(bound)} Elo"


def probe_tables(heading: str, probes: Mapping[str, Mapping[str, float]]) -> list[Table]:
    names = sorted({name for own in probes.values() for name in own})
    columns = [Column(heading), *(Column(name, amount) for name in names)]
    rows: list[list[Cell]] = [[row, *map(own.get, names)] for row, own in probes.items()]
    return [Table("probes", "Probes", columns, rows, [PROBES])] if names else []


def run_tables(analysis: Methods, heading: str, show: Callable[[float], str]) -> list[Table]:
    rows: list[Sequence[Cell]] = [
        [
            method["name"],
            *ends(method["score"]),
            ", ".join(f"{run['run']}: {show(run['score'])}" for run in method["runs"]),
            "unreplicated" if len(method["runs"]) < 2 else "",
        ]
        for method in analysis["methods"]
    ]
    columns = [
        Column("Method"),
        *interval_columns(heading, show),
        Column("Each run"),
        Column("Note"),
    ]
    note = (
        "The unit is the training run. All runs met the same evaluation seeds, so these "
        "intervals cover the spread between runs, and not the luck of those seeds."
    )
    return [Table("methods", "By training seed", columns, rows, [note])] if rows else []


def score_columns(heading: str = "Score") -> list[Column]:
    return interval_columns(heading, percent)


def side_of(estimate: Interval, even: float = 0) -> int:
    """1 if the whole interval lies above `even`, −1 if below, else 0."""
    return above(estimate, even) - below(estimate, even)


def runs_view(table: Table, analysis: Methods) -> TableView:
    dots = [[run["score"] for run in method["runs"]] for method in analysis["methods"]]
    return TableView(table, Plot(table.columns[1].heading, dots=dots))


def setups_in_words(wanted: str | None) -> str:
    return f'"{wanted}"' if wanted else "a setup drawn from the whole corpus"


def trial_groups(study: Study, layout: Layout, names: Sequence[Sequence[str]]) -> Groups:
    """The matches behind each of a bench's scores. `names` has the groups of each of a seed's
    trials."""
    lines, groups = lines_of(study.records), dict[str, list[Counted]]()
    for seed in study.protocol["seeds"]:
        for (slot, seat), own in zip(layout(seed), names, strict=True):
            for name in own:
                groups.setdefault(name, []).append(Counted(lines[slot], seat))
    return groups

"""The archetype bench: each policy with, and against, each kind of setup."""

from collections.abc import Sequence
from typing import Annotated, Literal, NotRequired, TypeAlias, TypedDict, cast

from matchproof.bounds import Fits
from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.stats.archetypes import column_scores, compare_columns
from matchproof.stats.estimate import Floats
from matchproof.stats.quantiles import Quantiles
from matchproof.store.formats import Interval, Protocol, Record, Summary
from matchproof.studies import benches
from matchproof.studies.benches import Layout, Names, Probes, Roster, Table
from matchproof.studies.kind import Kind, Planner
from matchproof.studies.settings import PlayerRequest, Settings

Stance: TypeAlias = Literal["attack", "defend"]
STANCES: tuple[Stance, ...] = ("attack", "defend")
MAX_ARCHETYPES = 50


class ArchetypeSettings(Settings):
    players: list[PlayerRequest]
    """With two, the first is compared with the second."""
    field: NotRequired[PlayerRequest]
    """The opposing policy; the last player, unless given."""
    archetypes: NotRequired[list[str]]
    """Tags; all of the corpus's, unless given."""
    commit: NotRequired[bool]
    """False leaves the archetype's key move to its pilot."""


class ArchetypeDesign(TypedDict):
    policies: Names
    field: str
    archetypes: Annotated[list[str], Fits(minItems=1, maxItems=MAX_ARCHETYPES, uniqueItems=True)]
    committed: dict[str, str]
    """The player that stands for each of the others on an archetype's side."""


class Column(TypedDict):
    stance: Stance
    archetype: str | None
    """None for setups drawn from the whole corpus."""


class Row(TypedDict):
    name: str
    scores: list[Interval]
    probes: list[Probes]


class BlindSpot(TypedDict):
    column: int
    policy: str
    """The one that does unusually badly there, beside the other."""


class ColumnGaps(TypedDict):
    """The first policy less the second."""

    overall: Interval
    differences: list[Interval]
    excesses: list[Interval]
    """Each difference less the overall one. These intervals hold jointly."""
    blind_spots: list[BlindSpot]
    unreplicated: bool


class ArchetypeResults(TypedDict):
    columns: list[Column]
    rows: list[Row]
    comparison: ColumnGaps | None
    repeats: bool


class ArchetypeAnalysis(Summary, ArchetypeResults):
    pass


def plan(settings: ArchetypeSettings, planner: Planner) -> ArchetypeDesign:
    archetypes = list(dict.fromkeys(settings.get("archetypes", benches.tags_of(planner.setups))))
    if not 0 < len(archetypes) <= MAX_ARCHETYPES:
        raise InputError(
            f"An archetype bench takes from 1 to {MAX_ARCHETYPES} tags of setups, and has "
            f"{len(archetypes)}. Choose them with `archetypes`, or give a tagged corpus as "
            "`setups`."
        )
    for tag in archetypes:
        benches.pool(planner.setups, tag)
    roster = Roster(planner)
    policies = roster.enter(settings["players"], "players")
    field = roster.one(settings.get("field", policies[-1]), "field")
    wrapped = [*policies, field] if settings.get("commit", True) else []
    committed = {name: roster.committed(name) for name in wrapped}
    return {"policies": policies, "field": field, "archetypes": archetypes, "committed": committed}


def columns(design: ArchetypeDesign) -> list[Column]:
    tags = [*design["archetypes"], None]
    return [{"stance": stance, "archetype": tag} for stance in STANCES for tag in tags]


def sides(design: ArchetypeDesign, policy: str, column: Column) -> tuple[str, str]:
    """Who has the archetype's setup, and who faces it."""
    pair = (policy, design["field"])
    pilot, rival = pair if column["stance"] == "attack" else pair[::-1]
    return design["committed"].get(pilot, pilot) if column["archetype"] else pilot, rival


def layout(protocol: Protocol) -> Layout:
    """Policy by policy, column by column. Attack and defence share each deal."""
    design = _design(protocol)
    pools = {tag: benches.pool(protocol["setups"], tag) for tag in (*design["archetypes"], None)}
    cells = [
        (sides(design, policy, column), column["archetype"], column["stance"] == "defend")
        for policy in design["policies"]
        for column in columns(design)
    ]

    def trials(seed: int) -> list[benches.Trial]:
        other = benches.pick(seed, pools[None], 1)
        dealt = {tag: benches.pick(seed, names, 0) + other for tag, names in pools.items()}
        return [
            benches.Trial(
                benches.trial(seed, seed % 2, pair, dealt[tag]).slot, (seed + defends) % 2
            )
            for pair, tag, defends in cells
        ]

    return trials


def schedule(protocol: Protocol) -> list[Slot]:
    benches.require_variants(protocol, _design(protocol)["committed"], benches.committed_self)
    return benches.schedule_of(protocol["seeds"], layout(protocol))


def analyse(
    protocol: Protocol, records: Sequence[Record], quantiles: Quantiles
) -> ArchetypeResults:
    design, table = _design(protocol), Table(protocol, records, layout(protocol))
    scores, report, policies = _scores(design, table), table.reporter(), design["policies"]
    width, comparison = scores.shape[2], None
    if len(policies) == 2:
        gaps = compare_columns(scores[:, 0], scores[:, 1], quantiles)
        comparison = ColumnGaps(
            overall=report(gaps.overall),
            differences=list(map(report, gaps.differences)),
            excesses=list(map(report, gaps.excesses)),
            blind_spots=[
                {"column": at, "policy": policies[gaps.excesses[at].value > 0]}
                for at in (() if table.repeats else gaps.blind_spots)
            ],
            unreplicated=benches.unreplicated(protocol["players"], policies),
        )
    rows: list[Row] = [
        {
            "name": name,
            "scores": list(map(report, column_scores(scores[:, at], quantiles))),
            "probes": [table.probes([at * width + column]) for column in range(width)],
        }
        for at, name in enumerate(policies)
    ]
    return {
        "columns": columns(design),
        "rows": rows,
        "comparison": comparison,
        "repeats": table.repeats,
    }


def featured(
    protocol: Protocol, analysis: ArchetypeAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    lines, policy = benches.lines_of(records), analysis["rows"][0]["name"]
    seed = next(seed for seed in protocol["seeds"] if seed not in analysis["left_out"])
    attacks = zip(_design(protocol)["archetypes"], layout(protocol)(seed), strict=False)
    return {lines[one.slot]: f"{policy} pilots {tag}, on the first seed" for tag, one in attacks}


def measures(analysis: ArchetypeAnalysis) -> dict[str, Interval]:
    return {
        f"{row['name']} in {column['stance']}, {column['archetype'] or 'any setup'}": score
        for row in analysis["rows"]
        for column, score in zip(analysis["columns"], row["scores"], strict=True)
    }


def block_scores(protocol: Protocol, records: Sequence[Record]) -> dict[str, list[float]]:
    design = _design(protocol)
    scores = _scores(design, Table(protocol, records, layout(protocol))).mean(axis=2)
    return dict(zip(design["policies"], scores.T.tolist(), strict=True))


def _scores(design: ArchetypeDesign, table: Table) -> Floats:
    """By seed, policy and column."""
    return table.scores.reshape(len(table.seeds), len(design["policies"]), -1)


def _design(protocol: Protocol) -> ArchetypeDesign:
    return cast(ArchetypeDesign, protocol["design"])


KIND = Kind(
    seats=(2,),
    settings=ArchetypeSettings,
    design=ArchetypeDesign,
    analysis=ArchetypeAnalysis,
    plan=plan,
    schedule=schedule,
    analyse=analyse,
    featured=featured,
    measures=measures,
    block_scores=block_scores,
)

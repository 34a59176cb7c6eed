"""The team bench: one policy plays both sides, so that only the setups differ."""

from collections.abc import Sequence
from typing import Annotated, NotRequired, TypedDict, cast

from matchproof.bounds import Fits
from matchproof.engine.match import Slot
from matchproof.errors import InputError
from matchproof.stats.estimate import Floats
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.ranking import rank_scores
from matchproof.store.formats import Interval, Protocol, Record, Summary
from matchproof.studies import benches
from matchproof.studies.benches import Layout, Names, Probes, Roster, Table
from matchproof.studies.kind import Kind, Planner
from matchproof.studies.settings import PlayerRequest, Settings
from matchproof.studies.standings import Place

MAX_TEAMS = 1000
Opponents = Annotated[int, Fits(minimum=1, maximum=1000)]


class TeamSettings(Settings):
    players: list[PlayerRequest]
    """Exactly one."""
    teams: NotRequired[list[str]]
    """Names or tags of the setups to rank; all of them, unless given."""
    field_setups: NotRequired[str]
    opponents: NotRequired[Opponents]
    """How many opposing setups each seed draws."""


class TeamDesign(TypedDict):
    policy: str
    teams: Names
    field_setups: str | None
    opponents: Opponents


class TeamPlace(Place):
    tags: list[str]
    probes: Probes


class TeamResults(TypedDict):
    ranking: list[TeamPlace]
    ranked_pairs: int
    separated_pairs: int
    repeats: bool


class TeamAnalysis(Summary, TeamResults):
    pass


def plan(settings: TeamSettings, planner: Planner) -> TeamDesign:
    policy, *others = Roster(planner).enter(settings["players"], "players")
    if others:
        raise InputError(
            f"A team bench takes one policy for both sides, and players names {len(others) + 1}. "
            "With two, a gap between teams could be a gap between pilots. Keep one, or compare "
            'them with kind = "pilot".'
        )
    benches.pool(planner.setups, settings.get("field_setups"))
    wanted: Sequence[str | None] = settings.get("teams", [None])
    teams = list(
        dict.fromkeys(name for one in wanted for name in benches.pool(planner.setups, one))
    )
    if not 2 <= len(teams) <= MAX_TEAMS:
        raise InputError(
            f"A team bench ranks from 2 to {MAX_TEAMS:,} setups, and has {len(teams):,}. "
            "Choose them with `teams`, or give a corpus as `setups`."
        )
    return {
        "policy": policy,
        "teams": teams,
        "field_setups": settings.get("field_setups"),
        "opponents": settings.get("opponents", 4),
    }


def layout(protocol: Protocol) -> Layout:
    """Each team against each of the seed's opposing teams, from both seats."""
    design = _design(protocol)
    field, players = (
        benches.pool(protocol["setups"], design["field_setups"]),
        (design["policy"],) * 2,
    )

    def trials(seed: int) -> list[benches.Trial]:
        rivals = [benches.pick(seed, field, index) for index in range(design["opponents"])]
        return [
            benches.trial(seed, seat, players, (team, *rival))
            for team in design["teams"]
            for rival in rivals
            for seat in (0, 1)
        ]

    return trials


def schedule(protocol: Protocol) -> list[Slot]:
    return benches.schedule_of(protocol["seeds"], layout(protocol))


def analyse(protocol: Protocol, records: Sequence[Record], quantiles: Quantiles) -> TeamResults:
    design, table = _design(protocol), Table(protocol, records, layout(protocol))
    teams, games = design["teams"], 2 * design["opponents"]
    ranking = rank_scores(_scores(design, table), 1 / games, quantiles)
    tags = {setup["name"]: setup["tags"] for setup in protocol["setups"]}
    report, repeats = table.reporter(), table.repeats
    return {
        "ranking": [
            {
                "name": teams[at],
                "score": report(ranking.standings[at].score),
                "best_rank": 1 if repeats else ranking.standings[at].best_rank,
                "worst_rank": len(teams) if repeats else ranking.standings[at].worst_rank,
                "tags": tags[teams[at]],
                "probes": table.probes(range(at * games, (at + 1) * games)),
            }
            for at in ranking.order
        ],
        "ranked_pairs": len(teams) * (len(teams) - 1) // 2,
        "separated_pairs": 0 if repeats else ranking.separated_pairs,
        "repeats": repeats,
    }


def featured(
    protocol: Protocol, analysis: TeamAnalysis, records: Sequence[Record]
) -> dict[int, str]:
    design, lines = _design(protocol), benches.lines_of(records)
    seed = next(seed for seed in protocol["seeds"] if seed not in analysis["left_out"])
    firsts = dict(
        zip(design["teams"], layout(protocol)(seed)[:: 2 * design["opponents"]], strict=True)
    )
    return {
        lines[
            firsts[analysis["ranking"][place]["name"]].slot
        ]: f"The {word} team, on the first seed"
        for place, word in ((0, "top"), (-1, "bottom"))
    }


def measures(analysis: TeamAnalysis) -> dict[str, Interval]:
    return {f"the score of {team['name']}": team["score"] for team in analysis["ranking"]}


def block_scores(protocol: Protocol, records: Sequence[Record]) -> dict[str, list[float]]:
    design = _design(protocol)
    scores = _scores(design, Table(protocol, records, layout(protocol)))
    return dict(zip(design["teams"], scores.T.tolist(), strict=True))


def _scores(design: TeamDesign, table: Table) -> Floats:
    means: Floats = table.scores.reshape(len(table.seeds), len(design["teams"]), -1).mean(axis=2)
    return means


def _design(protocol: Protocol) -> TeamDesign:
    return cast(TeamDesign, protocol["design"])


KIND = Kind(
    seats=(2,),
    settings=TeamSettings,
    design=TeamDesign,
    analysis=TeamAnalysis,
    plan=plan,
    schedule=schedule,
    analyse=analyse,
    featured=featured,
    measures=measures,
    block_scores=block_scores,
)

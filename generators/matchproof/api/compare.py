"""`matchproof compare`."""

import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from matchproof.api import comparing
from matchproof.api.compared import ComparisonResult, MainNumbers, estimate
from matchproof.api.comparing import Comparison
from matchproof.api.confirm import confirm_pick
from matchproof.api.live import GivenGame, GivenPlayer, generators_kept, take_cast
from matchproof.api.options import GameOptions, given, given_seeds, spell_out
from matchproof.api.racing import race_checkpoints, race_players
from matchproof.errors import InputError
from matchproof.kinds import find_kind
from matchproof.pages.benches import REPEATS, UNREPLICATED, in_words, side_of
from matchproof.pages.cautions import play_notes
from matchproof.pages.measures import disagreement
from matchproof.pages.standings.duel import Duel
from matchproof.pages.standings.tables import matchup_table
from matchproof.pages.tables import (
    Column,
    Table,
    amount,
    ends,
    interval_columns,
    percent,
    points,
    signed,
)
from matchproof.publish.reports import comparison_exhibit, study_tables
from matchproof.stats.estimate import points_interval, varies
from matchproof.stats.experiments import paired_difference, seeds_needed
from matchproof.stats.interval import Interval, interval
from matchproof.stats.matchup import elo_of
from matchproof.stats.native import NativeQuantiles
from matchproof.stats.sequential import BettingTest, SequentialResult
from matchproof.store.formats import Record
from matchproof.studies.benches import unreplicated
from matchproof.studies.kind import analyse_study, next_rounds
from matchproof.studies.matchups import Matchup, direct_matchups, lead_of, score_of
from matchproof.studies.results import RankBy, broken_seeds, complete_blocks, measure_of
from matchproof.studies.seeds import open_for_a_look

EDGE = 0.05
Shown = tuple[dict[str, Any], list[Table], MainNumbers]


@spell_out
@generators_kept()
def compare_players(
    *players: GivenPlayer,
    game: GivenGame = None,
    seeds: int | str | Sequence[int] | None = None,
    sequential: bool = False,
    edge: float | None = None,
    greedy_gap: bool = False,
    workers: int | None = None,
    rank_by: RankBy | None = None,
    league: str | Path | None = None,
    find: int | None = None,
    within: float | None = None,
    budget: int | None = None,
    **options: Unpack[GameOptions],
) -> ComparisonResult:
    """Find out which of some players is better, without writing a study.

    In a game of two seats, the first player meets each of the others from both seats. In a game of
    one seat, all play the same seeds. Objects that you pass in are left as they are.

    Args:
        *players: Each is a name, a file, a Stable-Baselines3 model, a torch module, a JAX function
            or any other callable. A dictionary gives names, as in {"new": model, "old": other}.
        game: A name such as "gymnasium:CartPole-v1", an environment, or a function that makes one.
        seeds: A count, a list, or a range such as "101-200". The default is 10, or 100 in a game of
            one seat.
        sequential: Stop as soon as the first player is shown to be better, or to lack the `edge`.
            `seeds` is then the most to play, and its default is 2,000.
        edge: The smallest lead worth detecting: above a score of 0.5, or in points where those
            count.
        greedy_gap: Also let the models play greedily, and show the difference that it makes.
        workers: How many processes to use. The default is one for each core.
        rank_by: Whether "wins" or "points" count, in a game of two seats.
        league: A league's folder. The players are then its checkpoints, and they play seeds that
            the league has not used. With no players named, those that could be best race.
        find: Race all the players, to find so many of the best. The result has their names as
            "found", and "settled" says whether the race ended within its budget.
        within: In a race, the lead that is too small to matter. The default is 0.02 where wins
            count, and otherwise 2% of the range of the first round's points.
        budget: The most matches that a race may play. The default is 10,000 for each player, or
            1,000 in a game of one seat.
        **options: Keys of study.toml that set the game up: `mode`, `arguments`, `wrappers`, `cap`,
            `opening`, `outcome`, `setups` and `perfect_information`.

    Raises:
        InputError: A player or the game cannot be loaded, or they do not fit each other.

    Example:
        ```python
        result = matchproof.compare_players("tactician", "random", game="connect_four", seeds=50)
        print(result.better, result.win_rate)
        ```
    """
    if league is not None and not players and find is None:
        find = 1
    terms = given(find=find, within=within, budget=budget)
    if terms and find is None:
        raise InputError("--within and --budget are for a race. Add --find 1, or leave them out.")
    if terms and (sequential or greedy_gap or edge is not None):
        raise InputError(
            "A race has its own rule for stopping, so it takes no --sequential, --edge or "
            "--greedy-gap. Give its margin with --within."
        )
    asked = None if seeds is None else given_seeds(seeds)
    if league is not None:
        if sequential or greedy_gap or given(game=game, edge=edge, rank_by=rank_by, **options):
            raise InputError("A league says how its checkpoints play. Give only --seeds with it.")
        if not all(isinstance(one, str | os.PathLike) for one in players):
            raise InputError("With a league, the players are its checkpoints. Give their names.")
        if terms:
            return race_checkpoints(league, [*map(str, players)], asked, workers, **terms)
        return confirm_pick(league, [*map(str, players)], seeds, workers)
    if game is None:
        raise InputError(
            "Say which game they play, with --game. It takes the same name as `game` in a "
            "study.toml, such as gymnasium:CartPole-v1."
        )
    if not players:
        raise InputError("Name the players to compare, such as models/*.onnx or random.")
    asked = 2000 if sequential and asked is None else asked
    cast = take_cast(players, game, given(seeds=asked, rank_by=rank_by, **terms, **options))
    if terms:
        return race_players(cast, workers)
    protocol = comparing.plan_comparison(cast.players, cast.settings)
    solo = len(protocol["game"]["seats"]) == 1
    by_points = solo or rank_by == "points"
    if sequential and rank_by == "points":
        raise InputError(
            "The sequential test needs results with known bounds, and points have none. Fix the "
            "number of seeds instead: --edge says how many it takes."
        )
    if edge is not None and not 1e-6 <= edge < (math.inf if by_points else 0.5):
        wanted = "a positive number of points" if by_points else "a share below 0.5, such as 0.02"
        raise InputError(f"The edge {edge:g} cannot be looked for. Give {wanted}.")
    if sequential and greedy_gap:
        raise InputError("Stopping early would bias the greedy gap. Ask for one at a time.")
    greedy, changed = comparing.greedy_protocol(protocol) if greedy_gap else (None, [])
    if not sequential:
        # A schedule that is refused must use up no seeds.
        next_rounds(find_kind(protocol["kind"]), protocol, [])
    open_for_a_look(Path.cwd(), "matchproof compare", protocol)
    spec = cast.spec(protocol)
    with cast.executor(workers) as executor:
        if sequential:
            played = comparing.play_until_decided(protocol, executor, spec, edge or EDGE)
        else:
            played = comparing.play_comparison(protocol, executor, spec)
        again = comparing.play_comparison(greedy, executor, cast.spec(greedy)) if greedy else None
    edge = edge if by_points else edge or EDGE
    data, tables, numbers = (_one_seat if solo else _two_seats)(played, edge)
    names = [entry["name"] for entry in protocol["players"]]
    data["unreplicated"] = unreplicated(protocol["players"], names)
    data["left_out"] = sorted(broken_seeds(played.records + (again.records if again else [])))
    if data["unreplicated"]:
        tables[0] = replace(tables[0], notes=[*tables[0].notes, UNREPLICATED])
    if again:
        pairs = [(name, None) for name in changed] if solo else [(names[0], n) for n in names[1:]]
        data["greedy"] = [_greedy_gap(played, again, *pair) for pair in pairs]
        tables.append(_greedy_table(data["greedy"], by_points))
    favourable = not sequential or data["sequential"]["verdict"] == "promote"
    ok = favourable and not data["left_out"]
    exhibit = comparison_exhibit(played.protocol, played.records, tables)
    return ComparisonResult(data, tables, ok, numbers, played, cast, exhibit)


def _two_seats(played: Comparison, edge: float | None) -> Shown:
    rank_by, complete_records = (
        measure_of(played.protocol["design"]),
        complete_blocks(played.records),
    )
    matchups = direct_matchups(
        played.protocol["players"], complete_records, NativeQuantiles(), "points"
    )
    torn = [one for one in matchups if side_of(one["score"], 0.5) * side_of(*lead_of(one)) < 0]
    for one in matchups if rank_by == "wins" else ():
        del one["points"]
    data: dict[str, Any] = {}
    notes = [REPEATS] if any(row["repeats"] for row in matchups) else []
    if played.sequential:
        data["sequential"], verdict = _conclude(played.sequential, matchups[0])
        notes.append(verdict)
    if pairs := [[one["first"], one["second"]][:: side_of(*lead_of(one))] for one in torn]:
        data["disagreements"] = pairs
        notes.append(disagreement(rank_by, pairs, "give --rank-by {}"))
    rows = []
    for row in matchups:
        scores = list(played.scores(row["first"], row["second"]).values())
        needed = _seeds_needed(scores, edge) if edge else None
        rows.append({**row, **_flat("score", score_of(row)), "seeds_needed": needed})
        size = (edge or 0) * (1 if rank_by == "points" else 100)
        notes += _plan_in_words(f"{size:g} points over {row['second']}", needed)
        if "points" in row:
            margin = in_words(row["points"]["margin"], signed(amount), " points")
            notes.append(f"Its margin over {row['second']} is {margin}.")
    if rank_by == "wins" and not matchups[1:]:
        notes.insert(0, _duel(matchups[0], complete_records).in_words())
    endings = Counter(record["ending"] for record in complete_records)
    table = matchup_table(matchups).with_note(*play_notes(played.protocol, {"endings": endings}))
    data |= {**rows[0], "matchups": rows, "edge": edge}
    table = replace(table, notes=list(dict.fromkeys([*table.notes, *notes])))
    first, (lead, even) = matchups[0], lead_of(matchups[0])
    better = _better(first["first"], first["second"], side_of(lead, even))
    if data.get("sequential", {}).get("verdict") == "promote":
        better = first["first"]
    return data, [table], MainNumbers({}, estimate(first["score"]), estimate(lead, even), better)


def _better(first: str, second: str, side: int) -> str | None:
    return {1: first, -1: second}.get(side)


def _duel(matchup: Matchup, records: Sequence[Record]) -> Duel:
    value, low, high = map(elo_of, ends(matchup["score"]))
    faulty = (compress(one["seats"], one["forfeits"]) for one in records if "forfeits" in one)
    return Duel(matchup, interval(value or 0.0, low, high), Counter(chain.from_iterable(faulty)))


def _conclude(test: BettingTest, matchup: Matchup) -> tuple[SequentialResult, str]:
    """Also gives the matchup the one interval that allows for stopping."""
    result = test.result()
    if matchup["repeats"]:
        result["verdict"] = "inconclusive"
    else:
        matchup["score"] = test.estimate()
    verdict, pairs = result["verdict"], result["pairs"]
    numbers = {
        "promote": f"{matchup['first']} is better than {matchup['second']}",
        "reject": (
            f"{matchup['first']} scores under {percent(test.target)} against {matchup['second']}"
        ),
        "inconclusive": "these seeds decide nothing",
    }[verdict]
    words = f"Sequential test, after {pairs:,} pairs: {numbers} ({verdict}; one-sided, at 5%)."
    return result, words


def _one_seat(played: Comparison, edge: float | None) -> Shown:
    analysis = analyse_study(
        find_kind(played.protocol["kind"]), played.protocol, "", played.records, NativeQuantiles()
    )
    tables, differences, notes = study_tables(played.protocol, analysis), [], []
    for row in analysis["differences"]:
        own, other = played.scores(row["name"]), played.scores(row["against"])
        needed = _seeds_needed([own[seed] - other[seed] for seed in own], edge) if edge else None
        differences.append(
            {**row, **_flat("difference", row["difference"]), "seeds_needed": needed}
        )
        notes += _plan_in_words(
            f"{amount(edge or 0)} between {row['name']} and {row['against']}", needed
        )
    tables[0] = replace(tables[0], notes=[*tables[0].notes, *notes])
    players = [{**row, **_flat("mean", row["mean"])} for row in analysis["players"]]
    data: dict[str, Any] = {"players": players, "differences": differences, "edge": edge}
    data["too_few_seeds"] = "too_few_seeds" in analysis
    means = {row["name"]: estimate(row["mean"]) for row in analysis["players"]}
    if not analysis["differences"]:
        return data, tables, MainNumbers(means, None, None, None)
    # The analysis has the second player less the first.
    second = analysis["differences"][0]
    side = 0 if data["too_few_seeds"] else side_of(second["difference"])
    better = _better(second["name"], second["against"], side)
    return data, tables, MainNumbers(means, None, estimate(second["difference"], sign=-1), better)


def _seeds_needed(values: Sequence[float], edge: float) -> int | None:
    """None where nothing varied, which says nothing of how much could."""
    array = np.array(values, float)
    return seeds_needed(float(array.std(ddof=1)), edge) if varies(array) else None


def _plan_in_words(edge: str, needed: int | None) -> list[str]:
    words = f"To detect an edge of {edge} four times in five takes about {needed or 0:,} seeds."
    return [words] if needed else []


def _greedy_gap(
    sampled: Comparison, greedy: Comparison, player: str, opponent: str | None
) -> dict[str, Any]:
    before, after = sampled.scores(player, opponent), greedy.scores(player, opponent)
    seeds, quantiles = [seed for seed in before if seed in after], NativeQuantiles()
    old, new = (np.array([scores[seed] for seed in seeds], float) for scores in (before, after))
    rank_by = measure_of(sampled.protocol["design"])
    gap = (
        paired_difference(new, old, quantiles, rank_by == "points")
        if opponent
        else points_interval(new - old, quantiles)
    )
    means = {"sampled": float(old.mean()), "greedy": float(new.mean())}
    return {"name": player, "against": opponent, **means, **_flat("gap", gap)}


def _greedy_table(gaps: Sequence[Mapping[str, Any]], by_points: bool) -> Table:
    show = amount if by_points else percent
    return Table(
        "greedy",
        "The greedy gap",
        [
            Column("Player"),
            Column("Sampled", show),
            Column("Greedy", show),
            *interval_columns("Gap", amount if by_points else points),
        ],
        [
            [
                f"{gap['name']} against {gap['against']}" if gap["against"] else gap["name"],
                *(gap["sampled"], gap["greedy"], gap["gap"], *(gap["interval"] or (None, None))),
            ]
            for gap in gaps
        ],
    )


def _flat(key: str, estimate: Interval) -> dict[str, Any]:
    bounds = None if estimate["low"] is None else [estimate["low"], estimate["high"]]
    return {key: estimate["value"], "interval": bounds}

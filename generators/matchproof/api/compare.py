"""`matchproof compare`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from matchproof.api.result import Result
from matchproof.engine.executors import open_executor
from matchproof.publish.kinds.arena import matchup_table
from matchproof.publish.reports import study_tables
from matchproof.stats.native import NativeQuantiles
from matchproof.store.formats import Interval
from matchproof.store.records import UNPLAYED
from matchproof.studies.compare import Trial, plan_comparison, play_comparison
from matchproof.studies.kind import analyse_study
from matchproof.studies.standings import Results, direct_matchups


def compare_players(
    *players: str | os.PathLike[str],
    game: str,
    seeds: int | str | Sequence[int] = 10,
    mode: Literal["sampled", "greedy"] | None = None,
    arguments: Mapping[str, Any] | None = None,
    outcome: str | None = None,
    cap: int | None = None,
    opening: int | None = None,
    workers: int | None = None,
) -> Result:
    """Play the first player against each other one, from both seats, or all on a one-seat game."""
    options = {
        "mode": mode,
        "arguments": arguments,
        "outcome": outcome,
        "cap": cap,
        "opening": opening,
    }
    settings = {"game": game, "seeds": seeds if isinstance(seeds, int | str) else list(seeds)}
    settings |= {key: value for key, value in options.items() if value is not None}
    protocol = plan_comparison([os.fspath(player) for player in players], settings)
    with open_executor(workers) as executor:
        trial = play_comparison(protocol, executor)
    return _two_seats(trial) if len(protocol["game"]["seats"]) == 2 else _one_seat(trial)


def _two_seats(trial: Trial) -> Result:
    broken = {record["seed"] for record in trial.records if record["ending"] in UNPLAYED}
    records = [record for record in trial.records if record["seed"] not in broken]
    names = [entry["name"] for entry in trial.protocol["players"]]
    matchups, _ = direct_matchups(
        names, records, Results.of(names, records).tally(), NativeQuantiles()
    )
    rows = [{**row, **_flat("score", row["score"])} for row in matchups]
    data = {**rows[0], "matchups": rows, "left_out": sorted(broken)}
    return Result(data, [matchup_table(matchups)], ok=not broken)


def _one_seat(trial: Trial) -> Result:
    analysis = analyse_study(trial.protocol, "", trial.records, NativeQuantiles())
    data = {
        "players": [{**row, **_flat("mean", row["mean"])} for row in analysis["players"]],
        "differences": [
            {**row, **_flat("difference", row["difference"])} for row in analysis["differences"]
        ],
        "left_out": analysis["left_out"],
    }
    return Result(data, study_tables(trial.protocol, analysis), ok=not analysis["left_out"])


def _flat(key: str, estimate: Interval) -> dict[str, Any]:
    bounds = None if estimate["low"] is None else [estimate["low"], estimate["high"]]
    return {key: estimate["value"], "interval": bounds}

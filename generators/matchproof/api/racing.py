"""`matchproof compare --find`: a race that stores nothing, of any players or of a league's."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from matchproof.api.compared import ComparisonResult, MainNumbers, estimate
from matchproof.api.comparing import Comparison, plan_comparison, play_comparison
from matchproof.api.confirm import open_league
from matchproof.api.live import Cast
from matchproof.kinds import find_kind
from matchproof.kinds.league.confirming import league_race
from matchproof.kinds.league.tables import finalists
from matchproof.kinds.race.analysis import race_results
from matchproof.kinds.race.design import steward_of
from matchproof.kinds.race.tables import finding, race_tables
from matchproof.pages.cautions import play_notes
from matchproof.publish.exhibits import Exhibit
from matchproof.stats.native import NativeQuantiles
from matchproof.studies.kind import Adaptive, Kind
from matchproof.studies.racing import Steward, progress_in_words
from matchproof.studies.results import broken_seeds, complete_blocks
from matchproof.studies.seeds import open_for_a_look
from matchproof.studies.settings import Seeds


def race_players(cast: Cast, workers: int | None) -> ComparisonResult:
    """The cast's settings say what to find."""
    steward = steward_of(plan_comparison(cast.players, cast.settings))
    return _race(find_kind("race"), steward, cast, workers)


def race_checkpoints(
    league: str | Path, names: Sequence[str], seeds: Seeds | None, workers: int | None, **terms: Any
) -> ComparisonResult:
    """Race these checkpoints, or those that could be best. They play as they did in the league."""
    study = open_league(league)
    names = names or finalists(study.analysis, terms["find"] + 1)
    steward, race = (
        league_race(study.protocol, study.digest, names, seeds, **terms),
        find_kind("race"),
    )
    kind = replace(
        race,
        design=replace(race.design, rounds=lambda _, records: [steward.follow(records).coming]),
        adaptive=Adaptive(
            as_played=lambda protocol, _: protocol,
            status=lambda _, records: progress_in_words(steward, steward.follow(records)),
        ),
    )
    return _race(kind, steward, Cast({}, root=study.root), workers)


def _race(kind: Kind, steward: Steward, cast: Cast, workers: int | None) -> ComparisonResult:
    protocol = steward.track.protocol
    # A race that is refused must use up no seeds.
    steward.start()
    open_for_a_look(cast.root, "matchproof compare", protocol)
    with cast.executor(workers) as executor:
        played = play_comparison(protocol, executor, cast.spec(protocol), kind)
    records = complete_blocks(played.records)
    results = race_results(steward, steward.follow(records), records, NativeQuantiles())
    left_out = sorted(broken_seeds(played.records))
    data = {**results, "matches": len(played.records), "left_out": left_out}
    endings = {"endings": {"cap": sum(record["ending"] == "cap" for record in records)}}
    tables = [table.with_note(*play_notes(protocol, endings)) for table in race_tables(results)]
    means = {one["name"]: estimate(one["score"]) for one in [*results["racers"], *results["fresh"]]}
    rivals = results["racers"][1 : len(results["order"])]
    clear = results["settled"] and all((one["most_ahead"] or 0) < 0 for one in rivals)
    better = results["found"][0] if clear else None
    numbers = MainNumbers(means if steward.track.field.alone else {}, None, None, better)
    used = {record["seed"] for record in played.records}
    seeds = [seed for seed in protocol["seeds"] if seed in used]
    kept = Comparison({**protocol, "seeds": seeds}, played.records, played.streams)
    exhibit = Exhibit(tables, sentence=finding(results))
    return ComparisonResult(data, tables[:1], not left_out, numbers, kept, cast, exhibit)

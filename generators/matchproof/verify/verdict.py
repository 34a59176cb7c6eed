"""An experiment's result. The browser works it out and `verify` checks it, by one function."""

from collections.abc import Sequence
from typing import cast

from matchproof.stats.estimate import mean_interval, points_interval
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.solo import compare
from matchproof.store.experiment import Experiment, Verdict
from matchproof.store.formats import Protocol, Record
from matchproof.studies.kind import Kind
from matchproof.studies.results import block_scores, measure_of, whole_blocks
from matchproof.studies.standings import direct_matchups, lead_of
from matchproof.verify.findings import Stop
from matchproof.verify.records import check_schedule, first_difference, impossibility, scheduled


def contenders(protocol: Protocol) -> list[str]:
    """What an experiment compares: a team bench's teams, a side's entrants, or else the players."""
    if protocol["kind"] == "team":
        return list(cast(dict[str, list[str]], protocol["design"])["teams"])
    design = protocol["design"]
    if "compared" in design:
        return list(design["compared"])
    if "sides" in design:
        return [one["players"][0] for side in design["sides"] for one in side["entrants"]]
    return [entry["name"] for entry in protocol["players"]]


def verdict_of(
    kind: Kind, protocol: Protocol, records: Sequence[Record], quantiles: Quantiles
) -> Verdict | None:
    whole = whole_blocks(records)
    if not whole:
        return None
    teams = protocol["kind"] == "team" or kind.narrow is not None
    scores = block_scores(whole)
    if teams:
        by_team = kind.block_scores(protocol, whole)
        scores = {team: dict(enumerate(means)) for team, means in by_team.items()}
    own, *other = (scores[name] for name in contenders(protocol))
    if len(protocol["game"]["seats"]) == 2 and not teams:
        (met,) = direct_matchups(
            protocol["players"], whole, quantiles, measure_of(protocol["design"])
        )
        estimate, wins, draws, losses = lead_of(met)[0], met["wins"], met["draws"], met["losses"]
    elif other:
        gap = compare([*own.values()], [other[0][seed] for seed in own], quantiles)
        estimate, wins, draws, losses = gap["difference"], gap["wins"], gap["ties"], gap["losses"]
        if kind.narrow:
            estimate = points_interval([own[seed] - other[0][seed] for seed in own], quantiles)
    else:
        estimate, wins, draws, losses = mean_interval([*own.values()], quantiles), 0, 0, 0
    return {"seeds": len(own), "estimate": estimate, "wins": wins, "draws": draws, "losses": losses}


def check_stated_result(
    kind: Kind, experiment: Experiment, name: str, quantiles: Quantiles
) -> None:
    """That it follows from the file's own matches, which are possible and as scheduled."""
    protocol, records = experiment["protocol"], experiment["matches"]
    check_schedule(records, scheduled(kind, protocol, name), name)
    for number, record in enumerate(records, 1):
        if problem := impossibility(protocol, record):
            raise Stop(
                "records.outcome", name, f"Match {number} of {name} is impossible: {problem}."
            )
    if first_difference(experiment["verdict"], verdict_of(kind, protocol, records, quantiles)):
        message = f"The result in {name} does not follow from its matches."
        raise Stop("records.analysis", name, message)

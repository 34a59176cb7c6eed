"""An experiment's result. The browser works it out and `verify` checks it, by one function."""

from collections.abc import Sequence

from matchproof.stats.estimate import points_interval
from matchproof.stats.quantiles import Quantiles
from matchproof.stats.solo import compare, score_interval
from matchproof.store.experiment import Experiment, Verdict
from matchproof.store.formats import Protocol, Record
from matchproof.studies.claims import Lead
from matchproof.studies.kind import Kind
from matchproof.studies.matchups import direct_matchups, lead_of
from matchproof.studies.results import block_scores, complete_blocks, measure_of
from matchproof.verify.findings import Stop
from matchproof.verify.records import check_schedule, first_difference, impossibility, scheduled


def contenders(kind: Kind, protocol: Protocol) -> list[str]:
    """What an experiment compares: the players, unless the kind says otherwise."""
    if kind.contest:
        return kind.contest.contenders(protocol)
    return [entry["name"] for entry in protocol["players"]]


def verdict_of(
    kind: Kind, protocol: Protocol, records: Sequence[Record], quantiles: Quantiles
) -> Verdict | None:
    complete = complete_blocks(records)
    if not complete:
        return None
    scores = block_scores(complete)
    if kind.contest:
        by_name = kind.analysis.block_scores(protocol, complete)
        scores = {name: dict(enumerate(means)) for name, means in by_name.items()}
    own, *other = (scores[name] for name in contenders(kind, protocol))
    # Only the intervals of one-seat games differ from one version of the analysis to another.
    version = 1 if kind.contest else protocol["analysis_version"]
    if len(protocol["game"]["seats"]) == 2 and not kind.contest:
        (met,) = direct_matchups(
            protocol["players"], complete, quantiles, measure_of(protocol["design"])
        )
        estimate, wins, draws, losses = lead_of(met)[0], met["wins"], met["draws"], met["losses"]
    elif other:
        gap = compare([*own.values()], [other[0][seed] for seed in own], quantiles, version)
        estimate, wins, draws, losses = gap["difference"], gap["wins"], gap["ties"], gap["losses"]
        if kind.contest and kind.contest.in_points:
            estimate = points_interval([own[seed] - other[0][seed] for seed in own], quantiles)
    else:
        estimate, wins, draws, losses = score_interval([*own.values()], quantiles, version), 0, 0, 0
    return {"seeds": len(own), "estimate": estimate, "wins": wins, "draws": draws, "losses": losses}


def leads_in(kind: Kind, protocol: Protocol, verdict: Verdict | None) -> list[Lead]:
    """The result as a lead of one contender over the other. A single player has none."""
    first, *others = contenders(kind, protocol)
    if verdict is None or not others:
        return []
    duel = len(protocol["game"]["seats"]) == 2 and not kind.contest
    even = 0.5 if duel and measure_of(protocol["design"]) == "wins" else 0.0
    return [Lead(first, others[0], verdict["estimate"], even)]


def check_stated_result(
    kind: Kind, experiment: Experiment, name: str, quantiles: Quantiles
) -> None:
    """Stop unless an experiment's matches are possible, as scheduled, and give its stated
    result."""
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

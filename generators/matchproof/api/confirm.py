"""`matchproof compare --league`: plays one checkpoint against named rivals, on fresh seeds."""

from collections.abc import Sequence
from pathlib import Path

from matchproof.api.compared import ComparisonResult, MainNumbers, estimate
from matchproof.api.comparing import Comparison
from matchproof.api.live import Cast
from matchproof.engine.workers.opening import open_executor
from matchproof.errors import InputError
from matchproof.kinds.league.confirming import Confirmation, unused_seeds
from matchproof.kinds.league.tables import Wording
from matchproof.pages.tables import Column, Table, ends, interval_columns
from matchproof.stats.interval import above, below
from matchproof.stats.native import NativeQuantiles
from matchproof.studies.claims import TOO_FEW_SEEDS, too_few_seeds
from matchproof.studies.freeze import worker_spec
from matchproof.studies.play import play_slots
from matchproof.studies.results import broken_seeds, complete_blocks
from matchproof.studies.seeds import open_for_a_look
from matchproof.studies.settings import parse_seeds
from matchproof.studies.stored import StoredStudy, study_folder


def open_league(league: str | Path) -> StoredStudy:
    study = StoredStudy(study_folder(league))
    if study.protocol["kind"] != "league":
        raise InputError(f"{league} is not a league. Name the players' files, and give --game.")
    return study


def confirm_pick(
    league: str | Path,
    names: Sequence[str],
    seeds: int | str | Sequence[int] | None,
    workers: int | None,
) -> ComparisonResult:
    """The checkpoints play exactly as they did in the league. A count names unused seeds."""
    study = open_league(league)
    chosen = unused_seeds(study.protocol, study.digest) if seeds is None else parse_seeds(seeds)
    if isinstance(seeds, int | str) and str(seeds).strip().isdecimal():
        chosen = unused_seeds(study.protocol, study.digest, len(chosen))
    trial = Confirmation(study.protocol, names, [*chosen])
    open_for_a_look(study.root, "matchproof compare", trial.protocol)
    with open_executor(workers) as executor:
        played = play_slots(worker_spec(trial.protocol, study.root), trial.slots, executor)
    records = [match.record for match in played]
    if not (complete_records := complete_blocks(records)):
        raise InputError(
            "No seed was played in full, so there is nothing to compare. Mend what failed."
        )
    results, words = trial.results(complete_records, NativeQuantiles()), Wording(study.protocol)
    rows, too_few = (
        [],
        too_few_seeds(study.protocol, len({record["seed"] for record in complete_records})),
    )
    for one in results:
        ahead, behind = above(one["score"], words.even), below(one["score"], words.even)
        verdict = "ahead" if ahead else "behind" if behind else "not separated"
        if too_few:
            verdict = "not separated"
        rows.append((one["name"], *ends(one["score"]), verdict))
    columns = [Column("Rival"), *interval_columns(words.versus, words.show_versus)]
    left_out = sorted(broken_seeds(records))
    title = f"{names[0]} on {len(chosen) - len(left_out):,} seeds that the league has not used"
    notes = ["Intervals are 95%, and each holds alone."]
    if too_few:
        notes.append(TOO_FEW_SEEDS)
    table = Table("confirmation", title, [*columns, Column("The pick is")], rows, notes)
    data = {"pick": names[0], "rivals": results, "left_out": left_out}
    better = {"ahead": names[0], "behind": results[0]["name"]}.get(str(rows[0][-1]))
    numbers = MainNumbers({}, None, estimate(results[0]["score"], words.even), better)
    comparison = Comparison(trial.protocol, records, [match.stream for match in played])
    cast = Cast({}, root=study.root)
    return ComparisonResult(data, [table], not left_out, numbers, comparison, cast)

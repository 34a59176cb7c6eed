"""`matchproof recap`."""

from collections.abc import Sequence
from pathlib import Path

from matchproof.api.result import Result
from matchproof.engine.play import Engine
from matchproof.engine.referee import ReplayError
from matchproof.engine.workers.apart import replaying_engine
from matchproof.engine.workers.opening import open_executor
from matchproof.errors import InputError
from matchproof.games.standard import is_standard
from matchproof.pages.tables import Column, Table, rounded
from matchproof.store.files import path_from_root, read_json
from matchproof.store.formats import CATALOG, MATCHES, Record, played_elsewhere
from matchproof.store.records import UNPLAYED
from matchproof.studies import recap
from matchproof.studies.freeze import worker_spec
from matchproof.studies.stored import StoredStudy, study_folder

_UNEVENTFUL = "Nothing notable happened. `matchproof recap --every-step` lists the choices."


def recap_match(
    study: str | Path,
    match: int | None = None,
    *,
    every_step: bool = False,
    trust_game_code: bool = False,
) -> Result:
    """Tell a recorded match in plain words.

    Args:
        study: The study's folder, such as "evidence/main".
        match: The match's line in matches.jsonl, counted from 0. The default is the first of the
            study's catalog or, for a promotion, the game that the verdict suggests reading.
        every_step: Also list every choice.
        trust_game_code: Run Python that the study names. It runs with your rights.

    Raises:
        InputError: The study has no such match, or its game cannot be replayed here.

    Example:
        ```python
        print(matchproof.recap_match("evidence/main", 0))
        ```
    """
    stored = with_matches(StoredStudy(study_folder(study)))
    protocol, records, game = stored.protocol, stored.records, stored.protocol["game"]
    if match is None:
        match = read_json(stored.folder / CATALOG, "catalog")["matches"][0]["match"]
    require_played(stored, match)
    require_trust(stored, trust_game_code, "A recap")
    try:
        with open_executor(1) as executor:
            engine = replaying_engine(worker_spec(protocol, stored.root), executor)
            (story,) = engine.each(_tell, [(records[match], stored.logs(match))])
    except ReplayError as error:
        raise InputError(
            f"Match {match} does not replay: {error}. `matchproof verify` says what changed."
        ) from None
    table = story_table(f"Match {match}", game["seats"], records[match], story, every_step)
    data = {"match": match, "record": records[match], "steps": story, "result": table.notes[0]}
    return Result(data, [table])


def _tell(engine: Engine, match: tuple[Record, list[bytes]]) -> list[recap.Moment]:
    return recap.moments(engine, *match)


def story_table(
    title: str,
    seats: Sequence[str],
    record: Record,
    story: Sequence[recap.Moment],
    every_step: bool = False,
) -> Table:
    told = recap.lines(seats, story, every_step)
    return Table(
        "recap",
        f"{title}: {recap.cast_in_words(seats, record)}",
        [Column("Step", rounded), Column("What happened")],
        [
            ("" if at and told[at - 1][0] == step else step + 1, line)
            for at, (step, line) in enumerate(told)
        ],
        [recap.ending_in_words(seats, record)] + ([_UNEVENTFUL] if story and not told else []),
    )


def require_played(study: StoredStudy, match: int) -> int:
    name, records = study.folder.name, study.records
    if not 0 <= match < len(records):
        raise InputError(f"{name} has no match {match}. Choose from 0 to {len(records) - 1}.")
    if records[match]["ending"] in UNPLAYED:
        raise InputError(f"Match {match} of {name} was never played out. Choose another.")
    return match


def require_trust(study: StoredStudy, trusted: bool, what: str) -> None:
    """`what` replays the study's game."""
    game = study.protocol["game"]
    if not trusted and not is_standard(game, study.protocol["setups"]):
        raise InputError(
            f"{what} replays {game['id']}, which runs code that the study names. Add "
            "--trust-game-code to allow it."
        )


def with_matches(study: StoredStudy) -> StoredStudy:
    """A study that plays nothing itself stands for the first of those that it rests on."""
    used = (
        StoredStudy(study.root / path_from_root(study.root, folder))
        for folder in study.protocol.get("uses", ())
    )
    for one in (study, *used) if MATCHES not in study.hashes else (study,):
        if CATALOG in one.hashes and not played_elsewhere(one.protocol):
            return one
    raise InputError(f"{study.folder.name} records no moves, so it has no match to show.")

"""`matchproof gate`: puts a player through named checks of its behaviour."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from matchproof.api.live import GivenGame, GivenPlayer, generators_kept, take_cast
from matchproof.api.options import GameOptions, given, given_seeds, spell_out
from matchproof.api.recap import story_table
from matchproof.api.result import Result
from matchproof.engine.play import Engine
from matchproof.engine.workers.apart import replaying_engine
from matchproof.kinds import find_kind
from matchproof.kinds.gate.analysis import CheckResult, Failure
from matchproof.kinds.gate.design import schedule
from matchproof.kinds.gate.pages import gate_table, shortfall
from matchproof.kinds.promotion.promote import GATE_SEEDS
from matchproof.pages.tables import Table
from matchproof.stats.native import NativeQuantiles
from matchproof.store.action_logs import inflate_logs
from matchproof.store.records import UNPLAYED, Played
from matchproof.studies import recap
from matchproof.studies.evidence import annotated_records
from matchproof.studies.freeze import freeze
from matchproof.studies.kind import analyse_study
from matchproof.studies.play import play_slots
from matchproof.studies.seeds import open_for_a_look

_SHOWN_LINES = 60


@spell_out
@generators_kept()
def run_gate(
    *players: GivenPlayer,
    game: GivenGame,
    checks: str | os.PathLike[str] | None = None,
    field: str | os.PathLike[str] | None = None,
    seeds: int | str | Sequence[int] = GATE_SEEDS,
    workers: int | None = None,
    **options: Unpack[GameOptions],
) -> Result:
    """Put players through pass-or-fail checks on how they behave. Nothing is stored.

    Args:
        *players: Names, files or objects in memory, as for `compare_players`.
        game: A name such as "gymnasium:CartPole-v1", an environment, or a function that makes one.
        checks: A Python file of functions marked with `check`. They run after the game's own.
        field: The opponent, in a game of two seats. The default is the player itself.
        seeds: A count, a list, or a range such as "101-200".
        workers: How many processes to use. The default is one for each core.
        **options: Keys of study.toml that set the game up: `mode`, `arguments`, `wrappers`, `cap`,
            `opening`, `outcome`, `setups` and `perfect_information`.

    Returns:
        A result that is false if a blocking check fails.

    Raises:
        InputError: A player, the game or the file of checks cannot be loaded.

    Example:
        ```python
        result = matchproof.run_gate("tactician", game="connect_four")
        assert result, str(result)
        ```
    """
    settings = given(kind="gate", field=field, seeds=given_seeds(seeds), **options)
    settings |= given(checks=checks and os.path.relpath(checks))
    cast = take_cast(players, game, settings)
    settings = {**cast.settings, "players": cast.players}
    protocol = freeze(find_kind, settings, Path.cwd(), "The gate", stored=False)
    slots = schedule(protocol)
    open_for_a_look(Path.cwd(), "matchproof gate", protocol)
    spec = cast.spec(protocol)
    with cast.executor(workers) as executor:
        played = play_slots(spec, slots, executor)
        kind, engine = find_kind("gate"), replaying_engine(spec, executor)
        records = annotated_records(kind, protocol, engine, played)
        policies = analyse_study(kind, protocol, "", records, NativeQuantiles())["policies"]
        failures = [
            (gated["name"], check, failure, played[failure["match"]])
            for gated in policies
            for check in gated["checks"]
            if not check["passed"] and (failure := check["failure"])
        ]
        shown = engine.each(_show_failure, failures)
    passed = all(gated["passed"] for gated in policies)
    return Result({"passed": passed, "policies": policies}, [*shown, gate_table(policies)], passed)


def _show_failure(engine: Engine, failed: tuple[str, CheckResult, Failure, Played]) -> Table:
    """The match; or for a decision, the match up to it and the position."""
    policy, check, failure, match = failed
    record, game, step = match.record, engine.game.entry, failure["step"]
    side = game["seats"][failure["seat"]]
    title = f"{policy}: {shortfall(check)}.\nThe first failure, by {side}"
    if record["ending"] in UNPLAYED:
        return Table("recap", f"{title}, on seed {record['seed']}: {match.trouble}", [], [])
    logs = inflate_logs(game, record, match.stream)
    story = recap.moments(engine, record, logs, -1 if step is None else step)
    table = story_table(title, game["seats"], record, story if step is None else story[: step + 1])
    notes = [*table.notes, *filter(None, [match.trouble])]
    if step is not None:
        position = f"The position before step {step + 1}: {story[step]['position']}."
        choice = f"At step {step + 1}, {side} chooses {story[step]['choices'][failure['seat']]}."
        notes = [position, choice] if story[step]["position"] else [choice]
    return replace(table, rows=table.rows[-_SHOWN_LINES:], notes=notes)

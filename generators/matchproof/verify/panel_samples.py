"""Works out a panel's positions again, and samples of its labels and rankings."""

import random
from collections.abc import Mapping, Sequence

import numpy as np

from matchproof.engine.lineup import Lineup
from matchproof.errors import InputError
from matchproof.games.panel_hooks import panel_hooks
from matchproof.players.load import find_script
from matchproof.store.action_logs import inflate_logs
from matchproof.store.formats import Protocol
from matchproof.studies.panel.contents import (
    Panel,
    draw_positions,
    draw_scenes,
    every_future,
    returns_of,
)
from matchproof.studies.panel.entries import SCENES, RankerEntry, Ranking, Scenes, design_of
from matchproof.studies.panel.public import public
from matchproof.studies.panel.rankers import find_diagnostic, learns, rank
from matchproof.verify.audit import is_misdescribed
from matchproof.verify.examine import Examination
from matchproof.verify.findings import Finding
from matchproof.verify.records import Matches

# Rough costs, which only size the samples.
_UNCOMPILED_SLOWDOWN = 400
_STEP_SECONDS, _PYTHON_SECONDS = 1e-6, 1e-4
_MODEL_TOLERANCE, _OTHER_TOLERANCE = 1e-4, 1e-7


async def redraw(
    matches: Matches, panel: Panel, scenes: Scenes, file: str, lineup: Lineup
) -> Examination:
    protocol = matches.protocol
    games = zip(matches.records, matches.streams, strict=True)
    logs = [inflate_logs(protocol["game"], record, stream) for record, stream in games]
    wanted = design_of(protocol)["recipe"]["positions"]
    drawn, stored = (
        [(position["game"], position["step"], public(position)) for position in positions]
        for positions in (draw_positions(lineup, matches.records, logs, wanted), panel.positions)
    )
    if drawn != stored:
        message = f"{file} does not hold the positions that its rule takes from the games."
    elif scenes != draw_scenes(lineup, panel.positions):
        message = f"{SCENES} does not show the positions of {file}."
    else:
        return Examination()
    return Examination([Finding("replay.positions", file, message)])


async def relabel(
    protocol: Protocol, panel: Panel, seed: int, seconds: float, file: str, lineup: Lineup
) -> Examination:
    """Compiled, whole positions; otherwise single futures."""
    recipe, chance = design_of(protocol)["recipe"], random.Random(seed)
    name, count = recipe["continuation"], len(panel.positions)
    cost = _seconds(lineup, {"name": name, "kind": "player"}) * min(recipe["horizon"], 50)
    if not lineup.compiled and cost > seconds:
        return Examination(notes=[f"{name} is too slow here to play any future again."])
    checked = futures = 0
    try:
        if is_misdescribed(await lineup.player(name)):
            raise InputError(f"The protocol misstates the inputs or outputs of {name}.")
        for at in chance.sample(range(count), count):
            pairs = every_future(panel.positions[at], recipe["futures"])
            pairs = pairs if lineup.compiled else [chance.choice(pairs)]
            again = await returns_of(lineup, protocol, panel.positions[at], pairs)
            differing = np.mean(again != panel.returns[at][*np.transpose(pairs)])
            # A model's near tie, settled otherwise by another runtime, changes the odd future.
            if differing > (0.01 if lineup.entries[name]["kind"] == "onnx" else 0):
                message = f"The futures of position {at + 1} give other returns than {file} holds."
                return Examination([Finding("audit.labels", file, message)])
            checked, futures = checked + 1, futures + len(pairs)
            if futures * cost >= seconds:
                break
    except InputError as error:
        return Examination([Finding("audit.model", file, str(error))])
    whole = "every label" if lineup.compiled else "one future"
    note = f"{futures:,} futures were played again: {whole} of {checked:,} of {count:,} positions."
    return Examination(notes=[note])


async def rerank(
    protocol: Protocol,
    panel: Panel,
    rankings: Mapping[str, Sequence[Ranking]],
    seed: int,
    seconds: float,
    file: str,
    lineup: Lineup,
) -> Examination:
    """A ranker that learns is fitted again for one fold."""
    design, chance, found = design_of(protocol), random.Random(seed), Examination()
    count, sizes = len(panel.positions), []
    for entry in design["rankers"]:
        name = entry["name"]
        try:
            if entry["kind"] == "player" and is_misdescribed(await lineup.player(name)):
                raise InputError(f"The protocol misstates the inputs or outputs of {name}.")
            if await learns(lineup, entry):
                sample = panel.fold(chance.choice(panel.games))
            else:
                affordable = int(seconds / 2 / _seconds(lineup, entry))
                sample = chance.sample(range(count), min(count, max(affordable, lineup.compiled)))
            again = await rank(lineup, design, entry, panel, sample)
        except InputError as error:
            found.findings.append(Finding("audit.model", file, str(error)))
            continue
        is_model = entry["kind"] == "player" and lineup.entries[name]["kind"] == "onnx"
        wrong = [at for at in sorted(again) if not _agree(rankings[name][at], again[at], is_model)]
        if wrong:
            message = f"In position {wrong[0] + 1}, {name} ranks otherwise than {file} says."
            found.findings.append(Finding("audit.ranking", file, message))
        sizes.append(f"{name} {len(sample):,}")
    found.notes.append(f"Positions ranked again, of {count:,}: {', '.join(sizes)}.")
    return found


def _agree(stored: Ranking, again: Ranking, is_model: bool) -> bool:
    """A model's values differ in their last bits between runtimes, and its pick may follow."""
    tolerance = _MODEL_TOLERANCE if is_model else _OTHER_TOLERANCE
    first, second = (np.array(each["values"], np.float64) for each in (stored, again))
    close = np.allclose(first, second, tolerance, tolerance, equal_nan=True)
    same_pick = is_model or stored["played"] == again["played"]
    return close and same_pick and stored.get("halves") == again.get("halves")


def _seconds(lineup: Lineup, entry: RankerEntry) -> float:
    """For one decision."""
    if entry["kind"] == "diagnostic":
        script = find_diagnostic(panel_hooks(lineup.game.entry["id"]), entry)
        if objection := script.objection(entry["script"]["parameters"]):
            raise InputError(objection)
        cost = script.seconds(entry["script"]["parameters"])
    elif wanted := lineup.entries[entry["name"]].get("script"):
        cost = find_script(lineup.game, wanted).seconds(wanted["parameters"])
    else:
        cost = _PYTHON_SECONDS * (lineup.entries[entry["name"]]["kind"] == "python")
    return (cost + _STEP_SECONDS) * (1 if lineup.compiled else _UNCOMPILED_SLOWDOWN)

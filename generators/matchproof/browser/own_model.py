"""A visitor's own ONNX file, as a player of a live match."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, cast

from matchproof.browser.networks import load_model
from matchproof.browser.visit import Visit
from matchproof.engine.canary import random_play
from matchproof.engine.play import Engine
from matchproof.errors import InputError
from matchproof.games.seats import entry_at, like_seats
from matchproof.games.spaces import ActionSpace
from matchproof.players.entries import ModelEntry, OutputKind, PlayerEntry, Tensor
from matchproof.players.model.binding import bind
from matchproof.players.model.conventions import Wiring, value_head
from matchproof.players.model.meaning import meaning_of_action, meaning_of_scores
from matchproof.players.player import Question

_PROBES = 24
_ROUNDING = 1e-3
IN_WORDS: dict[OutputKind, str] = {
    "logits": "Logits, to sample from, as PPO does",
    "probabilities": "Probabilities, to sample from",
    "q_values": "Scores or Q-values, of which the best is played, as in DQN",
    "action": "The action, to play as it is",
    "unit_action": "An action from −1 to 1, to scale to the game's range",
    "squashed_mean": "A mean, to pass through tanh and scale to the game's range, as in SAC",
}


async def own_player(
    visit: Visit, name: str, digest: str, seat: int, kind: OutputKind | None
) -> PlayerEntry:
    """The entry of a file that the Worker holds, with its output read as `kind`."""
    inputs, outputs = await load_model(name, digest)
    binding, kind = bind(name, inputs, outputs, entry_at(visit.game.entry, seat), {}, kind)
    model = cast(ModelEntry, {"file": name, "sha256": digest, "output": kind, **binding})
    # Beside models that all play greedily, a file that sampled would look worse than it is.
    modes = {one["mode"] for one in visit.protocol["players"] if one["kind"] == "onnx"}
    mode: Any = "greedy" if kind in ("q_values", "action") or modes == {"greedy"} else "sampled"
    return {"name": name, "kind": "onnx", "mode": mode, "path": name, "model": model, "seat": seat}


async def readings_of(visit: Visit, name: str, digest: str, seat: int) -> list[OutputKind]:
    """What the file's output can be, going by its name and by the numbers that it gives.

    A wrong reading would still play, but badly. So where several remain, the visitor is asked.
    """
    entry = await own_player(visit, name, digest, seat, None)
    assumed, space = entry["model"]["output"], entry_at(visit.game.entry, seat)["actions"]
    policy, (_, outputs) = entry["model"]["outputs"][0]["name"], await load_model(name, digest)
    rows = await _probe(visit, entry)
    if assumed == "logits":
        return _readings_of_scores(name, policy, outputs, space, rows)
    if assumed == "action" and space["kind"] == "box":
        is_unit = all(abs(value) <= 1 for row in rows for value in row)
        # A browser reads no graph, so any other output may follow the observation.
        reads = {tensor["name"]: {"observation"} for tensor in outputs}
        wiring = Wiring(reads, ranges={policy: (-1, 1)} if is_unit else {})
        if meaning_of_action(policy, outputs, wiring, space).question:
            return ["action", "unit_action", "squashed_mean"]
        if meaning_of_action(policy, outputs, Wiring(reads), space).question:
            return ["action", "squashed_mean"]
    return [assumed]


def _readings_of_scores(
    name: str,
    policy: str,
    outputs: Sequence[Tensor],
    space: ActionSpace,
    rows: Sequence[Sequence[float]],
) -> list[OutputKind]:
    has_value = bool(value_head(name, outputs, policy, None, Wiring()))
    meaning = meaning_of_scores(policy, outputs, Wiring(), has_value, trusts_name=True)
    kinds: list[OutputKind] = ["logits", "q_values"] if meaning.question else [meaning.kind]
    are_shares = all(0 <= value <= 1 for row in rows for value in row) and any(map(any, rows))
    if not are_shares or kinds == ["q_values"]:
        return kinds
    components = len(space["sizes"])
    if space["kind"] == "discrete" and all(abs(sum(row) - components) < _ROUNDING for row in rows):
        return ["probabilities"]
    return ["probabilities", *kinds]


async def _probe(visit: Visit, entry: PlayerEntry) -> Sequence[Sequence[float]]:
    """What the model gives in the first positions of a random match."""
    setups = visit.protocol["setups"]
    player = await Engine(visit.game, [entry], setups, visit.resources).player(entry["name"])
    seats, played = like_seats(visit.game.entry, entry["seat"]), random_play(visit.game, 1, setups)
    asked = (item for item in played if isinstance(item, Question) and item.seat in seats)
    questions = [item._replace(state=player.new_state()) for item in islice(asked, _PROBES)]
    if not questions:
        return []
    rows = await player.think(questions)
    if all(troubles := [question.state.trouble for question in questions]):
        raise InputError(f"{entry['name']} fails on this game's observations: {troubles[0]}")
    return rows

"""What a player does to observations before its model sees them."""

import math
from array import array
from collections import deque
from collections.abc import Sequence
from typing import cast

from matchproof.errors import InputError
from matchproof.games.contract import GameEntry
from matchproof.games.spaces import ActionSpace, Part, allows, mask_size, observation_size, pack
from matchproof.players.entries import Normaliser, PlayerSettings, Preprocessing, only


def seen_parts(game: GameEntry, steps: Preprocessing) -> list[Part]:
    """The game's observation as the model gets it."""
    frames = steps.get("frames", 1)
    if frames == 1:
        return game["observation"]
    part = game["observation"][0]
    shape = part["shape"] or [1]
    if steps.get("frame_axis", "first") == "first":
        return [{**part, "shape": [frames, *shape]}]
    return [{**part, "shape": [*shape[:-1], frames * shape[-1]]}]


def own_space(game: GameEntry, steps: Preprocessing) -> ActionSpace:
    """The actions that the player chooses among."""
    if "action_map" in steps:
        return {"kind": "discrete", "sizes": [len(steps["action_map"])]}
    return game["actions"]


def mapped_actions(game: GameEntry, steps: Preprocessing) -> list[int | tuple[float, ...]]:
    rows = (row if isinstance(row, list) else [row] for row in steps.get("action_map", []))
    return [pack(game["actions"], array("f", row)) for row in rows]


def requested_steps(
    settings: PlayerSettings, game: GameEntry, declared: Preprocessing
) -> Preprocessing:
    steps = cast(Preprocessing, {**declared, **only(settings, Preprocessing.__annotations__)})
    check_preprocessing(settings["player"], game, steps)
    return steps


def check_preprocessing(player: str, game: GameEntry, steps: Preprocessing) -> None:
    size, frames = observation_size(game["observation"]), steps.get("frames", 1)
    if frames > 1 and len(game["observation"]) > 1:
        raise InputError(
            f"{player} stacks frames, but {game['id']} observes a dictionary. "
            "Stack them in the game, or give the model a memory."
        )
    if normaliser := steps.get("normalise"):
        lengths = {len(normaliser["mean"]), len(normaliser["variance"])}
        if lengths not in ({size}, {size * frames}):
            raise InputError(
                f"{player} normalises {max(lengths)} numbers, but {game['id']} observes {size}. "
                "Give a mean and a variance for each."
            )
    space = game["actions"]
    for row in steps.get("action_map", []):
        components = row if isinstance(row, list) else [row]
        fits = len(components) == len(space["sizes"]) and (
            allows(space, b"\1" * mask_size(space), pack(space, array("f", components)))
            if space["kind"] == "box"
            else all(v in range(n) for v, n in zip(components, space["sizes"], strict=True))
        )
        if not fits:
            raise InputError(
                f"{player} maps a choice to {row}, which is no action of {game['id']}. "
                f"Each entry of action_map needs {len(space['sizes'])} number(s) in range."
            )


class Preprocessor:
    """Keeps one seat's frames for one match."""

    def __init__(self, game: GameEntry, steps: Preprocessing) -> None:
        self._steps = steps
        self._frames: deque[array[float]] = deque(maxlen=steps.get("frames", 1))
        shape = game["observation"][0]["shape"]
        interleaved = steps.get("frame_axis") == "last" and len(shape) > 1
        self._channels = shape[-1] if interleaved else 0

    def __call__(self, observation: "array[float]") -> "array[float]":
        normaliser = self._steps.get("normalise")
        if normaliser and len(normaliser["mean"]) == len(observation):
            return self._stack(_normalise(normaliser, observation))
        row = self._stack(observation)
        return _normalise(normaliser, row) if normaliser else row

    def _stack(self, frame: "array[float]") -> "array[float]":
        count = self._steps.get("frames", 1)
        if not self._frames:
            repeat = self._steps.get("frame_padding") == "repeat"
            self._frames.extend([frame if repeat else array("f", bytes(4 * len(frame)))] * count)
        self._frames.append(frame)
        row = array("f", b"".join(frame.tobytes() for frame in self._frames))
        channels = self._channels
        for age, old in enumerate(self._frames):
            for channel in range(channels):
                row[age * channels + channel :: count * channels] = old[channel::channels]
        return row


def _normalise(normaliser: Normaliser, row: Sequence[float]) -> "array[float]":
    epsilon, clip = normaliser.get("epsilon", 1e-8), normaliser.get("clip", math.inf)
    columns = zip(row, normaliser["mean"], normaliser["variance"], strict=True)
    scaled = ((value - mean) / math.sqrt(variance + epsilon) for value, mean, variance in columns)
    return array("f", (min(max(value, -clip), clip) for value in scaled))

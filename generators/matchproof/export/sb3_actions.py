"""Whether a policy's actions mean what the game's do, and how its outputs become the game's."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray

from matchproof.errors import InputError
from matchproof.export.gym_spaces import action_space
from matchproof.export.source import Request

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ActionFit:
    translate: Callable[[torch.Tensor], torch.Tensor] = lambda outputs: outputs
    action_map: range | None = None
    playable: range | None = None
    """The policy's choices that are actions of the game, where some are not."""

    def require_playable(self, request: Request, outputs: NDArray[Any]) -> None:
        if self.playable is None:
            return
        if stray := set(outputs.argmax(axis=1).tolist()) - set(self.playable):
            raise InputError(
                f"{request.label} chooses the action {min(stray)}, which {request.game['id']} "
                "lacks: Stable-Baselines3 ignores the start of a Discrete space. Say what each "
                "choice does with --action-map, counting the game's actions from 0."
            )


def fit_actions(request: Request, policy: Any) -> ActionFit:
    trained, wanted = policy.action_space, action_space(request.actions)
    maskable = hasattr(getattr(policy, "action_dist", None), "apply_masking")
    if isinstance(trained, spaces.MultiBinary):
        # With masks, in a policy or in a game, each button is a choice of two.
        count = math.prod(trained.shape)
        if _outline(wanted) == ("discrete", [2] * count):
            return ActionFit() if maskable else ActionFit(_as_pairs)
        if maskable and _outline(trained) == _outline(wanted):
            return ActionFit(lambda pairs: pairs[:, 1::2] - pairs[:, ::2])
    if _outline(trained) != _outline(wanted):
        raise InputError(
            f"{request.label} acts in {trained}, but {request.game['id']} takes {wanted}. Give the "
            "game with the wrappers that it was trained with, as --game FILE.py:make, or give "
            "--action-map."
        )
    if "action_map" in request.steps:
        return ActionFit()
    return _fit_start(request, trained, maskable)


def _fit_start(request: Request, trained: Any, maskable: bool) -> ActionFit:
    """The library hands the game each choice's number, from 0, whatever its space's start."""
    played = (
        request.adapted.codec.action_space if request.adapted else action_space(request.actions)
    )
    own, start = (np.ravel(getattr(space, "start", 0)) for space in (trained, played))
    game = request.game["id"]
    if not own.any():
        if start.any():
            _log.warning(
                f"{request.label} acts in {trained}, and {game} in {played}. Its first choice is "
                "taken for the game's start, as if a wrapper had shifted it in training."
            )
        return ActionFit()
    ignores = (
        f"{request.label} acts in {trained}, but Stable-Baselines3 ignores a space's start and "
        "numbers its choices from 0"
    )
    first, count = int(start[0]), request.actions["sizes"][0]
    playable = range(max(first, 0), min(first + count, count))
    if not start.any():
        _log.warning(f"{ignores}. {game} gets those numbers, as it would from `predict`.")
        return ActionFit()
    if maskable or not playable or not isinstance(trained, spaces.Discrete):
        raise InputError(
            f"{ignores}, so it is unclear what they mean in {game}. Wrap the game to act in a "
            "space that starts at 0 and passes each choice on, and give it as --game FILE.py:make."
        )
    _log.warning(
        f"{ignores}. The model plays as `predict` does: only the actions {playable[0]} to "
        f"{playable[-1]}, which are those of its choices that {game} has."
    )
    return ActionFit(
        lambda outputs: outputs[:, playable.start : playable.stop],
        range(playable.start - first, playable.stop - first),
        playable,
    )


def _as_pairs(logits: torch.Tensor) -> torch.Tensor:
    return torch.stack([torch.zeros_like(logits), logits], dim=2).flatten(1)


def _outline(space: Any) -> tuple[str, list[float]]:
    if isinstance(space, spaces.Box):
        return "box", np.array([space.low, space.high], np.float32).ravel().tolist()
    if isinstance(space, spaces.MultiBinary):
        return "buttons", [math.prod(space.shape)]
    return "discrete", np.ravel(space.n if hasattr(space, "n") else space.nvec).tolist()

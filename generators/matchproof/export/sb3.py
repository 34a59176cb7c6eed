"""Stable-Baselines3 checkpoints, with their VecNormalize statistics. Loading them unpickles."""

import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.save_util import load_from_zip_file

from matchproof.errors import InputError
from matchproof.export import sb3_actor
from matchproof.export.gym_spaces import action_space
from matchproof.export.sb3_normaliser import foreign_statistics, load_normaliser, running_statistics
from matchproof.export.source import Conversion, Feeds, Request, first_line
from matchproof.export.tracing import MEMORY, trace
from matchproof.games.spaces import observation_size
from matchproof.players.entries import Preprocessing

# These are pickled functions, which break between Python versions. Playing needs none of them.
_UNNEEDED = dict.fromkeys(
    ("learning_rate", "lr_schedule", "clip_range", "clip_range_vf", "exploration_schedule")
)


def convert_sb3(request: Request) -> Conversion:
    policy, saved = _load_policy(request)
    kind = sb3_actor.output_kind(policy)
    if kind is None:
        raise InputError(
            f"{request.label} holds a {type(policy).__name__}, which export cannot take apart. "
            "Return its network from a function of your own, and name that first: FILE.py:load."
        )
    if request.output not in (None, kind):
        raise InputError(f"{request.label} gives {kind}, not {request.output}. Leave out --output.")
    _check_actions(request, policy.action_space)
    observed = sb3_actor.observed_spaces(policy)
    normaliser = load_normaliser(request, saved)
    steps = _stacking(request, observed)
    statistics = running_statistics(request, normaliser, observed)
    if statistics and "frames" in steps and _covers_one_frame(request, statistics):
        # The frames before a match began are zero after normalising, which no graph can tell.
        kept = statistics.pop("observation")
        steps["normalise"] = {
            "mean": kept.mean.ravel().tolist(),
            "variance": kept.var.ravel().tolist(),
            "epsilon": float(normaliser.epsilon),
            "clip": float(normaliser.clip_obs),
        }
    request = replace(request, steps=steps)
    shapes = {name: _input_shape(request, name, space) for name, space in observed.items()}
    for name, kept in statistics.items():
        if kept.mean.size != math.prod(shapes[name]):
            raise foreign_statistics(request)

    def reference(feeds: Feeds) -> NDArray[Any]:
        seen: Any = {name: feeds[name].astype(space.dtype) for name, space in observed.items()}
        if statistics:
            seen |= {name: feeds[name] for name in statistics}
        if not isinstance(policy.observation_space, spaces.Dict):
            seen = seen["observation"]
            seen = seen if policy.observation_space.shape else seen[:, 0]
        else:
            seen |= {name: seen[name][:, 0] for name in observed if not observed[name].shape}
        return sb3_actor.library_outputs(
            policy, normaliser.normalize_obs(seen) if statistics else seen
        )

    size = sb3_actor.memory_size(policy)
    actor = sb3_actor.Actor(policy, statistics, normaliser)
    model = trace(request.label, actor, shapes | ({MEMORY: [size]} if size else {}), kind)
    origin = f"Stable-Baselines3 {type(policy).__name__}"
    return Conversion(model, origin, reference, steps, kind, int(saved["num_timesteps"]))


def _load_policy(request: Request) -> tuple[Any, dict[str, Any]]:
    """Builds the policy alone: an algorithm's own `load` also reseeds NumPy and fills buffers."""
    try:
        with warnings.catch_warnings(action="ignore"), torch.random.fork_rng(devices=[]):
            saved, weights, _ = load_from_zip_file(
                request.checkpoint, device="cpu", custom_objects=_UNNEEDED
            )
            assert saved is not None
            settings = {**saved["policy_kwargs"], **({"use_sde": True} if saved["use_sde"] else {})}
            policy = saved["policy_class"](
                saved["observation_space"], saved["action_space"], lambda _: 0.0, **settings
            )
            policy.load_state_dict(weights["policy"])
    except Exception as error:
        raise InputError(
            f"Stable-Baselines3 cannot load {request.label}: {first_line(error)}\nExport where it "
            "was trained, with the same packages and any modules of your own on PYTHONPATH."
        ) from error
    policy.set_training_mode(False)
    return policy, saved


def _covers_one_frame(request: Request, statistics: dict[str, Any]) -> bool:
    size = observation_size(request.game["observation"])
    return "observation" in statistics and statistics["observation"].mean.size == size


def _stacking(request: Request, observed: dict[str, Any]) -> Preprocessing:
    """Unless told otherwise, stack as the wrapper that gives the policy's shape does."""
    frames, shape = request.steps.get("frames", 1), request.game["observation"][0]["shape"]
    if frames == 1:
        return request.steps.copy()
    taken = list(next(iter(observed.values())).shape)
    usual: Preprocessing = {"frame_axis": "last", "frame_padding": "zero"}
    if taken == [frames, *shape]:
        usual = {"frame_axis": "first", "frame_padding": "repeat"}
    elif len(shape) == 3 and taken == [frames * shape[0], *shape[1:]]:
        usual["frame_axis"] = "first"
    return usual | request.steps


def _input_shape(request: Request, name: str, space: Any) -> list[int]:
    """The shape in which the game's numbers arrive, which for an image may not be the policy's."""
    taken, parts = list(space.shape or [1]), request.inputs
    if name == "action_mask" and name not in parts:
        return taken
    part = parts.get(name) or (next(iter(parts.values())) if len(parts) == 1 else None)
    if part is None:
        raise InputError(
            f'{request.label} takes "{name}", but {request.game["id"]} observes the keys '
            f"{', '.join(parts)}. Give the game with the wrappers that it was trained with."
        )
    given = part["shape"] or [1]
    if is_image_space(space) and given != taken == [given[-1], *given[:-1]]:
        return given
    stacked = len(given) > 1 and taken == [given[0] * given[1], *given[2:]]
    flat = len(taken) == 1 and taken[0] == math.prod(given)
    same_choices = not isinstance(space, spaces.Discrete) or part.get("choices") == space.n
    if same_choices and (taken == given or stacked or flat):
        return taken
    frames, rest = divmod(math.prod(taken), observation_size(request.game["observation"]))
    hint = f"If it stacks observations, give --frames {frames}. " if frames > 1 and not rest else ""
    found = f"Discrete({part['choices']})" if "choices" in part else f"the shape {tuple(given)}"
    wanted = space if isinstance(space, spaces.Discrete) else f"the shape {tuple(taken)}"
    raise InputError(
        f"{request.label} takes {wanted}, but {request.game['id']} observes {found}. {hint}"
        "Give the game with the wrappers that it was trained with, as --game FILE.py:make."
    )


def _check_actions(request: Request, trained: Any) -> None:
    wanted = action_space(request.actions)
    if _outline(trained) != _outline(wanted):
        raise InputError(
            f"{request.label} acts in {trained}, but {request.game['id']} takes {wanted}. Give the "
            "game with the wrappers that it was trained with, as --game FILE.py:make, or give "
            "--action-map."
        )


def _outline(space: Any) -> tuple[str, list[float]]:
    if isinstance(space, spaces.Box):
        return "box", np.array([space.low, space.high], np.float32).ravel().tolist()
    if isinstance(space, spaces.MultiBinary):
        return "buttons", [math.prod(space.shape)]
    return "discrete", np.ravel(space.n if hasattr(space, "n") else space.nvec).tolist()

"""Builds the policy that a Stable-Baselines3 checkpoint of any version holds. This unpickles.

An algorithm's own `load` would also reseed NumPy and fill buffers, and it needs the old Gym,
Shimmy and the training script's modules for parts that play has no use for.
"""

import base64
import io
import json
import pickle
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import torch

from matchproof.errors import InputError
from matchproof.export.source import first_line

_NEEDED = ("policy_class", "policy_kwargs", "observation_space", "action_space")
_LAST_SEEN = ("_last_obs", "_last_original_obs")
_RETIRED_SETTINGS = ("device", "sde_net_arch")
# Versions differ in these weights, and no action depends on them.
_TRAINING_ONLY = re.compile(
    r"critic|\w+_target\.|vf_features_extractor|(mlp_extractor\.)?value_net"
)
_BARE_LAYER = re.compile(r"^action_net\.(?=weight|bias)")


class _Discarded:
    """Stands for a space's generator of samples, which NumPy's versions pickle differently."""

    def __init__(self, *_: Any) -> None: ...

    def __setstate__(self, _: Any) -> None: ...


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(("numpy.random.", "gym.utils.seeding")):
            return _Discarded
        # Gymnasium's spaces read the state of Gym's, and so keep the order of a dictionary's keys.
        return super().find_class(re.sub(r"^gym(?=\.spaces\b)", "gymnasium", module), name)


def unpickle(data: bytes) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return _Unpickler(io.BytesIO(data)).load()


def load_policy(path: Path) -> tuple[Any, dict[str, Any]]:
    """The policy, and the checkpoint's own data."""
    try:
        with warnings.catch_warnings(action="ignore"), torch.random.fork_rng(devices=[]):
            saved, weights = _read(path)
            policy = _build(saved, weights)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{path} was saved with the module {error.name}, which cannot be imported here. "
            "Install it or, if it is your own, put its folder on PYTHONPATH."
        ) from error
    except (zipfile.BadZipFile, json.JSONDecodeError) as error:
        raise InputError(f"{path} is damaged ({first_line(error)}). Copy it again.") from error
    except Exception as error:
        raise InputError(
            f"matchproof cannot rebuild the policy in {path}: {first_line(error)}\nIf its "
            "algorithm's own `load` reads it, return the network from a function of your own, "
            "and name that first: FILE.py:load."
        ) from error
    policy.set_training_mode(False)
    return policy, saved


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    with zipfile.ZipFile(path) as archive:
        saved = json.loads(archive.read("data"))
        weights = torch.load(io.BytesIO(archive.read("policy.pth")), "cpu", weights_only=True)
    for key in (*_NEEDED, *_LAST_SEEN):
        if isinstance(saved.get(key), dict) and ":serialized:" in saved[key]:
            saved[key] = unpickle(base64.b64decode(saved[key][":serialized:"]))
    return saved, weights


def _build(saved: dict[str, Any], weights: dict[str, Any]) -> Any:
    given = saved["policy_kwargs"]
    settings = {key: value for key, value in given.items() if key not in _RETIRED_SETTINGS}
    if saved.get("use_sde"):
        settings["use_sde"] = True
    weights = _unshare_layers(settings, weights)
    schedule = [lambda _: 0.0]
    if "n_delta" in saved:
        # ARS takes no learning rate. Before 1.7, its linear policy was a bare layer.
        schedule = []
        weights = {_BARE_LAYER.sub("action_net.0.", key): one for key, one in weights.items()}
    spaces = saved["observation_space"], saved["action_space"]
    for space in spaces:
        # A convolutional policy sizes its layers from a sample.
        space.seed(0)
    policy = saved["policy_class"](*spaces, *schedule, **settings)
    missing, unknown = policy.load_state_dict(weights, strict=False)
    if getattr(policy, "share_features_extractor", False):
        # Since 1.7, one extractor is saved under each of its names.
        missing = [key for key in missing if key.removeprefix("pi_") not in weights]
    if odd := [key for key in (*missing, *unknown) if not _TRAINING_ONLY.match(key)]:
        raise ValueError(f"its weights do not fit a {type(policy).__name__}, from {odd[0]} on")
    return policy


def _unshare_layers(settings: dict[str, Any], weights: dict[str, Any]) -> dict[str, Any]:
    """Before 1.8, net_arch listed layers that actor and critic shared, then a dictionary of their
    own. Each now gets a copy of the shared ones."""
    layers = settings.get("net_arch")
    if not isinstance(layers, list):
        return weights
    shared = [size for size in layers if not isinstance(size, dict)]
    for own in (item for item in layers if isinstance(item, dict)):
        settings["net_arch"] = {side: shared + own.get(side, []) for side in ("pi", "vf")}
    if not any(key.startswith("mlp_extractor.shared_net.") for key in weights):
        return weights
    renamed = {}
    for key, tensor in weights.items():
        found = re.fullmatch(r"mlp_extractor\.(shared|policy|value)_net\.(\d+)(\..+)", key)
        if not found:
            renamed[key] = tensor
        elif found[1] == "shared":
            renamed |= {key.replace("shared", side): tensor for side in ("policy", "value")}
        else:
            # Each layer is followed by its activation.
            at = int(found[2]) + 2 * len(shared)
            renamed[f"mlp_extractor.{found[1]}_net.{at}{found[3]}"] = tensor
    return renamed

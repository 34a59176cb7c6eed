"""Trains a reply to each of the top three volleyball models, as a user's own trainer would.

Run it from the repository's root: python -m showcase.volleyball.replies
Every reply has the same budget, and starts from the leader's weights. `matchproof exploit` then
chooses among each one's checkpoints, and judges the one that it chose.
"""

import sys
import time
import zlib
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from matchproof.api.export import export_models
from showcase.command import run_script
from showcase.volleyball import gradients
from showcase.volleyball.kernels import WIDE
from showcase.volleyball.network import Floats
from showcase.volleyball.weights import save

MODELS, FOLDER = Path("models/volleyball"), Path("build/weights/volleyball-replies")
TOP = ("ppo-league-2", "evolution-3", "ppo-league-3")
BUDGET, CHECKPOINTS = 16_000_000, 10


def weights_of(model: Path) -> Floats:
    """The flat weights of an exported network, whose constants are each layer's matrix and bias."""
    constants = map(numpy_helper.to_array, onnx.load(model).graph.initializer)
    return np.concatenate([array.T.ravel() for array in constants])


def checkpoints(name: str, folder: Path = FOLDER, budget: int = BUDGET) -> list[Path]:
    """Evenly spaced. They are trained now unless they are there already."""
    if len(kept := [*(folder / name).glob("*.npz")]) == CHECKPOINTS:
        return kept
    frozen, start = (weights_of(MODELS / f"{one}.onnx") for one in (name, TOP[0]))
    kept, rng, began = [], np.random.default_rng(zlib.crc32(name.encode())), time.process_time()
    for step, weights in gradients.ppo_reply(rng, budget, frozen, start):
        if step * CHECKPOINTS >= (len(kept) + 1) * budget:
            kept.append(save(weights, WIDE, folder / name / f"{step}.npz"))
    print(f"The reply to {name}: {time.process_time() - began:.0f} s")
    return kept


def main(out: Path) -> None:
    for name in TOP:
        export_models(
            *checkpoints(name),
            game="volleyball",
            out=out / "volleyball-checkpoints" / name,
            output="logits",
            replace=True,
            pattern="{step}.npz",
            name="step-{step}",
            method="ppo-reply",
            run=name,
            budget=f"{BUDGET // 10**6} million steps",
            about=f"PPO against the frozen {name}, from the weights of {TOP[0]}.",
            matches=2,
        )


if __name__ == "__main__":
    run_script(main, sys.argv[1:])

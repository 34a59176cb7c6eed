"""One whole run of self-play, with every checkpoint kept, for the showcase's league."""

from pathlib import Path

import numpy as np

from showcase.volleyball import gradients
from showcase.volleyball.kernels import WIDE
from showcase.volleyball.weights import save

FOLDER = Path("build/weights/volleyball-league")
BUDGET, CHECKPOINTS = 16_000_000, 32


def checkpoints(folder: Path = FOLDER, budget: int = BUDGET) -> list[Path]:
    """Evenly spaced, in order of step. They are trained now unless they are there already."""
    kept = sorted(folder.glob("self-play-*.npz"), key=lambda path: (len(path.name), path.name))
    if len(kept) == CHECKPOINTS:
        return kept
    kept = []
    for step, weights in gradients.ppo_self(np.random.default_rng(0), budget):
        if step * CHECKPOINTS >= (len(kept) + 1) * budget:
            kept.append(save(weights, WIDE, folder / f"self-play-{step}.npz"))
    return kept

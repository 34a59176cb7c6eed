"""Trained weights, kept outside version control so that exporting again needs no training."""

import time
from pathlib import Path

import numpy as np

from showcase.volleyball.network import Floats, Network
from showcase.volleyball.recipes import Recipe, train

FOLDER = Path("build/weights/volleyball")
PATTERN = "{method}/{run}/{step}.npz"


def trained(recipe: Recipe, run: int, folder: Path = FOLDER) -> Path:
    """The run's chosen checkpoint as NumPy layers, trained now unless it is there already."""
    home = folder / recipe.name / str(run)
    for path in home.glob("*.npz"):
        return path
    started = time.process_time()
    step, weights = train(recipe, run)
    print(f"{recipe.name}-{run}: {time.process_time() - started:.0f} s, kept step {step:,}")
    return save(weights, recipe.width, home / f"{step}.npz")


def save(weights: Floats, width: int, path: Path) -> Path:
    arrays = {}
    for index, (matrix, bias) in enumerate(Network(width).split(weights)):
        arrays[f"w{index}"], arrays[f"b{index}"] = matrix.T, bias
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name("draft").open("wb") as draft:
        np.savez(draft, allow_pickle=False, activations=["tanh", "tanh", "linear"], **arrays)
    return path.with_name("draft").replace(path)

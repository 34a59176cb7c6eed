"""Trains whichever of HalfCheetah's runs has no weights yet, then exports them all.

Run it from the repository's root: OPENBLAS_NUM_THREADS=1 python -m showcase.cheetah
"""

import sys
import time
import zlib
from itertools import product
from pathlib import Path

import numpy as np

from matchproof.api.export import export_models
from showcase.cheetah.methods import METHODS
from showcase.cheetah.track import GAME, Track
from showcase.command import run_script

FOLDER = Path("build/weights/cheetah")
RUNS = (1, 2, 3)
STEPS = 1_280_000
TITLES = {"ars": "Augmented random search", "cem": "Cross-entropy method"}


def train(method: str, run: int, file: Path) -> None:
    """Keeps the last policy. None is picked by score."""
    track, started = Track(), time.process_time()
    updates = METHODS[method](track, np.random.default_rng([zlib.crc32(method.encode()), run]))
    while track.steps < STEPS:
        matrix, bias = track.layer(next(updates))
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.with_suffix(".draft").open("wb") as draft:
        np.savez(draft, w0=matrix.T, b0=bias)
    file.with_suffix(".draft").replace(file)
    print(f"{file.stem}: {time.process_time() - started:.0f} s of training", flush=True)


def main(out: Path) -> None:
    for run, method in product(RUNS, METHODS):
        if not (file := FOLDER / f"{method}-{run}.npz").exists():
            train(method, run, file)
    for method, run in product(METHODS, RUNS):
        export_models(
            FOLDER / f"{method}-{run}.npz",
            game=f"gymnasium:{GAME}",
            out=out / "cheetah",
            output="action",
            replace=True,
            method=TITLES[method],
            run=run,
            budget=f"{STEPS:,} steps",
            about="A linear policy: each motor's torque is a weighted sum of the observations.",
            matches=2,
        )


if __name__ == "__main__":
    run_script(main, sys.argv[1:])

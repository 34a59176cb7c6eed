"""The training scripts in a fresh clone, on a processor that trains other weights."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from showcase.battler import __main__ as battler
from showcase.battler.ppo import new_network
from showcase.command import run_script
from showcase.volleyball import __main__ as volleyball
from showcase.volleyball import run as volleyball_run
from showcase.volleyball.weights import FOLDER
from tests.support.projects import REPOSITORY


def leave_untrained_weights():
    rng = np.random.default_rng(0)
    for recipe in battler.RECIPES:
        for run in recipe.runs:
            recipe.path(run).parent.mkdir(parents=True, exist_ok=True)
            np.savez(recipe.path(run), weights=new_network(rng).weights, decisions=1)
    for recipe in volleyball.RECIPES:
        for run in volleyball.RUNS:
            (home := FOLDER / recipe.name / str(run)).mkdir(parents=True)
            np.savez(home / "1.npz", w0=rng.normal(size=(12, 3)), b0=np.zeros(3))
    volleyball_run.FOLDER.mkdir()
    for step in range(volleyball_run.CHECKPOINTS):
        layer = {"w0": rng.normal(size=(12, 3)), "b0": np.zeros(3)}
        np.savez(volleyball_run.FOLDER / f"self-play-{step}.npz", **layer)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.exhaustive
@pytest.mark.parametrize(("game", "script"), [("volleyball", volleyball), ("battler", battler)])
def test_new_weights_are_exported_beside_the_committed_models(game, script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models, study = Path("models", game), Path("evidence", game)
    shutil.copytree(REPOSITORY / models, models)
    study.mkdir(parents=True)
    for name in ("study.toml", "SHA256SUMS"):
        shutil.copy(REPOSITORY / study / name, study)
    leave_untrained_weights()

    run_script(script.main, [])
    new, old = (
        json.loads((at / "manifest.json").read_text())["models"]
        for at in ("build" / models, models)
    )
    assert new.keys() == old.keys()
    with pytest.raises(SystemExit, match=r"break that evidence.*\n.*weights are kept"):
        run_script(script.main, ["--out", "models"])
    assert contents(models) == contents(REPOSITORY / models)

import hashlib
import json
from pathlib import Path

import pytest

from matchproof.api.compare import compare_players
from showcase.volleyball.recipes import RECIPES, RUNS
from tests.export.support import assert_web_agrees

FOLDER = Path(__file__).parents[2] / "models/volleyball"
MODELS = json.loads((FOLDER / "manifest.json").read_text())["models"]


def test_the_manifest_lists_one_distinct_file_for_each_recipe_and_run():
    hashes = {
        path.stem: hashlib.sha256(path.read_bytes()).hexdigest() for path in FOLDER.glob("*.onnx")
    }
    assert hashes == {name: entry["sha256"] for name, entry in MODELS.items()}
    assert len(set(hashes.values())) == 18
    assert {name: (entry["method"], entry["run"]) for name, entry in MODELS.items()} == {
        f"{recipe.name}-{run}": (recipe.name, str(run)) for recipe in RECIPES for run in RUNS
    }


@pytest.mark.slow
def test_every_model_runs_in_the_browsers_runtime():
    assert_web_agrees(*((FOLDER / entry["file"], entry) for entry in MODELS.values()))


@pytest.mark.slow
def test_every_model_beats_the_chaser_when_sampled():
    options = {"game": "volleyball", "seeds": "1000100-1000104", "workers": 1}
    result = compare_players("chaser", *sorted(FOLDER.glob("*.onnx")), **options)
    assert len(result["matchups"]) == 18
    assert max(matchup["mean_margin"] for matchup in result["matchups"]) < -2
